package publish

import (
	"context"
	"maps"
	"slices"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/history"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/runs"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// commit stores a group in one transaction, and gives each submission its answer.
func (p *Publisher) commit(ctx context.Context, data *store.Store, group []*submission) {
	var t *publishTx
	err := data.Write(ctx, "storing events", func(tx *store.Session) error {
		isFirstTry := t == nil
		if !isFirstTry {
			t.giveRoomBack()
		}
		t = &publishTx{Publisher: p, tx: tx, waitingLanes: map[domain.Lane]bool{}}
		t.run(group, isFirstTry)
		return nil
	})
	if err == nil {
		t.passOn()
		return
	}
	if t != nil {
		t.giveRoomBack()
	}
	p.names.Forget()
	for _, sub := range group {
		if len(group) > 1 && (store.IsRefusedRow(err) || store.IsLostRace(err)) {
			// One bad row must not fail its neighbours.
			p.commit(ctx, data, []*submission{sub})
		} else {
			sub.accepted, sub.err = nil, err
		}
	}
}

// publishTx is one try at a group's transaction.
type publishTx struct {
	*Publisher
	tx    *store.Session
	state settings.State
	lease queue.Lease
	// taken holds the rows of the outbox that this transaction has deleted, and not yet stored.
	taken    map[int64]bool
	inOutbox map[string][]string
	locked   settings.LockedLanes
	chains   map[queue.Chain]queue.ChainState
	// known holds the stored events whose ids the submissions name.
	known map[history.EventID]domain.Event

	events       history.NewEvents
	deliveries   queue.Additions
	runs         []runs.Run
	fanOuts      []queue.FanOut
	rejected     []domain.RejectedEvent
	violations   []*violation
	jobs         []domain.Job
	waitingLanes map[domain.Lane]bool
	pulledJobs   []domain.Job
	pulledLanes  []domain.Lane
}

func (t *publishTx) run(group []*submission, mayExpect bool) {
	current := t.refuseIfBehind(t.checkVersions(group, mayExpect))
	t.lease = queue.Lease{Token: t.store.NewKey(), Ends: t.state.Clock.Now.Add(t.options.Lease)}
	t.tx.Together(
		func() { t.lookIntoOutbox(current) },
		func() { t.takeFromOutbox(current) },
		func() { t.lockEndpoints(current) },
		func() { t.findChainStates(current) },
		func() { t.findKnown(current) },
	)
	for _, sub := range t.sendBackBehindOutbox(current) {
		t.accept(sub)
	}

	t.runs = t.names.Missing(append(t.deliveries.TakeNames(), t.events.Names...))
	runs.Insert(t.tx, t.runs)
	t.events.Write(t.tx)
	t.deliveries.Write(t.tx)
	queue.InsertFanOuts(t.tx, t.fanOuts)
	settings.SaveLastPositions(t.tx, t.locked)
	keepRejected(t.tx, t.rejected)
}

// checkVersions learns the state, and returns the submissions whose snapshots may be used.
func (t *publishTx) checkVersions(group []*submission, mayExpect bool) (current []*submission) {
	state, versions, likely := t.expectedVersions(group)
	if mayExpect && likely && t.store.IsRemote() {
		settings.ExpectVersions(t.tx, state, versions)
	} else {
		state, versions = settings.ReadVersions(t.tx, slices.Collect(maps.Keys(versions)))
		t.lastState.noteFrom(t.tx, state)
	}
	t.state = state
	for _, sub := range group {
		sub.accepted, sub.err = nil, nil
		s := sub.snapshot
		isCurrent := s == nil || sub.unchecked || s.StateVersion == state.Version && s.Version == versions[s.Workspace]
		if isCurrent && !t.isUnsealedTooLate(sub) {
			current = append(current, sub)
		} else {
			sub.err = errOutdated
		}
	}
	return current
}

func (t *publishTx) expectedVersions(group []*submission) (settings.State, settings.Versions, bool) {
	state, likely := t.lastState.expected()
	versions := make(settings.Versions, len(group))
	for _, sub := range group {
		if s := sub.snapshot; s != nil {
			versions[s.Workspace] = s.Version
			likely = likely && s.isSettled() && !s.outdated.Load() && s.StateVersion == state.Version
		}
	}
	return state, versions, likely
}

func (t *publishTx) takeFromOutbox(group []*submission) {
	var keys []int64
	for _, sub := range group {
		keys = append(keys, sub.outboxKeys...)
	}
	if len(keys) == 0 {
		return
	}
	if t.state.UpgradeUnfinished {
		queue.LockWholeOutbox(t.tx)
	}
	t.taken = queue.TakeFromOutbox(t.tx, keys)
}

func (t *publishTx) lockEndpoints(group []*submission) {
	var keys []domain.Key
	for _, sub := range group {
		for _, to := range sub.plan.Routes {
			if sub.mustLock(to) {
				keys = append(keys, to.Endpoint.Key)
			}
		}
	}
	t.locked = settings.LockLanes(t.tx, keys)
}

// findChainStates spares a small publish to an ordered endpoint the claim, which would wait for the same lock.
func (t *publishTx) findChainStates(group []*submission) {
	chains := map[queue.Chain]bool{}
	for _, sub := range group {
		for _, to := range sub.plan.Routes {
			if sub.isLarge() || to.Endpoint.IsPulled() || !to.Endpoint.IsOnlyOrdered() {
				continue
			}
			for i := range to.Events.All() {
				chains[queue.Chain{Endpoint: to.Endpoint.Key, Name: to.Endpoint.ChainFor(&sub.events[i])}] = true
			}
		}
	}
	t.chains = queue.ChainStates(t.tx, chains)
}

func (t *publishTx) findKnown(group []*submission) {
	var ids history.IDLookup
	for _, sub := range group {
		for i := range sub.events {
			if sub.snapshot != nil && sub.events[i].ID != "" {
				ids.Add(sub.snapshot.Workspace, &sub.events[i])
			}
		}
	}
	t.known = ids.Find(t.tx)
	for id, event := range t.known {
		// One that is not sealed yet has no digest, and is compared field by field.
		if !event.Stored.IsSealed() && t.store.Payloads.OpenEvent(&event) == nil {
			t.known[id] = event
		}
	}
}

// giveRoomBack follows a failed try.
func (t *publishTx) giveRoomBack() {
	t.options.Handoff.Cancel(t.jobs)
	t.options.Pullers.Cancel(t.pulledJobs)
}

// passOn follows a commit.
func (t *publishTx) passOn() {
	t.options.Handoff.Start(t.jobs)
	t.names.Stored(t.runs)
	if len(t.waitingLanes) > 0 && !t.state.Paused {
		t.options.Handoff.Wake(slices.Collect(maps.Keys(t.waitingLanes)))
	}
	if len(t.pulledLanes) > 0 && !t.state.Paused {
		t.options.Pullers.Wake(t.pulledLanes)
	}
	// A puller that takes these has then heard of the older ones in the queue.
	t.options.Pullers.Start(t.pulledJobs)
	if len(t.fanOuts) > 0 {
		t.options.OnFanOut()
	}
	t.options.Accepted(t.events.Len())
	for _, found := range t.violations {
		t.report(found)
	}
	for _, event := range t.rejected {
		t.options.Log.Warn("an event published through SQL was rejected; see GET /v1/rejected-events",
			"workspace", event.WorkspaceID, "event_id", event.ID, "code", event.Code)
	}
}
