package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// contest runs subject and baseline by turns, so that a change in the machine's speed touches both.
func (t *trial) contest(f figure, subject, baseline load) {
	f.unit = perSecond
	t.warm(baseline)
	t.warm(subject)
	for range t.runs {
		base := t.apply(baseline)
		t.compare(f, t.apply(subject).rate, base.rate)
	}
}

// standardOn is the standard load on new endpoints of the instance.
func (t *trial) standardOn(in *instance) load {
	return t.standard(t.enrol(in.Client, audience{name: "standard"}))
}

// onRelay is the same load, sent through the relay.
func (t *trial) onRelay(l load) load {
	to := *l.to
	// The relay outlives the trial, so the name must be new to it.
	to.name = fmt.Sprint("relay", t.loads)
	l.to = t.enrol(t.relay, to)
	return l
}

func measureSingle(t *trial) {
	single := t.standardOn(t.start())
	t.contest(figure{name: "Delivered, single publishes", baseline: "relay", must: atLeast(0.4)}, single, t.onRelay(single))
}

func measureBatch(t *trial) {
	single := t.standardOn(t.start())
	batched := single
	batched.batch = 100
	t.beatSingle("Delivered, batches of 100", batched, single)
}

func measureFanOut(t *trial) {
	const fanOut = 10
	in := t.start()
	wide := t.enrol(in.Client, audience{name: "wide", routes: standardEndpoints / fanOut, fanOut: fanOut})
	t.beatSingle("Delivered, one event to 10 endpoints", t.standard(wide), t.standardOn(in))
}

func (t *trial) beatSingle(name string, subject, single load) {
	relayed := t.warm(t.onRelay(subject))
	t.warm(single)
	t.warm(subject)
	for range t.runs {
		relayRate, rate, singleRate := t.apply(relayed).rate, t.apply(subject).rate, t.apply(single).rate
		t.compare(figure{name, perSecond, "single publishes", above(1)}, rate, singleRate)
		t.compare(figure{name: name, unit: perSecond, baseline: "relay, same load"}, rate, relayRate)
	}
}

func measureHTTPS(t *trial) {
	in := t.start()
	named := t.enrol(in.Client, audience{name: "named", origin: t.names.origin})
	t.contest(figure{name: "Delivered over HTTPS, a host name for each endpoint", baseline: "HTTP by address", must: atLeast(0.5)},
		t.standard(named), t.standardOn(in))
}

func measureManyEndpoints(t *trial) {
	many := t.enrol(t.start().Client, audience{name: "many", routes: t.scaled(10_000)})
	subject := t.standard(many)
	// The warm-up is too short to reach every endpoint.
	t.apply(subject)
	t.contest(figure{name: "Delivered to " + commas(many.routes) + " endpoints", baseline: "100 endpoints"}, subject, t.standardOn(t.start()))
}

func measureLargeEvents(t *trial) {
	in := t.start()
	large := t.standardOn(in)
	large.events, large.size = t.scaled(128), 1<<20
	t.contest(figure{name: "Delivered, events of 1 MiB", baseline: "relay"}, large, t.onRelay(large))
	t.record(figure{name: "Peak memory, events of 1 MiB", unit: mebibytes}, t.memory(in, peakResident))
}

func measureOverload(t *trial) {
	in := t.start()
	single := t.warm(t.standardOn(in))
	flood := load{to: single.to, events: t.scaled(102_400), size: standardSize, batch: 100, publishers: 512, withIDs: true}
	const name = "512 publishers of batches outrun the store: "
	// One run is long enough, and each makes the store larger for the next.
	base, o := t.apply(single), t.apply(flood)
	t.compare(figure{name: name + "delivered meanwhile", unit: perSecond, baseline: "single publishes"}, o.rateWhilePublishing, base.rate)
	t.record(figure{name: name + "503 answers", unit: count}, float64(o.refused))
	t.record(figure{name: name + "longest wait", unit: seconds}, quantile(o.publishWaits, 1).Seconds())
	t.record(figure{name: name + "peak memory", unit: mebibytes}, t.memory(in, peakResident))
}

func commas(n int) string { return humanize.Comma(int64(n)) }
