package maintenance

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/history"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/runs"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// ActivityKept covers the charts' longest span.
const ActivityKept = 8 * 24 * time.Hour

// retention makes a pass over the old events, a chunk at a step, and then over the smaller tables.
type retention struct {
	*Runner
	after      domain.Key
	eventsDone bool
	nextPass   time.Time
}

func (r *retention) step(ctx context.Context) (more bool, err error) {
	now := r.Store.Now()
	if now.Before(r.nextPass) {
		return false, nil
	}
	if r.Retention > 0 && !r.eventsDone {
		r.after, err = r.DeleteOldEvents(ctx, now.Add(-r.Retention), r.after)
		r.eventsDone = r.after == 0
		return true, err
	}
	if more, err = r.DeleteExpiredRows(ctx); more || err != nil {
		return more, err
	}
	r.eventsDone = false
	r.nextPass = now.Add(r.passInterval())
	return false, nil
}

func (r *retention) rest(took time.Duration) time.Duration {
	var behind time.Duration
	if r.after != 0 {
		behind = r.Store.Now().Sub(r.after.Time()) - r.Retention
	}
	return restFromDeleting(took, behind, r.Store.Presence)
}

func (r *Runner) passInterval() time.Duration {
	if r.Retention > 0 {
		return min(r.Retention/10, time.Minute)
	}
	return time.Minute
}

const deletingOldEvents = "deleting old events"

// DeleteOldEvents deletes one chunk of the history that ended before the cutoff, looking at
// events after the given key. It returns where to go on from, or 0 at the end.
func (r *Runner) DeleteOldEvents(ctx context.Context, cutoff time.Time, after domain.Key) (next domain.Key, err error) {
	var old []domain.Key
	err = r.Store.Read(ctx, "looking for old events", func(q *store.Session) error {
		// Otherwise findOldLogs goes workspace by workspace.
		if !history.AnyKeepsLonger(q, r.Retention) {
			old, next = history.ExpiredEvents(q, cutoff, after)
		}
		return nil
	})
	if err != nil {
		return next, err
	}
	return next, r.deleteIfExpired(ctx, old, cutoff)
}

func (r *Runner) deleteIfExpired(ctx context.Context, events []domain.Key, usualCutoff time.Time) error {
	if len(events) == 0 {
		return nil
	}
	return r.Store.WriteUnconfirmed(ctx, deletingOldEvents, func(tx *store.Session) error {
		history.DeleteIfExpired(tx, events, usualCutoff, r.Store.Now())
		return nil
	})
}

// DeleteExpiredRows deletes a chunk of the deleted endpoints, broadcasts, erasures, portal links, sign-ins,
// charts' totals and runs of keys that are no longer needed.
func (r *Runner) DeleteExpiredRows(ctx context.Context) (more bool, err error) {
	now := r.Store.Now()
	return store.Get(ctx, r.Store.WriteUnconfirmed, "deleting expired rows", func(tx *store.Session) (bool, error) {
		endpoints := settings.RemoveDeletedEndpoints(tx, now)
		queue.DeleteRecoveries(tx, endpoints)
		history.ShredFormerURLs(tx, endpoints)
		queue.DeleteBulkRecoveriesBefore(tx, now.Add(-BulkRecoveriesKept))
		if settings.DeleteExpiredSignIns(tx, now) {
			return true, nil
		}
		queue.ShredAbandonedPullTests(tx)
		links := settings.DeleteExpiredPortalLinks(tx, now)
		totals := history.DeleteActivityBefore(tx, now.Add(-ActivityKept))
		moreBroadcasts := r.Retention > 0 && queue.DeleteOldBroadcasts(tx, now.Add(-r.Retention))
		erasures := queue.DeleteErasuresBefore(tx, now.Add(-ErasuresKept))
		most := max(len(endpoints), links, totals, erasures, runs.DeleteUnneeded(tx, now))
		if moreBroadcasts || most == schema.ChunkRows {
			return true, nil
		}
		// PostgreSQL has autovacuum.
		return !r.Store.IsRemote() && history.ShrinkSQLiteFile(tx), nil
	})
}
