package sqldb

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const (
	sqliteReaders = 4

	busyTimeout   = `PRAGMA busy_timeout = 5000;`
	commonPragmas = busyTimeout + `PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;`
	// The page size holds for a new file. Pages of 4 KiB would take two typical sealed bodies and waste a quarter.
	writerPragmas = `PRAGMA page_size = 8192;
		PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
		PRAGMA secure_delete = FAST; PRAGMA cache_size = -16000; PRAGMA journal_size_limit = 67108864;
		PRAGMA wal_autocheckpoint = 4000;`
	// The last one reads, and so opens the log.
	readerPragmas = `PRAGMA query_only = ON; PRAGMA cache_size = -1000; PRAGMA user_version;`
)

// sqliteDB has one writer and a few readers. All are opened at the start, so
// that running out of file descriptors later cannot stop the store.
type sqliteDB struct {
	writer, readers *sqlitePool
	close           sync.Once
	health          *writeHealth
}

func sqliteDSN(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("finding the database's path: %w", err)
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return address.String(), nil
}

// OpenSQLite opens the file, or creates it readable by its owner only.
func OpenSQLite(path string) (DB, error) {
	// SQLite gives its side files the permissions of this one.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, fmt.Errorf("creating the database: %w", err)
	}
	dsn, err := sqliteDSN(path)
	if err != nil {
		return nil, err
	}
	db := &sqliteDB{health: newWriteHealth()}
	if db.writer, err = openSQLitePool(1, dsn, writerPragmas); err != nil {
		return nil, err
	}
	if db.readers, err = openSQLitePool(sqliteReaders, dsn, readerPragmas); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (*sqliteDB) Dialect() Dialect { return SQLite }

func (*sqliteDB) Connections() int { return sqliteReaders }

func (*sqliteDB) Encoding() string { return UTF8 }

func (db *sqliteDB) Read(ctx context.Context, work func(*Session) error) error {
	return db.readers.borrow(ctx, func(conn *sqliteConn) error {
		conn.ctx = ctx
		return runSession(conn, work)
	})
}

// Write gives up only while it waits for its turn: transactions are short.
func (db *sqliteDB) Write(ctx context.Context, work func(*Session) error) error {
	return db.writer.borrow(ctx, func(conn *sqliteConn) error {
		committed := false
		defer func() {
			if !committed {
				// This fails when SQLite has rolled back by itself, as it may on a full disk.
				_ = conn.exec("ROLLBACK")
			}
		}()
		err := conn.exec("BEGIN IMMEDIATE")
		if err == nil {
			err = runSession(conn, work)
		}
		if err == nil {
			err = conn.exec("COMMIT")
		}
		committed = err == nil
		return db.health.note(err)
	})
}

// WriteUnconfirmed is Write, because SQLite shows a commit only once it is durable.
func (db *sqliteDB) WriteUnconfirmed(ctx context.Context, work func(*Session) error) error {
	return db.Write(ctx, work)
}

func (db *sqliteDB) CheckWritable(ctx context.Context) error {
	var version int
	err := db.Read(ctx, func(q *Session) error {
		q.Get("PRAGMA user_version").Scan(&version)
		return nil
	})
	if err != nil {
		return err
	}
	return db.health.check(ctx, false, func() error {
		return db.Write(ctx, func(tx *Session) error {
			// This writes a page and changes nothing.
			tx.Script(fmt.Sprint("PRAGMA user_version = ", version))
			return nil
		})
	})
}

func (db *sqliteDB) Close() (err error) {
	db.close.Do(func() { err = errors.Join(db.readers.close(), db.writer.close()) })
	return err
}

// BackupSQLite writes a consistent copy of a database, which may be in use, to an empty or new file.
func BackupSQLite(ctx context.Context, path, copyPath string) error {
	dsn, err := sqliteDSN(path)
	if err != nil {
		return err
	}
	conn, err := openSQLiteConn(dsn+"?mode=rw", "")
	if err != nil {
		return err
	}
	conn.ctx = ctx
	return errors.Join(conn.run("VACUUM INTO $1", Batch{{copyPath}}, false, nil), conn.close())
}
