package queue

import (
	"math"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// LaneHead is a lane, with the earliest time among its deliveries in one stage.
type LaneHead struct {
	domain.Lane
	DueAt   time.Time
	Sending domain.Sending
	// IsPulled says that the lane waits for its receiver to fetch from it.
	IsPulled bool
}

// laneHeads returns a stage's lanes whose earliest time is no later than upTo. It hops from lane to lane through the
// index, so its cost follows the number of lanes and not the number of deliveries.
// Workspace is 0 for a lane whose backlog is being skipped after a disable.
func laneHeads(q *sqldb.Session, stage schema.Stage, upTo time.Time) (heads []LaneHead) {
	var endpoints []domain.Key
	for row := range q.Query(`WITH RECURSIVE lanes (endpoint) AS (
			SELECT CAST(0 AS BIGINT)
			UNION ALL
			SELECT (SELECT endpoint_key FROM zapyflow.queue WHERE stage = $1 AND endpoint_key > endpoint
				ORDER BY endpoint_key LIMIT 1)
			FROM lanes WHERE endpoint IS NOT NULL)
		SELECT endpoint,
			(SELECT due_at FROM zapyflow.queue WHERE stage = $1 AND endpoint_key = endpoint ORDER BY due_at LIMIT 1)
		FROM lanes WHERE endpoint > 0`, stage) {
		var head LaneHead
		if row.Scan(&head.Endpoint, &head.DueAt) && !head.DueAt.After(upTo) {
			heads, endpoints = append(heads, head), append(endpoints, head.Endpoint)
		}
	}
	if len(heads) == 0 {
		return nil
	}
	for row := range q.Query(`SELECT key, CASE WHEN settled_epoch = epoch THEN workspace_key END, type = $2,
			(SELECT sending FROM zapyflow.workspaces w WHERE w.key = p.workspace_key)
		FROM zapyflow.endpoints p WHERE key = ANY($1)`, endpoints, domain.TypePull) {
		var found LaneHead
		row.Scan(&found.Endpoint, &found.Workspace, &found.IsPulled, &found.Sending)
		if i, isListed := slices.BinarySearch(endpoints, found.Endpoint); isListed {
			found.DueAt = heads[i].DueAt
			heads[i] = found
		}
	}
	return heads
}

var endOfTime = time.UnixMicro(math.MaxInt64)

// DueLanes returns the lanes that have something to claim, once for each of the stages.
func DueLanes(q *sqldb.Session, now time.Time, stages ...schema.Stage) (due []LaneHead) {
	for _, stage := range stages {
		upTo := now
		if stage == schema.StageFresh {
			upTo = endOfTime
		}
		for _, head := range laneHeads(q, stage, upTo) {
			// A puller's lease from before a disable can keep the skipping open for minutes.
			if (head.Workspace != 0 || head.IsPulled) && !head.Sending.Holds() {
				due = append(due, head)
			}
		}
	}
	return due
}

// LanesInShadow returns the lanes of workspaces in shadow in which something waits, due or not.
func LanesInShadow(q *sqldb.Session) (lanes []domain.Lane) {
	for _, stage := range []schema.Stage{schema.StageRetry, schema.StageFresh} {
		for _, head := range laneHeads(q, stage, endOfTime) {
			if head.Workspace != 0 && head.Sending == domain.SendingShadow {
				lanes = append(lanes, head.Lane)
			}
		}
	}
	return lanes
}

// WithLapsedLeases returns the lanes that have a lease which has ended by databaseNow.
func WithLapsedLeases(q *sqldb.Session, databaseNow time.Time) []LaneHead {
	return laneHeads(q, schema.StageLeased, databaseNow)
}

// CountBacklog fills in the counts. It reads the whole queue.
func CountBacklog(q *sqldb.Session) (backlog domain.Backlog) {
	q.Get(`SELECT (SELECT count(*) FROM zapyflow.queue)
			+ (SELECT CAST(coalesce(sum(remaining), 0) AS BIGINT) FROM zapyflow.fan_outs),
		(SELECT count(*) FROM zapyflow.notices),
		(SELECT count(*) FROM zapyflow.rejected_events)`,
	).Scan(&backlog.Deliveries, &backlog.UnsentMail, &backlog.Rejected)
	return backlog
}
