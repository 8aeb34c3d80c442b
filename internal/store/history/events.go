// Package history holds the statements on what has happened: events, deliveries, attempts and the charts' totals.
package history

import (
	"iter"
	"strings"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/runs"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// eventColumns are followed by the body, or by NULL to leave it unread.
var eventColumns = `key, id, name, ordering_key, size, erased_at, tags, headers, digest, workspace_key, ` +
	schema.DataKeyOf(`workspace_key`)

// eventByID is spelt as the index events_by_id is.
const eventByID = `id = $1 AND workspace_key + 0 = $2`

// scanEvent reads eventColumns and the body, before any trailing columns. The event is still to be opened.
func scanEvent(row sqldb.Row, trailing ...any) (e domain.Event) {
	stored := &domain.StoredPayload{}
	columns := []any{
		&e.Key, &e.ID, &e.Name, &e.OrderingKey, &e.Size, &e.ErasedAt, &stored.Tags, &stored.Headers,
		&stored.Digest, &stored.DataKey.Owner, &stored.DataKey.Bytes, &stored.Body,
	}
	row.Scan(append(columns, trailing...)...)
	e.Stored = stored
	e.CreatedAt = e.Key.Time()
	return e
}

func queryEvents(q *sqldb.Session, body, where string, args ...any) (events []domain.Event) {
	for row := range q.Query(`SELECT `+eventColumns+`, `+body+` FROM zapyflow.events WHERE `+where, args...) {
		events = append(events, scanEvent(row))
	}
	return events
}

// NewEvents collects events to be stored.
type NewEvents struct {
	// plain holds the events without tags, headers or routing, which then bind no more arguments than they need.
	plain, others, tags sqldb.Batch
	// Names are for the caller to store as runs.
	Names []runs.Row
}

// Add takes an event that has its key and id, and has been sealed.
func (n *NewEvents) Add(workspace domain.Key, e *domain.Event, routing domain.StoredRouting) {
	n.Names = append(n.Names, runs.Row{Key: e.Key, Name: e.Name})
	stored := e.Stored
	if len(stored.Tags) == 0 && len(stored.Headers) == 0 && routing.IsEmpty() {
		n.plain.Add(e.Key, workspace, e.Size, e.ID, e.Name, e.OrderingKey, stored.Body, stored.Digest)
		return
	}
	n.others.Add(e.Key, workspace, e.Size, e.ID, e.Name, e.OrderingKey, stored.Body, stored.Digest,
		stored.Tags, packTagHashes(e.TagHashes), stored.Headers, routing.Subscribers, stored.FilterErrors)
	for _, hash := range e.TagHashes {
		n.tags.Add(hash, workspace, e.Key)
	}
}

// Len is how many were added.
func (n *NewEvents) Len() int { return len(n.Names) }

// Write stores the events.
func (n *NewEvents) Write(tx *sqldb.Session) {
	tx.ExecEach(`INSERT INTO zapyflow.events (key, workspace_key, size, id, name, ordering_key, body, digest)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, n.plain)
	tx.ExecEach(`INSERT INTO zapyflow.events (key, workspace_key, size, id, name, ordering_key, body, digest,
			tags, tag_hashes, headers, routing, filter_errors)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`, n.others)
	tx.ExecEach(`INSERT INTO zapyflow.event_tags (hash, workspace_key, event_key) VALUES ($1, $2, $3)`, n.tags)
}

// EventID names an event among those of all workspaces.
type EventID struct {
	Workspace domain.Key
	ID        string
}

// IDLookup collects the ids of events that are being published.
type IDLookup struct{ rows sqldb.Batch }

// Add takes an event that has an id.
func (l *IDLookup) Add(workspace domain.Key, e *domain.Event) { l.rows.Add(e.ID, workspace, e.Size) }

// Find returns the stored events that have those ids.
// A body is read only if it has no digest, and the size that a repeat would have.
func (l *IDLookup) Find(q *sqldb.Session) map[EventID]domain.Event {
	found := make(map[EventID]domain.Event, len(l.rows))
	for row := range q.QueryEach(`SELECT `+eventColumns+`, CASE WHEN size = $3 AND length(digest) = 0 THEN body END
		FROM zapyflow.events WHERE `+eventByID, l.rows) {
		event := scanEvent(row)
		id := EventID{event.Stored.DataKey.Owner, event.ID}
		if other, twice := found[id]; !twice || other.Stored.Body == nil {
			found[id] = event
		}
	}
	return found
}

// FindEvent finds an event, with its body.
func FindEvent(q *sqldb.Session, workspace domain.Key, id string) (domain.Event, error) {
	if domain.IsEventID(id) {
		if found := queryEvents(q, "body", eventByID, id, workspace); len(found) > 0 {
			return found[0], nil
		}
	}
	return domain.Event{}, domain.NotFound("event", id)
}

// EventsWithBodies returns those of the events that still exist.
func EventsWithBodies(q *sqldb.Session, keys []domain.Key) []domain.Event {
	return queryEvents(q, "body", `key = ANY($1)`, keys)
}

// SecondInChains returns the events of the chains' second deliveries, with their bodies, if those are up to maxSize.
func SecondInChains(q *sqldb.Session, chains iter.Seq[queue.Chain], maxSize int) map[domain.Key]domain.Event {
	var batch sqldb.Batch
	for chain := range chains {
		batch.Add(chain.Endpoint, chain.Name, maxSize)
	}
	found := map[domain.Key]domain.Event{}
	for row := range q.QueryEach(`SELECT `+eventColumns+`, body FROM zapyflow.events WHERE key = (
			SELECT event_key FROM zapyflow.queue WHERE endpoint_key = $1 AND chain = $2 AND chain <> ''
			ORDER BY position, key LIMIT 1 OFFSET 1) AND size <= $3`, batch) {
		event := scanEvent(row)
		found[event.Key] = event
	}
	return found
}

// EventsWithoutBodies returns those of the events that still exist.
func EventsWithoutBodies(q *sqldb.Session, keys []domain.Key) []domain.Event {
	return queryEvents(q, "NULL", `key = ANY($1)`, keys)
}

// LockEventsByKey returns those of the events that still exist, without their bodies.
// The lock keeps an erasure from overlooking the deliveries that they are about to get.
func LockEventsByKey(tx *sqldb.Session, keys []domain.Key) map[domain.Key]*domain.Event {
	found := map[domain.Key]*domain.Event{}
	for _, event := range queryEvents(tx, "NULL", `key = ANY($1) ORDER BY key FOR KEY SHARE`, keys) {
		found[event.Key] = &event
	}
	return found
}

// nameMatches takes a name, or a prefix such as order.*. LIKE would ignore letter case on SQLite.
func nameMatches(column, pattern string) schema.Conditions {
	if prefix, wildcard := strings.CutSuffix(pattern, "*"); wildcard {
		return schema.Where(`substr(`+column+`, 1, length(?)) = ?`, prefix, prefix)
	}
	return schema.Where(column+` = ?`, pattern)
}

// CountEventsSince counts the events of all customers. Its cost follows the count.
func CountEventsSince(q *sqldb.Session, since time.Time) (count int) {
	q.Get(`SELECT (SELECT count(*) FROM zapyflow.events WHERE key >= $1)
		- (SELECT count(*) FROM zapyflow.events WHERE workspace_key = `+operatorKey+` AND key >= $1)`,
		domain.KeyAt(since)).Scan(&count)
	return count
}

// NewestEventBefore returns the key of a workspace's last event below a key, or 0.
func NewestEventBefore(q *sqldb.Session, workspace, before domain.Key) (key domain.Key) {
	q.Get(`SELECT key FROM zapyflow.events WHERE workspace_key = $1 AND key < $2 ORDER BY key DESC LIMIT 1`,
		workspace, before).Scan(&key)
	return key
}

// LockEvents returns a chunk of a workspace's events from first to last, with nothing that is sealed.
// The lock keeps retention and erasure off events that are about to get a new delivery.
func LockEvents(tx *sqldb.Session, workspace, first, last domain.Key) (events []domain.Event) {
	for row := range tx.Query(`SELECT key, id, name, ordering_key, size, erased_at FROM zapyflow.events
		WHERE workspace_key = $1 AND key >= $2 AND key <= $3 ORDER BY key LIMIT $4 FOR KEY SHARE`,
		workspace, first, last, schema.ChunkRows) {
		var e domain.Event
		row.Scan(&e.Key, &e.ID, &e.Name, &e.OrderingKey, &e.Size, &e.ErasedAt)
		events = append(events, e)
	}
	return events
}
