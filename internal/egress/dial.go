package egress

import (
	"cmp"
	"context"
	"crypto/x509"
	"net"
	"net/netip"
	"time"

	"github.com/zapyflow/zapyflow/internal/periodic"
)

// DialFunc opens a TCP connection.
type DialFunc func(context.Context, netip.AddrPort) (net.Conn, error)

// Options configure a Dialer.
type Options struct {
	Guard *Guard
	// RootCAs is nil for the system's.
	RootCAs *x509.CertPool
	Proxy   Proxy
	// Network opens every TCP connection. It is nil for this machine's network.
	Network DialFunc
	// TLSSessions is how many hosts' sessions a TLSConfig keeps. 0 gives a modest number.
	TLSSessions int
}

// Dialer connects to addresses that the guard has judged. It is safe for concurrent use.
type Dialer struct {
	guard    *Guard
	rootCAs  *x509.CertPool
	network  DialFunc
	sessions int
	// proxy is nil when there is none.
	proxy *proxy

	monitor *Monitor
	// wake has Watch look for due probes.
	wake periodic.Signal
}

// NewDialer returns a Dialer. It keeps no connections.
func NewDialer(options Options) *Dialer {
	if options.RootCAs == nil {
		// Go loads the system's roots once, and keeps a failure for good.
		// Now is when there are certainly file descriptors to do it with.
		_, _ = x509.SystemCertPool()
	}
	d := &Dialer{guard: options.Guard, rootCAs: options.RootCAs, network: options.Network}
	d.sessions = cmp.Or(options.TLSSessions, usualSessions)
	d.monitor, d.wake = newMonitor(time.Now), periodic.NewSignal()
	if d.network == nil {
		d.network = dialTCP
	}
	if options.Proxy.URL != nil {
		d.proxy = newProxy(options.Proxy, d)
	}
	return d
}

// AllowingHTTP returns the same Dialer for an endpoint that may be called without TLS, if allowed says so.
func (d *Dialer) AllowingHTTP(allowed bool) *Dialer {
	if !allowed {
		return d
	}
	view, guard := *d, *d.guard
	guard.allowHTTP, view.guard = true, &guard
	return &view
}

func dialTCP(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
	// The idle timeout and the attempt's deadline make keep-alive probes needless.
	dialer := net.Dialer{KeepAlive: -1}
	return dialer.DialContext(ctx, "tcp", to.String())
}

// Route looks a URL's host up, unless an answer is still within its TTL, and judges the URL and every address.
func (d *Dialer) Route(ctx context.Context, rawURL string) (Route, error) {
	to, err := d.guard.target(rawURL)
	if err != nil {
		return Route{}, err
	}
	addrs, err := d.addressesOf(ctx, to)
	if err != nil {
		return Route{}, err
	}
	route := Route{target: to, addrs: addrs, way: direct}
	if d.proxy != nil {
		route = d.proxy.apply(route)
	}
	return route, nil
}

// addressesOf is the only use of kept answers, so saving a URL and the probes always ask.
func (d *Dialer) addressesOf(ctx context.Context, to target) ([]netip.Addr, error) {
	if to.fixed != nil {
		return to.fixed, nil
	}
	if addrs := d.guard.resolver.recall(to.host); addrs != nil {
		return addrs, d.guard.judge(addrs, to.port)
	}
	defer d.doubtIfSlow(resolverOnly).Stop()
	return d.guard.resolve(ctx, to)
}

// RouteTo is Route for a protocol other than HTTP. As for HTTPS, a proxy is asked for a tunnel.
func (d *Dialer) RouteTo(ctx context.Context, hostPort string) (Route, error) {
	return d.Route(ctx, "https://"+hostPort)
}

// Dial connects along the route. ctx must have a deadline.
func (d *Dialer) Dial(ctx context.Context, route Route) (net.Conn, error) {
	conn, err := d.dial(ctx, route)
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (d *Dialer) dial(ctx context.Context, route Route) (*judgedConn, error) {
	startedAt, used := time.Now(), d.partsOf(route)
	defer d.doubtIfSlow(used).Stop()
	got := d.open(ctx, route)
	if got.err != nil {
		return nil, got.err
	}
	// A forwarded request's connection ends at the proxy, which has yet to say anything.
	if route.way != forwarded {
		for _, part := range used {
			d.monitor.worked(part, startedAt)
		}
	}
	return &judgedConn{Conn: got.conn, addr: got.addr, way: route.way}, nil
}

func (d *Dialer) open(ctx context.Context, route Route) (got dialled) {
	switch route.way {
	case direct:
		got = dialAny(ctx, route.addrs, route.port, d.network)
	case tunnelToAddress:
		got = dialAny(ctx, route.addrs, route.port, d.proxy.tunnelToAddress)
	case tunnelToName:
		got.conn, got.err = d.proxy.tunnelToName(ctx, route.host, route.port)
	case forwarded:
		got.conn, got.err = d.proxy.connect(ctx)
	}
	return got
}
