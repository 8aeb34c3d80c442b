package egress

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/dnstest"
)

// Nothing in this file dials: Parse does no I/O, and Check gets fake answers.

func prefixes(cidrs ...string) (all []netip.Prefix) {
	for _, cidr := range cidrs {
		all = append(all, netip.MustParsePrefix(cidr))
	}
	return all
}

func answerWith(guard *Guard, answers ...string) {
	guard.resolver.lookup = func(context.Context, string, string) (addrs []netip.Addr, _ error) {
		for _, answer := range answers {
			addrs = append(addrs, netip.MustParseAddr(answer))
		}
		return addrs, nil
	}
}

func codeOf(t *testing.T, err error) domain.Code {
	t.Helper()
	if err == nil {
		return ""
	}
	refusal, ok := errors.AsType[*domain.Error](err)
	if !ok || refusal.Kind != domain.KindInvalid || refusal.Field != "url" {
		t.Fatalf("%#v is no refusal of the url", err)
	}
	return refusal.Code
}

func wantCode(t *testing.T, guard *Guard, want domain.Code, urls ...string) {
	t.Helper()
	for _, raw := range urls {
		if _, err := guard.Parse(raw); codeOf(t, err) != want {
			t.Errorf("Parse(%.80q) = %v, want code %q", raw, err, want)
		}
	}
}

func urlsOf(hosts string) (urls []string) {
	for host := range strings.FieldsSeq(hosts) {
		urls = append(urls, "https://"+host+"/hook")
	}
	return urls
}

var pastedURLs = map[string]string{
	"\ufeff  HTTPS://Example.COM/Hook?A=b \r\n": "https://example.com/Hook?A=b",
	"https://example.com":                       "https://example.com",
	"https://example.com?a=1":                   "https://example.com?a=1",
	"https://example.com.:08443/":               "https://example.com.:8443/",
	"https://Conceição.example/ação":            "https://xn--conceio-2wa9a.example/ação",
	"https://r3---sn_a.example/a%2fb/../{c}?%":  "https://r3---sn_a.example/a%2fb/../{c}?%",
	"https://example.com//a@b":                  "https://example.com//a@b",
	"https://[2606:4700:0::1111]:444/":          "https://[2606:4700::1111]:444/",
	"https://[64:ff9b::8.8.8.8]/":               "https://[64:ff9b::808:808]/",
	"https://1.2.3.4.example/":                  "https://1.2.3.4.example/",
}

func TestParseTakesURLsAsPeoplePasteThem(t *testing.T) {
	for raw, want := range pastedURLs {
		if got, err := NewGuard(Policy{}).Parse(raw); got != want || err != nil {
			t.Errorf("Parse(%q) = %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestParseRefusesMalformedURLs(t *testing.T) {
	guard := NewGuard(Policy{})
	longest := "https://example.com/" + strings.Repeat("é", domain.MaxURLLength-20)
	wantCode(t, guard, "", longest)
	wantCode(t, guard, domain.CodeURLInvalid, longest+"a", "", "example.com/hook", "https:example.com", "https://",
		"https://example.com/a b", "https://example.com/a\r\nX: y", "https://example.com/\x00",
		"https://example.com/\xff",
		"https://example.com/a\u202eb", "https://example.com/%zz", "https://example.com/#top")
	wantCode(t, guard, domain.CodeURLInvalid, urlsOf(`user:pw@example.com @example.com
		example.com\@other.example a..example
		example.com:0 example.com:65536 example.com: example.com:+1 ::1 [::1 [8.8.8.8] []
		ex%61mple.com a／b.example . `+strings.Repeat("a", 64)+".example")...)
	wantCode(t, guard, domain.CodeURLNotHTTPS, "http://example.com", "ftp://example.com", "file:///etc/passwd")
	wantCode(t, NewGuard(Policy{AllowHTTP: true}), "", "HTTP://example.com")

	_, err := guard.Parse("https://me:hunter2@example.com")
	if !strings.Contains(err.Error(), "auth") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the refusal of a password should advise auth and not repeat it: %v", err)
	}
}

const (
	privateHosts = `127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 169.254.1.1 198.18.0.1
		203.0.113.1 240.0.0.1
		[::1] [fc00::1] [fe80::1] [fec0::1] [2001:db8::1] [::ffff:10.0.0.1] [::ffff:7f00:1] [64:ff9b::a00:1]
		localhost LOCALHOST. app.localhost １２７.０.０.１ 127。0。0。1`
	neverHosts = `169.254.169.254 169.254.170.2 168.63.129.16 100.100.100.200 192.0.0.192 [fd00:ec2::254] [fd20:ce::254]
		[::ffff:169.254.169.254] [64:ff9b::a83f:8110] [64:ff9b:1::a9fe:a9fe] [2002:a00:1::] [2001:0:1:2:3:4:5:6]
		[::10.0.0.1]
		[::ffff:0:a00:1] [fe80::1%25eth0] [2606:4700::1%eth0] 0.0.0.0 [::] 224.0.0.1 [ff02::1]
		2130706433 0x7f000001 0X7F.0.0.1 0177.0.0.1 127.1 127.0.0.1. 0 0x 1.2.3.256`
)

func TestAddressesInDisguiseAreRefused(t *testing.T) {
	wantCode(t, NewGuard(Policy{}), domain.CodeURLBlockedAddress, urlsOf(privateHosts+" "+neverHosts)...)
}

func TestAllowListNeverOpensMetadata(t *testing.T) {
	guard := NewGuard(Policy{AllowCIDRs: prefixes("0.0.0.0/0", "::/0")})
	wantCode(t, guard, "", urlsOf(privateHosts)...)
	wantCode(t, guard, domain.CodeURLBlockedAddress, urlsOf(neverHosts)...)

	guard = NewGuard(Policy{AllowCIDRs: prefixes("10.1.0.0/16", "127.0.0.0/8")})
	wantCode(t, guard, "", urlsOf("10.1.2.3 [::ffff:10.1.2.3] localhost")...)
	wantCode(t, guard, domain.CodeURLBlockedAddress, urlsOf("10.2.0.1 [::1]")...)
}

func TestOwnHostsAndAddressesAreRefused(t *testing.T) {
	guard := NewGuard(Policy{
		AllowCIDRs: prefixes("0.0.0.0/0", "::/0"),
		OwnHosts:   []string{" Hooks.Example.com. ", "*.ação.example", "8.8.4.4", ""},
		OwnAddrs:   []netip.AddrPort{netip.MustParseAddrPort("10.0.0.5:443"), netip.MustParseAddrPort("[::]:8080")},
	})
	wantCode(t, guard, domain.CodeURLOwnHost, urlsOf(`hooks.example.com HOOKS.example.com.:1
		a.b.hooks.example.com xn--ao-siap.example
		8.8.4.4:9 10.0.0.5 [::ffff:10.0.0.5] [64:ff9b::a00:5] 127.0.0.7:8080 [::1]:8080 localhost:8080`)...)
	wantCode(t, guard, "", urlsOf(`example.com myhooks.example.com hooks.example.com.br
		10.0.0.5:444 127.0.0.1:8081`)...)

	interfaces, err := net.InterfaceAddrs()
	if err != nil {
		t.Fatal(err)
	}
	for _, local := range interfaces {
		listener := netip.AddrPortFrom(netip.MustParsePrefix(local.String()).Addr(), 8080)
		wantCode(t, guard, domain.CodeURLOwnHost, "https://"+listener.String())
	}
}

func TestOneBadAnswerRefusesTheName(t *testing.T) {
	guard := NewGuard(Policy{OwnAddrs: []netip.AddrPort{netip.MustParseAddrPort("8.8.4.4:443")}})
	for second, want := range map[string]domain.Code{
		"2606:4700::1": "", "10.0.0.1": domain.CodeURLBlockedAddress,
		"::ffff:169.254.169.254": domain.CodeURLBlockedAddress,
		"2606:4700::1%eth0":      domain.CodeURLBlockedAddress, "8.8.4.4": domain.CodeURLOwnHost,
	} {
		answerWith(guard, "8.8.8.8", second)
		if _, err := guard.Check(t.Context(), "https://receiver.test"); codeOf(t, err) != want {
			t.Errorf("with the answer %s: %v, want code %q", second, err, want)
		}
	}
}

func TestCheckReturnsAnUnresolvableURL(t *testing.T) {
	dns := dnstest.New(t)
	got, err := NewGuard(Policy{DNSServer: dns.Addr()}).Check(t.Context(), " https://Missing.test/a")
	if got != "https://missing.test/a" || codeOf(t, err) != domain.CodeURLUnresolvable || dns.Queries() == 0 {
		t.Errorf("Check = %q, %v after %d queries", got, err, dns.Queries())
	}
}

// FuzzParse checks that a saved URL is stable, and that net/url sees in it the host that the guard judged.
func FuzzParse(f *testing.F) {
	for raw := range pastedURLs {
		f.Add(raw)
	}
	for _, raw := range urlsOf(privateHosts + " " + neverHosts) {
		f.Add(raw)
	}
	guard := NewGuard(Policy{AllowHTTP: true})
	f.Fuzz(func(t *testing.T, raw string) {
		to, err := guard.target(raw)
		if codeOf(t, err) != "" {
			return
		}
		saved := to.String()
		if again, err := guard.Parse(saved); again != saved || err != nil {
			t.Fatalf("%q was saved as %q, which parses to %q, %v", raw, saved, again, err)
		}
		if parsed, err := url.Parse(saved); err != nil || parsed.Hostname() != to.host || parsed.User != nil {
			t.Fatalf("net/url reads %q as %#v, %v; the guard saw the host %q", saved, parsed, err, to.host)
		}
		if addr, err := netip.ParseAddr(to.host); err == nil && (!addr.IsGlobalUnicast() || addr.IsPrivate()) {
			t.Fatalf("%q was let through", raw)
		}
		line := to.requestURI()
		if line[0] != '/' || strings.ContainsFunc(line, func(r rune) bool { return r <= ' ' || r > '~' }) {
			t.Fatalf("%q gives the request target %q", raw, line)
		}
	})
}

func TestALookUpThatSpansAFreezeSaysNothingOfTheName(t *testing.T) {
	for lateBy, want := range map[time.Duration]domain.Code{
		0: domain.CodeURLUnresolvable, 5 * time.Second: domain.CodeUnavailable,
	} {
		synctest.Test(t, func(t *testing.T) {
			guard := NewGuard(Policy{})
			guard.resolver.lookup = func(ctx context.Context, network, _ string) ([]netip.Addr, error) {
				if <-ctx.Done(); network == "ip" {
					time.Sleep(lateBy)
				}
				return nil, ctx.Err()
			}
			_, err := guard.Check(t.Context(), "https://hooks.example.com/")
			if refusal, ok := errors.AsType[*domain.Error](err); !ok || refusal.Code != want {
				t.Errorf("%s past the deadline: got %v, want %s", lateBy, err, want)
			}
		})
	}
}
