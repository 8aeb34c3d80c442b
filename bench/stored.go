package main

import (
	"fmt"
	"net/http"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

// stateKind is a store of a million deliveries, each with an event of its own, filled through the API.
type stateKind struct {
	name string
	to   audience
}

var (
	// One workspace holds all the history, as the worst case for the portal.
	history = stateKind{"history", audience{name: "history", oneWorkspace: true}}
	// The dead endpoint hangs. It cannot reach a last attempt within the run, so it is never disabled.
	backlog = stateKind{"backlog", audience{name: "dead", routes: 1, manner: hanging}}
)

// state is a stateKind once built.
type state struct {
	*instance
	to         *audience
	deliveries int
	since      time.Time
	grewBy     int64
	// probe is the standard load, on healthy endpoints of other workspaces.
	probe load
}

func (k *stateKind) build(t *trial) {
	s := &state{instance: t.start(), deliveries: t.scaled(1_000_000), since: time.Now()}
	s.to, s.probe = t.enrol(s.Client, k.to), t.standardOn(s.instance)
	empty := t.diskBytes(s.instance)
	t.apply(bulk(s.to, s.deliveries))
	s.grewBy, t.state = t.diskBytes(s.instance)-empty, s
}

func measureDisk(t *trial) {
	t.record(figure{name: "Disk for each delivery, with its event and attempt", unit: plainBytes}, float64(t.state.grewBy)/float64(t.state.deliveries))
}

func (t *trial) againstEmpty(what string) {
	empty := t.start()
	t.contest(figure{name: "Delivered with " + commas(t.state.deliveries) + what, baseline: "empty", must: atLeast(0.8)}, t.state.probe, t.standardOn(empty))
	t.stop(empty)
}

func measureHistory(t *trial) { t.againstEmpty(" finished deliveries stored") }

func measureBacklog(t *trial) {
	t.againstEmpty(" waiting on a dead endpoint")
	t.record(figure{name: "Peak memory, building and serving with that backlog", unit: mebibytes, must: atMost(250)}, t.memory(t.state.instance, peakResident))
	t.stillWaiting(t.state.to)
}

// stillWaiting fails the trial if deliveries to a hanging endpoint have ended, as that would make light work of the scenario.
func (t *trial) stillWaiting(hung *audience) {
	workspace := hung.workspace(0)
	for _, status := range []domain.DeliveryStatus{domain.Pending, domain.Succeeded, domain.Failed, domain.Skipped} {
		page, err := client.Do[client.Page[client.Delivery]](hung.sender, http.MethodGet, workspace.Path("/deliveries?limit=1&status="+string(status)), nil)
		if t.ok(err) && (len(page.Data) > 0) != (status == domain.Pending) {
			t.ok(fmt.Errorf("all deliveries of %s should be pending, but asking for a %s one gives %d", workspace.ID, status, len(page.Data)))
		}
	}
}

func measureStartUp(t *trial) {
	empty := t.start()
	for range t.runs {
		base := t.timeRestart(empty)
		t.compare(figure{name: "Start to ready, with " + commas(t.state.deliveries) + " waiting", unit: milliseconds, baseline: "empty"},
			t.timeRestart(t.state.instance), base)
	}
	t.stop(empty)
}

func (t *trial) timeRestart(in *instance) float64 {
	if !t.ok(nil) {
		return 0
	}
	t.terminate(in)
	began := time.Now()
	t.ok(in.node.Restart())
	t.awaitWithin(t.patience, "zapyflow to be ready", func() bool { return in.Ready() == nil })
	return inMilliseconds(time.Since(began))
}

// measureRecovery runs once, as it doubles the store.
func measureRecovery(t *trial) {
	const rate, longestSeconds = 200, 600
	s := t.state
	calm := t.apply(t.warm(t.steady(s.probe.to, rate, 3)))

	done := make(chan struct{})
	var took time.Duration
	go func() {
		defer close(done)
		took = t.disableAndRecover(longestSeconds * time.Second)
	}()
	during := t.steady(s.probe.to, rate, 0)
	during.events, during.until = rate*longestSeconds, done
	o := t.apply(during)
	<-done

	name := "Disabling and recovering " + commas(s.deliveries) + " deliveries: "
	t.compare(figure{name: name + "slowest publish at 200/s", unit: milliseconds, baseline: "calm"},
		inMilliseconds(quantile(o.publishWaits, 1)), inMilliseconds(quantile(calm.publishWaits, 1)))
	t.record(figure{name: name + "time until all are queued again", unit: seconds}, took.Seconds())
}

func (t *trial) disableAndRecover(limit time.Duration) time.Duration {
	s, began := t.state, time.Now()
	const id = "0"
	workspace := s.to.workspace(0)
	_, err := workspace.Disable(id)
	t.ok(err)
	// The recovery begins once the disable has skipped the whole queue.
	endpoint, err := workspace.Enable(id, s.since)
	t.ok(err)
	t.awaitWithin(limit, "the recovery", func() bool {
		endpoint, err = workspace.Endpoint(id)
		return t.ok(err) && endpoint.Recovery.Status == string(domain.RecoveryDone)
	})
	if endpoint.Recovery.Queued != s.deliveries {
		t.ok(fmt.Errorf("the recovery queued %d of %d deliveries", endpoint.Recovery.Queued, s.deliveries))
	}
	return time.Since(began)
}
