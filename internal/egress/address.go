package egress

import (
	"net"
	"net/netip"
	"slices"

	"code.dny.dev/ssrf"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// verdict says what kind of place an address is. Its text completes "url leads to".
type verdict string

const (
	reachable verdict = ""
	private   verdict = "a private, loopback or reserved address; use one that is reachable from the internet"
	metadata  verdict = "a cloud metadata address"
	unusable  verdict = "an address that is not a single host's, has a zone, or tunnels to another address"
	ours      verdict = "this service's own address"
)

// refusal leaves the address out: it would tell a customer what our internal names resolve to.
func (v verdict) refusal() error {
	code := domain.CodeURLBlockedAddress
	if v == ours {
		code = domain.CodeURLOwnHost
	}
	return refuse(code, "leads to %s", v)
}

const anyPort = 0

var (
	internet = ssrf.New()
	loopback = []netip.Addr{netip.MustParseAddr("127.0.0.1"), netip.IPv6Loopback()}

	metadataAddrs = []netip.Addr{
		netip.MustParseAddr("169.254.169.254"),    // most clouds
		netip.MustParseAddr("169.254.170.2"),      // AWS container credentials
		netip.MustParseAddr("169.254.170.23"),     // AWS pod identity
		netip.MustParseAddr("168.63.129.16"),      // Azure, in no special range
		netip.MustParseAddr("100.100.100.200"),    // Alibaba
		netip.MustParseAddr("192.0.0.192"),        // Oracle
		netip.MustParseAddr("fd00:ec2::254"),      // AWS
		netip.MustParseAddr("fd00:ec2::23"),       // AWS pod identity
		netip.MustParseAddr("fd20:ce::254"),       // Google
		netip.MustParseAddr("fd00:c1::a9fe:a9fe"), // Oracle
	}

	// No allow-list opens these, since they can stand for a metadata address or our own.
	disguises = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),       // reaches this machine
		netip.MustParsePrefix("::/96"),           // IPv4-compatible
		netip.MustParsePrefix("::ffff:0:0:0/96"), // IPv4-translated
		netip.MustParsePrefix("64:ff9b:1::/48"),  // local NAT64
		netip.MustParsePrefix("2001::/32"),       // Teredo
		netip.MustParsePrefix("2002::/16"),       // 6to4
	}
)

// addressRules judge addresses without any I/O.
type addressRules struct {
	allowed []netip.Prefix
	own     []netip.AddrPort
}

func (r addressRules) judge(addr netip.Addr, port uint16) verdict {
	if addr.Zone() != "" {
		return unusable
	}
	addr = destination(addr)
	switch {
	case slices.Contains(metadataAddrs, addr):
		return metadata
	case r.isOwn(addr, port):
		return ours
	case addr.IsMulticast(), !addr.IsLoopback() && covers(disguises, addr):
		return unusable
	case covers(r.allowed, addr), internet.SafeAddr(addr) == nil:
		return reachable
	default:
		return private
	}
}

func (r addressRules) isOwn(addr netip.Addr, port uint16) bool {
	return slices.ContainsFunc(r.own, func(own netip.AddrPort) bool {
		return (own.Port() == port || own.Port() == anyPort) &&
			(own.Addr() == addr || own.Addr().IsUnspecified() && addr.IsLoopback())
	})
}

// destination takes off the IPv6 wrappings whose packets end up at an IPv4 address.
func destination(addr netip.Addr) netip.Addr {
	if ssrf.IPv6NAT64Prefix.Contains(addr) {
		raw := addr.As16()
		return netip.AddrFrom4([4]byte(raw[12:]))
	}
	return addr.Unmap()
}

func covers(prefixes []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

// listeningAddrs adds, for each unspecified address, those of the machine's interfaces.
func listeningAddrs(listeners []netip.AddrPort) []netip.AddrPort {
	var all []netip.AddrPort
	for _, listener := range listeners {
		addr := listener.Addr().Unmap().WithZone("")
		all = append(all, netip.AddrPortFrom(addr, listener.Port()))
		if !addr.IsUnspecified() {
			continue
		}
		// A sandbox may hide its interfaces; loopback is refused all the same.
		interfaces, _ := net.InterfaceAddrs()
		for _, local := range interfaces {
			if prefix, err := netip.ParsePrefix(local.String()); err == nil {
				all = append(all, netip.AddrPortFrom(prefix.Addr(), listener.Port()))
			}
		}
	}
	return all
}
