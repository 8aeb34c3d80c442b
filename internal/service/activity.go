package service

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// HourlyActivity returns the hours that had attempts, oldest first, going back at most a week.
// An empty endpoint means the whole workspace, and an empty workspace means everyone.
func (s *Service) HourlyActivity(ctx context.Context, workspace, endpoint string, since time.Time) ([]domain.Activity, error) {
	s.flushActivity(ctx)
	return s.store.HourlyActivity(ctx, workspace, endpoint, since)
}

// EndpointActivity returns the totals of up to limit endpoints, those with the most failures first.
// An empty workspace means everyone.
func (s *Service) EndpointActivity(ctx context.Context, workspace string, since time.Time, limit int) ([]domain.EndpointActivity, error) {
	s.flushActivity(ctx)
	return s.store.EndpointActivity(ctx, workspace, since, limit)
}

// flushActivity brings the figures up to date. They are worth showing even if that fails, as on a full disk.
func (s *Service) flushActivity(ctx context.Context) {
	_ = s.store.FlushActivity(context.WithoutCancel(ctx))
}

// Overview is how the whole installation is doing.
type Overview struct {
	domain.Backlog
	EventsLastMinute int
}

// Overview reads the whole queue, so it suits a page but not a loop.
func (s *Service) Overview(ctx context.Context) (overview Overview, err error) {
	if overview.Backlog, err = s.store.Backlog(ctx); err == nil {
		overview.EventsLastMinute, err = s.store.CountEventsSince(ctx, s.Now().Add(-time.Minute))
	}
	return overview, err
}
