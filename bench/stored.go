package main

import (
	"fmt"
	"net/http"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

// storeKind is a store of a million events, filled through the API.
type storeKind struct {
	name string
	to   endpointSet
}

var (
	// One workspace holds all the history, as the worst case for the portal.
	history = storeKind{"history", endpointSet{name: "history", oneWorkspace: true}}
	// Each event has ten deliveries. They are sent in batches, which shortens the building.
	longHistory = storeKind{"long history", endpointSet{
		name: "history", oneWorkspace: true, routes: standardEndpoints / 10, fanOut: 10,
		behaviour: batching, batch: &client.Batch{MaxEvents: 100, MaxWaitMS: 100},
	}}
	// The dead endpoint hangs. It cannot reach a last attempt within the run, so it is never disabled.
	backlog = storeKind{"backlog", endpointSet{name: "dead", routes: 1, behaviour: hanging}}
)

// largeStore is a storeKind once built.
type largeStore struct {
	*instance
	to         *endpointSet
	deliveries int
	since      time.Time
	grewBy     int64
	// probe is the standard load, on healthy endpoints of other workspaces.
	probe load
}

func (k *storeKind) build(m *measurement) {
	s := &largeStore{instance: m.start(), since: time.Now()}
	s.to = m.createEndpoints(s.Client, k.to)
	filling := bulk(s.to, m.scaled(1_000_000))
	s.deliveries = filling.deliveries()
	s.probe = m.standardOn(s.instance)
	empty := m.diskBytes(s.instance)
	m.apply(filling)
	s.grewBy = m.diskBytes(s.instance) - empty
	m.store = s
}

func measureDisk(m *measurement) {
	name := "Disk for each of " + commas(m.store.deliveries) + " deliveries, with events and attempts"
	f := figure{name: name, unit: plainBytes}
	m.record(f, float64(m.store.grewBy)/float64(m.store.deliveries))
}

func (m *measurement) againstEmpty(what string) {
	empty := m.start()
	f := figure{name: "Delivered with " + commas(m.store.deliveries) + what, baseline: "empty", must: atLeast(0.8)}
	m.compareRates(f, m.store.probe, m.standardOn(empty))
	m.stop(empty)
}

func measureHistory(m *measurement) {
	m.againstEmpty(" finished deliveries stored")
	name := "Peak memory, building and serving a history of " + commas(m.store.deliveries)
	m.record(figure{name: name, unit: mebibytes, must: atMost(400)}, m.memory(m.store.instance, peakResident))
}

func measureBacklog(m *measurement) {
	m.againstEmpty(" waiting on a dead endpoint")
	f := figure{name: "Peak memory, building and serving with that backlog", unit: mebibytes, must: atMost(250)}
	m.record(f, m.memory(m.store.instance, peakResident))
	m.stillWaiting(m.store.to)
}

// stillWaiting fails the measurement if deliveries to a hanging endpoint have ended,
// as the scenario would then be easier than it says.
func (m *measurement) stillWaiting(hung *endpointSet) {
	workspace := hung.workspace(0)
	for _, status := range []domain.DeliveryStatus{domain.Pending, domain.Succeeded, domain.Failed, domain.Skipped} {
		path := workspace.Path("/deliveries?limit=1&status=" + string(status))
		page, err := client.Do[client.Page[client.Delivery]](hung.sender, http.MethodGet, path, nil)
		if m.ok(err) && (len(page.Data) > 0) != (status == domain.Pending) {
			m.ok(fmt.Errorf("all deliveries of %s should be pending, but asking for a %s one gives %d",
				workspace.ID, status, len(page.Data)))
		}
	}
}

func measureStartUp(m *measurement) {
	empty := m.start()
	for range m.runs {
		base := m.timeRestart(empty)
		name := "Start to ready, with " + commas(m.store.deliveries) + " deliveries"
		m.compare(figure{name: name, unit: milliseconds, baseline: "empty"}, m.timeRestart(m.store.instance), base)
	}
	m.stop(empty)
}

func (m *measurement) timeRestart(in *instance) float64 {
	if !m.ok(nil) {
		return 0
	}
	m.terminate(in)
	began := time.Now()
	m.ok(in.node.Restart())
	m.awaitWithin(m.stallLimit, "zapyflow to be ready", func() bool { return in.Ready() == nil })
	return inMilliseconds(time.Since(began))
}

// measureRecovery runs once, as it doubles the store.
func measureRecovery(m *measurement) {
	const rate, longestSeconds = 200, 600
	s := m.store
	calm := m.apply(m.warm(m.steady(s.probe.to, rate, 3)))

	done := make(chan struct{})
	var took time.Duration
	go func() {
		defer close(done)
		took = m.disableAndRecover(longestSeconds * time.Second)
	}()
	during := m.steady(s.probe.to, rate, 0)
	during.events = rate * longestSeconds
	during.until = done
	o := m.apply(during)
	<-done

	name := "Disabling and recovering " + commas(s.deliveries) + " deliveries: "
	m.compare(figure{name: name + "slowest publish at 200/s", unit: milliseconds, baseline: "calm"},
		inMilliseconds(quantile(o.publishWaits, 1)), inMilliseconds(quantile(calm.publishWaits, 1)))
	m.record(figure{name: name + "time until all are queued again", unit: seconds, must: atMost(60)}, took.Seconds())
}

func (m *measurement) disableAndRecover(limit time.Duration) time.Duration {
	s := m.store
	began := time.Now()
	const id = "0"
	workspace := s.to.workspace(0)
	_, err := workspace.Disable(id)
	m.ok(err)
	// The recovery begins once the disable has skipped the whole queue.
	endpoint, err := workspace.Enable(id, s.since)
	m.ok(err)
	m.awaitWithin(limit, "the recovery", func() bool {
		// Each answer counts the endpoint's backlog, so it asks no more often than a page would.
		sleep(m.ctx, m.scaledTime(time.Second))
		endpoint, err = workspace.Endpoint(id)
		return m.ok(err) && endpoint.Recovery.Status == string(domain.RecoveryDone)
	})
	if endpoint.Recovery.Queued != s.deliveries {
		m.ok(fmt.Errorf("the recovery queued %d of %d deliveries", endpoint.Recovery.Queued, s.deliveries))
	}
	return time.Since(began)
}
