package settings

import (
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// LockedLane is the part of an endpoint that sending changes, read under the endpoint's lock.
type LockedLane struct {
	domain.Health
	domain.Controls
	// LastPosition is the latest place that an ordered endpoint has given out.
	LastPosition domain.Key
	// NextSlot is the earliest send time, by the database's clock, that a rate limit has not booked.
	NextSlot time.Time
	// Timing has only the timeout.
	Timing domain.Timing
}

// LockedLanes are found by their endpoint's key.
type LockedLanes map[domain.Key]*LockedLane

// LockLanes locks the endpoints.
func LockLanes(tx *sqldb.Session, endpoints []domain.Key) LockedLanes {
	return lockLanes(tx, endpoints, ``)
}

// LockLanesWithControls locks those of the endpoints that have a control, or are slowed after a Retry-After.
func LockLanesWithControls(tx *sqldb.Session, endpoints []domain.Key, now time.Time) LockedLanes {
	const condition = `AND (ordered = 1 OR max_concurrency > 0 OR rate_limit > 0 OR batch_max_events > 0
		OR held_until > $2)`
	return lockLanes(tx, endpoints, condition, now.Add(-domain.SlowStart))
}

// LockLanesForResults locks the endpoints in always, and those in ifFailing whose health a success would change.
func LockLanesForResults(tx *sqldb.Session, always, ifFailing []domain.Key) LockedLanes {
	condition := `AND (` + changedBySuccess + ` OR key + 0 = ANY($2))`
	return lockLanes(tx, slices.Concat(always, ifFailing), condition, always)
}

func lockLanes(tx *sqldb.Session, endpoints []domain.Key, condition string, args ...any) LockedLanes {
	locked := LockedLanes{}
	if len(endpoints) == 0 {
		return locked
	}
	for row := range tx.Query(`SELECT key, max_concurrency, rate_limit, ordered, last_position, next_slot_at,
		batch_max_events, batch_max_wait_ms, timeout_seconds,
		`+healthColumns+` FROM zapyflow.endpoints e WHERE key = ANY($1) `+condition+` ORDER BY key`+forUpdate,
		append([]any{endpoints}, args...)...) {
		var key domain.Key
		l := &LockedLane{}
		targets := []any{&key, &l.MaxConcurrency, &l.RateLimit, &l.Ordered, &l.LastPosition, &l.NextSlot}
		targets = append(targets, &l.Batch.MaxEvents, &l.Batch.MaxWaitMS, &l.Timing.TimeoutSeconds)
		row.Scan(append(targets, healthTargets(&l.Health)...)...)
		locked[key] = l
	}
	return locked
}

// SaveLastPositions writes each lane's LastPosition.
func SaveLastPositions(tx *sqldb.Session, lanes LockedLanes) {
	var rows sqldb.Batch
	for key, lane := range lanes {
		rows.Add(key, lane.LastPosition)
	}
	tx.ExecEach(`UPDATE zapyflow.endpoints SET last_position = $2 WHERE key = $1`, rows)
}

// SaveNextSlots writes each lane's NextSlot.
func SaveNextSlots(tx *sqldb.Session, lanes LockedLanes) {
	var rows sqldb.Batch
	for key, lane := range lanes {
		rows.Add(key, lane.NextSlot)
	}
	tx.ExecEach(`UPDATE zapyflow.endpoints SET next_slot_at = $2 WHERE key = $1`, rows)
}

// LanesToSkip returns the endpoints that may still have deliveries queued from before their latest disable.
func LanesToSkip(q *sqldb.Session) []domain.Lane {
	return schema.ScanLanes(q.Query(`SELECT key, workspace_key FROM zapyflow.endpoints WHERE settled_epoch < epoch`))
}

// MarkBacklogSkipped notes that the endpoint, whose lock is held, has no such deliveries left.
func MarkBacklogSkipped(tx *sqldb.Session, endpoint domain.Key) {
	tx.Exec(`UPDATE zapyflow.endpoints SET settled_epoch = epoch WHERE key = $1`, endpoint)
}
