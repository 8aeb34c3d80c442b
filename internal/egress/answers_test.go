package egress

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/dnstest"
)

// Nothing in this file dials: a Route only looks a name up, at a DNS server on loopback.

const keptHost = "kept.test"

type answersRig struct {
	*Dialer
	t   *testing.T
	dns *dnstest.Server
	now time.Time
}

func newAnswersRig(t *testing.T, ttl time.Duration) *answersRig {
	r := &answersRig{t: t, dns: dnstest.New(t), now: time.Now()}
	r.dns.SetTTL(ttl)
	r.dns.Set(keptHost, "127.0.0.1")
	r.Dialer = NewDialer(Options{Guard: NewGuard(Policy{
		AllowCIDRs: prefixes("127.0.0.0/8"), DNSServer: r.dns.Addr(),
		OwnAddrs: []netip.AddrPort{netip.MustParseAddrPort("127.0.0.1:8080")},
	})})
	r.guard.resolver.kept.now = func() time.Time { return r.now }
	return r
}

func (r *answersRig) wantRoute(want string) {
	r.t.Helper()
	if route, err := r.Route(r.t.Context(), "https://"+keptHost); err != nil || route.addrs[0].String() != want {
		r.t.Fatalf("the route leads to %v, with error %v; want %s", route.addrs, err, want)
	}
}

func (r *answersRig) wantFailure(url string, want domain.Reason) {
	r.t.Helper()
	_, err := r.Route(r.t.Context(), url)
	if err == nil {
		r.t.Fatalf("%s has a route", url)
	}
	if got, _ := Classify(err, false); got != want {
		r.t.Fatalf("%s: %s, want %s", url, got, want)
	}
}

func TestAnswerIsKeptForItsTTL(t *testing.T) {
	const short = 5 * time.Second
	for ttl, kept := range map[time.Duration]time.Duration{0: 0, short: short, time.Hour: maxAnswerAge} {
		r := newAnswersRig(t, ttl)
		r.wantRoute("127.0.0.1")
		r.dns.Set(keptHost, "127.0.0.2")
		if kept > 0 {
			r.now = r.now.Add(kept - time.Millisecond)
			r.wantRoute("127.0.0.1")
			if r.dns.Queries() != 2 {
				t.Errorf("with a TTL of %v there were %d queries", ttl, r.dns.Queries())
			}
			r.now = r.now.Add(time.Millisecond)
		}
		r.wantRoute("127.0.0.2")
	}
}

func TestAnswerIsKeptNoLongerThanItsAlias(t *testing.T) {
	r := newAnswersRig(t, time.Hour)
	r.dns.Set("old.test", "127.0.0.2")
	r.dns.Set("new.test", "127.0.0.3")
	r.dns.SetAlias(keptHost, "old.test", time.Second)
	r.wantRoute("127.0.0.2")
	r.dns.SetAlias(keptHost, "new.test", time.Second)
	r.wantRoute("127.0.0.2")
	r.now = r.now.Add(time.Second)
	r.wantRoute("127.0.0.3")
}

func TestAnswerOverTCPIsKeptForItsTTL(t *testing.T) {
	r := newAnswersRig(t, 5*time.Second)
	for !r.dns.RequireTCP(t) {
		r = newAnswersRig(t, 5*time.Second)
	}
	r.wantRoute("127.0.0.1")
	r.dns.Set(keptHost, "127.0.0.2")
	r.wantRoute("127.0.0.1")
	r.now = r.now.Add(5 * time.Second)
	r.wantRoute("127.0.0.2")
}

func TestKeptAnswerIsJudgedEachTime(t *testing.T) {
	r := newAnswersRig(t, time.Hour)
	r.dns.Set("inside.test", "127.0.0.1", "10.0.0.1")
	for range 2 {
		r.wantRoute("127.0.0.1")
		r.wantFailure("https://"+keptHost+":8080", domain.ReasonURLRefused)
		r.wantFailure("https://inside.test", domain.ReasonURLRefused)
	}
	if r.dns.Queries() != 4 {
		t.Errorf("two names took %d queries", r.dns.Queries())
	}
}

func TestFailuresAndOldAnswersAreNotKept(t *testing.T) {
	r := newAnswersRig(t, time.Hour)
	r.dns.Set(keptHost)
	r.wantFailure("https://"+keptHost, domain.ReasonDNS)
	r.dns.Set(keptHost, "127.0.0.1")
	r.wantRoute("127.0.0.1")

	r.dns.SetDown(true)
	r.wantRoute("127.0.0.1")
	r.now = r.now.Add(maxAnswerAge)
	r.wantFailure("https://"+keptHost, domain.ReasonDNS)
	r.dns.SetDown(false)
	r.wantRoute("127.0.0.1")
}

func TestAnswerThatLacksAFamilyOrIsHugeIsNotKept(t *testing.T) {
	r := newAnswersRig(t, time.Hour)
	r.dns.Fail("AAAA")
	r.wantRoute("127.0.0.1")
	r.dns.Fail("")
	var many []string
	for i := range mostKeptAddrs + 1 {
		many = append(many, fmt.Sprint("127.0.1.", i+1))
	}
	r.dns.Set(keptHost, many...)
	r.wantRoute("127.0.1.1")
	r.dns.Set(keptHost, "127.0.0.2")
	r.wantRoute("127.0.0.2")
}

func TestSavingAndProbesAlwaysAsk(t *testing.T) {
	r := newAnswersRig(t, time.Hour)
	r.wantRoute("127.0.0.1")
	r.dns.Set(keptHost, "127.0.0.2")
	if _, err := r.Check(t.Context(), "https://"+keptHost); err != nil {
		t.Fatal(err)
	}
	r.wantRoute("127.0.0.2")

	due := probe{part: domain.PartResolver, peers: []peer{{host: keptHost}}, startedAt: time.Now()}
	for _, down := range []bool{false, true} {
		r.dns.SetDown(down)
		if r.works(t.Context(), due) == down {
			t.Errorf("the probe is wrong when down is %t", down)
		}
	}
}
