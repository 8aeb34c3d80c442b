package egress

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"
)

const (
	// minDialShare is the least time that an address gets before the next is tried.
	minDialShare = 2 * time.Second
	// spareDialGrace lets a connection finish and join the pool when another
	// one has served its attempt. Without it a busy pool could never grow.
	spareDialGrace = time.Second
)

// judgedConn remembers the receiver's address, which a tunnel's RemoteAddr does not give.
type judgedConn struct {
	net.Conn
	addr netip.Addr
}

// connect is the transport's dialer. It ignores the address that it is given,
// and dials only those that the guard judged for the attempt.
func (s *Sender) connect(ctx context.Context, _, _ string) (net.Conn, error) {
	call, ok := ctx.Value(callKey{}).(*call)
	if !ok {
		return nil, errors.New("no address was judged for this request")
	}
	// net/http strips the attempt's deadline and cancellation from ctx.
	ctx, cancel := context.WithDeadline(ctx, call.deadline)
	defer cancel()
	defer context.AfterFunc(call.ctx, func() {
		if call.answered.Load() {
			time.AfterFunc(spareDialGrace, cancel)
		} else {
			cancel()
		}
	})()

	conn, err := dialAny(ctx, call.addrs, call.to.port, s.dial)
	if err != nil {
		return nil, err
	}
	if call.to.scheme == "http" {
		return conn, nil
	}
	secured, err := s.handshake(ctx, conn, call.to.host)
	if err != nil {
		return nil, handshakeFailure(err)
	}
	return secured, nil
}

// handshake closes conn if it fails.
func (s *Sender) handshake(ctx context.Context, conn net.Conn, host string) (net.Conn, error) {
	config := s.tls.Clone()
	config.ServerName = host
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return secured, nil
}

type dialFunc func(context.Context, netip.AddrPort) (net.Conn, error)

func dialTCP(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
	// The idle timeout and the attempt's deadline make keep-alive probes needless.
	dialer := net.Dialer{KeepAlive: -1}
	return dialer.DialContext(ctx, "tcp", to.String())
}

// dialAny tries the addresses in turn, sharing out the time until ctx's deadline.
func dialAny(ctx context.Context, addrs []netip.Addr, port uint16, dial dialFunc) (net.Conn, error) {
	deadline, _ := ctx.Deadline()
	var firstErr error
	for i, addr := range otherFamilySecond(addrs) {
		share := max(time.Until(deadline)/time.Duration(len(addrs)-i), minDialShare)
		turn, cancel := context.WithTimeout(ctx, share)
		conn, err := dial(turn, netip.AddrPortFrom(addr, port))
		cancel()
		if err == nil {
			return &judgedConn{conn, addr}, nil
		}
		if isShortage(err) || ctx.Err() != nil {
			return nil, err
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return nil, firstErr
}

// otherFamilySecond keeps a broken IPv6 or IPv4 route from using up the whole attempt.
func otherFamilySecond(addrs []netip.Addr) []netip.Addr {
	other := slices.IndexFunc(addrs, func(addr netip.Addr) bool { return addr.Is4() != addrs[0].Is4() })
	if other > 1 {
		addrs = slices.Clone(addrs)
		addrs[1], addrs[other] = addrs[other], addrs[1]
	}
	return addrs
}
