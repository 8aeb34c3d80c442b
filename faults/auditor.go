package main

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
	"unique"

	"golang.org/x/sync/errgroup"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

const (
	// readers keep the audit going on a busy machine, where each request waits its turn.
	readers = 4
	// stretch is the span of creation times within which deliveries to one endpoint are read again together.
	stretch = 2 * time.Second
)

// auditLag lets most deliveries end before each reading, which saves another one.
func (s settings) auditLag() time.Duration { return s.Retention / 4 }

// auditor copies the delivery log into the ledger, through the API, before retention deletes it.
type auditor struct {
	*run
	ctx       context.Context
	endpoints map[string]endpoint
	// readUpTo is the creation time that the log has been read up to.
	readUpTo time.Time

	// mu is for the readers, and so not needed between their turns.
	mu sync.Mutex
	// open holds the deliveries that were pending when last seen.
	open map[string]sighting
	// missing holds the acknowledged events that were not in the log when last sought.
	missing []receipt
}

type sighting struct {
	number        int
	of            endpoint
	createdAt, at time.Time
}

type logRow struct {
	ID           string           `json:"id"`
	EventID      string           `json:"event_id"`
	EndpointID   string           `json:"endpoint_id"`
	Status       history.Status   `json:"status"`
	AttemptCount int              `json:"attempt_count"`
	Attempts     []client.Attempt `json:"attempts"`
	CreatedAt    time.Time        `json:"created_at"`
}

func newAuditor(ctx context.Context, r *run) *auditor {
	a := &auditor{run: r, ctx: ctx, endpoints: map[string]endpoint{}, readUpTo: r.started, open: map[string]sighting{}}
	for e := range endpoint(workspaces * roles) {
		a.endpoints[e.id()] = e
	}
	return a
}

func between(since, until time.Time) string {
	stamp := func(t time.Time) string { return url.QueryEscape(t.UTC().Format(time.RFC3339Nano)) }
	return "since=" + stamp(since) + "&until=" + stamp(until)
}

func newReaders() *errgroup.Group {
	var group errgroup.Group
	group.SetLimit(readers)
	return &group
}

// follow keeps reading the log, during faults too.
func (a *auditor) follow(_, stop context.Context) error {
	for ; stop.Err() == nil; pause(stop, time.Second) {
		if err := a.audit(time.Now().Add(-a.auditLag())); err != nil {
			return err
		}
	}
	return nil
}

// audit reads what was created, last seen pending or last sought before until.
func (a *auditor) audit(until time.Time) error {
	if !until.After(a.readUpTo) {
		return nil
	}
	a.auditing.Lock()
	defer a.auditing.Unlock()
	for _, step := range []func(time.Time) error{a.revisit, a.sweep, a.findMissing} {
		if err := step(until); err != nil {
			return err
		}
	}
	a.ledger.update(func(history.Tick) { a.ledger.auditedTo = until })
	return nil
}

func (a *auditor) sweep(until time.Time) error {
	group, part := newReaders(), until.Sub(a.readUpTo)/readers
	for range readers {
		query := between(a.readUpTo, a.readUpTo.Add(part))
		a.readUpTo = a.readUpTo.Add(part)
		group.Go(func() error { return a.copyRows(query) })
	}
	return group.Wait()
}

// copyRows repeats only the page that a fault has cut off.
func (a *auditor) copyRows(query string) error {
	for cursor := ""; ; {
		path, asked := "/v1/deliveries?limit=250&"+query+cursor, time.Now()
		page, err := ask[client.Page[logRow]](a.ctx, a.run, http.MethodGet, path, nil)
		for i := 0; err == nil && i < len(page.Data); i++ {
			err = a.copyRow(page.Data[i], asked)
		}
		if err != nil || page.NextCursor == "" {
			return err
		}
		cursor = "&cursor=" + page.NextCursor
	}
}

func (a *auditor) copyRow(row logRow, asked time.Time) error {
	number, inLedger := eventNumber(row.EventID)
	if !inLedger {
		return nil
	}
	seen := sighting{number, a.endpoints[row.EndpointID], row.CreatedAt, asked}
	status := unique.Make(row.Status).Value()
	blamed := slices.ContainsFunc(row.Attempts, func(attempt client.Attempt) bool {
		// A machine under this much load can make any receiver late.
		return attempt.Reason != "success" && attempt.Reason != "timeout"
	})
	a.ledger.noteDelivery(number, seen.of, row.ID, func(d *history.Delivery, _ int, _ history.Tick) {
		if status == history.Skipped && d.Status != status {
			d.Unpulled = seen.of.role() == pulled && time.Since(row.CreatedAt) > a.Retention
		}
		d.Status, d.Attempts, d.Blamed = status, uint8(min(row.AttemptCount, 255)), d.Blamed || blamed
		d.CreatedSecond = uint32(row.CreatedAt.Sub(a.started).Seconds())
	})
	a.mu.Lock()
	if delete(a.open, row.ID); status == history.Pending {
		a.open[row.ID] = seen
	}
	a.mu.Unlock()
	if seen.of.traits().takesAll && row.AttemptCount > 1 && len(row.Attempts) == 0 {
		return a.reread(row.ID, seen)
	}
	return nil
}

// revisit reads pending deliveries again. One that has vanished stays pending in the ledger, for the checker to find.
func (a *auditor) revisit(until time.Time) error {
	type place struct {
		of      endpoint
		stretch int64
	}
	due := map[place][]time.Time{}
	for _, seen := range a.open {
		if seen.at.Before(until) {
			in := place{seen.of, seen.createdAt.UnixNano() / int64(stretch)}
			due[in] = append(due[in], seen.createdAt)
		}
	}
	group := newReaders()
	for in, created := range due {
		first, last := slices.MinFunc(created, time.Time.Compare), slices.MaxFunc(created, time.Time.Compare)
		query := "endpoint_id=" + in.of.id() + "&" + between(first, last.Add(time.Microsecond))
		group.Go(func() error { return a.copyRows(query) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for id, seen := range a.open {
		if seen.at.Before(until) {
			delete(a.open, id)
			a.excuseIfLate(seen.number, seen.at)
		}
	}
	return nil
}

// reread gets a delivery's attempts, which lists leave out.
func (a *auditor) reread(id string, seen sighting) error {
	asked := time.Now()
	row, err := ask[logRow](a.ctx, a.run, http.MethodGet, pathIn(seen.of.workspace(), "/deliveries/"+id), nil)
	if client.Status(err) == http.StatusNotFound {
		a.excuseIfLate(seen.number, seen.createdAt)
		return nil
	}
	if err != nil {
		return err
	}
	return a.copyRow(row, asked)
}

// findMissing asks by id for acknowledged events that the reading has not met. A slow commit can land in a span that
// has already been read, and what a broker, the outbox or a broadcast has taken is stored only later.
func (a *auditor) findMissing(until time.Time) error {
	l := a.ledger
	isLogged := func(r receipt) bool { return logged(&l.Events[r.number]) }
	l.update(func(history.Tick) {
		for ; len(l.receipts) > 0 && l.receipts[0].got.Before(until); l.receipts = l.receipts[1:] {
			a.missing = append(a.missing, l.receipts[0])
		}
		a.missing = slices.DeleteFunc(a.missing, isLogged)
	})
	group, asked := newReaders(), time.Now()
	for _, sought := range a.missing {
		if sought.got.Before(until) {
			group.Go(func() error { return a.copyRows("event_id=" + eventID(sought.number)) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var notFound []receipt
	l.update(func(history.Tick) { notFound, a.missing = slices.DeleteFunc(a.missing, isLogged), nil })
	for _, sought := range notFound {
		if sought.got.Before(until) {
			if a.excuseIfLate(sought.number, sought.unfinishedAt) {
				continue
			}
			// Retention cannot have deleted it yet, so it is still to be stored, or lost.
			sought.got, sought.unfinishedAt = asked, asked
		}
		a.missing = append(a.missing, sought)
	}
	return nil
}

// isComplete reports whether every acknowledged event has been seen to end.
func (a *auditor) isComplete() (complete bool) {
	a.ledger.update(func(history.Tick) { complete = len(a.open)+len(a.missing)+len(a.ledger.receipts) == 0 })
	return complete
}

func logged(event *history.Event) bool {
	for _, subscriber := range event.Subscribers {
		logged := func(d history.Delivery) bool { return int(d.Endpoint) == subscriber && d.Status != history.Unlogged }
		if !slices.ContainsFunc(event.Deliveries, logged) {
			return false
		}
	}
	return true
}

// excuseIfLate is for an event that is not in the log, and was known to be unfinished at the given time.
func (a *auditor) excuseIfLate(number int, unfinishedAt time.Time) (excused bool) {
	if excused = time.Since(unfinishedAt) > a.Retention; excused {
		a.ledger.update(func(history.Tick) { a.ledger.Events[number].Unaudited = true })
	}
	return excused
}
