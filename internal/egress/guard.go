// Package egress is the only way out to an address that a customer chose: the Guard
// decides which URLs may be called, and the Dialer connects only to what it judged.
package egress

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// Policy is the operator's say over what may be called.
type Policy struct {
	AllowHTTP bool
	// AllowCIDRs open private ranges, but never metadata addresses or our own.
	AllowCIDRs []netip.Prefix
	// OwnHosts are refused together with their subdomains.
	OwnHosts []string
	// OwnAddrs are where we listen. An unspecified IP stands for every local address.
	OwnAddrs []netip.AddrPort
	// DNSServer is the host:port of a resolver to ask in place of the system's.
	DNSServer string
}

// Guard refuses URLs that would turn the sender against its own network.
type Guard struct {
	allowHTTP bool
	ownHosts  []string
	addresses addressRules
	resolver  *resolver
}

// NewGuard returns a Guard that is safe for concurrent use.
func NewGuard(policy Policy) *Guard {
	guard := &Guard{
		allowHTTP: policy.AllowHTTP,
		addresses: addressRules{allowed: policy.AllowCIDRs, own: listeningAddrs(policy.OwnAddrs)},
		resolver:  newResolver(policy.DNSServer),
	}
	for _, host := range policy.OwnHosts {
		host = strings.TrimSpace(host)
		if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
			guard.addresses.own = append(guard.addresses.own, netip.AddrPortFrom(destination(addr), anyPort))
		} else if name, ok := asciiName(strings.TrimLeft(host, "*.")); ok {
			guard.ownHosts = append(guard.ownHosts, strings.TrimSuffix(name, "."))
		}
	}
	return guard
}

// Parse returns the URL as it is to be saved, after every check that needs no look-up.
func (g *Guard) Parse(raw string) (string, error) {
	to, err := g.target(raw)
	if err != nil {
		return "", err
	}
	return to.String(), nil
}

// Check is Parse, and also resolves the host and judges its addresses. With
// url_unresolvable it still returns the URL, for callers that can wait for DNS.
func (g *Guard) Check(ctx context.Context, raw string) (string, error) {
	to, err := g.target(raw)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, domain.DefaultAttemptTimeout)
	defer cancel()
	_, err = g.resolve(ctx, to)
	// Only a process that stood still gets here so late, and its look-up says nothing of the name.
	deadline, _ := ctx.Deadline()
	wasFrozen := errors.Is(err, errNoDNSAnswer) && time.Since(deadline) > time.Second
	if failed, ok := errors.AsType[*failure](err); ok && !wasFrozen {
		refusal := refuse(domain.CodeURLUnresolvable, "has a host name that does not resolve: %s", failed.detail)
		return to.String(), fmt.Errorf("%w: %w", refusal, err)
	}
	if IsShortage(err) || wasFrozen {
		return "", domain.Errorf(domain.KindUnavailable, domain.CodeUnavailable,
			"the URL cannot be checked just now; try again")
	}
	if err != nil {
		return "", err
	}
	return to.String(), nil
}

// target parses a URL, and judges it as far as its text allows.
func (g *Guard) target(raw string) (to target, err error) {
	if to, err = parseTarget(raw, g.allowHTTP); err != nil {
		return to, err
	}
	if addr, err := netip.ParseAddr(to.host); err == nil {
		to.fixed = []netip.Addr{addr}
		return to, g.judge(to.fixed, to.port)
	}
	name := strings.TrimSuffix(to.host, ".")
	for _, own := range g.ownHosts {
		if within(name, own) {
			return to, refuse(domain.CodeURLOwnHost, "names one of this service's own hosts")
		}
	}
	if within(name, "localhost") {
		to.fixed, err = g.localhost(to.port)
	}
	return to, err
}

// localhost means loopback whatever DNS says (RFC 6761). Allowing one address family is enough.
func (g *Guard) localhost(port uint16) ([]netip.Addr, error) {
	var open []netip.Addr
	for _, addr := range loopback {
		switch g.addresses.judge(addr, port) {
		case reachable:
			open = append(open, addr)
		case ours:
			return nil, ours.refusal()
		}
	}
	if open == nil {
		return nil, private.refusal()
	}
	return open, nil
}

// resolve returns the addresses that may be dialled for the target now.
func (g *Guard) resolve(ctx context.Context, to target) ([]netip.Addr, error) {
	if to.fixed != nil {
		return to.fixed, nil
	}
	addrs, err := g.resolver.resolve(ctx, to.host)
	if err != nil {
		return nil, err
	}
	return addrs, g.judge(addrs, to.port)
}

func (g *Guard) judge(addrs []netip.Addr, port uint16) error {
	for _, addr := range addrs {
		if found := g.addresses.judge(addr, port); found != reachable {
			return found.refusal()
		}
	}
	return nil
}

func within(name, parent string) bool {
	rest, ok := strings.CutSuffix(name, parent)
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}

func refuse(code domain.Code, format string, args ...any) *domain.Error {
	return domain.Invalid("url", format, args...).WithCode(code)
}
