package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// eventColumns are followed by the body, or by NULL to leave it unread.
const eventColumns = `key, id, name, ordering_key, size`

// eventByID is spelt as the index events_by_id is.
const eventByID = `id = $1 AND workspace_key + 0 = $2`

func scanEvent(row sqldb.Row) (e domain.Event, found bool) {
	found = row.Scan(&e.Key, &e.ID, &e.Name, &e.OrderingKey, &e.Size, &e.Body)
	e.CreatedAt = e.Key.Time()
	return e, found
}

// Event finds an event, with its body.
func (s *Store) Event(ctx context.Context, workspaceID, id string) (domain.Event, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (domain.Event, error) {
		workspace, err := findWorkspace(q, workspaceID, "")
		if err != nil {
			return domain.Event{}, err
		}
		if domain.IsID(id) {
			if event, found := scanEvent(q.Get(`SELECT `+eventColumns+`, body FROM zapyflow.events WHERE `+eventByID, id, workspace.Key)); found {
				return event, nil
			}
		}
		return domain.Event{}, domain.NotFound("event", id)
	})
}

// Events lists a workspace's events, or those of one name, without their bodies.
func (s *Store) Events(ctx context.Context, workspaceID, name string, window domain.Window) (domain.List[domain.Event], error) {
	return fetch(ctx, s, func(q *sqldb.Session) (list domain.List[domain.Event], err error) {
		workspace, err := findWorkspace(q, workspaceID, "")
		if err != nil {
			return list, err
		}
		find := search{q: q, table: "events", scopes: []conditions{condition(`workspace_key = ?`, workspace.Key)}}
		if name != "" {
			find.filter.add(`name = ?`, name)
		}
		page := find.page(window)
		list.NextCursor = page.NextCursor
		for row := range q.Query(`SELECT `+eventColumns+`, NULL FROM zapyflow.events WHERE key = ANY($1) ORDER BY key DESC`, page.Items) {
			event, _ := scanEvent(row)
			list.Items = append(list.Items, event)
		}
		return list, nil
	})
}

// CountEventsSince counts the events of all workspaces. Its cost follows the count.
func (s *Store) CountEventsSince(ctx context.Context, since time.Time) (int, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (count int, _ error) {
		q.Get(`SELECT count(*) FROM zapyflow.events WHERE key >= $1`, domain.KeyAt(since)).Scan(&count)
		return count, nil
	})
}

var errEventGone = errors.New("the event was deleted with its workspace")

// loadEvents reads the bodies after the commit, so that no lock is held meanwhile.
func (s *Store) loadEvents(ctx context.Context, claims []*Claim) {
	var keys []domain.Key
	for _, claim := range claims {
		for i := range claim.Jobs {
			keys = append(keys, claim.Jobs[i].Event.Key)
		}
	}
	if len(keys) == 0 {
		return
	}
	events := make(map[domain.Key]domain.Event, len(keys))
	err := s.read(ctx, func(q *sqldb.Session) error {
		for row := range q.Query(`SELECT `+eventColumns+`, body FROM zapyflow.events WHERE key = ANY($1)`, keys) {
			event, _ := scanEvent(row)
			events[event.Key] = event
		}
		return nil
	})
	for _, claim := range claims {
		for i := range claim.Jobs {
			job := &claim.Jobs[i]
			if event, found := events[job.Event.Key]; found && err == nil {
				job.Event = event
			} else {
				job.Fault = cmp.Or(err, errEventGone)
			}
		}
	}
}
