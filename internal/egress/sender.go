package egress

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

const (
	maxHeaderBytes = 64 << 10
	// maxDrainBytes is how much of a response is read past the excerpt, to keep its connection.
	maxDrainBytes   = 64 << 10
	maxDetailLength = 512
)

// Options configure a Sender.
type Options struct {
	Guard *Guard
	// Timeout runs from the DNS look-up to the last byte read.
	Timeout                 time.Duration
	HeaderPrefix, UserAgent string
	// RootCAs is nil for the system's.
	RootCAs *x509.CertPool
	// Proxy is an http or https proxy that takes CONNECT, or nil.
	Proxy *url.URL
}

// Sender makes attempts. It is safe for concurrent use.
type Sender struct {
	guard     *Guard
	timeout   time.Duration
	names     headerNames
	userAgent string
	tls       *tls.Config
	dial      dialFunc
	// pooled reuses connections. fresh never does, so a resend cannot meet a second stale one.
	pooled, fresh *http.Transport
}

// NewSender returns a Sender, which must be closed.
func NewSender(options Options) *Sender {
	if options.RootCAs == nil {
		// Go loads the system's roots once, and keeps a failure for good.
		// Now is when there are certainly file descriptors to do it with.
		_, _ = x509.SystemCertPool()
	}
	s := &Sender{
		guard:     options.Guard,
		timeout:   cmp.Or(options.Timeout, domain.DefaultAttemptTimeout),
		names:     newHeaderNames(options.HeaderPrefix),
		userAgent: options.UserAgent,
		tls: &tls.Config{
			RootCAs: options.RootCAs, NextProtos: []string{"http/1.1"}, ClientSessionCache: tls.NewLRUClientSessionCache(1024),
		},
		dial: dialTCP,
	}
	if options.Proxy != nil {
		s.dial = proxy{options.Proxy, s.guard.resolver, s.handshake}.dial
	}
	s.pooled = &http.Transport{
		DialContext: s.connect, DialTLSContext: s.connect,
		DisableCompression: true, MaxResponseHeaderBytes: maxHeaderBytes,
		MaxIdleConns: 2048, MaxIdleConnsPerHost: 1024, IdleConnTimeout: 30 * time.Second,
		// Every hung request holds both buffers. A typical request still takes one write.
		ReadBufferSize: 1 << 10, WriteBufferSize: 4 << 10,
	}
	s.fresh = s.pooled.Clone()
	s.fresh.DisableKeepAlives = true
	return s
}

// Close drops the idle connections.
func (s *Sender) Close() { s.pooled.CloseIdleConnections() }

// Send makes one attempt. An error means that the fault was ours, and that the attempt does not count.
func (s *Sender) Send(ctx context.Context, message domain.Message) (domain.Attempt, error) {
	started := time.Now()
	call := &call{deadline: started.Add(s.timeout)}
	var cancel context.CancelFunc
	call.ctx, cancel = context.WithDeadline(ctx, call.deadline)
	defer cancel()

	attempt := domain.Attempt{Number: message.Attempt, StartedAt: message.At}
	response, err := s.post(call, message)
	switch {
	case err == nil:
		readResponse(response, &attempt)
	case ctx.Err() != nil:
		return domain.Attempt{}, context.Cause(ctx)
	case isShortage(err):
		// Idle connections are the descriptors that we can give back.
		s.Close()
		return domain.Attempt{}, fmt.Errorf("opening a connection: %w", err)
	default:
		failed := classify(err, call.ctx.Err() != nil)
		attempt.Reason, attempt.Detail = failed.reason, failed.detail
	}
	attempt.Detail = domain.Printable(attempt.Detail, maxDetailLength)
	attempt.Duration = time.Since(started)
	return attempt, nil
}

// call is the state of one attempt. It reaches the dialer through the request's context.
type call struct {
	ctx      context.Context
	deadline time.Time
	to       target
	addrs    []netip.Addr
	// reused is set when the request takes a pooled connection, and answered at the response's first byte.
	reused, answered atomic.Bool
}

type callKey struct{}

func (c *call) gotFirstByte() { c.answered.Store(true) }

// gotConn closes a pooled connection to an address that the name no longer
// has. It then counts as stale, so a receiver that moves is followed at once.
func (c *call) gotConn(info httptrace.GotConnInfo) {
	conn := info.Conn
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	judged, ok := conn.(*judgedConn)
	moved := !ok || !slices.Contains(c.addrs, judged.addr)
	if moved {
		conn.Close()
	}
	c.reused.Store(info.Reused || info.WasIdle || moved)
}

func (s *Sender) post(call *call, message domain.Message) (_ *http.Response, err error) {
	if call.to, err = s.guard.target(message.URL); err != nil {
		return nil, err
	}
	if call.addrs, err = s.guard.resolve(call.ctx, call.to); err != nil {
		return nil, err
	}
	ctx := httptrace.WithClientTrace(context.WithValue(call.ctx, callKey{}, call),
		&httptrace.ClientTrace{GotConn: call.gotConn, GotFirstResponseByte: call.gotFirstByte})
	template := http.Request{
		Method: http.MethodPost, URL: call.to.requestURL(), Header: s.requestHeader(message), ContentLength: int64(len(message.Body)),
	}
	// RoundTrip follows no redirect, and without GetBody it repeats nothing by itself.
	roundTrip := func(transport *http.Transport) (*http.Response, error) {
		request := template.WithContext(ctx)
		request.Body = io.NopCloser(bytes.NewReader(message.Body))
		return transport.RoundTrip(request)
	}
	response, err := roundTrip(s.pooled)
	if err != nil && call.reused.Load() && !call.answered.Load() && ctx.Err() == nil {
		return roundTrip(s.fresh)
	}
	return response, err
}

// readResponse ignores errors in the body: a status that arrived in time decides.
func readResponse(response *http.Response, attempt *domain.Attempt) {
	defer response.Body.Close()
	attempt.StatusCode = response.StatusCode
	attempt.Reason = domain.ReasonForStatus(response.StatusCode)
	attempt.RetryAfter = response.Header.Get("Retry-After")
	if attempt.Reason == domain.ReasonRedirect {
		attempt.Detail = response.Header.Get("Location")
	}
	// After a 101 the body is the bare connection, which no deadline covers.
	if response.Body == http.NoBody || response.StatusCode == http.StatusSwitchingProtocols {
		return
	}
	attempt.Excerpt, _ = io.ReadAll(io.LimitReader(response.Body, domain.MaxExcerptBytes))
	if len(attempt.Excerpt) == domain.MaxExcerptBytes {
		_, _ = io.CopyN(io.Discard, response.Body, maxDrainBytes)
	}
}
