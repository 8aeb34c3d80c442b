package config

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/zapyflow/zapyflow/internal/egress"
)

// Guard holds the flags that decide which URLs may be called.
type Guard struct {
	// PublicURL has no final slash. It is nil unless given: the server then derives it from its address.
	PublicURL  *url.URL       `type:"base-url" placeholder:"URL" help:"Where people reach this service, for links; it may have a path. Its host, unless loopback, is one of our own."`
	OwnHosts   []string       `type:"hosts" placeholder:"HOST,..." help:"Your own host names. They and their subdomains are never called."`
	AllowCIDRs []netip.Prefix `name:"allow-cidr" type:"ranges" placeholder:"CIDR,..." help:"Private ranges that may be called. Metadata addresses and our own stay closed."`
	AllowHTTP  bool           `help:"Allow http:// URLs."`
	Dev        bool           `help:"Allow http:// URLs and loopback. For development only."`
	DNSServer  string         `name:"dns-server" type:"resolver" placeholder:"HOST:PORT" help:"A resolver to use in place of the system's."`
}

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")}

// Policy is what the flags allow. The server adds its own addresses once it listens.
func (g Guard) Policy() egress.Policy {
	policy := egress.Policy{
		AllowHTTP: g.AllowHTTP || g.Dev, AllowCIDRs: slices.Clone(g.AllowCIDRs),
		OwnHosts: slices.Clone(g.OwnHosts), DNSServer: g.DNSServer,
	}
	if g.Dev {
		policy.AllowCIDRs = append(policy.AllowCIDRs, loopback...)
	}
	if g.PublicURL != nil {
		if host, err := readHost(g.PublicURL.Hostname()); err == nil && !isLoopback(host) {
			policy.OwnHosts = append(policy.OwnHosts, host)
		}
	}
	return policy
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || strings.HasSuffix("."+host, ".localhost")
}
