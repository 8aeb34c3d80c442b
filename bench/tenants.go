package main

import (
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
)

// tenantPorts stand in for real hosts' many addresses. All connections to one would compete for the same local ports.
const tenantPorts = 16

// tenantHosts gives each tenant a host name and a certificate of its own, and counts their handshakes.
type tenantHosts struct {
	ca                  *tlstest.CA
	certificates        sync.Map
	ports               [tenantPorts]int
	handshakes, resumed atomic.Int64
}

func (m *measurement) startTenantHosts(tenants int) *tenantHosts {
	h := &tenantHosts{ca: m.hosts.ca}
	for tenant := range tenants {
		m.hosts.dns.Set(hostName(tenant), "127.0.0.1")
	}
	config := &tls.Config{GetCertificate: h.certificate, VerifyConnection: h.count}
	for i := range h.ports {
		port, err := m.receiver.listen(config)
		m.ok(err)
		h.ports[i] = port
	}
	return h
}

func (h *tenantHosts) origin(tenant int) string {
	return fmt.Sprintf("https://%s:%d", hostName(tenant), h.ports[tenant%tenantPorts])
}

func (h *tenantHosts) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	issued, found := h.certificates.Load(hello.ServerName)
	if !found {
		issued, _ = h.certificates.LoadOrStore(hello.ServerName, new(h.ca.Good(hello.ServerName)))
	}
	return issued.(*tls.Certificate), nil
}

func (h *tenantHosts) count(state tls.ConnectionState) error {
	h.handshakes.Add(1)
	if state.DidResume {
		h.resumed.Add(1)
	}
	return nil
}

// measureTenants sends to every tenant in turn, as a billing run does. No traffic is harder on a pool, since no
// host is busier than another. A quarter of them go first, who need only a quarter of the open files.
func measureTenants(m *measurement) {
	tenants := m.scaled(40_000)
	hosts := m.startTenantHosts(tenants)
	in := m.start()
	all := m.createEndpoints(in.Client, endpointSet{name: "many", routes: tenants, origin: hosts.origin})
	few := m.warm(m.standard(m.createEndpoints(m.start().Client, endpointSet{name: "few", origin: m.hosts.origin})))
	quarter := *all
	quarter.routes = max(tenants/4, 1)
	for _, to := range []*endpointSet{&quarter, all} {
		round := m.standard(to)
		round.events = to.routes
		m.compareTenants(commas(to.routes)+" hosts in turn", hosts, round, few)
	}
	skewed := m.standard(all)
	skewed.events, skewed.drawRoutes = tenants, byZipfsLaw(tenants)
	m.compareTenants(commas(tenants)+" hosts by Zipf's law", hosts, skewed, few)
	m.record(figure{name: "Peak memory, " + commas(tenants) + " hosts", unit: mebibytes}, m.memory(in, peakResident))
}

// byZipfsLaw draws as many events as there are tenants, of whom the nth busiest gets 1/n of what the busiest does.
func byZipfsLaw(tenants int) func() []int {
	random := rand.New(rand.NewPCG(1, 1))
	byRank := random.Perm(tenants)
	// Package rand needs an exponent above 1.
	zipf := rand.NewZipf(random, 1.0001, 1, uint64(tenants-1))
	return func() []int {
		routes := make([]int, tenants)
		for event := range routes {
			routes[event] = byRank[zipf.Uint64()]
		}
		return routes
	}
}

func (m *measurement) compareTenants(name string, hosts *tenantHosts, subject, few load) {
	// The usual warm-up is too short to reach every tenant.
	m.apply(subject)
	delivered := figure{name: name + ": delivered", unit: perSecond, baseline: "100 hosts", must: atLeast(0.5)}
	for range m.runs {
		base := m.apply(few)
		hosts.handshakes.Store(0)
		hosts.resumed.Store(0)
		m.compare(delivered, m.apply(subject).rate, base.rate)
		opened, resumed := float64(hosts.handshakes.Load()), float64(hosts.resumed.Load())
		deliveries := float64(subject.deliveries())
		m.record(figure{name: name + ": share that opened a connection", unit: count}, opened/deliveries)
		if opened > 0 {
			m.record(figure{name: name + ": share of those that resumed a session", unit: count}, resumed/opened)
		}
	}
}
