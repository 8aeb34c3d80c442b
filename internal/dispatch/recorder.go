package dispatch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/fair"
	"github.com/zapyflow/zapyflow/internal/periodic"
	"github.com/zapyflow/zapyflow/internal/store"
)

const (
	// recordRows bounds one transaction of results, and blockingRows one that goes ahead of bulk work.
	recordRows   = 500
	blockingRows = 128
	// recordGap gathers results, which leaves the database to publishers. A failed attempt
	// holds its slot for up to this long, and a crash repeats the attempts not yet recorded.
	recordGap        = 100 * time.Millisecond
	maxSuccessorsGap = 5 * time.Millisecond
	// lastChance is how long a stopping node goes on trying to write its results.
	lastChance = 10 * time.Second
)

func (d *Dispatcher) recorderFor(result *domain.Result) *recorder {
	if result.Job.BlocksLane() {
		return d.blocking
	}
	return d.gathering
}

// recorder writes results in batches, taking workspaces in turn and each one's results in their order.
type recorder struct {
	dispatcher *Dispatcher
	leaser     *lease.Leaser
	rows       int
	gap        time.Duration
	// urgent cuts the gap short.
	arrived, urgent periodic.Signal
	stuck           atomic.Bool

	mu      sync.Mutex
	waiting fair.Queue[domain.Key, *domain.Result]
	count   int
	// expected is what count will be once the successors of the latest write have their answers, or 0.
	expected int
}

func newRecorder(d *Dispatcher, leaser *lease.Leaser, rows int, gap time.Duration) *recorder {
	return &recorder{
		dispatcher: d, leaser: leaser, rows: rows, gap: gap,
		arrived: periodic.NewSignal(), urgent: periodic.NewSignal(),
	}
}

func (r *recorder) add(result *domain.Result) {
	r.mu.Lock()
	r.waiting.Push(result.Job.Endpoint.WorkspaceKey, result)
	r.count++
	isFull := r.count == r.rows || r.count == r.expected
	r.mu.Unlock()
	r.arrived.Send()
	// Other nodes should stop sending as soon as possible.
	stopsLane := result.Attempt.Reason == domain.ReasonGone || result.Attempt.RetryAfter > 0
	if isFull || stopsLane {
		r.urgent.Send()
	}
}

func (r *recorder) take() (batch []*domain.Result, left int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	batch = r.waiting.Take(r.rows)
	r.count, r.expected = r.count-len(batch), 0
	return batch, r.count
}

// run writes results until ctx has ended and none is left.
func (r *recorder) run(ctx context.Context) error {
	trying, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastChance, giveUp) })()
	failures := &periodic.FailureLog{Log: r.dispatcher.Log, Doing: "record results"}
	for isLast := false; !isLast; {
		select {
		case <-r.arrived:
		case <-ctx.Done():
			isLast = true
		}
		startedAt := time.Now()
		for more := true; more; {
			batch, left := r.take()
			if err := r.writeOrGiveUp(trying, batch, failures); err != nil {
				return fmt.Errorf("%d results were not recorded, so those attempts will be repeated: %w",
					len(batch)+left, err)
			}
			more = left > 0
		}
		if gap := r.gapAfter(time.Since(startedAt)); gap > 0 {
			periodic.Pause(ctx, gap, r.urgent)
		}
	}
	return nil
}

// gapAfter lets the answers to a write's successors share the next one. Otherwise the first to arrive would take
// a transaction by itself, and every chain would wait for two.
func (r *recorder) gapAfter(took time.Duration) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.count < r.expected {
		return min(took/2, maxSuccessorsGap)
	}
	return r.gap
}

func (r *recorder) expect(successors int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if successors > 0 {
		r.expected = r.count + successors
		r.urgent.Clear()
	}
}

func (r *recorder) writeOrGiveUp(ctx context.Context, batch []*domain.Result, failures *periodic.FailureLog) error {
	if len(batch) == 0 {
		return nil
	}
	for err := r.write(ctx, batch); err != nil; err = r.write(ctx, batch) {
		failures.Note(err)
		r.stuck.Store(true)
		if ctx.Err() != nil {
			return err
		}
		periodic.Pause(ctx, retryPause, nil)
	}
	r.stuck.Store(false)
	r.dispatcher.lanes.recorded(batch, time.Now())
	r.dispatcher.wakeClaimers()
	return nil
}

// write is safe to repeat: a result that is already recorded has lost its lease.
func (r *recorder) write(ctx context.Context, batch []*domain.Result) error {
	room := successorRoom{r.dispatcher}
	recorded, err := r.leaser.RecordAndMoveOn(ctx, batch, room)
	switch {
	case store.IsRefusedRow(err) && len(batch) > 1:
		// One bad row must not hold up its neighbours.
		return errors.Join(r.write(ctx, batch[:len(batch)/2]), r.write(ctx, batch[len(batch)/2:]))
	case store.IsRefusedRow(err) && batch[0].Attempt.Detail != "":
		// It is the only text of a receiver's, and a database that is not UTF-8 may have no way to spell it.
		// A refusal without it is the database's own fault.
		batch[0].Attempt.Detail = ""
		return r.write(ctx, batch)
	}
	r.expect(len(recorded.Successors))
	room.start(recorded.Successors)
	r.dispatcher.lanes.movedOn(recorded.MovedOn)
	r.dispatcher.Report(recorded)
	return err
}

// Report tells the charts, the log and maintenance what some results have changed.
func (d *Dispatcher) Report(recorded lease.Recorded) {
	d.Totals.Count(recorded.Attempted)
	for _, result := range recorded.Failed {
		d.Log.Info("delivery failed", describe(result)...)
	}
	for _, endpoint := range recorded.Disabled {
		d.Metrics.EndpointDisabled(endpoint.DisabledReason)
		d.Log.Warn("endpoint disabled",
			"workspace", endpoint.WorkspaceID, "endpoint", endpoint.ID, "reason", endpoint.DisabledReason)
		d.OnDisable()
	}
}
