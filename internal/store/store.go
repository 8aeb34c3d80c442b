// Package store keeps everything in SQLite or PostgreSQL, and makes each change
// of state in one short transaction.
//
// Transactions take their locks in one order: the outbox, a workspace,
// endpoints by key, rows of the queue, and last the state row.
package store

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

const (
	// operationTimeout is how long a silent database can hold anything up.
	operationTimeout = 8 * time.Second
	// chunkRows bounds the transactions of background work.
	chunkRows = 500
	raceTries = 5
)

// Names of the locks that span all nodes.
const (
	migrationLock = iota + 1
	outboxLock
)

// Options are the rules that the store applies inside its transactions.
type Options struct {
	Keyring      *keyring.Keyring
	Now          func() time.Time
	Schedule     domain.Schedule
	DisableAfter int
	// Lease is how long a node owns a delivery that it has taken.
	Lease time.Duration
	// MaxEventBytes is saved for the SQL functions, unless it is 0.
	MaxEventBytes int
}

// Store is safe for concurrent use, and any number may share one PostgreSQL.
type Store struct {
	db       sqldb.DB
	options  Options
	keys     *domain.KeySource
	latest   atomic.Pointer[view]
	activity activityBuffer
}

// Open migrates the database and checks the encryption keys against it.
// The store takes the database over, and closes it if Open fails.
func Open(ctx context.Context, db sqldb.DB, options Options) (*Store, error) {
	s := &Store{db: db, options: options}
	err := migrate(ctx, db)
	if err == nil {
		err = db.Write(ctx, s.start)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

func (s *Store) start(tx *sqldb.Session) error {
	var starts int64
	tx.Get(`UPDATE zapyflow.state SET starts = starts + 1 WHERE key = 1 RETURNING starts`).Scan(&starts)
	s.keys = domain.NewKeySource(starts)
	if s.options.MaxEventBytes > 0 {
		tx.Exec(`UPDATE zapyflow.state SET max_event_bytes = $1 WHERE key = 1`, s.options.MaxEventBytes)
	}
	if _, err := findWorkspace(tx, domain.OperatorWorkspace, ""); err != nil {
		insertWorkspace(tx, domain.Workspace{Key: s.newKey(), ID: domain.OperatorWorkspace, Name: "Operator", Locale: domain.English})
	}
	return s.checkKeys(tx)
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.read(ctx, func(q *sqldb.Session) error {
		s.look(q)
		return nil
	})
}

func (s *Store) newKey() domain.Key { return s.keys.Next(s.options.Now()) }

func (s *Store) read(ctx context.Context, work func(*sqldb.Session) error) error {
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	return unavailable(s.db.Read(ctx, work))
}

// write runs work again if it loses a race, so work must start afresh each time.
func (s *Store) write(ctx context.Context, work func(*sqldb.Session) error) error {
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	for try := 1; ; try++ {
		if err := s.db.Write(ctx, work); !errors.Is(err, sqldb.ErrRace) || try == raceTries {
			return unavailable(err)
		}
	}
}

// fetch is read for work that has a result.
func fetch[T any](ctx context.Context, s *Store, work func(*sqldb.Session) (T, error)) (result T, err error) {
	err = s.read(ctx, func(q *sqldb.Session) (err error) {
		result, err = work(q)
		return err
	})
	return result, err
}

// transact is write for work that has a result.
func transact[T any](ctx context.Context, s *Store, work func(*sqldb.Session) (T, error)) (result T, err error) {
	err = s.write(ctx, func(tx *sqldb.Session) (err error) {
		result, err = work(tx)
		return err
	})
	return result, err
}

// ErrUnavailable is what callers are told of any failure of the database.
var ErrUnavailable = domain.Errorf(domain.KindUnavailable, domain.CodeUnavailable,
	"the store cannot take this now; try again, and give a publish the same id")

func unavailable(err error) error {
	if _, refusal := errors.AsType[*domain.Error](err); err == nil || refusal {
		return err
	}
	return outage{err}
}

// outage reads as its cause in a log, and unwraps to ErrUnavailable for the caller.
type outage struct{ cause error }

func (o outage) Error() string   { return o.cause.Error() }
func (o outage) Unwrap() []error { return []error{ErrUnavailable, o.cause} }
