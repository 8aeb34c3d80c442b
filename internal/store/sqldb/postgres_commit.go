package sqldb

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A commit whose wait for the synchronous standby is given up becomes visible all the same, and a failover can
// still lose it. Whoever reads it must not vouch for it. Standbys confirm the log in order, so a later commit that
// is confirmed vouches for all that was visible before. But PostgreSQL waits only if a transaction has written to
// the log. logSomething sees to that with a shared row lock, which changes nothing and holds up nobody.
const logSomething = `SELECT FROM zapyflow.migrations WHERE version = 1 FOR KEY SHARE`

var errUnconfirmed = errors.New("the wait for the synchronous standby was cancelled, so a failover may lose the commit")

// waitCancelled is a key of a connection's custom data.
const waitCancelled = "zapyflow.wait_cancelled"

// noteCancelledWait goes by the routine's name: the warning has no code of its own, and its text is translated.
func noteCancelledWait(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" {
		conn.CustomData()[waitCancelled] = true
	}
}

// surelyWrites spares an ordinary publish the lock. Having a transaction id would be no proof:
// a DELETE that loses its row to another gets one, and logs nothing.
func surelyWrites(sql string) bool {
	switch verb, _, _ := strings.Cut(sql, " "); verb {
	case "INSERT":
		return !strings.Contains(sql, "SELECT") && !strings.Contains(sql, "CONFLICT")
	case "CREATE", "DROP":
		return !strings.Contains(sql, "EXISTS")
	}
	return false
}

func (c *postgresConn) transact(work func(*Session) error) error {
	c.begin()
	err := runSession(c, work)
	if err == nil {
		err = c.commit()
	}
	if err != nil && c.conn.PgConn().TxStatus() != 'I' {
		// If this fails too, the pool closes the connection.
		_, _ = c.conn.Exec(c.ctx, "ROLLBACK")
	}
	return err
}

func (c *postgresConn) commit() error {
	notes := c.conn.PgConn().CustomData()
	delete(notes, waitCancelled)
	if c.conn.PgConn().TxStatus() == 'I' && !c.db.pooled {
		// Nothing has been sent yet, and statements that travel together are one transaction without a BEGIN.
		c.pending.QueuedQueries = c.pending.QueuedQueries[1:]
	} else {
		c.pending.Queue("COMMIT")
	}
	if err := c.flush(); err != nil {
		return err
	}
	if _, cancelled := notes[waitCancelled]; cancelled {
		return errUnconfirmed
	}
	return nil
}

func (c *postgresConn) transactConfirmed(work func(*Session) error) error {
	refused := false
	err := c.transact(func(tx *Session) error {
		err := work(tx)
		refused = err != nil && tx.Err() == nil
		if err == nil && !c.wrote {
			tx.Exec(logSomething)
		}
		return err
	})
	if refused {
		return c.confirmRefusal(err)
	}
	return err
}

// confirmRefusal follows a rollback with an empty commit, because "it is not there" also rests on what was read.
func (c *postgresConn) confirmRefusal(refusal error) error {
	err := c.transactConfirmed(func(*Session) error { return nil })
	if err == nil || hasCode(err, undefinedTable, classNoSchema) {
		// Before the first migration there is nothing that could be lost.
		return refusal
	}
	return fmt.Errorf("confirming what was read: %w", err)
}

func (c *postgresConn) begin() {
	c.inTransaction, c.wrote, c.pending = true, false, pgx.Batch{}
	c.pending.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	if c.db.pooled {
		c.pending.Queue(postgresSettings, true)
	}
}
