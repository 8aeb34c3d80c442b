package publish

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

const (
	// maxCachedRows bounds the workspaces and endpoints in the cache.
	maxCachedRows = 100_000
	// settleTime is how long a version must have stood before a commit expects it without asking.
	// PostgreSQL logs each wrong expectation, and the whole group starts again.
	settleTime = time.Second
)

type cachedSnapshot struct {
	*settings.Snapshot
	// changedAt is when this node last found the workspace changed, if it ever has.
	changedAt time.Time
	outdated  atomic.Bool
	// outboxRows counts the events that this node has taken from the outbox since loadedAt.
	outboxRows atomic.Int64
	loadedAt   time.Time
	// drainsFirstUntil is in Unix seconds.
	drainsFirstUntil atomic.Int64
}

func (s *cachedSnapshot) isSettled() bool { return time.Since(s.changedAt) > settleTime }

func (s *cachedSnapshot) rows() int { return 1 + len(s.Endpoints) }

// snapshotCache may be behind, since every commit checks the versions of what it uses.
// That is why a change acknowledged on any node holds for the next publish here.
type snapshotCache struct {
	store *store.Store
	loads singleflight.Group

	mu   sync.RWMutex
	byID map[string]*cachedSnapshot
	rows int

	// sweptAt is when deleted workspaces were last looked for.
	sweptAt time.Time
}

func newSnapshotCache(s *store.Store) *snapshotCache {
	return &snapshotCache{store: s, byID: map[string]*cachedSnapshot{}, sweptAt: time.Now()}
}

func (c *snapshotCache) get(ctx context.Context, workspace string) (*cachedSnapshot, error) {
	c.mu.RLock()
	cached := c.byID[workspace]
	c.mu.RUnlock()
	if cached != nil && !cached.outdated.Load() {
		return cached, nil
	}
	load := func() (any, error) { return c.load(context.WithoutCancel(ctx), workspace) }
	loaded, err, shared := c.loads.Do(workspace, load)
	if shared && domain.IsKind(err, domain.KindNotFound) {
		// That load may have begun before the workspace was made. The next one has not.
		loaded, err, _ = c.loads.Do(workspace, load)
	}
	return loaded.(*cachedSnapshot), err
}

func (c *snapshotCache) markOutdated(workspace string) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if cached := c.byID[workspace]; cached != nil {
		cached.outdated.Store(true)
	}
}

func (c *snapshotCache) load(ctx context.Context, workspace string) (*cachedSnapshot, error) {
	loaded := &cachedSnapshot{loadedAt: c.store.Now()}
	err := c.store.ReadForWrite(ctx, "reading a workspace's endpoints", func(q *store.Session) (err error) {
		loaded.Snapshot, err = c.store.Endpoints.LoadSnapshot(q, workspace)
		return err
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.remove(workspace) {
		loaded.changedAt = time.Now()
	}
	if err != nil {
		return nil, err
	}
	// A map is walked in random order, which is as good a choice as any for a cache this large.
	for other := range c.byID {
		if c.rows+loaded.rows() <= maxCachedRows {
			break
		}
		c.remove(other)
	}
	c.byID[workspace] = loaded
	c.rows += loaded.rows()
	return loaded, nil
}

func (c *snapshotCache) remove(workspace string) (removed bool) {
	cached := c.byID[workspace]
	if cached != nil {
		delete(c.byID, workspace)
		c.rows -= cached.rows()
	}
	return cached != nil
}

func (c *snapshotCache) removeIf(isGone func(workspace domain.Key) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, cached := range c.byID {
		if isGone(cached.Workspace) {
			c.remove(id)
		}
	}
}

func (c *snapshotCache) isEmpty() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return len(c.byID) == 0
}

// stateCache holds the latest reading of the installation's state.
type stateCache struct {
	mu        sync.Mutex
	state     settings.State
	changedAt time.Time
}

// noteFrom keeps what a session has read, unless that has failed.
func (c *stateCache) noteFrom(q *store.Session, state settings.State) {
	if q.Err() != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if state.Version != c.state.Version || state.Paused != c.state.Paused {
		c.changedAt = state.Clock.AskedAt
	}
	c.state = state
}

// expected returns the state as it very likely is now, unless the reading is old or the state has lately changed.
func (c *stateCache) expected() (state settings.State, likely bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	state = c.state
	state.Clock = state.Clock.Advanced(now)
	return state, now.Sub(c.state.Clock.AskedAt) < settleTime && now.Sub(c.changedAt) > settleTime
}
