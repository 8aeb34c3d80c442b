package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
)

// ledger writes the history as it happens. It keeps no bodies, so a million events fit in memory.
type ledger struct {
	mu sync.Mutex
	history.History
	clock history.Tick
	// plans are in the order of Events.
	plans []plan
	// subscribers are shared by all the events of one route.
	subscribers map[route][]int
	// done counts work by what it is called in the report.
	done map[string]int

	acknowledged int
	// receipts are the acknowledgements that the auditor has yet to find in the log.
	receipts []receipt
	// unseen counts the events that no receiver has met.
	unseen    int
	auditedTo time.Time
	// owedFrom is, for each endpoint, the first event that it may still be owed.
	owedFrom [workspaces * roles]int
}

// plan is what an event's number does not tell about it.
type plan struct {
	submittedMS int64
	route
	// seen is set once a receiver has met it.
	seen bool
	// labelled events have a tag and a header.
	labelled bool
	// deferred events are stored some time after they are acknowledged.
	deferred bool
}

func (p plan) submitted() time.Time { return time.UnixMilli(p.submittedMS) }

type receipt struct {
	number int
	// got is when it was acknowledged or last sought, and unfinishedAt a time at which it had not ended.
	got, unfinishedAt time.Time
}

func newLedger(chosen settings) *ledger {
	l := &ledger{
		History: history.History{Retention: chosen.Retention, Events: make([]history.Event, 0, chosen.Events)},
		plans:   make([]plan, 0, chosen.Events), subscribers: map[route][]int{}, done: map[string]int{},
	}
	for e := range endpoint(workspaces * roles) {
		l.Endpoints = append(l.Endpoints, e.inHistory())
	}
	return l
}

// add needs the lock.
func (l *ledger) add(event history.Event, p plan) {
	if l.subscribers[p.route] == nil {
		l.subscribers[p.route] = p.subscribers()
	}
	event.Subscribers = l.subscribers[p.route]
	l.Events, l.plans = append(l.Events, event), append(l.plans, p)
	l.unseen++
}

func (l *ledger) plan(number int) (p plan, known bool) {
	l.update(func(history.Tick) {
		if known = number < len(l.plans); known {
			p = l.plans[number]
		}
	})
	return p, known
}

// update runs a change under the lock, at a moment of its own.
func (l *ledger) update(change func(now history.Tick)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clock++
	change(l.clock)
}

func (l *ledger) surprise(format string, args ...any) {
	l.update(func(history.Tick) {
		if len(l.Surprises) < 1000 {
			l.Surprises = append(l.Surprises, fmt.Sprintf(format, args...))
		}
	})
}

func (l *ledger) stray(format string, args ...any) {
	l.update(func(history.Tick) { l.Strays = append(l.Strays, fmt.Sprintf(format, args...)) })
}

func (l *ledger) count(work string, more int) { l.update(func(history.Tick) { l.done[work] += more }) }

// owedSince is a time before every event that the endpoint has neither taken nor failed.
// A recovery reads all its workspace's events of the span, so one from the start of the run would be costly.
func (l *ledger) owedSince(e endpoint) time.Time {
	ended := func(d history.Delivery) bool {
		return d.Endpoint == uint8(e) && (d.Taken > 0 || d.Status == history.Failed)
	}
	since := time.Now()
	l.update(func(history.Tick) {
		for next := &l.owedFrom[e]; *next < len(l.Events); *next++ {
			event := &l.Events[*next]
			if slices.Contains(event.Subscribers, int(e)) && !slices.ContainsFunc(event.Deliveries, ended) {
				since = l.plans[*next].submitted()
				return
			}
		}
	})
	return since
}

func (l *ledger) acknowledgedCount() (count int) {
	l.update(func(history.Tick) { count = l.acknowledged })
	return count
}

// noteDelivery finds or adds a delivery, and lets change fill it in. nth is 0 for an event's first to that endpoint.
func (l *ledger) noteDelivery(
	number int, to endpoint, id string, change func(d *history.Delivery, nth int, now history.Tick),
) {
	known := false
	l.update(func(now history.Tick) {
		known = number < len(l.Events)
		if !known {
			return
		}
		event, nth := &l.Events[number], 0
		for i := range event.Deliveries {
			if d := &event.Deliveries[i]; d.ID == id && d.Endpoint == uint8(to) {
				change(d, nth, now)
				return
			} else if d.Endpoint == uint8(to) {
				nth++
			}
		}
		// The copy lets go of the request or page that id is part of.
		event.Deliveries = append(event.Deliveries, history.Delivery{ID: strings.Clone(id), Endpoint: uint8(to)})
		change(&event.Deliveries[len(event.Deliveries)-1], nth, now)
	})
	if !known {
		l.surprise("delivery %s is of event %d, which was never published", id, number)
	}
}
