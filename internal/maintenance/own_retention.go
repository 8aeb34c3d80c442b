package maintenance

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/history"
	"github.com/zapyflow/zapyflow/internal/store/schema"
)

const (
	// Periods below shortPeriod are looked at between the full passes too, which come every minute at the latest.
	shortPeriod = 10 * time.Minute
	anyPeriod   = time.Duration(math.MaxInt64)
	// workspacesPerChunk share one transaction.
	workspacesPerChunk = 100
	// restAfterPass is how many times as long as a pass took the next short one waits.
	restAfterPass = 10
)

// expiry applies one of the periods that workspaces set for themselves. A pass finds those that have something
// past theirs, and they then take turns.
type expiry struct {
	*Runner
	doing string
	// find returns the workspaces whose period is below the limit.
	find  func(q *store.Session, now time.Time, limit time.Duration) []history.Expiring
	read  func(*store.Session, []history.Expiring) history.ExpiringChunk
	apply func(ctx context.Context, chunk history.ExpiringChunk) error

	waiting                      []history.Expiring
	foundAt, nextFull, nextShort time.Time
	// idleAt is when nobody last waited.
	idleAt time.Time
}

func (e *expiry) step(ctx context.Context) (more bool, err error) {
	if len(e.waiting) == 0 {
		e.idleAt = e.Store.Now()
	}
	if err := e.findIfDue(ctx); err != nil || len(e.waiting) == 0 {
		return false, err
	}
	turn := e.waiting[:min(len(e.waiting), workspacesPerChunk)]
	chunk, err := store.Get(ctx, e.Store.Read, e.doing, func(q *store.Session) (history.ExpiringChunk, error) {
		return e.read(q, turn), nil
	})
	if err == nil {
		err = e.apply(ctx, chunk)
	}
	if err != nil {
		// The others go on, and the next pass finds these again.
		e.waiting = e.waiting[len(turn):]
		return false, err
	}
	e.requeue(turn, chunk)
	if len(e.waiting) == 0 {
		now := e.Store.Now()
		e.nextShort = now.Add(restAfterPass * now.Sub(e.foundAt))
	}
	return len(e.waiting) > 0, nil
}

// findIfDue lets a full pass take over one that is under way, so that one large workspace holds up no other.
func (e *expiry) findIfDue(ctx context.Context) error {
	now, limit := e.Store.Now(), shortPeriod
	if !now.Before(e.nextFull) {
		limit = anyPeriod
	} else if len(e.waiting) > 0 || now.Before(e.nextShort) {
		return nil
	}
	found, err := store.Get(ctx, e.Store.Read, e.doing, func(q *store.Session) ([]history.Expiring, error) {
		return e.find(q, now, limit), nil
	})
	if err != nil {
		return err
	}
	e.foundAt = now
	if limit == anyPeriod {
		e.nextFull = now.Add(e.passInterval())
	}
	reached := map[domain.Key]domain.Key{}
	for _, w := range e.waiting {
		reached[w.Workspace] = w.After
	}
	for i, w := range found {
		found[i].After = cmp.Or(w.After, reached[w.Workspace])
	}
	e.waiting = found
	return nil
}

// requeue keeps in front those that the chunk had no room for.
func (e *expiry) requeue(turn []history.Expiring, chunk history.ExpiringChunk) {
	var passedOver, served []history.Expiring
	for _, w := range turn {
		reached, wasServed := chunk.Reached[w.Workspace]
		switch {
		case !chunk.Unfinished[w.Workspace]:
		case wasServed:
			w.After = reached
			served = append(served, w)
		default:
			passedOver = append(passedOver, w)
		}
	}
	e.waiting = slices.Concat(passedOver, e.waiting[len(turn):], served)
}

// ApplyOwnRetention deletes a chunk of the logs, and erases a chunk of the bodies, that are past their
// workspaces' own periods.
func (r *Runner) ApplyOwnRetention(ctx context.Context) (more bool, err error) {
	var failures []error
	for _, e := range r.expiries {
		hasMore, err := e.step(ctx)
		more = more || hasMore
		failures = append(failures, err)
	}
	return more, errors.Join(failures...)
}

func (r *Runner) ownRetentionRest(took time.Duration) time.Duration {
	var behind time.Duration
	for _, e := range r.expiries {
		if len(e.waiting) > 0 {
			behind = max(behind, r.Store.Now().Sub(e.idleAt))
		}
	}
	return restFromDeleting(took, behind, r.Store.Presence)
}

func (r *Runner) newExpiries() []*expiry {
	bodies := &bodyExpiry{Runner: r}
	return []*expiry{
		{Runner: r, doing: deletingOldEvents, find: r.findOldLogs, read: history.OldLogs, apply: r.deleteOldLogs},
		{Runner: r, doing: erasingOldBodies, find: bodies.find, read: history.OldBodies, apply: bodies.check},
		{
			Runner: r, doing: erasingOldBodies,
			find: history.ExpiringKeptBodies, read: history.OldKeptBodies, apply: bodies.checkAgain,
		},
	}
}

// findOldLogs takes over the other workspaces too once one keeps its log for longer: a pass over all old events
// would read through that log every time.
func (r *Runner) findOldLogs(q *store.Session, now time.Time, limit time.Duration) []history.Expiring {
	found := history.ExpiringLogs(q, now, limit)
	if limit == anyPeriod && r.Retention > 0 && history.AnyKeepsLonger(q, r.Retention) {
		found = append(found, history.ExpiringUsualLogs(q, now, r.Retention)...)
	}
	return found
}

func (r *Runner) deleteOldLogs(ctx context.Context, chunk history.ExpiringChunk) error {
	var usualCutoff time.Time
	if r.Retention > 0 {
		usualCutoff = r.Store.Now().Add(-r.Retention)
	}
	return r.deleteIfExpired(ctx, chunk.Events, usualCutoff)
}

const erasingOldBodies = "erasing old bodies"

// bodyExpiry looks at each event once, when it is as old as its period, and later only at those that it had to keep.
type bodyExpiry struct {
	*Runner
	// reached spares the short passes the latest events, whose progress cannot be stored yet: a slow publish may
	// still commit below it.
	reached map[domain.Key]domain.Key
	// settled is the key below which every publish had committed when reached was last emptied.
	settled domain.Key
}

func (b *bodyExpiry) find(q *store.Session, now time.Time, limit time.Duration) []history.Expiring {
	if limit == anyPeriod {
		b.reached = map[domain.Key]domain.Key{}
		b.settled = domain.KeyAt(now.Add(-schema.DeletionGrace))
	}
	found := history.ExpiringBodies(q, now, limit)
	for i, w := range found {
		found[i].After = max(w.After, b.reached[w.Workspace])
	}
	return found
}

func (b *bodyExpiry) check(ctx context.Context, chunk history.ExpiringChunk) error {
	checked := map[domain.Key]domain.Key{}
	for workspace, reached := range chunk.Reached {
		checked[workspace] = min(reached, b.settled)
	}
	err := b.eraseOrKeep(ctx, chunk.Events, checked)
	if err == nil {
		maps.Copy(b.reached, chunk.Reached)
	}
	return err
}

func (b *bodyExpiry) checkAgain(ctx context.Context, chunk history.ExpiringChunk) error {
	return b.eraseOrKeep(ctx, chunk.Events, nil)
}

func (b *bodyExpiry) eraseOrKeep(ctx context.Context, events []domain.Key, checked map[domain.Key]domain.Key) error {
	if len(events)+len(checked) == 0 {
		return nil
	}
	erased, err := store.Get(ctx, b.Store.WriteUnconfirmed, erasingOldBodies, func(tx *store.Session) (int, error) {
		history.SaveBodiesChecked(tx, checked)
		return history.EraseOrKeep(tx, events, b.Store.Now()), nil
	})
	if erased > 0 {
		b.logIsClean.Store(false)
	}
	return err
}
