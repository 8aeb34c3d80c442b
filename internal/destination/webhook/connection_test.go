package webhook

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/egress"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
)

func TestConnectionsAreReused(t *testing.T) {
	const parallel = 100
	r := newRig(t)
	var dials atomic.Int64
	r.dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
		dials.Add(1)
		return dialLoopback(ctx, to)
	}
	var arrived atomic.Int64
	full := []chan struct{}{make(chan struct{}), make(chan struct{})}
	url := r.serve(func(w http.ResponseWriter, _ *http.Request) {
		n := arrived.Add(1)
		round := full[(n-1)/parallel]
		if n%parallel == 0 {
			close(round)
		}
		await(t, "a full round", round)
		_, _ = w.Write(make([]byte, 3*domain.MaxExcerptBytes))
	})
	for range full {
		var senders sync.WaitGroup
		for range parallel {
			senders.Go(func() { r.send(url, domain.ReasonSuccess) })
		}
		senders.Wait()
	}
	if got := dials.Load(); got != parallel {
		t.Errorf("two rounds of %d requests made %d connections", parallel, got)
	}
}

func TestStaleConnectionGetsExactlyOneResend(t *testing.T) {
	// A script has the receiver's answer to each request in turn; after any but answerOK it hangs up.
	const success, cut = domain.ReasonSuccess, domain.ReasonConnection
	for name, c := range map[string]struct {
		script []string
		want   []domain.Reason
	}{
		"stale":            {[]string{answerOK, "", answerOK}, []domain.Reason{success, success}},
		"resend fails too": {[]string{answerOK, "", ""}, []domain.Reason{success, cut}},
		"half an answer":   {[]string{answerOK, "HTTP/1."}, []domain.Reason{success, domain.ReasonInvalidResponse}},
		"new connection":   {[]string{""}, []domain.Reason{cut}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			var requests atomic.Int64
			message := messageTo(r.serveRaw(func(w wire) {
				for w.request() != "" {
					answer := c.script[min(int(requests.Add(1)), len(c.script))-1]
					if w.say(answer); answer != answerOK {
						return
					}
				}
			}))
			// Some clients take this header as leave to add resends of their own.
			message.endpoint.Headers = map[string]string{"Idempotency-Key": "k"}
			for _, want := range c.want {
				r.sendMessage(message, want)
			}
			if got := int(requests.Load()); got != len(c.script) {
				t.Errorf("the receiver got %d requests, want %d", got, len(c.script))
			}
		})
	}
}

func TestNameIsJudgedAgainDespiteAPooledConnection(t *testing.T) {
	r := newRig(t)
	var requests atomic.Int64
	url := r.serve(func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	r.send(url, domain.ReasonSuccess)
	wanted := r.dialNothing(errNoNetwork)

	r.dns.Set(host)
	r.send(url, domain.ReasonDNS)
	for _, answers := range [][]string{{"10.0.0.1"}, {"127.0.0.1", "169.254.169.254"}} {
		r.dns.Set(host, answers...)
		r.send(url, domain.ReasonURLRefused)
	}
	r.send("https://10.0.0.1/", domain.ReasonURLRefused)
	if len(wanted) != 0 {
		t.Errorf("%s was dialled", <-wanted)
	}

	r.dns.Set(host, "127.0.0.2")
	r.send(url, domain.ReasonConnection)
	if to := await(t, "a dial", wanted); to.Addr().String() != "127.0.0.2" || requests.Load() != 1 {
		t.Errorf("after the name moved, %s was dialled and the old address has had %d requests", to, requests.Load())
	}
}

func TestSilentAddressLeavesTimeForTheNext(t *testing.T) {
	need.Time(t)
	t.Parallel()
	r := newRig(t)
	r.timeouts.usual = 6 * time.Second
	r.dns.Set(host, "127.0.0.2", "127.0.0.1", "127.0.0.1")
	r.dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
		if to.Addr().String() != "127.0.0.1" {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return dialLoopback(ctx, to)
	}
	r.send(r.answer(answerOK), domain.ReasonSuccess)
}

func TestDeadlineCoversLookUpAndHandshake(t *testing.T) {
	need.Time(t)
	t.Parallel()
	r := newRig(t)
	r.timeouts.usual = shortTimeout
	hungUp := make(chan struct{})
	url := r.serveRaw(func(w wire) {
		w.awaitHangUp()
		close(hungUp)
	})
	r.send(strings.Replace(url, "http://"+host, "https://127.0.0.1", 1), domain.ReasonTimeout)
	await(t, "the handshake to be abandoned", hungUp)

	silent, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	r.guard = loopbackGuard(silent.LocalAddr().String())
	r.through(egress.Proxy{}).timeouts.usual = shortTimeout
	r.wantOurs(messageTo(url), domain.PartResolver)
}

func TestShutdownIsOurFaultAndEndsTheHandshake(t *testing.T) {
	r := newRig(t)
	r.timeouts.usual = 10 * patience
	ctx, shutDown := context.WithCancel(t.Context())
	defer shutDown()
	hungUp := make(chan struct{})
	url := r.serveRaw(func(w wire) {
		_, _ = io.CopyN(io.Discard, w, 1)
		shutDown()
		w.awaitHangUp()
		close(hungUp)
	})
	attempt, err := r.try(ctx, messageTo(strings.Replace(url, "http", "https", 1)))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("Send = %+v, %v", attempt, err)
	}
	await(t, "the handshake to be abandoned", hungUp)
}

func TestShortagesAreOurFault(t *testing.T) {
	r := newRig(t)
	for _, errno := range []error{syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS} {
		r.dialNothing(&net.OpError{Op: "dial", Err: os.NewSyscallError("socket", errno)})
		if attempt, err := r.try(t.Context(), messageTo("https://"+host)); !errors.Is(err, errno) {
			t.Errorf("with %v, Send = %+v, %v", errno, attempt, err)
		}
	}
}

func TestSilentFamilyDoesNotHoldUpTheOther(t *testing.T) {
	r := newRig(t)
	// With this much time, only trying both families at once can finish.
	r.timeouts.usual = 10 * time.Hour
	r.dns.Set(host, "::1", "127.0.0.1")
	url := r.answer("HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
	var dials atomic.Int64
	abandoned := make(chan struct{})
	r.dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
		if dials.Add(1) == 1 {
			<-ctx.Done()
			close(abandoned)
			return nil, ctx.Err()
		}
		return dialLoopback(ctx, netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), to.Port()))
	}
	r.send(url, domain.ReasonSuccess)
	await(t, "the silent address to be given up", abandoned)
}

func TestResolverThatNeverAnswersAAAA(t *testing.T) {
	r := newRig(t)
	// Package net by itself would wait for longer than this.
	r.timeouts.usual = 4 * time.Second
	r.dns.Ignore("AAAA")
	url := r.answer(answerOK)
	r.send(url, domain.ReasonSuccess)

	ctx, cancel := context.WithTimeout(t.Context(), r.timeouts.usual)
	defer cancel()
	if _, err := r.guard.Check(ctx, url); err != nil {
		t.Errorf("saving: %v", err)
	}
	wanted := r.dialNothing(errNoNetwork)
	r.dns.Set(host, "10.0.0.1")
	r.send(url, domain.ReasonURLRefused)
	if len(wanted) != 0 {
		t.Errorf("%s was dialled", <-wanted)
	}
}

func TestEachMessageGetsItsOutcome(t *testing.T) {
	r := newRig(t)
	first := messageTo(r.serve(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("X-ZapyFlow-Event-Id") == "evt_2" {
			w.WriteHeader(http.StatusGone)
		}
	}))
	second := first.Message
	second.EventID = "evt_2"
	got, err := r.Send(t.Context(), &first.endpoint, []domain.Message{first.Message, second})
	if err != nil || len(got) != 2 || got[0].Reason != domain.ReasonSuccess || got[1].Reason != domain.ReasonGone {
		t.Errorf("Send = %+v, %v", got, err)
	}
}
