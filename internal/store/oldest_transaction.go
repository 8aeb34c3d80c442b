package store

import (
	"context"
	"sync"
	"time"
)

// TransactionLook is how often a node looks for the oldest transaction.
const TransactionLook = 2 * time.Second

// OldestTransaction watches what keeps PostgreSQL from removing dead rows: an open or prepared transaction, or a
// replication slot. Only a privileged role may see when one began, so a node times how long it has seen the same.
type OldestTransaction struct {
	store *Store

	mu sync.Mutex
	// id is empty if there was none at the latest look.
	id            string
	since, seenAt time.Time
}

// oldestTransaction leaves out autovacuum, which has no user, and what nothing has been written after.
// A transaction in another database counts only once it has written.
const oldestTransaction = `SELECT id::text FROM (
		SELECT backend_xid FROM pg_stat_activity
		UNION ALL SELECT backend_xmin FROM pg_stat_activity
			WHERE usesysid IS NOT NULL AND coalesce(datname, current_database()) = current_database()
		UNION ALL SELECT xmin FROM pg_replication_slots
		UNION ALL SELECT transaction FROM pg_prepared_xacts) AS held (id)
	WHERE age(id) > 0 ORDER BY age(id) DESC LIMIT 1`

// Look is for PostgreSQL only.
func (o *OldestTransaction) Look(ctx context.Context) error {
	id, err := Get(ctx, o.store.Read, "looking for old transactions", func(q *Session) (id string, _ error) {
		q.Get(oldestTransaction).Scan(&id)
		return id, nil
	})
	if err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.seenAt = o.store.Now()
	if id != o.id || id == "" {
		o.id, o.since = id, o.seenAt
	}
	return nil
}

// Age is as of the latest look.
func (o *OldestTransaction) Age() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.seenAt.Sub(o.since)
}

// KeepsDeadRows reports whether it has lasted long enough for them to pile up.
func (o *OldestTransaction) KeepsDeadRows() bool { return o.Age() >= time.Second }
