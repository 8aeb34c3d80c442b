package store

import (
	"context"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// Backlog counts what waits. It reads the whole queue, so call it sparingly.
func (s *Store) Backlog(ctx context.Context) (domain.Backlog, error) {
	return Get(ctx, s.Read, "counting the backlog", func(q *Session) (domain.Backlog, error) {
		backlog := queue.CountBacklog(q)
		backlog.Paused = settings.ReadState(q).Paused
		backlog.Recovering = len(queue.RecoveringLanes(q))
		backlog.FailingEndpoints = settings.CountFailing(q)
		for _, lane := range queue.DueLanes(q, s.now(), schema.StageRetry, schema.StageFresh) {
			// What waits to be pulled is not overdue.
			if !lane.IsPulled && (backlog.OldestDue.IsZero() || lane.DueAt.Before(backlog.OldestDue)) {
				backlog.OldestDue = lane.DueAt
			}
		}
		return backlog, nil
	})
}
