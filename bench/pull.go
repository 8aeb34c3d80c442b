package main

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

var usualPull = fmt.Appendf(nil, `{"wait_seconds":%d}`, int(domain.DefaultPullWait.Seconds()))

// pullers keep one pull under way at each endpoint of a set, and acknowledge each answer as a whole.
type pullers struct {
	running  sync.WaitGroup
	stopping atomic.Bool
}

// startPullers creates the set's endpoints, and returns once all are waiting.
func (m *measurement) startPullers(in *instance, set endpointSet) (*endpointSet, *pullers) {
	set.pulled = true
	created, p := m.createEndpoints(in.Client, set), &pullers{}
	for endpoint, token := range created.pullTokens {
		// The goroutine must not read the instance, which is stopped before it is waited for.
		c := &connection{url: in.URL(), key: token}
		p.running.Go(func() {
			m.ok(c.dial(m.ctx))
			for m.ok(nil) && !p.stopping.Load() {
				if err := m.pullOnce(c, endpoint); !p.stopping.Load() {
					m.ok(err)
				}
			}
		})
	}
	m.awaitWithin(m.stallLimit, "the pullers to wait", func() bool {
		return int(m.metric(in, "zapyflow_pulls_waiting")) >= created.routes
	})
	return created, p
}

// pullOnce finds the events by their stamps. Like the receiver it parses no JSON, which would take the sender's cores.
func (m *measurement) pullOnce(c *connection, endpoint int) error {
	answer, err := postOK(c, "/v1/pull", usualPull)
	var receipts [][]byte
	for _, message := range bytes.Split(answer, []byte(`{"receipt":`))[1:] {
		receipts = append(receipts, message[:bytes.IndexByte(message, ',')])
		// A load's body is one flat object, in which only quotes are escaped.
		_, body, _ := bytes.Cut(message, []byte(`"body":"`))
		body = bytes.ReplaceAll(body[:bytes.IndexByte(body, '}')+1], []byte(`\`), nil)
		m.receiver.arrive(body, endpoint, len(body))
	}
	if len(receipts) > 0 {
		_, err = postOK(c, "/v1/pull/ack", fmt.Appendf(nil, `{"receipts":[%s]}`, bytes.Join(receipts, []byte(","))))
	}
	return err
}

func postOK(c *connection, path string, body []byte) ([]byte, error) {
	response, answer, err := c.post(path, body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, answer)
	}
	if err != nil {
		return nil, fmt.Errorf("POST %s: %w", path, err)
	}
	return answer, nil
}

// stopPullers stops the instance, which ends the pulls.
func (m *measurement) stopPullers(in *instance, p *pullers) {
	p.stopping.Store(true)
	m.stop(in)
	p.running.Wait()
}

func (m *measurement) metric(in *instance, name string) float64 {
	series, err := in.Metrics()
	m.ok(err)
	return series[name]
}

func measurePull(m *measurement) {
	in := m.start()
	pulled, p := m.startPullers(in, endpointSet{name: "pulled"})
	defer m.stopPullers(in, p)
	pushed := m.standardOn(in)
	single := figure{name: "Pulled, single publishes", baseline: "pushed", must: atLeast(1)}
	m.compareRates(single, m.standard(pulled), pushed)
	batched := figure{name: "Pulled, batches of 100", baseline: "pushed", must: atLeast(1)}
	subject, baseline := bulk(pulled, pushed.events), bulk(pushed.to, pushed.events)
	m.compareRates(batched, subject, baseline)
	subject.asBacklog, baseline.asBacklog = true, true
	m.compareRates(figure{name: "Pulled, from a backlog", baseline: "pushed", must: atLeast(1)}, subject, baseline)
}

func measurePullAtOneEndpoint(m *measurement) {
	in := m.start()
	pulled, p := m.startPullers(in, endpointSet{name: "pulled", routes: 1})
	defer m.stopPullers(in, p)
	pushed := m.createEndpoints(in.Client, endpointSet{name: "pushed", routes: 1})
	f := figure{name: "Pulled at one endpoint, single publishes", baseline: "pushed", must: atLeast(1)}
	m.compareRates(f, m.standard(pulled), m.standard(pushed))
}

func measurePullWakeUp(m *measurement) {
	in := m.start()
	pulled, p := m.startPullers(in, endpointSet{name: "woken"})
	defer m.stopPullers(in, p)
	for range m.runs {
		o := m.apply(m.steady(pulled, 100, 3))
		const name = "Publish to a waiting puller at 100/s, "
		m.record(figure{name: name + "median", unit: milliseconds}, o.latency(0.5))
		m.record(figure{name: name + "99th percentile", unit: milliseconds, must: atMost(50)}, o.latency(0.99))
	}
}

// measureIdlePullers spans one whole wait, so that each puller asks again once.
func measureIdlePullers(m *measurement) {
	in := m.start()
	span := m.scaledTime(domain.DefaultPullWait)
	processorTime := func() float64 {
		const spent = "zapyflow_process_cpu_seconds_total"
		before := m.metric(in, spent)
		time.Sleep(span)
		return (m.metric(in, spent) - before) * 1000 / span.Seconds()
	}
	m.record(figure{name: "No pullers: processor time in each second", unit: milliseconds}, processorTime())
	m.record(figure{name: "No pullers: memory", unit: mebibytes}, m.memory(in, resident))
	idle, p := m.startPullers(in, endpointSet{name: "idle", routes: m.scaledDown(1000)})
	defer m.stopPullers(in, p)
	name := commas(idle.routes) + " idle pullers: "
	for range m.runs {
		m.record(figure{name: name + "processor time in each second", unit: milliseconds, must: atMost(30)},
			processorTime())
		m.record(figure{name: name + "memory", unit: mebibytes}, m.memory(in, resident))
	}
}
