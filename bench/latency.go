package main

import (
	"fmt"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

func (o outcome) latency(q float64) float64 { return inMilliseconds(quantile(o.latencies, q)) }

func measureLatency(t *trial) {
	subject := t.warm(t.steady(t.standardOn(t.start()).to, 1000, 2))
	relayed := t.warm(t.onRelay(subject))
	for range t.runs {
		base, o := t.apply(relayed), t.apply(subject)
		t.compare(figure{"Publish to arrival at 1,000/s, median", milliseconds, "relay", atMost(3)}, o.latency(0.5), base.latency(0.5))
		t.compare(figure{name: "Publish to arrival at 1,000/s, 99th percentile", unit: milliseconds, baseline: "relay"}, o.latency(0.99), base.latency(0.99))
	}
}

// measureStorm gives each run a new instance, since a storm does not pass.
func measureStorm(t *trial) {
	const healthyRate = 200
	// Any span of more than two timeouts holds two waves of them.
	const span = int(2*domain.DefaultAttemptTimeout/time.Second) + 1
	endpoints, queued := t.scaled(1000), t.scaled(100_000)
	for range t.runs {
		in := t.start()
		healthy := t.standardOn(in).to
		calm := t.apply(t.warm(t.steady(healthy, healthyRate, 2)))

		hung := t.enrol(in.Client, audience{name: "hung", routes: endpoints, manner: hanging})
		t.apply(bulk(hung, queued))
		givenUp := t.receiver.givenUp.Load()
		storm := t.apply(t.steady(healthy, healthyRate, span))

		t.compare(figure{fmt.Sprintf("Storm (%s endpoints hang, %s queued): median of the healthy at 200/s", commas(endpoints), commas(queued)),
			milliseconds, "calm", atMost(2)}, storm.latency(0.5), calm.latency(0.5))
		const tail = "Storm: their 99th percentile"
		t.record(figure{name: tail, unit: milliseconds, must: atMost(inMilliseconds(domain.DefaultAttemptTimeout / 50))}, storm.latency(0.99))
		t.compare(figure{name: tail, unit: milliseconds, baseline: "calm"}, storm.latency(0.99), calm.latency(0.99))
		t.record(figure{name: "Storm: requests that timed out meanwhile", unit: count}, float64(t.receiver.givenUp.Load()-givenUp))
		t.record(figure{name: "Storm: peak memory", unit: mebibytes, must: atMost(400)}, t.memory(in, peakResident))
		t.stillWaiting(hung)
		t.stop(in)
	}
}

func measureBurst(t *trial) {
	in, events := t.start(), t.scaled(200)
	for run := range t.runs {
		burst := t.standard(t.enrol(in.Client, audience{name: fmt.Sprint("burst", run), routes: 1, manner: slow}))
		burst.events = events
		t.record(figure{name: fmt.Sprintf("Last of a burst of %d to a new receiver that takes 1 s", events), unit: seconds, must: atMost(6)},
			t.apply(burst).elapsed.Seconds())
	}
}

func measureIdle(t *trial) {
	in := t.start()
	for range t.runs {
		time.Sleep(time.Duration(t.scaled(int(time.Second))))
		t.record(figure{name: "Memory, idle", unit: mebibytes, must: atMost(40)}, t.memory(in, resident))
	}
}
