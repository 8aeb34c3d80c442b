package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

const maxProxyAnswerBytes = 64 << 10

// ErrTunnelForbidden marks a proxy's refusal of CONNECT, which many allow only to port 443.
var ErrTunnelForbidden = errors.New("the proxy forbids the tunnel")

// Proxy is the operator's proxy. The zero value is none.
type Proxy struct {
	// URL is http or https, with any credentials.
	URL *url.URL
	// Resolves gives the proxy the receiver's name. Otherwise it gets a
	// judged address, and so cannot resolve the name differently.
	Resolves bool
	// Except holds the ASCII host names, with their subdomains, and the ranges that go direct.
	Except []string
}

type proxy struct {
	Proxy
	directHosts  []string
	directRanges []netip.Prefix
	// resolvers are asked in turn for the proxy's own name.
	resolvers []*resolver
	network   DialFunc
	tls       *tls.Config
}

func newProxy(settings Proxy, dialer *Dialer) *proxy {
	p := &proxy{Proxy: settings, network: dialer.network, tls: dialer.TLSConfig()}
	p.tls.ServerName = p.URL.Hostname()
	// The resolver for endpoints may know only public names, so the system's comes first.
	p.resolvers = []*resolver{newResolver("")}
	if forEndpoints := dialer.guard.resolver; forEndpoints.server != "" {
		p.resolvers = append(p.resolvers, forEndpoints)
	}
	for _, exception := range settings.Except {
		if prefix, err := netip.ParsePrefix(exception); err == nil {
			p.directRanges = append(p.directRanges, prefix)
		} else {
			p.directHosts = append(p.directHosts, exception)
		}
	}
	return p
}

// apply turns a direct route into the one that the settings ask for.
func (p *proxy) apply(route Route) Route {
	name := strings.TrimSuffix(route.host, ".")
	if slices.ContainsFunc(p.directHosts, func(parent string) bool { return within(name, parent) }) {
		return route
	}
	var excepted []netip.Addr
	for _, addr := range route.addrs {
		if covers(p.directRanges, addr) {
			excepted = append(excepted, addr)
		}
	}
	route.proxy = p
	switch {
	case excepted != nil:
		route.addrs = excepted
	case !p.Resolves:
		route.way = tunnelToAddress
	case route.scheme == "http":
		route.way = forwarded
	default:
		route.way = tunnelToName
	}
	return route
}

func proxyFailure(err error) error {
	if IsShortage(err) {
		return err
	}
	return &failure{domain.ReasonProxy, "egress proxy: " + describe(err)}
}

func proxyAnswer(status int) error {
	return fmt.Errorf("it answered %d %s", status, http.StatusText(status))
}

// madeByProxy knows the marks that proxies put on their own error pages: Squid's, and that of RFC 9209.
func madeByProxy(response *http.Response) bool {
	marked := response.Header.Get("X-Squid-Error") != "" ||
		strings.Contains(strings.Join(response.Header.Values("Proxy-Status"), ","), "error=")
	return response.StatusCode == http.StatusProxyAuthRequired || response.StatusCode >= 300 && marked
}

// connect opens a connection to the proxy itself. The operator chose it, so it is not judged.
func (p *proxy) connect(ctx context.Context) (net.Conn, error) {
	conn, err := p.dial(ctx)
	// A receiver's slow DNS can leave no time for the proxy, so a timeout proves nothing.
	if deadline, _ := ctx.Deadline(); err != nil && time.Now().Before(deadline) && ctx.Err() == nil {
		err = fmt.Errorf("%w: %w", errProxyUnusable, err)
	}
	return conn, err
}

func (p *proxy) dial(ctx context.Context) (net.Conn, error) {
	port, err := net.DefaultResolver.LookupPort(ctx, "tcp", cmp.Or(p.URL.Port(), p.URL.Scheme))
	if err != nil {
		return nil, proxyFailure(err)
	}
	addrs, err := p.addresses(ctx)
	if err != nil {
		return nil, proxyFailure(err)
	}
	got := dialAny(ctx, addrs, uint16(port), p.network)
	if got.err != nil {
		return nil, proxyFailure(got.err)
	}
	if p.URL.Scheme != "https" {
		return got.conn, nil
	}
	secured := tls.Client(got.conn, p.tls)
	if err := secured.HandshakeContext(ctx); err != nil {
		got.conn.Close()
		return nil, proxyFailure(err)
	}
	return secured, nil
}

func (p *proxy) addresses(ctx context.Context) ([]netip.Addr, error) {
	host := p.URL.Hostname()
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if host == "localhost" {
		return loopback, nil
	}
	for _, resolver := range p.resolvers {
		if addrs, err := resolver.resolve(ctx, host); err == nil || IsShortage(err) {
			return addrs, err
		}
	}
	// Customers read this, and the name is the operator's business.
	return nil, errors.New("its name does not resolve")
}

func (p *proxy) tunnelToAddress(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
	return p.tunnel(ctx, to.String())
}

func (p *proxy) tunnelToName(ctx context.Context, host string, port uint16) (net.Conn, error) {
	return p.tunnel(ctx, net.JoinHostPort(host, strconv.Itoa(int(port))))
}

func (p *proxy) tunnel(ctx context.Context, to string) (net.Conn, error) {
	conn, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	status, err := p.requestTunnel(conn, to)
	switch {
	case !stop():
		err = proxyFailure(errors.New("it opened no tunnel in time"))
	case err != nil:
		err = proxyFailure(err)
	case status == http.StatusProxyAuthRequired:
		err = fmt.Errorf("%w: %w", errProxyUnusable, proxyFailure(proxyAnswer(status)))
	case status == http.StatusForbidden, status == http.StatusMethodNotAllowed:
		err = fmt.Errorf("%w: %w", ErrTunnelForbidden, proxyFailure(proxyAnswer(status)))
	case status/100 != 2:
		err = proxyFailure(proxyAnswer(status))
	default:
		return conn, nil
	}
	conn.Close()
	return nil, err
}

func (p *proxy) requestTunnel(conn net.Conn, to string) (status int, err error) {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to}, Host: to, Header: http.Header{}}
	if p.URL.User != nil {
		request.Header.Set("Proxy-Authorization", p.authorization())
	}
	if err := request.Write(conn); err != nil {
		return 0, err
	}
	answer := byteByByte{io.LimitReader(conn, maxProxyAnswerBytes)}
	response, err := http.ReadResponse(bufio.NewReader(answer), request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, nil
}

// byteByByte keeps a buffer from reading past the proxy's answer, into the greeting of a server that speaks first.
type byteByByte struct{ from io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.from.Read(p[:min(len(p), 1)]) }

func (p *proxy) authorization() string {
	password, _ := p.URL.User.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(p.URL.User.Username()+":"+password))
}
