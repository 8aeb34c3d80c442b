package store

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/fair"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// How many transactions of bulk work may run, or wait for the database, at once. On SQLite any other write then waits
// for at most one of them, and on PostgreSQL it finds a connection.
const (
	sqliteBulkPlaces   = 1
	postgresBulkPlaces = 3
)

const maxBulkRest = 250 * time.Millisecond

// InBulk returns the same store for large work, whose transactions take turns so that small ones can pass them.
func (s *Store) InBulk() *Store { return s.bulk }

// InBackground is InBulk with half the rest after each transaction, for work whose task sets its own.
func (s *Store) InBackground() *Store { return s.background }

func (s *Store) makeBulkViews() {
	places := sqliteBulkPlaces
	if s.IsRemote() {
		places = postgresBulkPlaces
	}
	s.bulk, s.background = &Store{}, &Store{}
	*s.bulk, *s.background = *s, *s
	shared := make(chan struct{}, places)
	s.bulk.db = bulkDB{DB: s.db, places: shared, presence: s.Presence, workPerRest: 1}
	s.background.db = bulkDB{DB: s.db, places: shared, presence: s.Presence, workPerRest: 2}
}

type bulkDB struct {
	sqldb.DB
	places      chan struct{}
	presence    *fair.Presence
	workPerRest int
}

func (b bulkDB) Write(ctx context.Context, work func(*Session) error) error {
	return b.inTurn(ctx, b.DB.Write, work)
}

func (b bulkDB) WriteUnconfirmed(ctx context.Context, work func(*Session) error) error {
	return b.inTurn(ctx, b.DB.WriteUnconfirmed, work)
}

func (b bulkDB) inTurn(ctx context.Context, run runFunc, work func(*Session) error) error {
	select {
	case b.places <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	startedAt := time.Now()
	err := run(ctx, work)
	leave := func() { <-b.places }
	if b.presence.Anyone(startedAt) {
		// A transaction cannot be interrupted, so small publishes get the time between two.
		rest := b.presence.Stretch(time.Since(startedAt) / time.Duration(b.workPerRest))
		time.AfterFunc(min(rest, maxBulkRest), leave)
	} else {
		leave()
	}
	return err
}
