package queue

import (
	"iter"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// Announce stores operator events. They go through the outbox, so the
// transaction that raises them needs no lock on the operator's endpoints.
func Announce(tx *sqldb.Session, events domain.OperatorEvents) {
	var rows sqldb.Batch
	for _, event := range events {
		rows.Add(domain.OperatorWorkspace, event.Name, event.Body)
	}
	tx.ExecEach(`INSERT INTO zapyflow.outbox (workspace_id, id, name, ordering_key, body)
		VALUES ($1, '', $2, '', $3)`, rows)
}

// OutboxWorkspaces returns the ids of the workspaces that have events in the outbox. It hops through the index.
func OutboxWorkspaces(q *sqldb.Session) []string {
	return sqldb.Column[string](q, `WITH RECURSIVE found (workspace) AS (
			SELECT (SELECT workspace_id FROM zapyflow.outbox ORDER BY workspace_id LIMIT 1)
			UNION ALL
			SELECT (SELECT workspace_id FROM zapyflow.outbox
				WHERE workspace_id > workspace ORDER BY workspace_id LIMIT 1)
			FROM found WHERE workspace IS NOT NULL)
		SELECT workspace FROM found WHERE workspace IS NOT NULL`)
}

// NewestInOutbox returns the key of a workspace's latest event there, or 0.
func NewestInOutbox(q *sqldb.Session, workspaceID string) (key int64) {
	q.Get(`SELECT key FROM zapyflow.outbox WHERE workspace_id = $1 ORDER BY key + 0 DESC LIMIT 1`,
		workspaceID).Scan(&key)
	return key
}

// FirstNamesInOutbox returns the names of each workspace's first events there, up to the limit.
func FirstNamesInOutbox(q *sqldb.Session, workspaceIDs map[string]bool, limit int) map[string][]string {
	var batch sqldb.Batch
	for id := range workspaceIDs {
		batch.Add(id, limit)
	}
	names := map[string][]string{}
	for row := range q.QueryEach(`SELECT workspace_id, name FROM zapyflow.outbox
		WHERE workspace_id = $1 ORDER BY key + 0 LIMIT $2`, batch) {
		var id, name string
		row.Scan(&id, &name)
		names[id] = append(names[id], name)
	}
	return names
}

// OutboxRange asks for up to Limit of a workspace's events, from the first one to the key UpTo.
type OutboxRange struct {
	WorkspaceID string
	UpTo        int64
	Limit       int
}

// OutboxRow is an event in the outbox.
type OutboxRow struct {
	Key         int64
	WorkspaceID string
	Event       domain.Event
	// Size is that of the body and the headers, read or not.
	Size int
}

const outboxRowSize = `length(body) + length(headers)`

// ListOutbox returns the rows of the ranges, each range's in order. An event above the size has no Body.
func ListOutbox(q *sqldb.Session, ranges []OutboxRange, readUpTo int) []OutboxRow {
	var batch sqldb.Batch
	for _, r := range ranges {
		batch.Add(r.WorkspaceID, r.UpTo, r.Limit, readUpTo)
	}
	const ifSmall = `CASE WHEN ` + outboxRowSize + ` <= CAST($4 AS BIGINT) THEN `
	return scanOutbox(q.QueryEach(`SELECT key, workspace_id, id, name, ordering_key, `+outboxRowSize+`,
			`+ifSmall+`body END, `+ifSmall+`tags END, `+ifSmall+`headers END
		FROM zapyflow.outbox WHERE workspace_id = $1 AND key + 0 <= $2 ORDER BY key + 0 LIMIT $3`, batch))
}

// ReadOutbox returns, in order and whole, those of the rows that are still there.
func ReadOutbox(q *sqldb.Session, rows []OutboxRow) []OutboxRow {
	keys := make([]int64, len(rows))
	for i, row := range rows {
		keys[i] = row.Key
	}
	return scanOutbox(q.Query(`SELECT key, workspace_id, id, name, ordering_key, `+outboxRowSize+`, body, tags, headers
		FROM zapyflow.outbox WHERE key = ANY($1) ORDER BY key`, keys))
}

func scanOutbox(found iter.Seq[sqldb.Row]) (rows []OutboxRow) {
	for row := range found {
		var r OutboxRow
		var tags, headers []byte
		row.Scan(&r.Key, &r.WorkspaceID, &r.Event.ID, &r.Event.Name, &r.Event.OrderingKey, &r.Size, &r.Event.Body,
			&tags, &headers)
		r.Event.Tags = schema.SplitTags(tags)
		r.Event.Headers = schema.SplitHeaders(headers)
		r.Event.Size = len(r.Event.Body)
		rows = append(rows, r)
	}
	return rows
}

// LockWholeOutbox takes the lock that nodes of the previous release drain under.
func LockWholeOutbox(tx *sqldb.Session) { tx.Serialize(schema.OutboxLock) }

// TakeFromOutbox deletes rows, and returns those that no other node took first.
func TakeFromOutbox(tx *sqldb.Session, keys []int64) map[int64]bool {
	taken := make(map[int64]bool, len(keys))
	for _, key := range sqldb.Column[int64](tx, `DELETE FROM zapyflow.outbox WHERE key = ANY($1) RETURNING key`, keys) {
		taken[key] = true
	}
	return taken
}
