package main

import (
	"fmt"
	"time"
)

// measureDistantReceiver lets a first load open the window.
func measureDistantReceiver(m *measurement) {
	in := m.start()
	for i, c := range []struct {
		setting string
		set     endpointSet
		must    goal
	}{
		{"no setting", endpointSet{}, above(1000)},
		{"rate_limit 1,000", endpointSet{rateLimit: 1000}, atLeast(900)},
		{"max_concurrency 5,000", endpointSet{maxConcurrency: 5000}, goal{}},
	} {
		c.set.name, c.set.routes, c.set.behaviour = fmt.Sprint("distant", i), 1, distant
		l := bulk(m.createEndpoints(in.Client, c.set), m.scaled(5000))
		m.apply(l)
		for range m.runs {
			name := "Delivered to one receiver that takes 300 ms, with " + c.setting
			m.record(figure{name: name, unit: perSecond, must: c.must}, m.apply(l).rate)
		}
	}
}

// distances are those at which the database is measured. SQLite has none.
func (m *measurement) distances(postgresDelays ...time.Duration) []time.Duration {
	if m.db == postgres {
		return postgresDelays
	}
	return []time.Duration{0}
}

func measureOrderedKey(m *measurement) {
	in := m.startWith(instanceOptions{delayingProxy: true})
	to := m.createEndpoints(in.Client, endpointSet{name: "key", routes: 1, ordered: true, behaviour: quick})
	goals := map[time.Duration]goal{2 * time.Millisecond: atLeast(33), 10 * time.Millisecond: atLeast(18)}
	l := m.warm(bulk(to, m.scaled(100)))
	for _, delay := range m.distances(2*time.Millisecond, 10*time.Millisecond) {
		m.setDatabaseDelay(in, delay)
		for range m.runs {
			name := fmt.Sprintf("One ordered key, a receiver of 20 ms, the database %s away", delay)
			m.record(figure{name: name, unit: perSecond, must: goals[delay]}, m.apply(l).rate)
		}
	}
}

func measureOrderedEndpoints(m *measurement) {
	delay := m.distances(2 * time.Millisecond)[0]
	start := func() (*instance, load) {
		in := m.startWith(instanceOptions{delayingProxy: true})
		l := m.standard(m.createEndpoints(in.Client, endpointSet{name: "ordered", routes: 50, ordered: true}))
		l.events /= 2
		m.setDatabaseDelay(in, delay)
		return in, l
	}
	_, alone := start()
	m.warm(alone)
	var shared load
	if m.db == postgres {
		var in *instance
		in, shared = start()
		shared.nodes = m.addNode(in)
		m.warm(shared)
	}
	for range m.runs {
		name := fmt.Sprintf("50 ordered endpoints, the database %s away", delay)
		rate := m.apply(alone).rate
		m.record(figure{name: name, unit: perSecond, must: atLeast(2500)}, rate)
		if m.db == postgres {
			f := figure{name: name + ", two nodes", unit: perSecond, baseline: "one node", must: atLeast(1)}
			m.compare(f, m.apply(shared).rate, rate)
		}
	}
}

// measureOpenTransaction runs the loads without it on a second database, so that the two can take turns.
func measureOpenTransaction(m *measurement) {
	if m.db != postgres {
		return
	}
	limited := endpointSet{name: "limited", routes: 1, maxConcurrency: 64}
	in := m.start()
	to := m.createEndpoints(in.Client, limited)
	m.leaveTransactionOpen(in)
	passed := m.scaled(500_000)
	m.apply(bulk(to, passed))

	name := fmt.Sprintf("Delivered with max_concurrency, after %s beside an open transaction", commas(passed))
	events := m.scaled(2 * standardDeliveries)
	m.compareRates(figure{name: name, baseline: "none open", must: atLeast(0.7)},
		bulk(to, events), bulk(m.createEndpoints(m.start().Client, limited), events))
}
