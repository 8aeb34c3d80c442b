package store

import (
	"context"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

const (
	// maxCached bounds the directory; past it, the directory starts again empty.
	maxCached = 50_000
	// viewLife is how long a view may be taken on trust.
	viewLife = time.Second
)

// directory caches workspaces and endpoints as of one config_version. Every
// transaction that uses it checks the version first, so a change acknowledged on
// any node holds for the next publish here. Entries are never modified.
type directory struct {
	version int64
	// since is when this node first saw the version.
	since time.Time

	mu        sync.Mutex
	routes    map[string]*routes
	endpoints map[domain.Key]*storedEndpoint
}

// routes are a workspace's endpoints.
type routes struct {
	workspace domain.Key
	endpoints []*storedEndpoint
}

// view is what a transaction learns from its first statement.
type view struct {
	*directory
	paused bool
	// dbNow is the database's clock, read no earlier than ours read askedAt.
	dbNow, askedAt time.Time
}

func (s *Store) look(q *sqldb.Session) view {
	v := view{askedAt: time.Now()}
	if latest := s.latest.Load(); latest != nil {
		v.directory = latest.directory
	}
	var version int64
	found := q.Get(`SELECT config_version, paused, db_now() FROM zapyflow.state WHERE key = 1`).Scan(&version, &v.paused, &v.dbNow)
	if v.directory == nil || v.version != version || v.size() > maxCached {
		v.directory = &directory{version: version, since: v.askedAt, routes: map[string]*routes{}, endpoints: map[domain.Key]*storedEndpoint{}}
	}
	if found {
		s.latest.Store(&v)
	}
	return v
}

// assume is look without its round trip. It takes the latest view on trust, and
// makes the transaction lose a race if that turns out wrong. Since PostgreSQL
// logs each such loss, it trusts only a configuration that has been calm.
func (s *Store) assume(tx *sqldb.Session) view {
	latest, now := s.latest.Load(), time.Now()
	if s.db.Dialect() != sqldb.Postgres || latest == nil || now.Sub(latest.askedAt) > viewLife || now.Sub(latest.since) < viewLife {
		return s.look(tx)
	}
	tx.Exec(`SELECT zapyflow.start_again() FROM zapyflow.state WHERE key = 1 AND (config_version <> $1 OR paused <> $2)`, latest.version, latest.paused)
	return view{directory: latest.directory, paused: latest.paused, askedAt: now, dbNow: latest.dbNow.Add(now.Sub(latest.askedAt))}
}

// local converts a time of the database's clock to ours, erring on the early side.
func (v view) local(dbTime time.Time) time.Time { return v.askedAt.Add(dbTime.Sub(v.dbNow)) }

// configChanged empties every node's directory. It must be a transaction's last lock.
func configChanged(tx *sqldb.Session) {
	tx.Exec(`UPDATE zapyflow.state SET config_version = config_version + 1 WHERE key = 1`)
}

func (d *directory) size() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.routes) + len(d.endpoints)
}

// cached returns the entries for the keys, loading those that the cache lacks.
func cached[K comparable, V any](q *sqldb.Session, mu *sync.Mutex, cache map[K]*V, keys []K, load func([]K) map[K]*V) map[K]*V {
	found := make(map[K]*V, len(keys))
	var missing []K
	mu.Lock()
	for _, key := range keys {
		if _, seen := found[key]; !seen {
			if found[key] = cache[key]; found[key] == nil {
				missing = append(missing, key)
			}
		}
	}
	mu.Unlock()
	if len(missing) == 0 {
		return found
	}
	loaded := load(missing)
	if q.Err() == nil {
		mu.Lock()
		defer mu.Unlock()
		for key, value := range loaded {
			cache[key], found[key] = value, value
		}
	}
	return found
}

func (s *Store) routesOf(q *sqldb.Session, v view, workspaces []string) map[string]*routes {
	return cached(q, &v.mu, v.routes, workspaces, func(missing []string) map[string]*routes {
		var ids sqldb.Batch
		for _, id := range missing {
			ids.Add(id)
		}
		loaded := map[string]*routes{}
		var keys []domain.Key
		for row := range q.QueryEach(`SELECT id, key FROM zapyflow.workspaces WHERE id = $1 AND deleted_at = 0`, ids) {
			id, entry := "", &routes{}
			row.Scan(&id, &entry.workspace)
			loaded[id], keys = entry, append(keys, entry.workspace)
		}
		for _, endpoint := range s.queryEndpoints(q, `workspace_key = ANY($1) AND deleted_at = 0`, keys) {
			if entry := loaded[endpoint.WorkspaceID]; entry != nil {
				entry.endpoints = append(entry.endpoints, endpoint)
			}
		}
		return loaded
	})
}

func (s *Store) endpointsOf(q *sqldb.Session, v view, keys []domain.Key) map[domain.Key]*storedEndpoint {
	return cached(q, &v.mu, v.endpoints, keys, func(missing []domain.Key) map[domain.Key]*storedEndpoint {
		loaded := map[domain.Key]*storedEndpoint{}
		for _, endpoint := range s.queryEndpoints(q, `key = ANY($1)`, missing) {
			loaded[endpoint.Key] = endpoint
		}
		return loaded
	})
}

// SetPaused stops or starts sending on all nodes.
func (s *Store) SetPaused(ctx context.Context, paused bool) error {
	return s.write(ctx, func(tx *sqldb.Session) error {
		tx.Exec(`UPDATE zapyflow.state SET paused = $1 WHERE key = 1`, paused)
		return nil
	})
}

// Paused reports whether sending is paused.
func (s *Store) Paused(ctx context.Context) (bool, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (bool, error) { return s.look(q).paused, nil })
}
