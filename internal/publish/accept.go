package publish

import (
	"cmp"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/payload"
	"github.com/zapyflow/zapyflow/internal/route"
	"github.com/zapyflow/zapyflow/internal/store/history"
	"github.com/zapyflow/zapyflow/internal/store/queue"
)

// accept adds a submission's new events to the transaction, with their deliveries.
func (t *publishTx) accept(sub *submission) {
	if !sub.fromOutbox() {
		if sub.err = cmp.Or(t.checkAllNodesKnow(sub), t.checkIDs(sub)); sub.err != nil {
			return
		}
	}
	sub.accepted = make([]domain.Event, len(sub.events))
	first := t.store.NewKeyBlock(len(sub.events))
	var isNew route.Selection
	for i := range sub.events {
		if (!sub.fromOutbox() || t.admitFromOutbox(sub, i)) && t.addEvent(sub, i, first.Plus(i)) {
			isNew.Add(i)
		}
	}
	if t.fansOutLater(sub) {
		for _, to := range sub.plan.Routes {
			t.addFanOut(to, isNew, first)
		}
		return
	}
	for i := range isNew.All() {
		for _, to := range sub.plan.Routes {
			if to.Events.Has(i) {
				t.addDelivery(sub, &sub.accepted[i], to.Endpoint)
			}
		}
	}
}

// addEvent fills in the answer for one event, and reports whether it is new.
func (t *publishTx) addEvent(sub *submission, i int, key domain.Key) bool {
	event := sub.events[i]
	id := history.EventID{Workspace: sub.snapshot.Workspace, ID: event.ID}
	if first, isRepeat := t.known[id]; isRepeat {
		event.Key, event.CreatedAt, event.Repeated, event.Stored = first.Key, first.CreatedAt, true, nil
		sub.accepted[i] = event
		return false
	}
	event.Key, event.CreatedAt = key, key.Time()
	if event.ID == "" {
		event.ID = sub.ids[i]
	} else {
		t.known[id] = event
	}
	t.noteViolation(sub, i)
	t.events.Add(id.Workspace, &event, sub.plan.Note(i).Routing)
	// A delivery that is handed over takes the body as it came, and has nothing to open.
	event.Stored = nil
	sub.accepted[i] = event
	return true
}

// checkAllNodesKnow refuses an event that a node of the previous release would mishandle.
func (t *publishTx) checkAllNodesKnow(sub *submission) error {
	if !t.state.UpgradeUnfinished {
		return nil
	}
	for i := range sub.events {
		if refusal := sub.events[i].UpgradeRefusal(); refusal != nil {
			return domain.AtIndex(refusal, i)
		}
	}
	return nil
}

// checkIDs refuses an id that belongs to another event, stored or earlier in the submission.
func (t *publishTx) checkIDs(sub *submission) error {
	earlier := map[string]int{}
	for i, event := range sub.events {
		if event.ID == "" {
			continue
		}
		first, taken := t.known[history.EventID{Workspace: sub.snapshot.Workspace, ID: event.ID}]
		if at, twice := earlier[event.ID]; twice {
			first, taken = sub.events[at], true
		}
		if taken && !event.Repeats(first) {
			return domain.AtIndex(domain.Errorf(domain.KindConflict, domain.CodeIDConflict,
				"the id %q belongs to an event with another name, body, ordering key, tags or headers; "+
					"give this one a new id", event.ID), i)
		}
		earlier[event.ID] = i
	}
	return nil
}

// admitFromOutbox passes over an event that another node took, and keeps as rejected one that cannot be accepted.
func (t *publishTx) admitFromOutbox(sub *submission, i int) bool {
	if !t.taken[sub.outboxKeys[i]] {
		return false
	}
	delete(t.taken, sub.outboxKeys[i])
	event, code := sub.events[i], domain.CodeNotFound
	if sub.snapshot != nil {
		first, taken := t.known[history.EventID{Workspace: sub.snapshot.Workspace, ID: event.ID}]
		switch {
		case taken && !event.Repeats(first):
			code = domain.CodeIDConflict
		case !taken && t.rejects() && sub.violations[i] != nil:
			code = domain.CodeSchemaViolation
			t.noteViolation(sub, i)
		default:
			return true
		}
	}
	event = t.sealedRejection(sub, i)
	if t.state.UpgradeUnfinished {
		payload.DataKey{}.SealRejected(&event)
	}
	t.rejected = append(t.rejected, domain.RejectedEvent{Event: event, WorkspaceID: sub.workspace, Code: code})
	return false
}

func (t *publishTx) addDelivery(sub *submission, event *domain.Event, endpoint *domain.Endpoint) {
	d := queue.DeliveryOf(t.store.NewKey(), event, endpoint)
	health, locked := endpoint.Health, t.locked[endpoint.Key]
	if locked != nil {
		// Keys from different nodes give no order, so a position never falls below the last.
		locked.LastPosition = max(d.Position, locked.LastPosition+1)
		d.Position = locked.LastPosition
		health = locked.Health
		d.DisableEpoch = health.DisableEpoch
	}
	isAsLocked := locked != nil && locked.Controls == endpoint.Controls &&
		locked.ReceiverVersion == endpoint.ReceiverVersion
	chain := queue.Chain{Endpoint: endpoint.Key, Name: d.Chain}
	state := t.chains[chain]
	isFree := locked == nil && !endpoint.HasControls() || state == queue.ChainIdle && isAsLocked
	if state == queue.ChainIdle {
		t.chains[chain] = queue.ChainOccupied
	}
	mayLeave := isFree && !sub.unchecked && !t.state.Paused && endpoint.Unreadable == nil &&
		!health.IsSlowed(t.store.Now())
	switch {
	case health.Status() == domain.Disabled:
		t.deliveries.Skipped(d)
	case state == queue.ChainOccupied && isAsLocked:
		t.deliveries.Parked(d)
	case endpoint.Sending.Holds():
		t.deliveries.Waiting(d)
	case endpoint.IsPulled():
		if !mayLeave || !t.handToPuller(sub, d, event, endpoint) {
			t.deliveries.Waiting(d)
			t.pulledLanes = append(t.pulledLanes, endpoint.Lane())
		}
	case mayLeave && t.options.Handoff.Reserve(endpoint, event):
		t.jobs = append(t.jobs, t.addLeased(d, event, endpoint, t.lease.For(endpoint, t.state.Clock.Now)))
	default:
		t.deliveries.Waiting(d)
		t.waitingLanes[endpoint.Lane()] = true
	}
}

func (t *publishTx) handToPuller(
	sub *submission, d queue.NewDelivery, event *domain.Event, endpoint *domain.Endpoint,
) bool {
	length, granted := t.options.Pullers.Reserve(endpoint, t.state.VersionWith(sub.snapshot.Version), event)
	if granted {
		lease := queue.Lease{Token: t.lease.Token, Ends: t.state.Clock.Now.Add(length)}
		t.pulledJobs = append(t.pulledJobs, t.addLeased(d, event, endpoint, lease))
	}
	return granted
}

func (t *publishTx) addLeased(
	d queue.NewDelivery, event *domain.Event, endpoint *domain.Endpoint, lease queue.Lease,
) domain.Job {
	t.deliveries.Leased(d, lease)
	return domain.Job{
		Endpoint:     endpoint,
		Event:        *event,
		Delivery:     d.Key,
		Attempt:      1,
		Chain:        d.Chain,
		DisableEpoch: d.DisableEpoch,
		LeaseToken:   lease.Token,
		LeaseEnds:    t.state.Clock.Local(lease.Ends),
	}
}
