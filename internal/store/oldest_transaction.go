package store

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// TransactionLook is how often a node looks for the oldest transaction.
const TransactionLook = 2 * time.Second

// OldestTransaction watches what keeps PostgreSQL from removing dead rows: an open or prepared transaction, or a
// replication slot. Only a privileged role may see when one began, so a node times how long it has seen the same.
type OldestTransaction struct {
	store *Store

	mu sync.Mutex
	// firstSeen holds the oldest few by their ids, so that the next in age is known when one ends.
	firstSeen map[string]time.Time
	age       time.Duration
}

// oldestTransactions leaves out autovacuum, which has no user, and what nothing has been written after.
// A transaction in another database counts only once it has written.
const oldestTransactions = `SELECT id::text FROM (
		SELECT backend_xid FROM pg_stat_activity
		UNION SELECT backend_xmin FROM pg_stat_activity
			WHERE usesysid IS NOT NULL AND coalesce(datname, current_database()) = current_database()
		UNION SELECT xmin FROM pg_replication_slots
		UNION SELECT transaction FROM pg_prepared_xacts) AS held (id)
	WHERE age(id) > 0 ORDER BY age(id) DESC LIMIT 8`

// Look is for PostgreSQL only.
func (o *OldestTransaction) Look(ctx context.Context) error {
	ids, err := Get(ctx, o.store.Read, "looking for old transactions", func(q *Session) ([]string, error) {
		return sqldb.Column[string](q, oldestTransactions), nil
	})
	if err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	now, before := o.store.Now(), o.firstSeen
	o.firstSeen, o.age = map[string]time.Time{}, 0
	for _, id := range ids {
		o.firstSeen[id] = cmp.Or(before[id], now)
		o.age = max(o.age, now.Sub(o.firstSeen[id]))
	}
	return nil
}

// Age is as of the latest look.
func (o *OldestTransaction) Age() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.age
}

// KeepsDeadRows reports whether it has lasted long enough for them to pile up.
func (o *OldestTransaction) KeepsDeadRows() bool { return o.Age() >= time.Second }
