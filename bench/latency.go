package main

import (
	"fmt"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

func (o outcome) latency(q float64) float64 { return inMilliseconds(quantile(o.latencies, q)) }

func measureLatency(m *measurement) {
	subject := m.warm(m.steady(m.standardOn(m.start()).to, 1000, 2))
	relayed := m.warm(m.onRelay(subject))
	for range m.runs {
		base := m.apply(relayed)
		o := m.apply(subject)
		const name = "Publish to arrival at 1,000/s, "
		middle := figure{name: name + "median", unit: milliseconds, baseline: "relay", must: atMost(2.5)}
		m.compare(middle, o.latency(0.5), base.latency(0.5))
		tail := figure{name: name + "99th percentile", unit: milliseconds, baseline: "relay"}
		m.compare(tail, o.latency(0.99), base.latency(0.99))
	}
}

// measureStorm gives each run a new instance, since a storm does not pass.
func measureStorm(m *measurement) {
	const healthyRate = 200
	// Any span of more than two timeouts holds two waves of them.
	const span = int(2*domain.DefaultAttemptTimeout/time.Second) + 1
	endpoints := m.scaled(1000)
	queued := m.scaled(100_000)
	for range m.runs {
		in := m.start()
		healthy := m.standardOn(in).to
		calm := m.apply(m.warm(m.steady(healthy, healthyRate, 2)))

		hung := m.createEndpoints(in.Client, endpointSet{name: "hung", routes: endpoints, behaviour: hanging})
		m.apply(bulk(hung, queued))
		timedOutBefore := m.receiver.timedOut.Load()
		storm := m.apply(m.steady(healthy, healthyRate, span))

		name := fmt.Sprintf("Storm (%s endpoints hang, %s queued): median of the healthy at 200/s",
			commas(endpoints), commas(queued))
		middle := figure{name: name, unit: milliseconds, baseline: "calm", must: atMost(2)}
		m.compare(middle, storm.latency(0.5), calm.latency(0.5))
		const tail = "Storm: their 99th percentile"
		tailGoal := atMost(inMilliseconds(domain.DefaultAttemptTimeout / 50))
		m.record(figure{name: tail, unit: milliseconds, must: tailGoal}, storm.latency(0.99))
		m.compare(figure{name: tail, unit: milliseconds, baseline: "calm"}, storm.latency(0.99), calm.latency(0.99))
		timedOut := m.receiver.timedOut.Load() - timedOutBefore
		m.record(figure{name: "Storm: requests that timed out meanwhile", unit: count}, float64(timedOut))
		m.record(figure{name: "Storm: peak memory", unit: mebibytes, must: atMost(400)}, m.memory(in, peakResident))
		m.stillWaiting(hung)
		m.stop(in)
	}
}

func measureBurst(m *measurement) {
	in := m.start()
	events := m.scaled(200)
	name := fmt.Sprintf("Last of a burst of %d to a new receiver that takes 1 s", events)
	for run := range m.runs {
		to := m.createEndpoints(in.Client, endpointSet{name: fmt.Sprint("burst", run), routes: 1, behaviour: slow})
		burst := m.standard(to)
		burst.events = events
		m.record(figure{name: name, unit: seconds, must: atMost(6)}, m.apply(burst).elapsed.Seconds())
	}
}
