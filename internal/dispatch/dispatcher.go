// Package dispatch decides what to send next, gives it to a Destination and records the result. It knows no protocol.
//
// The scheduler holds the rules of fairness. Around it run the claimers, a goroutine for each request and the
// recorders.
package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/zapyflow/zapyflow/internal/activity"
	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/expression"
	"github.com/zapyflow/zapyflow/internal/fair"
	"github.com/zapyflow/zapyflow/internal/metrics"
	"github.com/zapyflow/zapyflow/internal/periodic"
	"github.com/zapyflow/zapyflow/internal/tracing"
)

const (
	drainPoll = 20 * time.Millisecond
	// retryPause follows a failure of the database.
	retryPause = 250 * time.Millisecond
)

// Destination is one way of delivering.
type Destination interface {
	// Send returns an outcome for each message. An error is a fault of ours.
	Send(ctx context.Context, endpoint *domain.Endpoint, messages []domain.Message) ([]domain.Outcome, error)
}

// Throttle lets something outside dispatch hold back all of a node's requests.
type Throttle interface {
	// Allow returns how many of the wanted requests may start now. It must not wait.
	Allow(wanted int) int
}

type noThrottle struct{}

func (noThrottle) Allow(wanted int) int { return wanted }

// Options are the parts and settings of a Dispatcher.
type Options struct {
	Leaser      *lease.Leaser
	Destination Destination
	Pullers     Pullers
	Expressions *expression.Processor
	// Throttle may be nil.
	Throttle Throttle
	Presence *fair.Presence
	Totals   *activity.Totals
	Metrics  *metrics.Metrics
	Tracer   *tracing.Tracer
	Log      *slog.Logger
	// OnDisable hears that a result has switched an endpoint off.
	OnDisable func()
	// Now dates attempts. Leases, pacing and timeouts run on the real clock.
	Now            func() time.Time
	MaxInFlight    int
	AttemptTimeout time.Duration
}

// Dispatcher needs Run.
type Dispatcher struct {
	Options
	lanes   *scheduler
	shaper  *shaper
	scanner lease.Scanner
	// blocking records the results that other deliveries wait for, and gathering the rest.
	blocking, gathering *recorder
	freezes             freezeWatch
	requests            sync.WaitGroup
	draining            atomic.Bool
	faultLog            rate.Sometimes
	// stopping orders the end of Run after every successor that has got room.
	stopping sync.RWMutex

	claimLive, claimBacklog, scanNow periodic.Signal
}

// New returns a Dispatcher.
func New(options Options) *Dispatcher {
	if options.Throttle == nil {
		options.Throttle = noThrottle{}
	}
	d := &Dispatcher{
		Options: options,
		lanes: newScheduler(schedulerOptions{
			maxInFlight:    options.MaxInFlight,
			cores:          runtime.NumCPU(),
			attemptTimeout: options.AttemptTimeout,
			presence:       options.Presence,
			throttle:       options.Throttle,
		}),
		scanner:      lease.Scanner{Store: options.Leaser.Store},
		faultLog:     rate.Sometimes{Interval: 10 * time.Second},
		claimLive:    periodic.NewSignal(),
		claimBacklog: periodic.NewSignal(),
		scanNow:      periodic.NewSignal(),
	}
	d.shaper = newShaper(options.Leaser, options.Expressions)
	d.blocking = newRecorder(d, options.Leaser, blockingRows, 0)
	d.gathering = newRecorder(d, options.Leaser.InBulk(), recordRows, recordGap)
	return d
}

// Run works until ctx ends, and then until the requests under way are answered and recorded.
// An error means that some results could not be recorded, so those attempts will be repeated.
func (d *Dispatcher) Run(ctx context.Context) error {
	recording, stopRecording := context.WithCancel(context.WithoutCancel(ctx))
	recorded := make(chan error, 2)
	go func() { recorded <- d.blocking.run(recording) }()
	go func() { recorded <- d.gathering.run(recording) }()
	go d.freezes.run(recording)

	var loops sync.WaitGroup
	loops.Go(func() { d.claim(ctx, true, d.claimLive) })
	loops.Go(func() { d.claim(ctx, false, d.claimBacklog) })
	scans := periodic.Task{
		Doing:    "scan the queue",
		Every:    250 * time.Millisecond,
		AtLatest: time.Second,
		Wake:     d.scanNow,
		Step:     periodic.SingleStep(d.scan),
	}
	loops.Go(func() { scans.Run(ctx, d.Log) })
	for ctx.Err() == nil {
		periodic.Pause(ctx, time.Minute, nil)
		d.lanes.forgetIdle(time.Now())
	}
	loops.Wait()
	d.stopping.Lock()
	d.draining.Store(true)
	d.stopping.Unlock()
	d.requests.Wait()
	stopRecording()
	return errors.Join(<-recorded, <-recorded)
}

// Drain starts no more requests, and waits up to limit for those under way. Publishing goes on, into the queue.
func (d *Dispatcher) Drain(limit time.Duration) {
	d.draining.Store(true)
	for end := time.Now().Add(limit); !d.lanes.isIdle() && time.Now().Before(end); {
		time.Sleep(drainPoll)
	}
}

// takesWork is false while results cannot be written, or sends would repeat without bound.
func (d *Dispatcher) takesWork() bool {
	return !d.draining.Load() && !d.blocking.stuck.Load() && !d.gathering.stuck.Load()
}

// Reserve asks for room to send a delivery that is just being stored.
func (d *Dispatcher) Reserve(endpoint *domain.Endpoint, event *domain.Event) bool {
	return d.takesWork() && d.lanes.reserve(endpoint, event, time.Now())
}

// Cancel gives that room back.
func (d *Dispatcher) Cancel(jobs []domain.Job) {
	d.lanes.cancel(jobs, time.Now())
	d.wakeClaimers()
}

// Wake is a hint that deliveries have just been published to these lanes.
func (d *Dispatcher) Wake(lanes []domain.Lane) {
	d.lanes.wake(lanes, true, time.Now())
	d.wakeClaimers()
}

// Usage says which workspaces hold this node's slots for requests, and its memory for large bodies.
func (d *Dispatcher) Usage() (slots, bytes fair.Usage) { return d.lanes.usage() }
