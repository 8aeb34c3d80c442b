// Package store opens the database, keeps its schema up to date and runs transactions.
//
// The statements are in its parts: settings, queue and history. They take a Session, so one transaction can span
// them, and they decide nothing. Transactions take their locks in one order: rows of the outbox, a workspace,
// a bulk recovery, a broadcast or an erasure, fan-outs, endpoints by key, events by key, rows of the queue,
// workspaces' versions by key, and last the state row.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/fair"
	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/payload"
	"github.com/zapyflow/zapyflow/internal/store/settings"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

const (
	// OperationTimeout is how long a silent database can hold anything up.
	OperationTimeout = 8 * time.Second
	raceTries        = 5
)

// Session runs the statements of one read or one transaction.
type Session = sqldb.Session

// Options are what a store needs besides its database.
type Options struct {
	Keyring *keyring.Keyring
	Now     func() time.Time
	// MaxEventBytes is saved for the SQL functions, unless it is 0.
	MaxEventBytes int
	// HeaderPrefix is saved for them too, unless it is empty.
	HeaderPrefix string
	// Lease is saved for the other nodes, unless it is 0.
	Lease time.Duration
	// Log, unless nil, hears of sealed data that cannot be opened.
	Log *slog.Logger
}

// Store is safe for concurrent use, and any number may share one PostgreSQL.
type Store struct {
	// Endpoints and DataKeys hold the statements that need the encryption keys.
	Endpoints settings.EndpointTable
	DataKeys  settings.DataKeyTable
	// Payloads seals what goes into history, and opens what comes out.
	Payloads *payload.Keys
	// Presence says whether bulk work has to give way to small publishes.
	Presence          *fair.Presence
	OldestTransaction *OldestTransaction

	db               sqldb.DB
	now              func() time.Time
	keys             *domain.KeySource
	bulk, background *Store
}

// Open migrates the database and checks the encryption keys against it.
// The store takes the database over, and closes it if Open fails.
func Open(ctx context.Context, db sqldb.DB, options Options) (*Store, error) {
	s := &Store{
		Endpoints: settings.EndpointTable{Keyring: options.Keyring},
		DataKeys:  settings.DataKeyTable{Keyring: options.Keyring},
		Presence:  &fair.Presence{},
		db:        db,
		now:       options.Now,
	}
	s.OldestTransaction = &OldestTransaction{store: s}
	if err := migrate(ctx, db); err != nil {
		return nil, errors.Join(fmt.Errorf("preparing the database: %w", err), db.Close())
	}
	err := db.Write(ctx, func(tx *Session) (err error) {
		s.keys = domain.NewKeySource(settings.CountStart(tx))
		if options.MaxEventBytes > 0 {
			settings.SaveMaxEventBytes(tx, options.MaxEventBytes)
		}
		if options.Lease > 0 {
			settings.SaveShortestLease(tx, options.Lease)
		}
		if options.HeaderPrefix != "" {
			settings.SaveHeaderPrefix(tx, options.HeaderPrefix)
		}
		if _, err := settings.FindWorkspace(tx, domain.OperatorWorkspace); err != nil {
			settings.InsertWorkspace(tx, domain.Workspace{
				Key: s.NewKey(), ID: domain.OperatorWorkspace, Name: "Operator", Locale: domain.English,
			})
		}
		if err := s.Endpoints.CheckKeys(tx); err != nil {
			return err
		}
		s.DataKeys.GiveMissing(tx)
		if !s.IsRemote() {
			tx.Exec(`PRAGMA shrink_memory`) // of the pages that the migrations read
		}
		s.Payloads, err = s.DataKeys.LoadInstallationKeys(tx, options.Log)
		return err
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the database: %w", err), db.Close())
	}
	// On PostgreSQL a byte is also sent, logged and replicated, and the node's processor is not the database's.
	s.Payloads.OnlyZstd = !s.IsRemote()
	s.makeBulkViews()
	return s, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// IsRemote reports whether each query costs a round trip.
func (s *Store) IsRemote() bool { return s.db.Dialect() == sqldb.Postgres }

// Connections is how many sessions can read at once.
func (s *Store) Connections() int { return s.db.Connections() }

// EmptyLog drops what SQLite's log still holds of overwritten rows. A long reader keeps it from doing so.
func (s *Store) EmptyLog(ctx context.Context) (emptied bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, OperationTimeout)
	defer cancel()
	emptied, err = s.db.EmptyLog(ctx)
	return emptied && err == nil, Failure("emptying SQLite's log", err)
}

// Now is the clock that dates rows.
func (s *Store) Now() time.Time { return s.now() }

// NewKey returns a key dated now.
func (s *Store) NewKey() domain.Key { return s.keys.Next(s.now()) }

// NewKeyBlock returns the first of count keys that follow each other.
func (s *Store) NewKeyBlock(count int) domain.Key { return s.keys.Block(count, s.now()) }

// NewKeyAfter returns a key above one that any node may have made.
func (s *Store) NewKeyAfter(earlier domain.Key) domain.Key { return s.keys.After(earlier, s.now()) }

// Read runs queries outside any transaction. doing, such as "listing endpoints", goes into a failure's text.
func (s *Store) Read(ctx context.Context, doing string, work func(*Session) error) error {
	ctx, cancel := context.WithTimeout(ctx, OperationTimeout)
	defer cancel()
	return Failure(doing, s.db.Read(ctx, work))
}

// ReadForWrite is Read for what a write looks up before its transaction. A refusal ends that write,
// so it is decided again by Write: the reading may rest on a commit that a failover loses.
func (s *Store) ReadForWrite(ctx context.Context, doing string, work func(*Session) error) error {
	err := s.Read(ctx, doing, work)
	if _, failed := errors.AsType[failure](err); err == nil || failed {
		return err
	}
	return s.Write(ctx, doing, work)
}

// Write runs a transaction whose result, a refusal included, may be told to a caller.
// It runs work again after a lost race, so work must start afresh each time.
func (s *Store) Write(ctx context.Context, doing string, work func(*Session) error) error {
	return retryRaces(ctx, doing, s.db.Write, work)
}

// WriteUnconfirmed is Write for work that answers nobody. If it writes nothing, it waits for no disk or standby.
func (s *Store) WriteUnconfirmed(ctx context.Context, doing string, work func(*Session) error) error {
	return retryRaces(ctx, doing, s.db.WriteUnconfirmed, work)
}

type runFunc func(context.Context, func(*Session) error) error

func retryRaces(ctx context.Context, doing string, run runFunc, work func(*Session) error) error {
	ctx, cancel := context.WithTimeout(ctx, OperationTimeout)
	defer cancel()
	for try := 1; ; try++ {
		err := run(ctx, work)
		if !errors.Is(err, sqldb.ErrRace) || try == raceTries {
			return Failure(doing, err)
		}
	}
}

// Runner is one of a Store's ways to run a session, such as Read or Write.
type Runner func(ctx context.Context, doing string, work func(*Session) error) error

// Get runs work that has a result. After an error the result is zero.
func Get[T any](ctx context.Context, run Runner, doing string, work func(*Session) (T, error)) (T, error) {
	var result, none T
	err := run(ctx, doing, func(session *Session) (err error) {
		result, err = work(session)
		return err
	})
	if err != nil {
		return none, err
	}
	return result, nil
}
