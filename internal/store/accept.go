package store

import (
	"errors"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// Sender is told of new work.
type Sender interface {
	// Reserve asks for room to send one delivery at once, without reading it back from the queue.
	Reserve(endpoint *domain.Endpoint, size int) bool
	// Start hands over, after the commit, the jobs that room was reserved for.
	Start(jobs []Job)
	// Cancel gives that room back after a failed commit.
	Cancel(jobs []Job)
	// Wake is a hint that deliveries wait in these lanes.
	Wake(lanes []Lane)
}

// submission is a list of events to be stored all or not at all.
type submission struct {
	workspace string
	events    []domain.Event
	// afterOutbox says that whatever SQL had committed before this submission has been accepted.
	afterOutbox bool

	// accepted or err is the answer, valid once the transaction has committed.
	accepted []domain.Event
	err      error
}

// acceptance is one transaction's work on a group of submissions.
type acceptance struct {
	store  *Store
	sender Sender
	tx     *sqldb.Session
	view   view
	lease  domain.Key
	routes map[string]*routes
	locked map[domain.Key]*lockedEndpoint
	// known holds the events whose ids the submissions name.
	known map[eventID]domain.Event

	events     sqldb.Batch
	deliveries newDeliveries
	jobs       []Job
	waiting    map[Lane]bool
}

type eventID struct {
	workspace domain.Key
	id        string
}

// errOutboxFirst keeps an event from overtaking, on an ordered endpoint, one that was committed through SQL before it.
var errOutboxFirst = errors.New("the outbox must be drained first")

// accept stores the submissions. After the transaction, call done.
func (a *acceptance) accept(tx *sqldb.Session, group []*submission) {
	look := a.store.assume
	if a.tx != nil {
		// The first try lost a race.
		a.sender.Cancel(a.jobs)
		look = a.store.look
	}
	*a = acceptance{store: a.store, sender: a.sender, tx: tx, view: look(tx), lease: a.store.newKey(), waiting: map[Lane]bool{}}

	workspaces := make([]string, len(group))
	for i, sub := range group {
		workspaces[i] = sub.workspace
	}
	a.routes = a.store.routesOf(tx, a.view, workspaces)
	toLock, ordered := a.endpointsToLock(group)
	outboxFirst := len(ordered) > 0 && newestInOutbox(tx) != 0
	a.locked = lockEndpoints(tx, toLock, nil)
	a.findKnown(group)
	for _, sub := range group {
		if sub.accepted, sub.err = nil, a.check(sub); outboxFirst && ordered[sub] {
			sub.err = errOutboxFirst
		} else if sub.err == nil {
			a.add(sub)
		}
	}

	tx.ExecEach(`INSERT INTO zapyflow.events (key, workspace_key, size, id, name, ordering_key, body) VALUES ($1, $2, $3, $4, $5, $6, $7)`, a.events)
	a.deliveries.write(tx)
	var positions sqldb.Batch
	for key, endpoint := range a.locked {
		positions.Add(key, endpoint.lastPosition)
	}
	tx.ExecEach(`UPDATE zapyflow.endpoints SET last_position = $2 WHERE key = $1`, positions)
}

// done passes the work on if the transaction committed, and returns how many events were new.
func (a *acceptance) done(err error) int {
	if err != nil {
		a.sender.Cancel(a.jobs)
		return 0
	}
	a.sender.Start(a.jobs)
	if len(a.waiting) > 0 && !a.view.paused {
		lanes := make([]Lane, 0, len(a.waiting))
		for lane := range a.waiting {
			lanes = append(lanes, lane)
		}
		a.sender.Wake(lanes)
	}
	return len(a.events)
}

// endpointsToLock finds the ordered endpoints, whose positions are given out under
// their lock, and the disabled ones, so that a delivery is never stored as
// skipped behind the back of a recovery that has just started. ordered holds
// the submissions that must not overtake the outbox.
func (a *acceptance) endpointsToLock(group []*submission) (keys []domain.Key, ordered map[*submission]bool) {
	ordered = map[*submission]bool{}
	for _, sub := range group {
		if a.routes[sub.workspace] == nil {
			continue
		}
		for _, endpoint := range a.routes[sub.workspace].endpoints {
			if !endpoint.Ordered && endpoint.Status() == domain.Enabled {
				continue
			}
			for i := range sub.events {
				if endpoint.Wants(sub.events[i].Name) {
					if keys = append(keys, endpoint.Key); endpoint.Ordered && !sub.afterOutbox {
						ordered[sub] = true
					}
					break
				}
			}
		}
	}
	return keys, ordered
}

func (a *acceptance) findKnown(group []*submission) {
	var ids sqldb.Batch
	for _, sub := range group {
		for i := range sub.events {
			if routes := a.routes[sub.workspace]; routes != nil && sub.events[i].ID != "" {
				ids.Add(sub.events[i].ID, routes.workspace, sub.events[i].Size)
			}
		}
	}
	a.known = make(map[eventID]domain.Event, len(ids))
	// A body of another size cannot be a repeat, and is left unread to bound memory.
	for row := range a.tx.QueryEach(`SELECT workspace_key, `+eventColumns+`, CASE WHEN size = $3 THEN body END
		FROM zapyflow.events WHERE `+eventByID, ids) {
		var workspace domain.Key
		var e domain.Event
		row.Scan(&workspace, &e.Key, &e.ID, &e.Name, &e.OrderingKey, &e.Size, &e.Body)
		e.CreatedAt = e.Key.Time()
		if id := (eventID{workspace, e.ID}); a.known[id].Body == nil {
			a.known[id] = e
		}
	}
}

func (a *acceptance) check(sub *submission) error {
	routes := a.routes[sub.workspace]
	if routes == nil {
		return domain.NotFound("workspace", sub.workspace)
	}
	earlier := map[string]int{}
	for i, event := range sub.events {
		if event.ID == "" {
			continue
		}
		first, taken := a.known[eventID{routes.workspace, event.ID}]
		if at, twice := earlier[event.ID]; twice {
			first, taken = sub.events[at], true
		}
		if taken && !event.Repeats(first) {
			return domain.AtIndex(domain.Errorf(domain.KindConflict, domain.CodeIDConflict,
				"the id %q belongs to an event with another name, body or ordering key; give this one a new id", event.ID), i)
		}
		earlier[event.ID] = i
	}
	return nil
}

func (a *acceptance) add(sub *submission) {
	routes := a.routes[sub.workspace]
	sub.accepted = make([]domain.Event, len(sub.events))
	for i, event := range sub.events {
		id := eventID{routes.workspace, event.ID}
		if first, repeat := a.known[id]; repeat {
			sub.accepted[i] = first
			continue
		}
		event.Key = a.store.newKey()
		event.CreatedAt = event.Key.Time()
		if event.ID == "" {
			event.ID = event.Key.ID(domain.EventPrefix)
		} else {
			a.known[id] = event
		}
		sub.accepted[i] = event
		a.events.Add(event.Key, routes.workspace, event.Size, event.ID, event.Name, event.OrderingKey, event.Body)
		for _, endpoint := range routes.endpoints {
			if endpoint.Wants(event.Name) {
				a.addDelivery(&sub.accepted[i], endpoint)
			}
		}
	}
}

func (a *acceptance) addDelivery(event *domain.Event, endpoint *storedEndpoint) {
	d := newDelivery{key: a.store.newKey(), position: event.Key, endpoint: &endpoint.Endpoint, event: event}
	health, locked := endpoint.Health, a.locked[endpoint.Key]
	if locked != nil {
		// Keys from different nodes give no order, so a position never falls below the last.
		d.position = max(event.Key, locked.lastPosition+1)
		health, locked.lastPosition = locked.Health, d.position
	}
	if health.Status() == domain.Disabled {
		a.deliveries.addSkipped(d)
		return
	}
	d.epoch = health.Epoch
	if locked == nil && !a.view.paused && !endpoint.Controlled() && endpoint.unreadable == nil && a.sender.Reserve(d.endpoint, event.Size) {
		d.lease, d.leaseEnds = a.lease, a.view.dbNow.Add(a.store.options.Lease)
		a.jobs = append(a.jobs, Job{
			Endpoint: d.endpoint, Event: *event, Delivery: d.key, Attempt: 1,
			LeaseEnds: a.view.local(d.leaseEnds), lease: d.lease, epoch: d.epoch,
		})
	} else {
		a.waiting[Lane{endpoint.Key, endpoint.WorkspaceKey}] = true
	}
	a.deliveries.addPending(d)
}
