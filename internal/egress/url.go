package egress

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// target is a parsed endpoint URL.
type target struct {
	scheme string
	// authority is the normalised host with any brackets, and the port if one was given.
	authority string
	host      string
	port      uint16
	// resource is the path and query, exactly as given.
	resource string
	// fixed holds the judged addresses of a host that needs no look-up.
	fixed []netip.Addr
}

func (t target) String() string { return t.scheme + "://" + t.authority + t.resource }

// Real host names hold underscores and double hyphens, which the stock profile refuses.
var hostNames = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// parseTarget never quotes the URL in a refusal: its path or query may hold a token.
func parseTarget(raw string, allowHTTP bool) (target, error) {
	raw = strings.TrimFunc(raw, isInvisible)
	if err := checkCharacters(raw); err != nil {
		return target{}, err
	}
	scheme, rest, found := strings.Cut(raw, "://")
	to := target{scheme: strings.ToLower(scheme), authority: rest, port: 443}
	switch {
	case !found:
		return to, refuse(domain.CodeURLInvalid, "must be a full URL, such as https://example.com/webhooks")
	case to.scheme == "http" && allowHTTP:
		to.port = 80
	case to.scheme != "https":
		return to, refuse(domain.CodeURLNotHTTPS, "must start with https://")
	}
	if end := strings.IndexAny(rest, "/?"); end >= 0 {
		to.authority, to.resource = rest[:end], rest[end:]
	}
	path, _, _ := strings.Cut(to.resource, "?")
	if _, err := url.PathUnescape(path); err != nil {
		return to, refuse(domain.CodeURLInvalid, "has a %% in its path that starts no escape; write it as %%25").
			WithText("error.url_percent")
	}
	if err := to.parseAuthority(); err != nil {
		return to, err
	}
	// IDNA can lengthen the host, and what is saved must parse again.
	return to, checkLength(len(to.scheme) + len("://") + len(to.authority) + utf8.RuneCountInString(to.resource))
}

func isInvisible(r rune) bool {
	return unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r)
}

func isUnprintable(r rune) bool {
	if r < utf8.RuneSelf {
		return r <= ' ' || r > '~'
	}
	return isInvisible(r) || unicode.IsControl(r)
}

func checkLength(characters int) error {
	if characters > domain.MaxURLLength {
		return refuse(domain.CodeURLInvalid, "must be at most %d characters", domain.MaxURLLength).
			WithText("error.too_long", domain.MaxURLLength)
	}
	return nil
}

func checkCharacters(raw string) error {
	switch {
	case !utf8.ValidString(raw):
		return refuse(domain.CodeURLInvalid, "must be UTF-8").WithText("error.url_invisible")
	case strings.ContainsFunc(raw, isUnprintable):
		return refuse(domain.CodeURLInvalid,
			"must not hold spaces, line breaks or invisible characters; write a space as %%20").
			WithText("error.url_invisible")
	case strings.Contains(raw, "#"):
		return refuse(domain.CodeURLInvalid,
			"must not have a #fragment, which is never sent; remove it, or write # as %%23").
			WithText("error.url_fragment")
	}
	return checkLength(utf8.RuneCountInString(raw))
}

func (t *target) parseAuthority() (err error) {
	if strings.Contains(t.authority, "@") {
		return refuse(domain.CodeURLInvalid, "must not hold user:password@; credentials belong in auth").
			WithText("error.url_password")
	}
	host, portSuffix := t.authority, ""
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		port, err := strconv.ParseUint(host[colon+1:], 10, 16)
		if err != nil || port == 0 {
			return refuse(domain.CodeURLInvalid, "must have a port between 1 and 65535, or none").
				WithText("error.url_port")
		}
		host, portSuffix, t.port = host[:colon], ":"+strconv.FormatUint(port, 10), uint16(port)
	}
	if host, err = normalHost(host); err != nil {
		return err
	}
	t.host, t.authority = strings.Trim(host, "[]"), host+portSuffix
	return nil
}

func normalHost(host string) (string, error) {
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		addr, err := netip.ParseAddr(host[1 : len(host)-1])
		if err != nil || !addr.Is6() {
			return "", refuse(domain.CodeURLInvalid, "must have an IPv6 address between its brackets").
				WithText("error.url_host")
		}
		if addr.Zone() != "" {
			return "", unusable.refusal()
		}
		return "[" + addr.String() + "]", nil
	}
	name, ok := asciiName(host)
	if !ok {
		return "", refuse(domain.CodeURLInvalid, "must have a valid host name, such as example.com").
			WithText("error.url_host")
	}
	if endsInNumber(name) {
		if _, err := netip.ParseAddr(name); err != nil {
			return "", refuse(domain.CodeURLBlockedAddress,
				"has a numeric host that is not four plain decimal numbers; use a host name").
				WithText("error.url_numeric_host")
		}
	}
	return name, nil
}

// asciiName returns a host name as DNS spells it, keeping a final dot.
func asciiName(host string) (string, bool) {
	name := host
	var err error
	// A saved URL is parsed for each attempt, and IDNA would leave nearly all as they are.
	if strings.ContainsFunc(host, isForeignToNames) || strings.Contains(host, "xn--") {
		name, err = hostNames.ToASCII(host)
	}
	bare := strings.TrimSuffix(name, ".")
	if err != nil || len(bare) > 253 || strings.ContainsFunc(name, isForeignToNames) {
		return "", false
	}
	for label := range strings.SplitSeq(bare, ".") {
		if label == "" || len(label) > 63 {
			return "", false
		}
	}
	return name, true
}

func isForeignToNames(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
}

// endsInNumber finds the names that some resolvers read as IPv4: 127.1, 2130706433, 0x7f.0.0.1.
func endsInNumber(name string) bool {
	name = strings.TrimSuffix(name, ".")
	label := name[strings.LastIndexByte(name, '.')+1:]
	if digits, hex := strings.CutPrefix(label, "0x"); hex {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return strings.Trim(label, "0123456789") == ""
}

// requestURI is the path and query as they were saved. parseTarget has refused what could break a request line.
func (t target) requestURI() string {
	if !strings.HasPrefix(t.resource, "/") {
		return "/" + escapeNonASCII(t.resource)
	}
	return escapeNonASCII(t.resource)
}

// escapeNonASCII does as browsers do, since a request line can hold only ASCII.
func escapeNonASCII(resource string) string {
	if utf8.RuneCountInString(resource) == len(resource) {
		return resource
	}
	var escaped strings.Builder
	for _, r := range resource {
		if r < utf8.RuneSelf {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(url.PathEscape(string(r)))
		}
	}
	return escaped.String()
}
