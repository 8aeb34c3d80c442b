package mail_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/mail"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/smtptest"
)

var modes = []smtptest.Mode{smtptest.Plain, smtptest.StartTLS, smtptest.TLS}

func TestGreetsWithAFullName(t *testing.T) {
	server := smtptest.New(t, smtptest.Options{Strict: true})
	for given, want := range map[string]string{"": "example.org", "out.example.net": "out.example.net"} {
		options := optionsFor(server)
		options.HELO = given
		if got := delivered(t, server, options, notice()); got.HELO != want {
			t.Errorf("given %q, greeted as %q", given, got.HELO)
		}
	}
}

func TestLogsInWhereOnlyLoginIsOffered(t *testing.T) {
	for _, mode := range modes {
		server := smtptest.New(t, smtptest.Options{Mode: mode, Username: "robot", Password: password, OnlyLogin: true})
		delivered(t, server, optionsFor(server), notice())
	}
}

func TestSendsToAnIPv6Address(t *testing.T) {
	for _, mode := range modes {
		server, err := smtptest.Start(smtptest.Options{Mode: mode, Username: "robot", Password: password, IPv6: true})
		if err != nil {
			need.Missing(t, "the loopback address ::1")
		}
		t.Cleanup(server.Close)
		delivered(t, server, optionsFor(server), notice())
	}
}

func TestDomainsWithAccentsAreSentInASCII(t *testing.T) {
	server := smtptest.New(t, smtptest.Options{Strict: true})
	options, accented := optionsFor(server), notice()
	options.From = "Avisos <avisos@Café.example>"
	accented.Workspace.OwnerEmail = "ops@ação.example"
	got := delivered(t, server, options, accented)
	for _, c := range []struct{ got, want string }{
		{got.HELO, "xn--caf-dma.example"},
		{got.From, "avisos@xn--caf-dma.example"},
		{got.To[0], "ops@xn--ao-siap.example"},
		{got.Header.Get("To"), "<ops@xn--ao-siap.example>"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestOnlyAPermanentAnswerIsFinal(t *testing.T) {
	for _, at := range []string{"MAIL", "RCPT", "DATA"} {
		for code, final := range map[int]bool{550: true, 554: true, 451: false, 530: false} {
			server := smtptest.New(t, smtptest.Options{Answer: func(command string) error {
				if command != at {
					return nil
				}
				return &smtp.SMTPError{Code: code, Message: "no such\x1b user"}
			}})
			err := send(t.Context(), t, optionsFor(server), notice())
			if err == nil || errors.Is(err, domain.ErrMailRefused) != final {
				t.Fatalf("%d at %s: %v", code, at, err)
			}
			if final && (!strings.Contains(err.Error(), ": 55") || !strings.HasSuffix(err.Error(), "no such  user")) {
				t.Errorf("%d at %s: %q lacks the answer in printable form", code, at, err)
			}
		}
	}
}

func TestASilentServerIsTriedAgainOnlyIfItLacksTheMessage(t *testing.T) {
	need.Time(t)
	for at, copies := range map[string]int{"RCPT": 0, "DATA": 1} {
		t.Run(at, func(t *testing.T) {
			t.Parallel()
			server := smtptest.New(t, smtptest.Options{Answer: func(command string) error {
				if command == at {
					<-t.Context().Done()
				}
				return nil
			}})
			mailer, err := mail.New(optionsFor(server))
			if err != nil {
				t.Fatal(err)
			}
			mailer.SetTimeout(3 * time.Second)
			err = mailer.Send(t.Context(), notice())
			final := errors.Is(err, domain.ErrMailRefused)
			if err == nil || final != (copies == 1) || len(server.Messages()) != copies {
				t.Errorf("%d copies, and the error %v", len(server.Messages()), err)
			}
		})
	}
}
