package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

const (
	// recordRows bounds one transaction of results, which publishes wait behind.
	recordRows = 500
	// recordGap gathers results, which leaves the database to publishers. A failed attempt
	// holds its slot for up to this long, and a crash repeats the attempts not yet recorded.
	recordGap = 100 * time.Millisecond
	// lastChance is how long a stopping node goes on trying to write its results.
	lastChance = 10 * time.Second
)

// resultQueue holds results until they are recorded.
type resultQueue struct {
	mu      sync.Mutex
	waiting []*store.Result
	// count includes the results that are being written.
	count           atomic.Int64
	stuck           atomic.Bool
	arrived, urgent signal
}

func (q *resultQueue) add(result *store.Result) {
	urgent := result.Job.Exclusive() || result.Attempt.Reason == domain.ReasonGone
	q.count.Add(1)
	q.mu.Lock()
	q.waiting = append(q.waiting, result)
	urgent = urgent || len(q.waiting) == recordRows
	q.mu.Unlock()
	if q.arrived.send(); urgent {
		q.urgent.send()
	}
}

func (q *resultQueue) take() (results []*store.Result) {
	q.mu.Lock()
	defer q.mu.Unlock()
	results, q.waiting = q.waiting, nil
	return results
}

// record writes results until ctx has ended and none is left.
func (d *Dispatcher) record(ctx context.Context) error {
	trying, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastChance, giveUp) })()
	trouble := troubleLog{log: d.Log, doing: "record results"}
	for last := false; !last; pause(ctx, recordGap, d.results.urgent) {
		select {
		case <-d.results.arrived:
		case <-ctx.Done():
			last = true
		}
		for batch := range slices.Chunk(d.results.take(), recordRows) {
			for err := d.write(trying, batch); trouble.note(err); err = d.write(trying, batch) {
				if d.results.stuck.Store(true); trying.Err() != nil {
					return fmt.Errorf("%d results were not recorded, so those attempts will be repeated: %w", d.results.count.Load(), err)
				}
				pause(trying, retryPause, nil)
			}
			d.results.stuck.Store(false)
			d.results.count.Add(-int64(len(batch)))
			d.finish(batch)
		}
	}
	return nil
}

// write is safe to repeat: a result that is already recorded has lost its lease.
func (d *Dispatcher) write(ctx context.Context, batch []*store.Result) error {
	recorded, err := d.Store.Record(ctx, batch)
	if refused := errors.Is(err, sqldb.ErrRefused); refused && len(batch) > 1 {
		// One bad row must not hold up its neighbours.
		return errors.Join(d.write(ctx, batch[:len(batch)/2]), d.write(ctx, batch[len(batch)/2:]))
	} else if refused && batch[0].Attempt.Detail != "" {
		// It is the only text of a receiver's, and a database that is not UTF-8 may have no way to spell it.
		// A refusal without it is the database's own fault.
		batch[0].Attempt.Detail = ""
		return d.write(ctx, batch)
	}
	for _, result := range recorded.Failed {
		d.Log.Info("delivery failed", describe(result)...)
	}
	for _, endpoint := range recorded.Disabled {
		d.Metrics.EndpointDisabled(endpoint.DisabledReason)
		d.Log.Warn("endpoint disabled", "workspace", endpoint.WorkspaceID, "endpoint", endpoint.ID, "reason", endpoint.DisabledReason)
		d.choresNow.send()
		d.mailNow.send()
	}
	return err
}

func (d *Dispatcher) finish(batch []*store.Result) {
	for _, result := range batch {
		job := &result.Job
		if holdsSlot(result) {
			d.lanes.release(job)
		}
		if job.Exclusive() {
			d.lanes.wake(store.Lane{Endpoint: job.Endpoint.Key, Workspace: job.Endpoint.WorkspaceKey})
		}
	}
	d.claimNow.send()
}
