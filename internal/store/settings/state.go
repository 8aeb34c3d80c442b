// Package settings holds the statements on configuration: workspaces, endpoints, the catalogue, portal links and
// the installation's switches.
package settings

import (
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// State is what holds for the whole installation.
type State struct {
	// Version rises with a change that may concern every workspace.
	Version int64
	Paused  bool
	// UpgradeUnfinished means that nodes of the previous release may still be running.
	UpgradeUnfinished bool
	// ShortestLease is that of the node that started last. No claim gives a shorter one, but for an endpoint's own.
	ShortestLease time.Duration
	Clock         DatabaseClock
}

// DatabaseClock is one reading of the clock that leases and rate limits go by.
type DatabaseClock struct {
	// Now was read no earlier than our own clock read AskedAt.
	Now, AskedAt time.Time
}

// Local converts a time of the database's clock to ours, erring on the early side.
func (c DatabaseClock) Local(databaseTime time.Time) time.Time {
	return c.AskedAt.Add(databaseTime.Sub(c.Now))
}

// Advanced estimates the reading at a later time of our own clock.
func (c DatabaseClock) Advanced(to time.Time) DatabaseClock {
	return DatabaseClock{Now: c.Now.Add(to.Sub(c.AskedAt)), AskedAt: to}
}

const stateColumns = `s.version, s.paused, s.upgrade_unfinished, s.shortest_lease, db_now()`

// ReadState reads the state and the database's clock.
func ReadState(q *sqldb.Session) State {
	s := State{Clock: DatabaseClock{AskedAt: time.Now()}}
	q.Get(`SELECT `+stateColumns+` FROM zapyflow.state s WHERE key = 1`).
		Scan(&s.Version, &s.Paused, &s.UpgradeUnfinished, &s.ShortestLease, &s.Clock.Now)
	return s
}

// RequireFinishedUpgrade refuses the use of a setting that nodes of the previous release would ignore.
func RequireFinishedUpgrade(q *sqldb.Session, setting string) error {
	if ReadState(q).UpgradeUnfinished {
		return domain.UpgradeUnfinished(setting)
	}
	return nil
}

// SetPaused stops or starts sending on all nodes.
func SetPaused(tx *sqldb.Session, paused bool) {
	tx.Exec(`UPDATE zapyflow.state SET paused = $1 WHERE key = 1`, paused)
}

// RaiseStateVersion outdates every node's schemas and all of its snapshots. It must be a transaction's last lock.
func RaiseStateVersion(tx *sqldb.Session) {
	tx.Exec(`UPDATE zapyflow.state SET version = version + 1 WHERE key = 1`)
}

// CountStart returns a number that differs for each start of a node.
func CountStart(tx *sqldb.Session) (starts int64) {
	tx.Get(`UPDATE zapyflow.state SET starts = starts + 1 WHERE key = 1 RETURNING starts`).Scan(&starts)
	return starts
}

// SaveMaxEventBytes tells the SQL functions the limit.
func SaveMaxEventBytes(tx *sqldb.Session, limit int) {
	tx.Exec(`UPDATE zapyflow.state SET max_event_bytes = $1 WHERE key = 1`, limit)
}

// SaveShortestLease sets State.ShortestLease.
func SaveShortestLease(tx *sqldb.Session, length time.Duration) {
	tx.Exec(`UPDATE zapyflow.state SET shortest_lease = $1 WHERE key = 1`, length)
}

// SaveHeaderPrefix tells the SQL functions which headers an event may not set.
func SaveHeaderPrefix(tx *sqldb.Session, prefix string) {
	tx.Exec(`UPDATE zapyflow.state SET header_prefix = $1 WHERE key = 1`, prefix)
}
