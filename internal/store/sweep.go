package store

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// laneHeads hops from lane to lane through the index, so its cost follows the
// number of lanes in a stage and not the number of deliveries.
const laneHeads = `WITH RECURSIVE lanes (endpoint) AS (
		SELECT CAST(0 AS BIGINT)
		UNION ALL
		SELECT (SELECT endpoint_key FROM zapyflow.queue WHERE stage = $1 AND endpoint_key > endpoint ORDER BY endpoint_key LIMIT 1)
		FROM lanes WHERE endpoint IS NOT NULL)
	SELECT endpoint,
		(SELECT due_at FROM zapyflow.queue WHERE stage = $1 AND endpoint_key = endpoint ORDER BY due_at LIMIT 1),
		(SELECT workspace_key FROM zapyflow.endpoints WHERE key = endpoint AND settled_epoch = epoch)
	FROM lanes WHERE endpoint > 0`

// Survey is what a look over the queue found.
type Survey struct {
	// Due holds the lanes to claim from. It is empty while sending is paused.
	Due []Lane
	// OldestDue is when the longest-waiting due delivery fell due; zero if none is due.
	OldestDue time.Time
	// Abandoned holds the endpoints with a lease that has run out.
	Abandoned []domain.Key
}

// Survey looks over the whole queue. It is what guarantees progress: wake-ups are only hints.
func (s *Store) Survey(ctx context.Context) (Survey, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (Survey, error) { return s.survey(q, s.look(q)), nil })
}

func (s *Store) survey(q *sqldb.Session, v view) (survey Survey) {
	now := s.options.Now()
	for _, in := range []stage{stageRetry, stageFresh, stageLeased} {
		for row := range q.Query(laneHeads, in) {
			var lane Lane
			var first time.Time
			row.Scan(&lane.Endpoint, &first, &lane.Workspace)
			switch {
			case in == stageLeased:
				if first.Before(v.dbNow) {
					survey.Abandoned = append(survey.Abandoned, lane.Endpoint)
				}
			case lane.Workspace == 0:
				// Settle is still skipping what was queued before a disable.
			case in == stageFresh || !first.After(now):
				if !v.paused {
					survey.Due = append(survey.Due, lane)
				}
				if survey.OldestDue.IsZero() || first.Before(survey.OldestDue) {
					survey.OldestDue = first
				}
			}
		}
	}
	return survey
}

// Reclaim makes the endpoints' abandoned deliveries due again, at no cost in attempts.
func (s *Store) Reclaim(ctx context.Context, endpoints []domain.Key) error {
	return s.write(ctx, func(tx *sqldb.Session) error {
		freeLeases(tx, sqldb.Column[domain.Key](tx, `SELECT key FROM zapyflow.queue
			WHERE stage = $1 AND endpoint_key = ANY($2) AND due_at < $3 LIMIT $4 FOR UPDATE SKIP LOCKED`,
			stageLeased, endpoints, s.look(tx).dbNow, 10*chunkRows), s.options.Now())
		return nil
	})
}

// FreeAllLeases is for the start of a process that has the database to itself.
func (s *Store) FreeAllLeases(ctx context.Context) error {
	return s.write(ctx, func(tx *sqldb.Session) error {
		freeLeases(tx, sqldb.Column[domain.Key](tx, `SELECT key FROM zapyflow.queue WHERE stage = $1`, stageLeased), s.options.Now())
		return nil
	})
}

func freeLeases(tx *sqldb.Session, deliveries []domain.Key, now time.Time) {
	tx.Exec(`UPDATE zapyflow.queue SET stage = $2, lease = 0, due_at = $3 WHERE key = ANY($1)`, deliveries, stageRetry, now)
}

// Backlog counts what waits. It reads the whole queue, so call it sparingly.
func (s *Store) Backlog(ctx context.Context) (domain.Backlog, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (domain.Backlog, error) {
		v := s.look(q)
		backlog := domain.Backlog{Paused: v.paused, OldestDue: s.survey(q, v).OldestDue}
		q.Get(`SELECT (SELECT count(*) FROM zapyflow.queue), (SELECT count(*) FROM zapyflow.notices), (SELECT count(*) FROM zapyflow.rejected_events)`).
			Scan(&backlog.Deliveries, &backlog.UnsentMail, &backlog.Rejected)
		return backlog, nil
	})
}
