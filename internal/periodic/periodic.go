// Package periodic runs background work a step at a time, so that it leaves room for everything else.
package periodic

import (
	"context"
	"log/slog"
	"time"
)

// idleRest is how many times as long as a step took a task rests, when that step left nothing to do.
const idleRest = 20

// leastRest keeps a stream of wake-ups from turning an idle task into a busy loop.
const leastRest = 10 * time.Millisecond

// Task is work that is looked for again and again.
type Task struct {
	// Doing continues "cannot" in the log.
	Doing string
	// The pause between steps is Every, and grows to AtLatest when steps are slow.
	Every, AtLatest time.Duration
	// Wake, unless nil, cuts that pause short.
	Wake Signal
	// Step reports whether calling it again at once would do more.
	Step func(context.Context) (more bool, err error)
	// Rest, unless nil, gives the pause after such a step. The default is as long as the step took.
	Rest func(took time.Duration) time.Duration
}

// Run returns when ctx ends.
func (t Task) Run(ctx context.Context, log *slog.Logger) {
	failures := FailureLog{Log: log, Doing: t.Doing}
	for {
		started := time.Now()
		more, err := t.Step(ctx)
		if ctx.Err() != nil {
			return
		}
		took := time.Since(started)
		switch {
		case err != nil:
			failures.Note(err)
			Pause(ctx, t.Every, nil)
		case more && t.Rest != nil:
			Pause(ctx, t.Rest(took), nil)
		case more:
			Pause(ctx, min(took, t.Every), nil)
		default:
			// However often it is woken, it rests as long as it worked.
			rest := min(max(idleRest*took, t.Every), t.AtLatest)
			unbroken := min(max(took, leastRest), rest)
			Pause(ctx, unbroken, nil)
			Pause(ctx, rest-unbroken, t.Wake)
		}
	}
}

// SingleStep makes a Step of work that never has more to do.
func SingleStep(work func(context.Context) error) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) { return false, work(ctx) }
}

// Pause ends early if ctx ends or wake is signalled.
func Pause(ctx context.Context, length time.Duration, wake Signal) {
	select {
	case <-time.After(length):
	case <-wake:
	case <-ctx.Done():
	}
}

// Signal wakes one loop. Sending never waits, and signals that pile up are one.
type Signal chan struct{}

// NewSignal returns a Signal that has not been sent.
func NewSignal() Signal { return make(Signal, 1) }

// Send wakes the loop, now or when it next waits.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Clear takes back what has been sent.
func (s Signal) Clear() {
	select {
	case <-s:
	default:
	}
}

// Wait returns when the signal is sent or ctx ends.
func (s Signal) Wait(ctx context.Context) {
	select {
	case <-s:
	case <-ctx.Done():
	}
}

// FailureLog reports an outage when it starts and then once a minute, instead of at every try.
// It belongs to one goroutine.
type FailureLog struct {
	Log   *slog.Logger
	Doing string

	loggedAt time.Time
}

// Note takes an error that is not nil.
func (f *FailureLog) Note(err error) {
	if time.Since(f.loggedAt) > time.Minute {
		f.loggedAt = time.Now()
		f.Log.Error("cannot "+f.Doing+"; trying again", "error", err)
	}
}
