package egress

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync/atomic"
)

// way is how a connection gets to its receiver.
type way int

const (
	direct way = iota
	tunnelToAddress
	tunnelToName
	// forwarded connections end at the proxy, which passes each plain HTTP request on.
	forwarded
)

// Route is a URL with the addresses that the guard allowed for one attempt, and the way to them.
type Route struct {
	target
	addrs []netip.Addr
	way   way
	proxy *proxy
}

// judgedConn remembers the receiver's address, which a tunnel's RemoteAddr does not give.
type judgedConn struct {
	net.Conn
	addr netip.Addr
	way  way
	// certificateAsked is set once the server has asked for a client certificate.
	certificateAsked atomic.Bool
	// certificate is the one that we then show, or nil.
	certificate *x509.Certificate
}

func asJudged(conn net.Conn) (*judgedConn, bool) {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	judged, ok := conn.(*judgedConn)
	return judged, ok
}

// Allows reports whether a connection that was made earlier, for the same host, still follows the route.
func (r Route) Allows(conn net.Conn) bool {
	judged, ok := asJudged(conn)
	if !ok || judged.way != r.way {
		return false
	}
	return r.way == tunnelToName || r.way == forwarded || slices.Contains(r.addrs, judged.addr)
}

// WithoutTunnel returns the route on which the proxy passes the request on itself. Only plain HTTP has one.
func (r Route) WithoutTunnel() (Route, bool) {
	possible := r.scheme == "http" && r.way == tunnelToAddress
	r.way = forwarded
	return r, possible
}

// Origin is the same for routes whose requests may share a connection, provided that the route Allows it.
type Origin struct {
	scheme, host string
	port         uint16
}

// IsHTTPS reports whether connections to the origin need DialTLS.
func (o Origin) IsHTTPS() bool { return o.scheme == "https" }

// Origin is the zero value for every forwarded request, since those connections end at the proxy.
func (r Route) Origin() Origin {
	if r.way == forwarded {
		return Origin{}
	}
	return Origin{r.scheme, r.host, r.port}
}

// AppendPost appends the first lines of a POST, which say where it goes.
func (r Route) AppendPost(head []byte) []byte {
	head = append(head, "POST "...)
	if r.way == forwarded {
		head = append(head, "http://"+r.forwardedAuthority()...)
	}
	head = append(head, r.requestURI()...)
	head = append(head, " HTTP/1.1\r\nHost: "...)
	head = append(head, r.authority...)
	if r.way == forwarded && r.proxy.URL.User != nil {
		head = append(head, "\r\nProxy-Authorization: "+r.proxy.authorization()...)
	}
	return append(head, "\r\n"...)
}

func (r Route) forwardedAuthority() string {
	if r.proxy.Resolves {
		return r.authority
	}
	// The proxy gets one address to try, and IPv4 is the likelier to work.
	addr := r.addrs[max(slices.IndexFunc(r.addrs, netip.Addr.Is4), 0)]
	return netip.AddrPortFrom(addr, r.port).String()
}

// ProxyFailure returns an error if a response is the proxy's own, and so says nothing of the receiver.
func (r Route) ProxyFailure(response *http.Response) error {
	if r.way != forwarded || !madeByProxy(response) {
		return nil
	}
	return proxyFailure(proxyAnswer(response.StatusCode))
}
