package queue

import (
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

// laneHeads hops from lane to lane through the index, so its cost follows the number of lanes in a stage and not
// the number of deliveries. Workspace is 0 for a lane whose backlog is being skipped after a disable.
func laneHeads(q *sqldb.Session, stage schema.Stage) (heads []LaneHead) {
	for row := range q.Query(`WITH RECURSIVE lanes (endpoint) AS (
			SELECT CAST(0 AS BIGINT)
			UNION ALL
			SELECT (SELECT endpoint_key FROM zapyflow.queue WHERE stage = $1 AND endpoint_key > endpoint
				ORDER BY endpoint_key LIMIT 1)
			FROM lanes WHERE endpoint IS NOT NULL)
		SELECT endpoint,
			(SELECT due_at FROM zapyflow.queue WHERE stage = $1 AND endpoint_key = endpoint ORDER BY due_at LIMIT 1),
			(SELECT workspace_key FROM zapyflow.endpoints WHERE key = endpoint AND settled_epoch = epoch),
			(SELECT (SELECT sending FROM zapyflow.workspaces w WHERE w.key = p.workspace_key)
				FROM zapyflow.endpoints p WHERE p.key = endpoint),
			(SELECT type = $2 FROM zapyflow.endpoints WHERE key = endpoint)
		FROM lanes WHERE endpoint > 0`, stage, domain.TypePull) {
		var head LaneHead
		row.Scan(&head.Endpoint, &head.DueAt, &head.Workspace, &head.Sending, &head.IsPulled)
		heads = append(heads, head)
	}
	return heads
}

// DueLanes returns the lanes that have something to claim, once for each of the stages.
func DueLanes(q *sqldb.Session, now time.Time, stages ...schema.Stage) (due []LaneHead) {
	for _, stage := range stages {
		for _, head := range laneHeads(q, stage) {
			isDue := stage == schema.StageFresh || !head.DueAt.After(now)
			// A puller's lease from before a disable can keep the skipping open for minutes.
			if isDue && (head.Workspace != 0 || head.IsPulled) && !head.Sending.Holds() {
				due = append(due, head)
			}
		}
	}
	return due
}

// LanesInShadow returns the lanes of workspaces in shadow in which something waits, due or not.
func LanesInShadow(q *sqldb.Session) (lanes []domain.Lane) {
	for _, stage := range []schema.Stage{schema.StageRetry, schema.StageFresh} {
		for _, head := range laneHeads(q, stage) {
			if head.Workspace != 0 && head.Sending == domain.SendingShadow {
				lanes = append(lanes, head.Lane)
			}
		}
	}
	return lanes
}

// WithLapsedLeases returns the lanes that have a lease which ended before databaseNow.
func WithLapsedLeases(q *sqldb.Session, databaseNow time.Time) (lapsed []LaneHead) {
	for _, head := range laneHeads(q, schema.StageLeased) {
		if head.DueAt.Before(databaseNow) {
			lapsed = append(lapsed, head)
		}
	}
	return lapsed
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
