package sqldb

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

var errClosed = errors.New("the database is closed")

// sqlitePool lends the connection that came back last, so that an idle node fills the caches of only one.
type sqlitePool struct {
	// turns holds a token for each idle connection. It is first come, first served, and waiting can be given up.
	turns  chan struct{}
	opened int

	mu   sync.Mutex
	idle []*sqliteConn
}

// openSQLitePool must be closed, also after an error.
func openSQLitePool(size int, dsn, pragmas string) (*sqlitePool, error) {
	p := &sqlitePool{turns: make(chan struct{}, size)}
	for ; p.opened < size; p.opened++ {
		conn, err := openSQLiteConn(dsn, pragmas)
		if err != nil {
			return p, err
		}
		p.giveBack(conn)
	}
	return p, nil
}

func (p *sqlitePool) borrow(ctx context.Context, use func(*sqliteConn) error) error {
	select {
	case _, open := <-p.turns:
		if !open {
			return errClosed
		}
		conn := p.take()
		defer p.giveBack(conn)
		return use(conn)
	case <-ctx.Done():
		return fmt.Errorf("waiting for SQLite: %w", ctx.Err())
	}
}

// take needs a turn.
func (p *sqlitePool) take() *sqliteConn {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	conn := p.idle[last]
	p.idle = p.idle[:last]
	return conn
}

func (p *sqlitePool) giveBack(conn *sqliteConn) {
	p.mu.Lock()
	p.idle = append(p.idle, conn)
	p.mu.Unlock()
	p.turns <- struct{}{}
}

// close waits for the connections that are in use.
func (p *sqlitePool) close() error {
	var errs []error
	for range p.opened {
		<-p.turns
		errs = append(errs, p.take().close())
	}
	close(p.turns)
	return errors.Join(errs...)
}
