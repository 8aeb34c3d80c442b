package sqldb

import (
	"context"
	"errors"
)

// EmptyLog holds the writer, so it waits only briefly for readers.
func (db *sqliteDB) EmptyLog(ctx context.Context) (emptied bool, err error) {
	err = db.writer.borrow(ctx, func(conn *sqliteConn) error {
		err := runSession(conn, func(s *Session) error {
			var blocked bool
			var frames, copied int
			s.Script("PRAGMA busy_timeout = 50")
			emptied = s.Get("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&blocked, &frames, &copied) && !blocked
			return nil
		})
		return errors.Join(err, conn.script(busyTimeout))
	})
	return emptied, err
}

// EmptyLog has nothing to do: PostgreSQL recycles its own.
func (*postgresDB) EmptyLog(context.Context) (bool, error) { return true, nil }
