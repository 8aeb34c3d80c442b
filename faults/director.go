package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
)

// direct injects the faults while the operators work, and then lets everything come to rest.
func (r *run) direct(ctx context.Context) error {
	audit := newAuditor(ctx, r)
	return alongside(ctx, r.consumers(), func(ctx context.Context) error {
		// The audit goes on while the others finish what they have begun.
		err := alongside(ctx, []job{audit.follow}, func(ctx context.Context) error {
			return alongside(ctx, r.workers(), r.injectAll)
		})
		if err != nil {
			return err
		}
		return r.settle(ctx, audit)
	})
}

// consumers fetch their deliveries, and so are needed until the last has ended.
func (r *run) consumers() []job {
	jobs := []job{r.onceModern(r.readStream)}
	for workspace := range workspaces {
		pull := func(ctx, stop context.Context) error { return r.pull(ctx, stop, endpointAt(workspace, pulled)) }
		jobs = append(jobs, r.onceModern(pull))
	}
	return jobs
}

func (r *run) workers() (jobs []job) {
	for e := range endpoint(workspaces * roles) {
		operate := func(ctx, stop context.Context) error { return r.operate(ctx, stop, e) }
		if e.traits().modern {
			operate = r.onceModern(operate)
		}
		jobs = append(jobs, operate)
	}
	for _, e := range r.errands() {
		jobs = append(jobs, r.onceModern(func(ctx, stop context.Context) error { return r.repeat(ctx, stop, e) }))
	}
	if r.Upgrade {
		jobs = append(jobs, r.onceModern(r.checkSealing))
	}
	return jobs
}

func (r *run) injectAll(ctx context.Context) error {
	random := rand.New(rand.NewPCG(r.Seed, 0))
	var schedule []fault
	if r.Upgrade {
		schedule = r.upgradeSchedule(ctx, random)
	} else {
		schedule = deal(r.faultKinds(), r.Faults, random)
	}
	overlapping, working := errgroup.WithContext(ctx)
	overlapping.Go(func() error {
		for i, next := range schedule {
			if next.prepare != nil {
				if err := next.prepare(); err != nil {
					return fmt.Errorf("preparing %s: %w", next.name, err)
				}
			}
			if err := r.awaitTraffic(working, i, len(schedule)); err != nil {
				return err
			}
			victim := random.IntN(len(r.nodes))
			inject := func() error { return r.inject(working, next, victim, i+1, len(schedule)) }
			if next.outside != nil {
				overlapping.Go(inject)
			} else if err := errors.Join(r.checkAlive(), inject()); err != nil {
				return err
			}
		}
		return r.awaitAcknowledged(working, r.Events)
	})
	return overlapping.Wait()
}

// awaitTraffic releases the events that a fault is to meet, and waits until they are under way.
func (r *run) awaitTraffic(ctx context.Context, place, faults int) error {
	shares := func(count int) int { return count * r.Events / (faults + 1) }
	// Shares in hand keep the publishers busy through slow faults, as long as half a share is left for each later one.
	released := min(shares(place+2+faults/10), r.Events-shares(faults-1-place)/2)
	r.released.Store(int64(released))
	// Nor does a quick fault wait for a load that has fallen a little behind.
	underWay := max(shares(place-faults/20), r.ledger.acknowledgedCount()) + shares(1)/4
	return r.awaitAcknowledged(ctx, min(underWay, released))
}

func (r *run) awaitAcknowledged(ctx context.Context, count int) error {
	for got := r.ledger.acknowledgedCount(); got < count; got = r.ledger.acknowledgedCount() {
		oneMore := func() (bool, error) { return r.ledger.acknowledgedCount() > got, nil }
		if err := await(ctx, "a publish to be acknowledged", oneMore); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) inject(ctx context.Context, f fault, victim, place, faults int) error {
	if f.outside != nil {
		f.outside.Lock()
		defer f.outside.Unlock()
	}
	began := time.Now()
	if err := f.inject(victim); err != nil {
		return fmt.Errorf("injecting %s: %w", f.name, err)
	}
	lifted := time.Now()
	err := r.allNodes(func(n *node.Node) error { return r.probe(ctx, n) })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	outcome := history.Fault{Name: f.name, Healed: err == nil}
	if f.outside == nil {
		outcome.HealedIn = time.Since(lifted)
	}
	r.ledger.update(func(history.Tick) { r.ledger.Faults = append(r.ledger.Faults, outcome) })
	r.progress("%d of %d: %s, %.1fs", place, faults, f.name, time.Since(began).Seconds())
	return err
}

func (r *run) progress(format string, args ...any) {
	l := r.ledger
	l.update(func(history.Tick) {
		fmt.Fprintf(r.out, "%4.0fs %8d acknowledged %6d waiting  audit %2.0fs behind  %s\n",
			time.Since(r.started).Seconds(), l.acknowledged, l.unseen, time.Since(l.auditedTo).Seconds(),
			fmt.Sprintf(format, args...))
	})
}

// probe waits until the node is ready, and an event published through it has arrived.
func (r *run) probe(ctx context.Context, n *node.Node) error {
	probe := client.Publication{ID: fmt.Sprint("probe-", r.probesSent.Add(1)), Event: probeEvent, Data: "{}"}
	published := false
	return await(ctx, "a node to be ready and deliver", func() (bool, error) {
		if !published && n.Ready() == nil {
			_, err := n.Workspace(probeWorkspace).Publish(probe)
			published = err == nil
		}
		_, arrived := r.probes.Load(probe.ID)
		return published && arrived, nil
	})
}

// settle waits for the queue and the mail to empty, and for proof that retention is at work.
func (r *run) settle(ctx context.Context, audit *auditor) error {
	api := r.nodes[0].Client
	for _, step := range []struct {
		what string
		done func() (bool, error)
	}{
		{"every delivery to end", func() (bool, error) {
			const pending = "/v1/deliveries?status=pending&limit=1"
			page, err := client.Do[client.Page[client.Delivery]](api, http.MethodGet, pending, nil)
			if err != nil || len(page.Data) > 0 || page.NextCursor != "" {
				return false, audit.audit(time.Now().Add(-r.auditLag()))
			}
			err = audit.audit(time.Now())
			return audit.isComplete(), err
		}},
		{"the mail to be sent", func() (bool, error) {
			metrics, _ := api.Metrics()
			unsent, known := metrics["zapyflow_unsent_mail"]
			return known && unsent == 0, nil
		}},
		{"retention to delete the first probe", func() (bool, error) {
			_, err := api.Workspace(probeWorkspace).Body("probe-1")
			return client.Status(err) == http.StatusNotFound, nil
		}},
	} {
		r.progress("waiting for %s", step.what)
		if err := await(ctx, step.what, step.done); err != nil {
			return err
		}
	}
	return r.checkAlive()
}
