// Package pull hands deliveries to receivers that come and fetch them, and takes their acknowledgements.
//
// A node remembers who is waiting, and keeps for a moment what publishes have leased for them. Leases are rows of the
// queue, so any node can end one.
package pull

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/fair"
	"github.com/zapyflow/zapyflow/internal/metrics"
	"github.com/zapyflow/zapyflow/internal/periodic"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/tracing"
)

const (
	// maxPulls under way leave a quarter of a listener's connections to everybody else.
	maxPulls = 1536
	// smallRows is the most that a transaction may claim or record without counting as bulk.
	smallRows = 16
	// liveRows is the same for the acknowledgements of a lane that keeps up with its publishers.
	liveRows = 128
	// leastSessions lets one workspace have two, and leaves one for a newcomer.
	leastSessions = 3
)

// Dispatch is what pulled deliveries have in common with those that are sent.
type Dispatch interface {
	Shape(job *domain.Job, use func(*domain.ShapedBody)) error
	// Observe hears of a job that did not leave.
	Observe(result *domain.Result)
	Report(recorded lease.Recorded)
}

// Options are the parts of a Hub.
type Options struct {
	Leaser   *lease.Leaser
	Dispatch Dispatch
	// Sign returns a message's headers.
	Sign    func(endpoint *domain.Endpoint, message domain.Message) map[string]string
	Metrics *metrics.Metrics
	Tracer  *tracing.Tracer
	Log     *slog.Logger
	// Clock times a puller's coming and going. Unlike the store's, it must run for deliveries to be given back.
	Clock func() time.Time
}

// Hub needs Run, and Close after it. It is safe for concurrent use.
type Hub struct {
	Options
	store   *store.Store
	waiting waitingRoom
	// stopped ends with Stop.
	stopped context.Context
	stop    context.CancelFunc

	sweepNow periodic.Signal
	// unreturned is what the sweep has still to give back, and belongs to it.
	unreturned    []*domain.Result
	sweepFailures periodic.FailureLog
	gathering     gathering

	// memory is for answers, and keptMemory for what lanes keep.
	pulls, memory, keptMemory *fair.Pool
	// Bulk work waits for the store's turn, so it has sessions of its own, behind which nothing small waits.
	sessions, bulkSessions *fair.Pool
	// tokenChecks are shared by the endpoint that a token names. Anyone can name any number of those,
	// so they take nothing from the sessions.
	tokenChecks *fair.Pool
	// Small claims share their transactions, and so do small acknowledgements. Version checks share their reads.
	claims           fair.Group[domain.Key, *wantedClaim]
	acknowledgements fair.Group[domain.Key, *acknowledgement]
	versionChecks    fair.Group[domain.Key, *versionCheck]
}

// New returns a Hub.
func New(options Options) *Hub {
	data := options.Leaser.Store
	sessions := max(data.Connections()/4, leastSessions)
	h := &Hub{
		Options:       options,
		store:         data,
		waiting:       waitingRoom{lanes: map[domain.Key]*lane{}},
		sweepNow:      periodic.NewSignal(),
		sweepFailures: periodic.FailureLog{Log: options.Log, Doing: "give back deliveries that no puller came for"},
		gathering:     gathering{crowd: &data.Presence.PullCrowd},
		keptMemory:    fair.NewPool(keptBudget),
		pulls:         fair.NewPool(maxPulls),
		memory:        fair.NewPool(memoryBudget),
		sessions:      fair.NewPool(sessions),
		bulkSessions:  fair.NewPool(leastSessions),
		tokenChecks:   fair.NewPool(sessions),
	}
	h.claims.Admit = admitClaim
	h.claims.Work = func(group []*wantedClaim) { runClaims(h.Leaser, group) }
	h.acknowledgements.Admit = admitAcknowledgement
	h.acknowledgements.Work = func(group []*acknowledgement) { h.recordAcknowledgements(h.Leaser, group) }
	h.versionChecks.Admit, h.versionChecks.Work = admitVersionCheck, h.checkVersions
	h.stopped, h.stop = context.WithCancel(context.Background())
	return h
}

// Run works until ctx ends. It looks for tests that other nodes have offered, while the scan of the queue finds
// their deliveries.
func (h *Hub) Run(ctx context.Context) {
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	sweeping.Go(func() { h.sweepUntil(ctx) })
	periodic.Task{
		Doing: "look for tests to be pulled", Every: 250 * time.Millisecond, AtLatest: time.Second,
		Step: periodic.SingleStep(h.findTests),
	}.Run(ctx, h.Log)
}

func (h *Hub) findTests(ctx context.Context) error {
	if h.waiting.isEmpty() {
		return nil
	}
	return h.store.Read(ctx, "looking for tests to be pulled", func(q *store.Session) error {
		h.Wake(queue.LanesWithPullTests(q))
		return nil
	})
}

// Stop ends the pulls that wait, and refuses new ones. Acknowledgements are still taken.
func (h *Hub) Stop() { h.stop() }

// Wake is a hint that something waits in these lanes.
func (h *Hub) Wake(lanes []domain.Lane) { h.waiting.wake(lanes) }

// inTurn gives work on that many rows the workspace's share of the database. Once begun, it is not cut short:
// a claim that was might still commit, and leave leases behind.
func (h *Hub) inTurn(
	ctx context.Context, workspace string, rows int, work func(context.Context, *lease.Leaser) error,
) error {
	sessions, leaser := h.sessions, h.Leaser
	if rows > smallRows {
		sessions, leaser = h.bulkSessions, h.Leaser.InBulk()
	}
	return withSession(ctx, sessions, workspace, func(ctx context.Context) error { return work(ctx, leaser) })
}

func withSession(ctx context.Context, sessions *fair.Pool, holder string, work func(context.Context) error) error {
	waiting, cancel := context.WithTimeout(ctx, store.OperationTimeout)
	defer cancel()
	if err := sessions.Take(waiting, holder, 1); err != nil {
		return store.Failure("waiting for the database", err)
	}
	defer sessions.GiveBack(holder, 1)
	return work(context.WithoutCancel(ctx))
}

func (h *Hub) read(ctx context.Context, workspace, doing string, work func(*store.Session)) error {
	return h.inTurn(ctx, workspace, 1, func(ctx context.Context, _ *lease.Leaser) error {
		return h.store.Read(ctx, doing, func(q *store.Session) error {
			work(q)
			return nil
		})
	})
}

func (h *Hub) write(ctx context.Context, workspace, doing string, work func(*store.Session)) error {
	return h.inTurn(ctx, workspace, 1, func(ctx context.Context, _ *lease.Leaser) error {
		return h.store.Write(ctx, doing, func(tx *store.Session) error {
			work(tx)
			return nil
		})
	})
}
