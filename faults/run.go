package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

// round is the least time that one fault's share of the events is spread over.
const round = 2 * time.Second

// run is one experiment. Publishers, receivers, operators and the auditor all write to its ledger.
type run struct {
	settings
	workload
	cluster
	ledger  *ledger
	plain   *receiver.Receiver
	mutual  *receiver.Receiver
	secure  [workspaces]*receiver.Receiver
	out     io.Writer
	started time.Time

	// Publishers keep to pace and stop at released, so that every fault meets traffic.
	pace     *rate.Limiter
	released atomic.Int64
	// slowUntil is the Unix time at which the nodes are at full speed after an outage on their way out.
	slowUntil atomic.Int64
	// ways are guarded by the ledger's lock.
	ways []*way
	// storedKey is the API key that was made last, or nil.
	storedKey atomic.Pointer[storedKey]
	// upgraded is closed once all that is modern can be used.
	upgraded chan struct{}
	// Events published between these two times were stored unsealed, and outlast retention in keptWorkspace.
	keptSince, unsealedUntil time.Time
	// auditing is held during a round of the audit, and to keep one from starting.
	auditing sync.Mutex
	crowds   [workspaces]crowd
	// probes holds the ids that have arrived, and farewells those to answer with a 410.
	probes, farewells   sync.Map
	hangingUp           atomic.Bool
	probesSent, batches atomic.Int64
	rotationsBegun      [workspaces * roles]atomic.Int32
	// granted holds the token URLs that have been called.
	granted sync.Map
}

func (s settings) eventsPerFault() int { return s.Events / s.Faults }

// play makes a run and prints its figures. Its error says that a rule was broken, or that the run could not finish.
func play(ctx context.Context, chosen settings, out io.Writer) (figures, error) {
	logDir, err := os.MkdirTemp("", "zapyflow-faults-")
	if err != nil {
		return figures{}, fmt.Errorf("making a folder for the logs: %w", err)
	}
	r := &run{settings: chosen, workload: workload{chosen.Seed}, ledger: newLedger(chosen), out: out}
	r.upgraded, r.ways = make(chan struct{}), r.specialWays()
	r.pace = rate.NewLimiter(rate.Limit(float64(r.eventsPerFault())/round.Seconds()), r.largestBatch())
	summary, err := r.conduct(ctx, logDir)
	if err != nil {
		return summary, fmt.Errorf("%w\nthe nodes' logs are in %s", err, logDir)
	}
	return summary, os.RemoveAll(logDir)
}

func (r *run) conduct(ctx context.Context, logDir string) (summary figures, err error) {
	defer r.close()
	startCluster := func() error { return r.start(r.settings, logDir) }
	setUp := func() error { return r.setUp(ctx) }
	for _, step := range []func() error{startCluster, r.startReceivers, setUp} {
		if err := step(); err != nil {
			return summary, err
		}
	}
	r.started = time.Now()
	r.ledger.auditedTo = r.started
	group, running := errgroup.WithContext(ctx)
	for publisher := range publishers {
		group.Go(func() error { return r.publish(running, publisher) })
	}
	group.Go(func() error { return r.direct(running) })
	err = group.Wait()

	r.ledger.update(func(history.Tick) {
		r.ledger.Mails = r.distinctMails()
		verdict := history.Check(&r.ledger.History)
		summary = r.figures()
		summary.print(r.out)
		printVerdict(r.out, verdict, err == nil)
		if len(verdict) > 0 {
			err = errors.Join(err, fmt.Errorf("%d rules were broken", len(verdict)))
		}
	})
	return summary, err
}
