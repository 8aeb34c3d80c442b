package config

import (
	"net/netip"
	"net/url"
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
