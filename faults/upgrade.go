package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/node"
)

const (
	// keptWorkspace keeps its log from the upgrade until the sealing is over, so that sealed events can be read back.
	keptWorkspace = 0
	sealedSample  = 500
)

func (r *run) isModern() bool {
	select {
	case <-r.upgraded:
		return true
	default:
		return false
	}
}

// modernise adds the endpoints that the first release cannot have, and lets all modern work begin.
func (r *run) modernise(ctx context.Context) error {
	err := r.putEndpoints(ctx, true)
	if err == nil {
		close(r.upgraded)
	}
	return err
}

// onceModern holds a job back until then.
func (r *run) onceModern(work job) job {
	return func(ctx, stop context.Context) error {
		select {
		case <-r.upgraded:
			return work(ctx, stop)
		case <-ctx.Done():
			return nil
		}
	}
}

// upgradeSchedule has a quarter of the faults meet the first release, and one meet each mix of old and new nodes.
// The upgrade's own steps come on top, and are watched as faults are.
func (r *run) upgradeSchedule(ctx context.Context, random *rand.Rand) []fault {
	kinds, early, mixed := r.faultKinds(), r.Faults/4, len(r.nodes)-1
	old := deal(slices.DeleteFunc(slices.Clone(kinds), func(f fault) bool { return f.modern }), early+mixed, random)
	schedule := slices.Clone(old[:early])
	for i, n := range r.nodes {
		schedule = append(schedule, fault{name: "node upgraded", inject: func(int) error { return r.upgradeNode(n) }})
		if i < mixed {
			schedule = append(schedule, old[early+i])
		}
	}
	finish := fault{name: "upgrade finished", inject: func(int) error { return r.finishUpgrade(ctx) }}
	return slices.Concat(schedule, []fault{finish}, deal(kinds, r.Faults-len(old), random))
}

func (r *run) upgradeNode(n *node.Node) (err error) {
	if err := n.Terminate(); err != nil {
		return fmt.Errorf("stopping the old node: %w", err)
	}
	if n.Options.Binary, err = node.Binary(); err != nil {
		return err
	}
	n.Options.Args = slices.Concat(n.Options.Args, r.modernArgs())
	r.unsealedUntil = time.Now()
	return n.Restart()
}

func (r *run) finishUpgrade(ctx context.Context) error {
	if r.postgres != nil {
		if err := r.command("finish-upgrade", r.encryptionKey); err != nil {
			return err
		}
	}
	if err := r.setKeptRetention(ctx, new(0)); err != nil {
		return err
	}
	r.keptSince = time.Now().Add(-r.Retention)
	return r.modernise(ctx)
}

func (r *run) setKeptRetention(ctx context.Context, seconds *int) error {
	path := pathIn(workspaceID(keptWorkspace), "")
	return r.tell(ctx, http.MethodPatch, path, map[string]*int{"retention_seconds": seconds})
}

// checkSealing waits for the earlier history to be sealed, and reads events from all over it back.
func (r *run) checkSealing(ctx, stop context.Context) error {
	began := time.Now()
	isSealed := func() (bool, error) {
		metrics, _ := r.anyNode().Metrics()
		return metrics["zapyflow_history_sealed_ratio"] == 1, nil
	}
	// It gives way to the load, so patience counts only from the end of that.
	for sealed := false; !sealed && stop.Err() == nil; pause(stop, time.Second) {
		sealed, _ = isSealed()
	}
	if err := await(ctx, "the earlier history to be sealed", isSealed); err != nil {
		return err
	}
	r.progress("the earlier history is sealed, %s after the upgrade", time.Since(began).Round(time.Second))

	kept := r.ledger.stored(math.MaxInt, func(p plan) bool {
		return p.workspace == keptWorkspace && p.submitted().After(r.keptSince) && p.submitted().Before(r.unsealedUntil)
	})
	for stretch := range slices.Chunk(kept, 1+len(kept)/sealedSample) {
		p, _ := r.ledger.plan(stretch[0])
		same, err := r.readsBack(ctx, stretch[0], p)
		if err != nil {
			return err
		}
		r.ledger.noteReading(readBackSealed, stretch[0], same)
	}
	return r.setKeptRetention(ctx, nil)
}
