package lease

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// Claim asks for up to Room requests' deliveries of one lane, and takes the answer.
type Claim struct {
	Lane domain.Lane
	Room int
	// Puller is nil when this node claims in order to send.
	Puller *ForPuller
	// PlannedBatchSize is how many deliveries the caller reckons with for each request. A lane whose BatchSize
	// is larger gets none, and More.
	PlannedBatchSize int
	// Floors are those that the lane's last claim came back with, if the caller has kept them.
	Floors Floors

	Jobs []domain.Job
	// More says that the lane may have further due deliveries, to be asked for from NotBefore on.
	More      bool
	NotBefore time.Time
	// BatchSize is 0 unless the endpoint takes batches. GatherUntil ends the wait of one that is not full.
	BatchSize   int
	GatherUntil time.Time
}

// FitsFunc is asked before each delivery or batch is taken, so that the caller can bound the bytes that it holds.
type FitsFunc func(claim *Claim, event domain.Key, size int) bool

// Claim leases due deliveries for several lanes in one transaction. Of a job's event, only Key and Size are set.
func (l *Leaser) Claim(ctx context.Context, claims []*Claim, fits FitsFunc) error {
	return l.Store.WriteUnconfirmed(ctx, "claiming deliveries", func(tx *store.Session) error {
		endpoints := make([]domain.Key, len(claims))
		for i, claim := range claims {
			endpoints[i] = claim.Lane.Endpoint
		}
		var state settings.State
		var locked settings.LockedLanes
		now := l.Store.Now()
		tx.Together(
			func() { locked = settings.LockLanesWithControls(tx, endpoints, now) },
			// The clock is read under the locks, so a lane's leases end in the order in which they were taken.
			func() { state = settings.ReadState(tx) },
		)
		t := claimTx{Leaser: l, tx: tx, state: state, startedAt: now, lanes: map[domain.Key]*laneClaim{}}
		for _, claim := range claims {
			*claim = Claim{
				Lane: claim.Lane, Room: claim.Room, Puller: claim.Puller, PlannedBatchSize: claim.PlannedBatchSize,
				Floors: claim.Floors,
			}
			lane := &laneClaim{
				Claim: claim, clock: state.Clock, allowed: claim.Room, toRead: claim.Room,
				locked: locked[claim.Lane.Endpoint],
			}
			t.checkFloors(lane)
			t.lanes[claim.Lane.Endpoint] = lane
		}
		if !state.Paused {
			t.applyControls(locked, now)
			t.lockDue()
			length := max(l.Length, state.ShortestLease)
			t.lease(queue.Lease{Token: l.Store.NewKey(), Ends: state.Clock.Now.Add(length)}, fits)
		}
		return nil
	})
}

type claimTx struct {
	*Leaser
	tx        *store.Session
	state     settings.State
	startedAt time.Time
	lanes     map[domain.Key]*laneClaim
}

// applyControls works under each endpoint's lock, so that its controls hold across nodes.
func (t *claimTx) applyControls(locked settings.LockedLanes, now time.Time) {
	limited := map[domain.Key]time.Time{}
	for key, lane := range locked {
		// Batches and rate limits set no limit on what is under way, and can have thousands of deliveries there.
		if lane.Ordered || lane.MaxConcurrency > 0 || lane.IsSlowed(now) {
			limited[key] = t.lanes[key].Floors.leased
		}
	}
	unfinished := queue.ReadUnfinished(t.tx, limited)
	for key := range locked {
		claim := t.lanes[key]
		claim.unfinished = unfinished[key]
		claim.applyHold(now)
		claim.applyControls()
		claim.applyBatching()
	}
}

func (t *claimTx) lockDue() {
	wanted := make(map[domain.Key]queue.Wanted, len(t.lanes))
	for key, lane := range t.lanes {
		wanted[key] = queue.Wanted{Count: lane.toRead, FreshFrom: lane.Floors.Fresh}
	}
	firstFresh := map[domain.Key]time.Time{}
	for _, due := range queue.LockDue(t.tx, wanted, t.Store.Now()) {
		lane := t.lanes[due.Endpoint]
		lane.due = append(lane.due, due)
		if due.Stage == schema.StageFresh {
			firstFresh[due.Endpoint] = earlier(due.DueAt, firstFresh[due.Endpoint])
		}
	}
	for key, lane := range t.lanes {
		t.raiseFloors(lane, firstFresh[key])
	}
}

// lease reads the endpoints only now. A row may have been published after a change that was
// acknowledged during this transaction, and must not go to the old URL or under the old secret.
func (t *claimTx) lease(lease queue.Lease, fits FitsFunc) {
	var withDue []domain.Key
	chains := map[queue.Chain]bool{}
	for key, lane := range t.lanes {
		if len(lane.due) > 0 {
			withDue = append(withDue, key)
		}
		for _, due := range lane.due {
			if lane.controls().Ordered && due.Chain != "" {
				chains[queue.Chain{Endpoint: key, Name: due.Chain}] = true
			}
		}
	}
	var heads map[queue.Chain]domain.Key
	var endpoints []*domain.Endpoint
	t.tx.Together(
		func() { heads = queue.ChainHeads(t.tx, chains) },
		func() { endpoints = t.Store.Endpoints.ByKeys(t.tx, withDue) },
	)

	var chosen choice
	leased := map[queue.Lease][]domain.Key{}
	booked := settings.LockedLanes{}
	for _, endpoint := range endpoints {
		lane := t.lanes[endpoint.Key]
		own, mayTake := lane.leaseAt(endpoint, lease, t.Store.Now())
		if !mayTake || endpoint.Sending.Holds() {
			continue
		}
		if endpoint.Controls != lane.controls() {
			// It has gained controls, and is not locked.
			lane.More = true
			continue
		}
		before := len(chosen.leased)
		if endpoint.Batch.IsOn() {
			t.claimBatches(endpoint, heads, own, fits, &chosen)
		} else {
			lane.choose(endpoint, heads, own, fits, &chosen)
		}
		leased[own] = append(leased[own], chosen.leased[before:]...)
		if endpoint.RateLimit > 0 && len(lane.Jobs) > 0 {
			booked[endpoint.Key] = lane.locked
		}
	}
	for own, deliveries := range leased {
		queue.TakeLease(t.tx, deliveries, own)
	}
	queue.Park(t.tx, chosen.parked)
	settings.SaveNextSlots(t.tx, booked)
	chosen.skipped.Write(t.tx, 0, t.Store.Now())
}
