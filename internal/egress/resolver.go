package egress

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/periodic"
)

// shortageMemory is how long before a look-up a lack of sockets may still
// explain its failure, as it can join a query that is already under way.
const shortageMemory = time.Second

// familyPatience is how long a look-up waits for both A and AAAA before it makes do with one of them.
const familyPatience = 400 * time.Millisecond

// resolver always asks, and leaves its answers in kept. Concurrent look-ups of one name share their queries.
type resolver struct {
	// server is empty for the system's.
	server   string
	lookup   func(ctx context.Context, network, host string) ([]netip.Addr, error)
	routable func(netip.Addr) bool
	queries  atomic.Pointer[net.Resolver]
	kept     *answers
	// Package net turns a failed socket call into plain text, or hides it behind
	// the other address family's "no such host", so it is noted as it happens.
	lastShortage atomic.Pointer[shortage]

	baseline baseline
	// used tells that a query has left this process.
	used periodic.Signal
}

type shortage struct {
	at  time.Time
	err error
}

func newResolver(server string) *resolver {
	r := &resolver{server: server, routable: hasRoute, kept: newAnswers(), used: periodic.NewSignal()}
	r.baseline.presumed = server != ""
	r.startAfresh()
	r.lookup = r.ask
	return r
}

// ask keeps only what was asked for both families, and so nothing of a probe.
func (r *resolver) ask(ctx context.Context, network, name string) ([]netip.Addr, error) {
	if network != "ip" {
		return r.queries.Load().LookupNetIP(ctx, network, name)
	}
	askedAt := r.kept.now()
	ctx, watch := watchTTL(ctx)
	addrs, err := r.queries.Load().LookupNetIP(ctx, network, name)
	if ttl, known := watch.ttl(); known {
		r.kept.replace(name, addrs, askedAt, ttl)
	}
	return addrs, err
}

// recall returns the addresses of an answer that is still within its TTL, or nil.
func (r *resolver) recall(host string) []netip.Addr { return r.kept.get(r.nameOf(host)) }

func (r *resolver) nameOf(host string) string {
	if r.server == "" {
		return host
	}
	// The system's search domains belong to the system's resolver.
	return rooted(host)
}

// startAfresh keeps later look-ups from joining the queries that are under way.
func (r *resolver) startAfresh() { r.queries.Store(&net.Resolver{PreferGo: true, Dial: r.dial}) }

func (r *resolver) dial(ctx context.Context, network, server string) (net.Conn, error) {
	if r.server != "" {
		server = r.server
	}
	r.used.Send()
	conn, err := new(net.Dialer).DialContext(ctx, network, server)
	if IsShortage(err) {
		r.lastShortage.Store(&shortage{time.Now(), err})
	}
	return watchQuestion(ctx, conn), err
}

// resolve fails with a *failure, or with the shortage that kept it from asking.
func (r *resolver) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	started := time.Now()
	addrs, err := r.lookUpAnyFamily(ctx, r.nameOf(host))
	if replyOf(err) != replyNone {
		r.baseline.heard()
	}
	if err == nil {
		return unmapped(addrs), nil
	}
	if last := r.lastShortage.Load(); last != nil && started.Sub(last.at) < shortageMemory {
		return nil, last.err
	}
	// The error's own text would show customers the address of our resolver.
	if isNotFound(err) {
		return nil, &failure{domain.ReasonDNS, "DNS has no address for " + host}
	}
	failed := &failure{domain.ReasonDNS, "DNS gave no usable answer for " + host}
	return nil, fmt.Errorf("%w: %w", errNoDNSAnswer, failed)
}

func rooted(name string) string { return strings.TrimSuffix(name, ".") + "." }

// lookUpAnyFamily gets past a resolver that never answers for one family. Package net
// waits for both, so when that takes long, each family is also asked for by itself.
func (r *resolver) lookUpAnyFamily(ctx context.Context, name string) ([]netip.Addr, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var oneFamily atomic.Pointer[[]netip.Addr]
	askAfter := func(delay time.Duration, family string) *time.Timer {
		return time.AfterFunc(delay, func() {
			addrs, err := r.lookup(ctx, family, name)
			// IPv6 addresses that this machine cannot reach are no reason to stop waiting for IPv4.
			if err == nil && (family == "ip4" || slices.ContainsFunc(addrs, r.routable)) {
				oneFamily.CompareAndSwap(nil, &addrs)
				cancel()
			}
		})
	}
	defer askAfter(familyPatience, "ip4").Stop()
	defer askAfter(2*familyPatience, "ip6").Stop()

	addrs, err := r.lookup(ctx, "ip", name)
	if found := oneFamily.Load(); err != nil && found != nil {
		return *found, nil
	}
	return addrs, err
}

// hasRoute asks the routing table. Connecting a UDP socket sends nothing.
func hasRoute(addr netip.Addr) bool {
	const discardPort = 9
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(addr, discardPort)))
	if err != nil {
		return false
	}
	conn.Close()
	return true
}
