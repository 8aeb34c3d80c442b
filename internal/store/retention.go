package store

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// purgeGrace outlasts any publish that began before a deletion and may still commit rows.
const purgeGrace = time.Minute

// exists is EXISTS as one look-up for each outer row. PostgreSQL may answer the real one by reading the whole table.
func exists(rows string) string { return `((SELECT 1 FROM ` + rows + ` LIMIT 1) IS NOT NULL)` }

// stillNeeded holds for an event e with a delivery that is pending, or that ended at $2 or later.
var stillNeeded = exists(`zapyflow.deliveries d WHERE d.event_key = e.key AND (d.status = 0 OR d.updated_at >= $2)`)

// eventWeight is about how many rows and pages deleting an event e touches.
const eventWeight = `1 + size / 16384 + (SELECT count(*) FROM zapyflow.deliveries d WHERE d.event_key = e.key)`

// Expire deletes one chunk of the history that ended before the cutoff, looking at
// events after the given key. It returns where to go on from, or 0 at the end.
func (s *Store) Expire(ctx context.Context, cutoff time.Time, after domain.Key) (domain.Key, error) {
	var next domain.Key
	old, err := fetch(ctx, s, func(q *sqldb.Session) (old []domain.Key, _ error) {
		old, next = eventChunk(q, `SELECT key, CASE WHEN `+stillNeeded+` THEN 0 ELSE `+eventWeight+` END FROM zapyflow.events e
			WHERE key > $1 AND key < $3 ORDER BY key LIMIT $4`, after, cutoff, domain.KeyAt(cutoff), chunkRows)
		return old, nil
	})
	if err != nil || len(old) == 0 {
		return next, err
	}
	return next, s.write(ctx, func(tx *sqldb.Session) error {
		// The second look comes after the lock, so it sees any replay that got there first.
		locked := sqldb.Column[domain.Key](tx, `SELECT key FROM zapyflow.events WHERE key = ANY($1) FOR UPDATE SKIP LOCKED`, old)
		deleteEvents(tx, sqldb.Column[domain.Key](tx, `SELECT key FROM zapyflow.events e WHERE key = ANY($1) AND NOT `+stillNeeded, locked, cutoff))
		return nil
	})
}

// eventChunk reads keys and weights until they add up to a chunk. It leaves out those of weight 0.
func eventChunk(q *sqldb.Session, query string, args ...any) (chunk []domain.Key, last domain.Key) {
	total := 0
	for row := range q.Query(query, args...) {
		var weight int
		if row.Scan(&last, &weight); weight > 0 {
			chunk = append(chunk, last)
		}
		if total += weight; total >= 2*chunkRows {
			break
		}
	}
	return chunk, last
}

func deleteEvents(tx *sqldb.Session, events []domain.Key) {
	deliveries := sqldb.Column[domain.Key](tx, `SELECT key FROM zapyflow.deliveries WHERE event_key = ANY($1)`, events)
	tx.Exec(`DELETE FROM zapyflow.queue WHERE key = ANY($1)`, deliveries)
	tx.Exec(`DELETE FROM zapyflow.attempts WHERE delivery_key = ANY($1)`, deliveries)
	tx.Exec(`DELETE FROM zapyflow.deliveries WHERE key = ANY($1)`, deliveries)
	tx.Exec(`DELETE FROM zapyflow.events WHERE key = ANY($1)`, events)
}

// Purge removes one chunk of each deleted workspace, and reports whether calling it again at once would do more.
func (s *Store) Purge(ctx context.Context) (more bool, err error) {
	return s.eachChunk(ctx, `SELECT key FROM zapyflow.workspaces w WHERE deleted_at <> 0
		AND (deleted_at < db_now() - `+microseconds(purgeGrace)+` OR `+exists(`zapyflow.events e WHERE e.workspace_key = w.key`)+`)`, purgeChunk)
}

func purgeChunk(tx *sqldb.Session, workspace domain.Key) (more bool) {
	var graceOver bool
	if !tx.Get(`SELECT deleted_at < db_now() - $2 FROM zapyflow.workspaces WHERE key = $1 FOR UPDATE SKIP LOCKED`, workspace, purgeGrace).Scan(&graceOver) {
		return false
	}
	events, _ := eventChunk(tx, `SELECT key, `+eventWeight+` FROM zapyflow.events e WHERE workspace_key = $1 ORDER BY key LIMIT $2`, workspace, chunkRows)
	if len(events) > 0 {
		tx.Shred(func() { deleteEvents(tx, events) })
		return true
	}
	if graceOver {
		tx.Exec(`DELETE FROM zapyflow.portal_links WHERE workspace_key = $1`, workspace)
		tx.Exec(`DELETE FROM zapyflow.workspaces WHERE key = $1`, workspace)
	}
	return false
}

// Tidy removes a chunk of the small things that have run out, and reports whether more may be left.
func (s *Store) Tidy(ctx context.Context) (more bool, err error) {
	now := s.options.Now()
	return transact(ctx, s, func(tx *sqldb.Session) (bool, error) {
		forgotten := sqldb.Column[domain.Key](tx, `SELECT key FROM zapyflow.endpoints p WHERE deleted_at <> 0 AND deleted_at < $1
			AND NOT `+exists(`zapyflow.deliveries d WHERE d.endpoint_key = p.key`)+` LIMIT $2 FOR UPDATE SKIP LOCKED`, now.Add(-purgeGrace), chunkRows)
		tx.Exec(`DELETE FROM zapyflow.recoveries WHERE endpoint_key = ANY($1)`, forgotten)
		tx.Exec(`DELETE FROM zapyflow.endpoints WHERE key = ANY($1)`, forgotten)
		links := sqldb.Column[int64](tx, `DELETE FROM zapyflow.portal_links WHERE token_hash IN (
			SELECT token_hash FROM zapyflow.portal_links WHERE expires_at < $1 LIMIT $2 FOR UPDATE SKIP LOCKED) RETURNING workspace_key`, now, chunkRows)
		hours := sqldb.Column[int64](tx, `DELETE FROM zapyflow.activity WHERE (hour, endpoint_key) IN (
			SELECT hour, endpoint_key FROM zapyflow.activity WHERE hour < $1 LIMIT $2 FOR UPDATE SKIP LOCKED) RETURNING hour`, now.Add(-activityKept), chunkRows)
		return slices.Contains([]int{len(forgotten), len(links), len(hours)}, chunkRows) || s.shrink(tx), nil
	})
}

// shrink hands a chunk of an SQLite file's free pages back, once they are a quarter of it.
// Fewer are left for new rows to use. PostgreSQL has autovacuum.
func (s *Store) shrink(tx *sqldb.Session) (shrank bool) {
	if s.db.Dialect() == sqldb.SQLite {
		tx.Get(`SELECT freelist_count > max(page_count / 4, $1) FROM pragma_freelist_count, pragma_page_count, pragma_auto_vacuum WHERE auto_vacuum = 2`, chunkRows).Scan(&shrank)
	}
	if shrank {
		tx.Exec(`PRAGMA incremental_vacuum(` + strconv.Itoa(chunkRows) + `)`)
	}
	return shrank
}

func microseconds(d time.Duration) string { return strconv.FormatInt(d.Microseconds(), 10) }
