package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// activityKept covers the charts' longest span.
const activityKept = 8 * 24 * time.Hour

// activityBuffer sums attempts by hour and endpoint between flushes, so that
// charts cost the hot path no write. A crash loses a few seconds of the charts, and nothing else.
type activityBuffer struct {
	mu     sync.Mutex
	counts map[activityKey]domain.Activity
}

type activityKey struct {
	hour int64
	lane Lane
}

func (b *activityBuffer) add(results []*Result) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.counts == nil {
		b.counts = map[activityKey]domain.Activity{}
	}
	for _, result := range results {
		endpoint := result.Job.Endpoint
		key := activityKey{result.Attempt.StartedAt.Truncate(time.Hour).UnixMicro(), Lane{endpoint.Key, endpoint.WorkspaceKey}}
		count := b.counts[key]
		if count.Duration += result.Attempt.Duration; result.Attempt.Reason == domain.ReasonSuccess {
			count.Succeeded++
		} else {
			count.Failed++
		}
		b.counts[key] = count
	}
}

// FlushActivity writes this node's latest counts.
func (s *Store) FlushActivity(ctx context.Context) error {
	s.activity.mu.Lock()
	counts := s.activity.counts
	s.activity.counts = nil
	s.activity.mu.Unlock()

	// One order on all nodes rules out a deadlock.
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b activityKey) int {
		return cmp.Or(cmp.Compare(a.hour, b.hour), cmp.Compare(a.lane.Endpoint, b.lane.Endpoint))
	})
	for chunk := range slices.Chunk(keys, chunkRows) {
		var rows sqldb.Batch
		for _, key := range chunk {
			rows.Add(key.hour, key.lane.Endpoint, key.lane.Workspace, counts[key].Succeeded, counts[key].Failed, counts[key].Duration)
		}
		if err := s.write(ctx, func(tx *sqldb.Session) error {
			tx.ExecEach(`INSERT INTO zapyflow.activity AS a (hour, endpoint_key, workspace_key, succeeded, failed, duration)
				VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (hour, endpoint_key) DO UPDATE
				SET succeeded = a.succeeded + excluded.succeeded, failed = a.failed + excluded.failed, duration = a.duration + excluded.duration`, rows)
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

const activitySums = `CAST(sum(succeeded) AS BIGINT) AS successes, CAST(sum(failed) AS BIGINT) AS failures, CAST(sum(duration) AS BIGINT) AS spent`

// activityScope narrows activity to a workspace, unless its id is empty, and to an endpoint of it, unless that id is.
func (s *Store) activityScope(q *sqldb.Session, workspaceID, endpointID string, since time.Time) (where conditions, err error) {
	where.add(`hour >= ?`, since.Truncate(time.Hour))
	if workspaceID == "" {
		return where, nil
	}
	workspace, err := findWorkspace(q, workspaceID, "")
	where.add(`workspace_key = ?`, workspace.Key)
	if err != nil || endpointID == "" {
		return where, err
	}
	endpoint, err := s.findEndpoint(q, workspace.Key, endpointID, "")
	if err == nil {
		where.add(`endpoint_key = ?`, endpoint.Key)
	}
	return where, err
}

// HourlyActivity returns the hours that had attempts, oldest first.
func (s *Store) HourlyActivity(ctx context.Context, workspaceID, endpointID string, since time.Time) ([]domain.Activity, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (hours []domain.Activity, err error) {
		where, err := s.activityScope(q, workspaceID, endpointID, since)
		if err != nil {
			return nil, err
		}
		for row := range q.Query(`SELECT hour, `+activitySums+` FROM zapyflow.activity WHERE `+where.clause()+` GROUP BY hour ORDER BY hour`, where.args...) {
			var hour domain.Activity
			row.Scan(&hour.Start, &hour.Succeeded, &hour.Failed, &hour.Duration)
			hours = append(hours, hour)
		}
		return hours, nil
	})
}

// EndpointActivity returns the totals of up to limit endpoints, those with the most failures first.
func (s *Store) EndpointActivity(ctx context.Context, workspaceID string, since time.Time, limit int) ([]domain.EndpointActivity, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (totals []domain.EndpointActivity, err error) {
		where, err := s.activityScope(q, workspaceID, "", since)
		if err != nil {
			return nil, err
		}
		for row := range q.Query(`SELECT (SELECT id FROM zapyflow.workspaces w WHERE w.key = a.workspace_key),
				(SELECT id FROM zapyflow.endpoints p WHERE p.key = a.endpoint_key AND p.deleted_at = 0), `+activitySums+`
			FROM zapyflow.activity a WHERE `+where.clause()+` GROUP BY endpoint_key, workspace_key ORDER BY failures DESC, successes DESC`, where.args...) {
			total := domain.EndpointActivity{Activity: domain.Activity{Start: since}}
			if row.Scan(&total.WorkspaceID, &total.EndpointID, &total.Succeeded, &total.Failed, &total.Duration); total.EndpointID != "" {
				totals = append(totals, total)
			}
			if len(totals) == limit {
				break
			}
		}
		return totals, nil
	})
}
