package webhook

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
)

// onBothSchemes gives a test a way to start a receiver that ignores the rules, with TLS and without.
func onBothSchemes(t *testing.T, test func(r *rig, serve func(func(wire)) string)) {
	t.Run("http", func(t *testing.T) {
		r := newRig(t)
		test(r, r.serveRaw)
	})
	t.Run("https", func(t *testing.T) {
		r := newRig(t)
		test(r, r.serveRawTLS)
	})
}

func (r *rig) serveRawTLS(handle func(wire)) string {
	config := tlstest.Config(r.ca.Good(host))
	url := r.serveRaw(func(w wire) { handle(wire{tls.Server(&gathering{Conn: w.Conn}, config)}) })
	return strings.Replace(url, "http", "https", 1)
}

// gathering can hold writes back, so that several TLS records arrive as one.
type gathering struct {
	net.Conn
	holds bool
	held  []byte
}

func (g *gathering) Write(p []byte) (int, error) {
	if g.held = append(g.held, p...); g.holds {
		return len(p), nil
	}
	_, err := g.Conn.Write(g.held)
	g.held = nil
	return len(p), err
}

func (r *rig) countDials() *atomic.Int64 {
	dials := new(atomic.Int64)
	r.dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
		dials.Add(1)
		return dialLoopback(ctx, to)
	}
	return dials
}

const answerGone = "HTTP/1.1 410 Gone\r\nContent-Length: 0\r\n\r\n"

func TestWhatComesWhileIdleIsNoAnswer(t *testing.T) {
	onBothSchemes(t, func(r *rig, serve func(func(wire)) string) {
		idle, said := make(chan struct{}), make(chan struct{})
		var first sync.Once
		url := serve(func(w wire) {
			w.request()
			w.say(answerOK)
			first.Do(func() {
				<-idle
				w.say(answerGone)
				close(said)
			})
			w.awaitHangUp()
		})
		r.send(url, domain.ReasonSuccess)
		close(idle)
		await(r.t, "the stray answer", said)
		r.send(url, domain.ReasonSuccess)
	})
}

func TestWhatFollowsAnAnswerIsNoAnswer(t *testing.T) {
	onBothSchemes(t, func(r *rig, serve func(func(wire)) string) {
		url := serve(func(w wire) {
			w.request()
			if secured, ok := w.Conn.(*tls.Conn); ok {
				beneath := secured.NetConn().(*gathering)
				beneath.holds = true
				w.say(answerOK)
				beneath.holds = false
				w.say(answerGone)
			} else {
				w.say(answerOK + answerGone)
			}
			w.awaitHangUp()
		})
		r.send(url, domain.ReasonSuccess)
		r.send(url, domain.ReasonSuccess)
	})
}

func TestAnswerBeforeTheBodyIsReadDecides(t *testing.T) {
	onBothSchemes(t, func(r *rig, serve func(func(wire)) string) {
		dials := r.countDials()
		message := messageTo(serve(func(w wire) {
			_, _ = io.CopyN(io.Discard, w, 1)
			w.say("HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno")
			<-r.t.Context().Done()
		}))
		message.Body = make([]byte, domain.MaxBatchBytes)
		for range 2 {
			if got := r.sendMessage(message, domain.ReasonClientError); string(got.Excerpt) != "no" {
				r.t.Errorf("got %+v", got)
			}
		}
		if dials.Load() != 2 {
			r.t.Errorf("%d connections, though the first was left in the middle of a request", dials.Load())
		}
	})
}

func TestConnectionIsKeptOnlyAfterAWholeAnswer(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n"
	onBothSchemes(t, func(r *rig, serve func(func(wire)) string) {
		for answer, wantDials := range map[string]int64{
			"HTTP/1.1 100 Continue\r\n\r\n" + answerOK:                                   1,
			ok + "Content-Length: 2\r\n\r\nok":                                           1,
			ok + "Transfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\nA: b\r\n\r\n":        1,
			ok + "Content-Length: 0\r\nConnection: close\r\n\r\n":                        2,
			"HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n":                               2,
			ok + "Content-Length: 999999\r\n\r\n" + strings.Repeat("a", 2*maxDrainBytes): 2,
		} {
			dials := r.countDials()
			message := messageTo(serve(func(w wire) {
				for w.request() != "" {
					w.say(answer)
				}
			}))
			r.sendMessage(message, domain.ReasonSuccess)
			message.Body = make([]byte, 2*smallBodyBytes)
			r.sendMessage(message, domain.ReasonSuccess)
			if dials.Load() != wantDials {
				r.t.Errorf("%.70q: %d connections, want %d", answer, dials.Load(), wantDials)
			}
		}
	})
}

func TestHeaderThatWouldChangeTheRequestIsNotSent(t *testing.T) {
	r := newRig(t)
	dials := r.countDials()
	message := messageTo(r.answer(answerOK))
	for name, value := range map[string]string{
		"X-A": "s3cret\r\nX-B: b", "X-C": "s3cret\x00", "X-D: d\r\nX-E": "e", "": "f",
		"content-length": "0", "Transfer-Encoding": "chunked", "HOST": "other.test",
	} {
		message.Headers = map[string]string{name: value}
		if got := r.sendMessage(message, domain.ReasonConnection); got.Detail != errBadHeader.Error() {
			t.Errorf("%q: %+v", name, got)
		}
	}
	if dials.Load() != 0 {
		t.Errorf("%d connections were made", dials.Load())
	}
}

func TestReceiverThatServesOneConnectionGetsEveryRequest(t *testing.T) {
	t.Parallel()
	const parallel = 5
	r := newRig(t)
	var dials atomic.Int64
	allDialling := make(chan struct{})
	r.dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
		if dials.Add(1) == parallel {
			close(allDialling)
			return dialLoopback(ctx, to)
		}
		<-ctx.Done()
		return nil, ctx.Err()
	}
	message := messageTo(r.serve(func(http.ResponseWriter, *http.Request) { <-allDialling }))
	var senders sync.WaitGroup
	for range parallel {
		senders.Go(func() {
			if got, err := r.try(t.Context(), message); got.Reason != domain.ReasonSuccess {
				t.Errorf("outcome %+v and error %v", got, err)
			}
		})
	}
	senders.Wait()
}
