package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/zapyflow/zapyflow/internal/egress"
)

// slowDial is when a request that is still connecting would rather have a connection that another has done with.
// Were it sooner, the connections to a busy receiver far away could never grow in number.
const slowDial = time.Second

// client speaks HTTP/1.1 over connections to judged addresses, as one identity. It does without net/http's
// Transport, which costs two goroutines for each connection, and hand-offs between them for each request.
type client struct {
	dialer *egress.Dialer
	tls    *tls.Config
	idle   *idleConnections
}

func newClient(dialer *egress.Dialer, config *tls.Config, shared *pool) *client {
	config.NextProtos = []string{"http/1.1"}
	// Small first records help a browser to start early. Here each would only be another write.
	config.DynamicRecordSizingDisabled = true
	return &client{dialer: dialer, tls: config, idle: shared.forIdentity()}
}

// post needs a ctx with a deadline, which also covers the response's body. That body must be closed.
func (c *client) post(ctx context.Context, route egress.Route, sent request) (*http.Response, error) {
	if err := sent.checkHeader(); err != nil {
		return nil, err
	}
	response, err := c.postAlong(ctx, route, sent)
	if errors.Is(err, egress.ErrTunnelForbidden) {
		if forwarded, ok := route.WithoutTunnel(); ok {
			return c.postAlong(ctx, forwarded, sent)
		}
	}
	return response, err
}

func (c *client) postAlong(ctx context.Context, route egress.Route, sent request) (*http.Response, error) {
	conn, err := c.connect(ctx, route)
	if err != nil {
		return nil, err
	}
	reused := conn.reused
	response, err := roundTrip(ctx, conn, route, sent)
	if _, answered := errors.AsType[*brokenResponse](err); err != nil && reused && !answered && ctx.Err() == nil {
		// The connection was stale. The one resend takes a new one, so that it cannot meet a second.
		if conn, err = c.dial(ctx, route); err == nil {
			response, err = roundTrip(ctx, conn, route, sent)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := route.ProxyFailure(response); err != nil {
		response.Body.Close()
		return nil, err
	}
	c.dialer.Answered(sent.workspace, route, conn.Conn)
	return response, nil
}

// connect returns an idle connection, or else a new one.
func (c *client) connect(ctx context.Context, route egress.Route) (*connection, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if conn := firstUsable(route, c.idle.take); conn != nil {
		return conn, nil
	}
	// A receiver that serves only so many connections leaves further ones waiting for as long as we keep those.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	freed := make(chan *connection, 1)
	slow := time.AfterFunc(slowDial, func() {
		freed <- firstUsable(route, func(origin egress.Origin) *connection { return c.idle.await(ctx, origin) })
		cancel()
	})
	dialled, err := c.dial(ctx, route)
	if slow.Stop() {
		return dialled, err
	}
	cancel()
	other := <-freed
	switch {
	case other == nil:
		return dialled, err
	case err != nil:
		return other, nil
	}
	other.release()
	return dialled, nil
}

// firstUsable closes the connections that the receiver has closed or written to, and
// those to an address that the name no longer has.
func firstUsable(route egress.Route, next func(egress.Origin) *connection) *connection {
	for {
		conn := next(route.Origin())
		if conn == nil || route.Allows(conn.Conn) && egress.IsQuiet(conn.Conn) {
			return conn
		}
		conn.discard()
	}
}

func (c *client) dial(ctx context.Context, route egress.Route) (*connection, error) {
	var conn net.Conn
	var err error
	if route.Origin().IsHTTPS() {
		conn, err = c.dialer.DialTLS(ctx, route, c.tls)
	} else {
		conn, err = c.dialer.Dial(ctx, route)
	}
	if err != nil {
		return nil, err
	}
	return &connection{Conn: conn, owner: c.idle, origin: route.Origin()}, nil
}
