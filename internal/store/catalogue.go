package store

import (
	"context"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

func queryEventTypes(q *sqldb.Session, where string, args ...any) (found []domain.EventType) {
	for row := range q.Query(`SELECT key, name, description, example FROM zapyflow.event_types WHERE `+where, args...) {
		var t domain.EventType
		row.Scan(&t.Key, &t.Name, &t.Description, &t.Example)
		if t.CreatedAt = t.Key.Time(); len(t.Example) == 0 {
			t.Example = nil
		}
		found = append(found, t)
	}
	return found
}

// PutEventType creates or replaces an entry of the catalogue.
func (s *Store) PutEventType(ctx context.Context, t domain.EventType) (saved domain.EventType, created bool, err error) {
	key := s.newKey()
	err = s.write(ctx, func(tx *sqldb.Session) error {
		tx.Get(`INSERT INTO zapyflow.event_types (key, name, description, example) VALUES ($1, $2, $3, $4)
			ON CONFLICT (name) DO UPDATE SET description = excluded.description, example = excluded.example RETURNING key`,
			key, t.Name, t.Description, t.Example).Scan(&t.Key)
		return nil
	})
	t.CreatedAt = t.Key.Time()
	return t, t.Key == key, err
}

// EventType finds an entry by its name.
func (s *Store) EventType(ctx context.Context, name string) (domain.EventType, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (domain.EventType, error) {
		if found := queryEventTypes(q, `name = $1`, name); len(found) > 0 {
			return found[0], nil
		}
		return domain.EventType{}, domain.NotFound("event type", name)
	})
}

// EventTypes lists the catalogue.
func (s *Store) EventTypes(ctx context.Context, window domain.Window) (domain.List[domain.EventType], error) {
	return fetch(ctx, s, func(q *sqldb.Session) (domain.List[domain.EventType], error) {
		clause, args := conditions{}.page("key", window)
		return domain.NewList(queryEventTypes(q, clause, args...), window, func(t domain.EventType) domain.Key { return t.Key }), nil
	})
}

// DeleteEventType removes an entry. Subscriptions to its name stay as they are.
func (s *Store) DeleteEventType(ctx context.Context, name string) error {
	return s.write(ctx, func(tx *sqldb.Session) error {
		if !tx.Get(`DELETE FROM zapyflow.event_types WHERE name = $1 RETURNING name`, name).Scan(&name) {
			return domain.NotFound("event type", name)
		}
		return nil
	})
}
