package egress

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/dnstest"
	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
)

const (
	host = "receiver.test"
	// patience is for things that must happen, shortTimeout for attempts that must run out.
	patience     = 30 * time.Second
	shortTimeout = time.Second
)

// rig is a sender with its own DNS and certificate authority, in which host is 127.0.0.1.
type rig struct {
	*Sender
	t   *testing.T
	dns *dnstest.Server
	ca  *tlstest.CA
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, dns: dnstest.New(t), ca: tlstest.New(t)}
	r.dns.Set(host, "127.0.0.1")
	return r.through(nil)
}

func (r *rig) through(proxy *url.URL) *rig {
	r.Sender = NewSender(Options{
		Guard:   NewGuard(Policy{AllowHTTP: true, AllowCIDRs: prefixes("127.0.0.0/8"), DNSServer: r.dns.Addr()}),
		Timeout: patience, HeaderPrefix: "X-ZapyFlow", UserAgent: "ZapyFlow/test", RootCAs: r.ca.Pool(), Proxy: proxy,
	})
	r.t.Cleanup(r.Close)
	return r
}

// dialNothing stands in for the network, and returns where the sender wanted to go.
func (r *rig) dialNothing(err error) <-chan netip.AddrPort {
	wanted := make(chan netip.AddrPort, 16)
	r.dial = func(_ context.Context, to netip.AddrPort) (net.Conn, error) {
		wanted <- to
		return nil, err
	}
	return wanted
}

var errNoNetwork = errors.New("no network")

// serve starts an HTTPS receiver and returns its URL.
func (r *rig) serve(handler http.HandlerFunc) string { return r.serveWith(r.ca.Good(host), handler) }

func (r *rig) serveWith(certificate tls.Certificate, handler http.HandlerFunc) string {
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.EnableHTTP2, server.Config.ErrorLog = tlstest.Config(certificate), true, log.New(io.Discard, "", 0)
	server.TLS.NextProtos = []string{"h2", "http/1.1"}
	server.StartTLS()
	r.t.Cleanup(server.Close)
	return strings.Replace(server.URL, "127.0.0.1", host, 1)
}

// wire is a connection as a receiver that ignores the rules sees it.
type wire struct{ net.Conn }

// request reads one request and returns its bytes, or "" once the sender has hung up.
func (w wire) request() string {
	var raw strings.Builder
	if request, err := http.ReadRequest(bufio.NewReader(io.TeeReader(w, &raw))); err == nil {
		_, _ = io.Copy(io.Discard, request.Body)
	}
	return raw.String()
}

func (w wire) say(text string) bool {
	_, err := io.WriteString(w, text)
	return err == nil
}

func (w wire) awaitHangUp() { _, _ = io.Copy(io.Discard, w) }

const answerOK = "HTTP/1.1 204 No Content\r\n\r\n"

// serveRaw starts a plain HTTP receiver and returns its URL.
func (r *rig) serveRaw(handle func(wire)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(wire{conn})
			}()
		}
	}()
	return "http://" + strings.Replace(listener.Addr().String(), "127.0.0.1", host, 1)
}

// answer starts a receiver that says the same to any request, and hangs up.
func (r *rig) answer(response string) string {
	return r.serveRaw(func(w wire) {
		w.request()
		w.say(response)
	})
}

func messageTo(url string) domain.Message {
	return domain.Message{
		URL: url, Event: "order.created", EventID: "evt_1", DeliveryID: "dlv_1", Attempt: 3, At: time.Now(),
		Body: []byte(`{"z":1, "a":9007199254740993,"a":1.10,"e":1E400,"h":"<b>&"}`), Secrets: []string{"whsec_a_secret_for_tests"},
	}
}

func (r *rig) send(url string, want domain.Reason) domain.Attempt {
	r.t.Helper()
	return r.sendMessage(messageTo(url), want)
}

func (r *rig) sendMessage(message domain.Message, want domain.Reason) domain.Attempt {
	r.t.Helper()
	attempt, err := r.Send(r.t.Context(), message)
	if err != nil || attempt.Reason != want {
		r.t.Fatalf("sending to %s: %s (%s), error %v; want %s", message.URL, attempt.Reason, attempt.Detail, err, want)
	}
	return attempt
}

func await[T any](t *testing.T, what string, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatalf("still waiting for %s", what)
	}
	return value
}
