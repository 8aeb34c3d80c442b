package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// compareRates runs subject and baseline by turns, so that a change in the machine's speed touches both.
func (m *measurement) compareRates(f figure, subject, baseline load) {
	f.unit = perSecond
	m.warm(baseline)
	m.warm(subject)
	for range m.runs {
		base := m.apply(baseline)
		m.compare(f, m.apply(subject).rate, base.rate)
	}
}

// standardOn is the standard load on new endpoints of the instance.
func (m *measurement) standardOn(in *instance) load {
	return m.standard(m.createEndpoints(in.Client, endpointSet{name: "standard"}))
}

// onRelay is the same load, sent through the relay.
func (m *measurement) onRelay(l load) load {
	to := *l.to
	// The relay outlives the measurement, so the name must be new to it.
	to.name = fmt.Sprint("relay", m.loads)
	l.to = m.createEndpoints(m.relay, to)
	return l
}

func measureSingle(m *measurement) {
	single := m.standardOn(m.start())
	f := figure{name: "Delivered, single publishes", baseline: "relay", must: atLeast(0.5)}
	m.compareRates(f, single, m.onRelay(single))
}

func measureBatch(m *measurement) {
	single := m.standardOn(m.start())
	batched := single
	batched.batch = 100
	m.compareWithSingle("Delivered, batches of 100", batched, single)
}

func measureFanOut(m *measurement) {
	const fanOut = 10
	in := m.start()
	wide := m.createEndpoints(in.Client, endpointSet{name: "wide", routes: standardEndpoints / fanOut, fanOut: fanOut})
	m.compareWithSingle("Delivered, one event to 10 endpoints", m.standard(wide), m.standardOn(in))
}

func (m *measurement) compareWithSingle(name string, subject, single load) {
	relayed := m.warm(m.onRelay(subject))
	m.warm(single)
	m.warm(subject)
	for range m.runs {
		relayRate := m.apply(relayed).rate
		rate := m.apply(subject).rate
		singleRate := m.apply(single).rate
		m.compare(figure{name: name, unit: perSecond, baseline: "single publishes", must: above(1)}, rate, singleRate)
		m.compare(figure{name: name, unit: perSecond, baseline: "relay, same load"}, rate, relayRate)
	}
}

func measureHTTPS(m *measurement) {
	in := m.start()
	named := m.createEndpoints(in.Client, endpointSet{name: "named", origin: m.hosts.origin})
	const name = "Delivered over HTTPS, a host name for each endpoint"
	f := figure{name: name, baseline: "HTTP by address", must: atLeast(0.8)}
	m.compareRates(f, m.standard(named), m.standardOn(in))
}

// usualFilter reads the body, and lets every event of a load pass.
const usualFilter = `event != "other" && body.n != "none"`

func measureFilter(m *measurement) {
	in := m.start()
	filtered := m.createEndpoints(in.Client, endpointSet{name: "filtered", filter: usualFilter})
	f := figure{name: "Delivered, a filter on every endpoint", baseline: "no filter", must: atLeast(0.8)}
	m.compareRates(f, m.standard(filtered), m.standardOn(in))
}

func measureManyEndpoints(m *measurement) {
	many := m.createEndpoints(m.start().Client, endpointSet{name: "many", routes: m.scaled(10_000)})
	subject := m.standard(many)
	// The warm-up is too short to reach every endpoint.
	m.apply(subject)
	f := figure{name: "Delivered to " + commas(many.routes) + " endpoints", baseline: "100 endpoints"}
	m.compareRates(f, subject, m.standardOn(m.start()))
}

func measureLargeEvents(m *measurement) {
	in := m.start()
	large := m.standardOn(in)
	large.events = m.scaled(128)
	large.size = 1 << 20
	m.compareRates(figure{name: "Delivered, events of 1 MiB", baseline: "relay"}, large, m.onRelay(large))
	m.record(figure{name: "Peak memory, events of 1 MiB", unit: mebibytes}, m.memory(in, peakResident))
}

func measureOverload(m *measurement) {
	in := m.start()
	single := m.warm(m.standardOn(in))
	flood := bulk(single.to, m.scaled(102_400))
	flood.publishers = 512
	flood.withIDs = true
	const name = "512 publishers of batches outrun the store: "
	// One run is long enough, and each makes the store larger for the next.
	base := m.apply(single)
	o := m.apply(flood)
	delivered := figure{name: name + "delivered meanwhile", unit: perSecond, baseline: "single publishes"}
	m.compare(delivered, o.rateWhilePublishing, base.rate)
	m.record(figure{name: name + "503 answers", unit: count}, float64(o.refused))
	m.record(figure{name: name + "longest wait", unit: seconds}, quantile(o.publishWaits, 1).Seconds())
	m.record(figure{name: name + "peak memory", unit: mebibytes}, m.memory(in, peakResident))
}

func commas(n int) string { return humanize.Comma(int64(n)) }
