package webhook

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/egress"
	"github.com/zapyflow/zapyflow/internal/testkit/dnstest"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/proxytest"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

// customer is a workspace whose receiver shares no domain and no range with another's.
type customer struct {
	*receiver.Receiver
	addressed
	host string
}

// healthyCustomers have each answered once, and keep no connection.
func (r *rig) healthyCustomers(count int) (all []customer) {
	for i := range count {
		ip := fmt.Sprintf("127.0.%d.1", i+1)
		c := customer{Receiver: receiver.New(r.t, receiver.Options{IP: ip}), host: fmt.Sprintf("shop%d.test", i)}
		r.dns.Set(c.host, ip)
		c.addressed = messageTo(fmt.Sprintf("http://%s:%d", c.host, c.Port))
		c.endpoint.WorkspaceID = c.host
		r.sendMessage(c.addressed, domain.ReasonSuccess)
		all = append(all, c)
	}
	r.Close()
	return all
}

func (r *rig) wantOurs(message addressed, part domain.EgressPart) {
	r.t.Helper()
	if got, err := r.try(r.t.Context(), message); !errors.Is(err, domain.ErrEgressDown) {
		r.t.Fatalf("outcome %+v and error %v, want a fault of ours", got, err)
	}
	r.awaitOutage(part)
}

func (r *rig) awaitOutage(part domain.EgressPart) {
	r.t.Helper()
	wait.For(r.t, fmt.Sprintf("the outage %q", part), func() bool { return r.dialer.Monitor().Outage().Part == part })
}

func (r *rig) wantTheirs(message addressed, reason domain.Reason) {
	r.t.Helper()
	r.sendMessage(message, reason)
	if outage := r.dialer.Monitor().Outage(); outage.Down() {
		r.t.Fatalf("the %s is taken to be down", outage.Part)
	}
}

// restartWith stands for a node that starts while its resolver is as prepare leaves it.
func (r *rig) restartWith(prepare func()) {
	r.dns = dnstest.New(r.t)
	r.dns.Set(host, "127.0.0.1")
	prepare()
	r.guard = loopbackGuard(r.dns.Addr())
	r.through(egress.Proxy{})
}

func TestResolverThatFailsBeforeAnyDeliveryIsOurs(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	url := r.answer(answerOK)
	wait.For(t, "the first probe", func() bool { return r.dns.Queries() > 0 })
	// An answer that is sent later arrives later.
	if _, err := r.dialer.Check(t.Context(), url); err != nil {
		t.Fatal(err)
	}
	r.dns.SetDown(true)
	r.wantOurs(messageTo(url), domain.PartResolver)
	r.dns.SetDown(false)
	r.awaitOutage("")
	r.send(url, domain.ReasonSuccess)
}

func TestResolverThatIsSilentFromTheStartIsOurs(t *testing.T) {
	need.Time(t)
	t.Parallel()
	r := newRig(t)
	url := r.answer(answerOK)
	r.restartWith(func() { r.dns.SetSilent(true) })
	r.timeouts.usual = shortTimeout
	r.wantOurs(messageTo(url), domain.PartResolver)
	r.dns.SetSilent(false)
	r.awaitOutage("")
	r.timeouts.usual = patience
	r.send(url, domain.ReasonSuccess)
}

func TestLookUpAfterAnOutageJoinsNoLostQuery(t *testing.T) {
	need.Time(t)
	t.Parallel()
	r := newRig(t)
	url := r.answer(answerOK)
	r.dns.SetSilent(true)
	go r.dialer.Route(t.Context(), url) //nolint:errcheck // it only leaves its queries under way
	r.awaitOutage(domain.PartResolver)
	r.dns.SetSilent(false)
	r.awaitOutage("")
	before := r.dns.Queries()
	r.timeouts.usual = shortTimeout
	// On a loaded machine the attempt may run out, but it must have asked for itself.
	if got, err := r.try(t.Context(), messageTo(url)); r.dns.Queries() == before || got.Reason == domain.ReasonDNS {
		t.Errorf("outcome %+v and error %v, after %d queries", got, err, r.dns.Queries()-before)
	}
}

func TestBrokenZoneIsTheCustomers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	only := r.healthyCustomers(1)[0]
	r.dns.BreakZone(only.host)
	var attempts sync.WaitGroup
	for range 50 {
		attempts.Go(func() {
			if got, err := r.try(t.Context(), only.addressed); err != nil || got.Reason != domain.ReasonDNS {
				t.Errorf("outcome %+v and error %v", got, err)
			}
		})
	}
	attempts.Wait()
	r.wantTheirs(only.addressed, domain.ReasonDNS)
	if _, err := r.dialer.Check(t.Context(), only.endpoint.URL); !domain.IsKind(err, domain.KindInvalid) {
		t.Errorf("saving the URL: %v", err)
	}
}

func TestResolverThatKnowsOnlyInsideNamesIsNotDown(t *testing.T) {
	need.Time(t)
	t.Parallel()
	r := newRig(t)
	r.restartWith(func() { r.dns.BreakZone("zapyflow-probe") })
	outside := messageTo("http://hooks.zapyflow-probe")
	r.wantTheirs(outside, domain.ReasonDNS)
	if _, err := r.dialer.Check(t.Context(), outside.endpoint.URL); !domain.IsKind(err, domain.KindInvalid) {
		t.Errorf("saving the URL: %v", err)
	}

	inside := r.healthyCustomers(1)[0]
	r.wantTheirs(outside, domain.ReasonDNS)
	r.dns.SetSilent(true)
	r.timeouts.usual = shortTimeout
	r.wantOurs(inside.addressed, domain.PartResolver)
}

func TestHealthyReceiverVouchesForTheResolver(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.healthyCustomers(1)
	r.dns.BreakZone("zapyflow-probe")
	r.wantTheirs(messageTo("http://hooks.zapyflow-probe"), domain.ReasonDNS)
}

func TestUnusableProxyIsOurs(t *testing.T) {
	need.Time(t)
	t.Parallel()
	r := newRig(t)
	message := messageTo(r.answer(answerOK))
	proxy := proxytest.New(t, proxytest.Options{User: "me", Password: "right"})
	wrongLogin := proxy.URL()
	wrongLogin.User = url.UserPassword("me", "wrong")
	for _, resolves := range []bool{false, true} {
		r.through(egress.Proxy{URL: wrongLogin, Resolves: resolves}).wantOurs(message, domain.PartProxy)
	}

	proxy.Close()
	r.through(egress.Proxy{URL: proxy.URL()}).wantOurs(message, domain.PartProxy)
	if err := proxy.Reopen(); err != nil {
		t.Fatal(err)
	}
	r.awaitOutage("")
	r.sendMessage(message, domain.ReasonSuccess)

	silent := &url.URL{Scheme: "http", Host: "127.0.0.1" + portOf(r.serveRaw(wire.awaitHangUp))}
	r.through(egress.Proxy{URL: silent}).timeouts.usual = shortTimeout
	r.wantOurs(message, domain.PartProxy)
}

func TestReceiverCannotPassForABrokenProxy(t *testing.T) {
	t.Parallel()
	squid := proxytest.Squid(t, proxytest.DefaultRules, host)
	r := newRig(t).through(egress.Proxy{URL: squid, Resolves: true})
	const forged = "HTTP/1.1 407 No\r\nX-Squid-Error: ERR_CACHE_ACCESS_DENIED 0\r\nContent-Length: 0\r\n\r\n"
	r.wantTheirs(messageTo(r.answer(forged)), domain.ReasonProxy)
}

// cutOff makes every dial fail, or hang, until it is set to false.
func (r *rig) cutOff(hang bool) *atomic.Bool {
	cut := new(atomic.Bool)
	cut.Store(true)
	r.dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
		switch {
		case !cut.Load():
			return dialLoopback(ctx, to)
		case hang:
			<-ctx.Done()
		}
		return nil, errNoNetwork
	}
	return cut
}

func TestNetworkOnWhichNobodyConnectsIsOurs(t *testing.T) {
	need.Time(t)
	t.Parallel()
	for _, hang := range []bool{false, true} {
		r := newRig(t)
		customers := r.healthyCustomers(4)
		cut := r.cutOff(hang)
		r.timeouts.usual = shortTimeout
		r.wantOurs(customers[0].addressed, domain.PartNetwork)
		cut.Store(false)
		r.awaitOutage("")
		for _, c := range customers {
			if c.Count() != 1 {
				t.Errorf("%s got %d requests, though probes send none", c.host, c.Count())
			}
		}
	}
}

func TestRequestsCutOffBehindTheProxyAreOurs(t *testing.T) {
	t.Parallel()
	proxy := proxytest.New(t, proxytest.Options{})
	r := newRig(t).through(egress.Proxy{URL: proxy.URL(), Except: []string{host}})
	customers := r.healthyCustomers(4)
	// An exception to the proxy stays within reach, and must not vouch for the others' way.
	inside := messageTo(r.answer(answerOK))
	r.sendMessage(inside, domain.ReasonSuccess)
	go func() {
		wait.Until(patience, func() bool { return customers[0].Count() == 2 })
		proxy.SetUplink(false)
	}()
	customers[0].Answer(receiver.Hang)
	r.wantOurs(customers[0].addressed, domain.PartNetwork)
	r.sendMessage(inside, domain.ReasonSuccess)
	r.wantOurs(customers[1].addressed, domain.PartNetwork)
}

func TestDeadReceiversAmongHealthyOnesAreTheirs(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	dead := r.healthyCustomers(5)[1:]
	for _, c := range dead {
		c.Close()
	}
	for _, c := range dead {
		r.wantTheirs(c.addressed, domain.ReasonConnection)
	}
}

func TestTooFewReceiversProveNoOutage(t *testing.T) {
	t.Parallel()
	for _, count := range []int{1, 3} {
		r := newRig(t)
		customers := r.healthyCustomers(count)
		r.cutOff(false)
		r.wantTheirs(customers[0].addressed, domain.ReasonConnection)
	}
}
