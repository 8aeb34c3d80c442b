package dispatch

import (
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/fair"
)

// failuresToSuspect lets a receiver fail now and then without losing its place.
const failuresToSuspect = 3

// receiverState is what this node has seen of a receiver lately. One that is not healthy is a suspect.
type receiverState int

const (
	untried receiverState = iota
	healthy
	failing
)

// lane is one endpoint that has, or lately had, work. Its backlog stays on disk.
type lane struct {
	domain.Lane
	workspace *workspace
	// slots counts its requests under way and the room of its claim. bytes counts their large bodies.
	slots, bytes int

	state    receiverState
	failures int
	// heardAt is the latest success, or when the lane last went from idle to busy.
	heardAt time.Time

	window window
	// receiverVersion and limits are the endpoint's, as of its latest job.
	receiverVersion int64
	limits          limits

	// backlog says that the store may hold due deliveries, to be asked for from notBefore on.
	backlog   bool
	notBefore time.Time
	// leftNothing speaks of its last claim. mayHaveOlder says that a scan or background work has woken it since.
	leftNothing, mayHaveOlder bool
	// live says that the latest of them has only just been published or unblocked.
	live bool
	// claim is set while the store is being asked, and claimBodies are the bodies that it may take.
	claim       *lease.Claim
	claimBodies []domain.Key
	floors      lease.Floors
	// wanted is the next body, if there were no bytes for it.
	wanted bodySize

	// line is where it waits for its turn, at place or, among the delayed, at delayedIndex.
	line         lineKind
	place        fair.Place
	delayedIndex int

	// nextSend is the earliest that this node may send again under the endpoint's rate limit.
	nextSend time.Time

	// batchSize is the most deliveries in one request, as of its latest claim, or 0 without batches.
	batchSize int
	gathering gathering
}

func (l *lane) room() int { return l.window.size - l.slots }

func (l *lane) isCaughtUp() bool { return l.leftNothing && !l.mayHaveOlder && l.state == healthy }

// goesAhead reports whether the lane's next request need not wait for its turn among the suspects.
func (l *lane) goesAhead() bool { return l.state == healthy || l.state == untried && l.slots == 0 }

func (l *lane) waitUntil(at time.Time) {
	if at.After(l.notBefore) {
		l.notBefore = at
	}
}

// keepSpacing keeps to a rate limit when a slow commit has made the booked times pass.
func (l *lane) keepSpacing(job *domain.Job, now time.Time) {
	if limit := job.Endpoint.RateLimit; limit > 0 {
		job.NotBefore = slices.MaxFunc([]time.Time{job.NotBefore, l.nextSend, now}, time.Time.Compare)
		l.nextSend = job.NotBefore.Add(time.Second / time.Duration(limit))
	}
}

// learn adjusts the window to how a request ended, and returns the state that the receiver has earned.
func (l *lane) learn(outcome *domain.Outcome, startedAt, now time.Time) receiverState {
	if outcome.Reason == domain.ReasonSuccess {
		l.failures, l.heardAt = 0, now
		l.window.noteSuccess(now.Sub(startedAt), l.slots, l.backlog || l.claim != nil)
		return healthy
	}
	if outcome.RetryAfter > 0 {
		// The store keeps the hold from here on, and knows when a new URL has ended it.
		l.waitUntil(now.Add(min(outcome.RetryAfter, lease.HoldRecheck)))
		l.window.size = 1
	}
	if outcome.Overloaded {
		l.window.noteOverload(startedAt, now)
	}
	l.failures++
	wentSilent := outcome.Reason == domain.ReasonTimeout && !l.heardAt.After(startedAt)
	if l.failures >= failuresToSuspect || wentSilent {
		return failing
	}
	return l.state
}
