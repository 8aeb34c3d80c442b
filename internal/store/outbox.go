package store

import (
	"context"
	"errors"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// operatorNews collects operator events. They go through the outbox, so the
// transaction that raises them needs no lock on the operator's endpoints.
type operatorNews struct{ rows sqldb.Batch }

func (n *operatorNews) add(name string, data domain.OperatorData) {
	// Trouble with the operator's own endpoints would otherwise feed on itself.
	if data.Workspace != domain.OperatorWorkspace {
		n.rows.Add(domain.OperatorWorkspace, name, domain.OperatorEvent(name, data).Body)
	}
}

func (n *operatorNews) write(tx *sqldb.Session) {
	tx.ExecEach(`INSERT INTO zapyflow.outbox (workspace_id, id, name, ordering_key, body) VALUES ($1, '', $2, '', $3)`, n.rows)
}

func newestInOutbox(q *sqldb.Session) (key int64) {
	q.Get(`SELECT key FROM zapyflow.outbox ORDER BY key DESC LIMIT 1`).Scan(&key)
	return key
}

// DrainOutbox accepts everything that had been committed to the outbox when it was called.
func (p *Publisher) DrainOutbox(ctx context.Context) error {
	select {
	case p.draining <- struct{}{}:
		defer func() { <-p.draining }()
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
	newest, err := fetch(ctx, p.store, func(q *sqldb.Session) (int64, error) { return newestInOutbox(q), nil })
	for more := newest != 0; more && err == nil; {
		if ctx.Err() != nil {
			return unavailable(ctx.Err())
		}
		a := acceptance{store: p.store, sender: p.sender}
		var rejected []domain.RejectedEvent
		// A transaction that was cut short might still commit, and leave leases behind.
		err = p.store.write(context.WithoutCancel(ctx), func(tx *sqldb.Session) error {
			// One node drains at a time, which keeps the outbox's order.
			tx.Serialize(outboxLock)
			var group []*submission
			group, more = takeFromOutbox(tx, newest)
			a.accept(tx, group)
			rejected = p.store.keepRejected(tx, group)
			return nil
		})
		p.observer.Accepted(a.done(err))
		for i := 0; err == nil && i < len(rejected); i++ {
			p.observer.Rejected(rejected[i])
		}
	}
	return err
}

// takeFromOutbox drains by deletion. A cursor would pass over a transaction that commits late.
func takeFromOutbox(tx *sqldb.Session, upTo int64) (group []*submission, more bool) {
	var keys []int64
	bytes := 0
	for row := range tx.Query(`SELECT key, length(body) FROM zapyflow.outbox WHERE key <= $1 ORDER BY key LIMIT $2`, upTo, chunkRows) {
		var key int64
		var size int
		row.Scan(&key, &size)
		keys, bytes = append(keys, key), bytes+size
		if more = len(keys) == chunkRows || bytes >= groupBytes; more {
			break
		}
	}
	for row := range tx.Query(`SELECT workspace_id, id, name, ordering_key, body FROM zapyflow.outbox WHERE key = ANY($1) ORDER BY key`, keys) {
		sub := &submission{events: make([]domain.Event, 1), afterOutbox: true}
		event := &sub.events[0]
		row.Scan(&sub.workspace, &event.ID, &event.Name, &event.OrderingKey, &event.Body)
		event.Size = len(event.Body)
		group = append(group, sub)
	}
	tx.Exec(`DELETE FROM zapyflow.outbox WHERE key = ANY($1)`, keys)
	return group, more
}

func (s *Store) keepRejected(tx *sqldb.Session, group []*submission) (rejected []domain.RejectedEvent) {
	var rows sqldb.Batch
	var news operatorNews
	for _, sub := range group {
		refusal, refused := errors.AsType[*domain.Error](sub.err)
		if !refused {
			continue
		}
		e := domain.RejectedEvent{Event: sub.events[0], WorkspaceID: sub.workspace, Code: refusal.Code}
		e.Key = s.newKey()
		rows.Add(e.Key, e.WorkspaceID, e.ID, e.Name, e.OrderingKey, e.Code, e.Body)
		news.add(domain.EventRejected, domain.OperatorData{Workspace: e.WorkspaceID, EventID: e.ID, Event: e.Name, Reason: string(e.Code)})
		rejected = append(rejected, e)
	}
	tx.ExecEach(`INSERT INTO zapyflow.rejected_events (key, workspace_id, id, name, ordering_key, code, body) VALUES ($1, $2, $3, $4, $5, $6, $7)`, rows)
	news.write(tx)
	return rejected
}

// RejectedEvents lists what was committed through SQL but could not be accepted.
func (s *Store) RejectedEvents(ctx context.Context, window domain.Window) (domain.List[domain.RejectedEvent], error) {
	return fetch(ctx, s, func(q *sqldb.Session) (domain.List[domain.RejectedEvent], error) {
		var found []domain.RejectedEvent
		bytes := 0
		clause, args := conditions{}.page("key", window)
		for row := range q.Query(`SELECT key, workspace_id, id, name, ordering_key, code, body FROM zapyflow.rejected_events WHERE `+clause, args...) {
			var e domain.RejectedEvent
			row.Scan(&e.Key, &e.WorkspaceID, &e.ID, &e.Name, &e.OrderingKey, &e.Code, &e.Body)
			e.CreatedAt = e.Key.Time()
			found = append(found, e)
			// Pages hold bodies, so large ones make a page shorter.
			if bytes >= groupBytes {
				window.Limit = len(found) - 1
				break
			}
			bytes += len(e.Body)
		}
		return domain.NewList(found, window, func(e domain.RejectedEvent) domain.Key { return e.Key }), nil
	})
}

// DismissRejectedEvent forgets one, once the operator has dealt with it.
func (s *Store) DismissRejectedEvent(ctx context.Context, id string) error {
	key, _ := domain.ParseID(domain.RejectionPrefix, id)
	return s.write(ctx, func(tx *sqldb.Session) error {
		if !tx.Get(`DELETE FROM zapyflow.rejected_events WHERE key = $1 RETURNING key`, key).Scan(&key) {
			return domain.NotFound("rejected event", id)
		}
		return nil
	})
}
