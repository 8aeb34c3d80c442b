package sqldb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// NodeFormat is the setting zapyflow.node_format, by which triggers tell a node's release. The first one sets none.
const NodeFormat = "2"

// postgresSettings apply to the session if $1 is false, and else to the transaction.
//
// Every statement of ours is a short walk of an index, so the planner is left no
// other choice: the queue can grow a thousandfold between two looks at its statistics.
// A high cost for each row makes it pick the index that passes the fewest, even by old
// statistics. That cost must not make it start parallel workers.
// The timeouts take a frozen node's locks away well within a lease's grace.
// A warning is the only sign of a commit that no standby confirmed.
const postgresSettings = `SELECT set_config(name, value, $1) FROM (VALUES
	('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_hashjoin', 'off'),
	('enable_mergejoin', 'off'), ('jit', 'off'), ('plan_cache_mode', 'force_generic_plan'),
	('cpu_tuple_cost', '1'), ('max_parallel_workers_per_gather', '0'),
	('idle_in_transaction_session_timeout', '4s'), ('tcp_user_timeout', '4s'),
	('default_transaction_isolation', 'read committed'),
	('client_min_messages', 'warning'), ('zapyflow.node_format', '` + NodeFormat + `'),
	('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'))) AS settings (name, value)`

const (
	defaultPostgresConns  = 16
	defaultConnectTimeout = 5 * time.Second
	oldestPostgres        = 150000
)

// ErrBadURL hides the driver's message, which can quote the password.
var ErrBadURL = errors.New("not a PostgreSQL URL such as postgres://user:password@host:5432/database")

var errBadTLS = errors.New("sslmode is unknown, or sslrootcert, sslcert or sslkey names no usable PEM file")

type postgresDB struct {
	pool *pgxpool.Pool
	// pooled is set behind PgBouncer or its like, where nothing outlasts a transaction.
	pooled   bool
	encoding string
	health   *writeHealth
}

// OpenPostgres connects, directly or through a pooler in transaction mode.
func OpenPostgres(ctx context.Context, url string) (DB, error) {
	config, err := postgresConfig(url)
	if err != nil {
		return nil, err
	}
	db := &postgresDB{health: newWriteHealth()}
	if err := db.inspect(ctx, config.ConnConfig); err != nil {
		return nil, err
	}
	if db.pooled {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	} else {
		config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
			ctx, cancel := context.WithTimeout(ctx, config.ConnConfig.ConnectTimeout)
			defer cancel()
			if _, err := conn.Exec(ctx, postgresSettings, false); err != nil {
				return fmt.Errorf("setting up a session: %w", err)
			}
			return nil
		}
	}
	if db.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, fmt.Errorf("making the pool of connections: %w", err)
	}
	return db, nil
}

// CheckPostgresURL says what is wrong with a URL or the files that it names, and connects to nothing.
func CheckPostgresURL(url string) error {
	_, err := postgresConfig(url)
	return err
}

func postgresConfig(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, explainBadURL(err)
	}
	if plain, err := pgx.ParseConfig(url); err == nil && plain.RuntimeParams["pool_max_conns"] == "" {
		config.MaxConns = defaultPostgresConns
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = defaultConnectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "zapyflow"
	}
	conn.RuntimeParams["client_encoding"] = UTF8
	conn.OnNotice = noteCancelledWait
	if conn.ValidateConnect == nil {
		// A connection to a replica would stay in the pool long after the address has moved on.
		conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	}
	return config, nil
}

// explainBadURL passes on only what cannot quote the password.
func explainBadURL(err error) error {
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("reading the file of sslrootcert, sslcert, sslkey or service: %w", file)
	}
	if strings.Contains(err.Error(), "failed to configure TLS") {
		return errBadTLS
	}
	return ErrBadURL
}

// inspect relies on a pooler greeting each client with a process id of its own making.
func (db *postgresDB) inspect(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err // It says what was being done, and where.
	}
	defer conn.Close(ctx)
	const query = `SELECT pg_backend_pid(), current_setting('server_version_num')::int,
		current_setting('server_encoding')`
	var pid uint32
	var version int
	if err := conn.QueryRow(ctx, query, pgx.QueryExecModeExec).Scan(&pid, &version, &db.encoding); err != nil {
		return fmt.Errorf("asking PostgreSQL for its version: %w", err)
	}
	if version < oldestPostgres {
		return errors.New("PostgreSQL 15 or later is needed")
	}
	db.pooled = pid != conn.PgConn().PID()
	return nil
}

func (*postgresDB) Dialect() Dialect { return Postgres }

func (db *postgresDB) Connections() int { return int(db.pool.Stat().MaxConns()) }

func (db *postgresDB) Encoding() string { return db.encoding }

func (db *postgresDB) use(ctx context.Context, work func(*postgresConn) error) error {
	conn, err := db.pool.Acquire(ctx)
	if err != nil {
		return fmt.Errorf("getting a connection: %w", classifyPostgres(err, db.encoding))
	}
	// The pool closes a connection that comes back broken or inside a transaction.
	defer conn.Release()
	err = work(&postgresConn{ctx: ctx, conn: conn.Conn(), db: db})
	broken := err != nil && conn.Conn().IsClosed() && !errors.Is(ctx.Err(), context.Canceled)
	if broken || errors.Is(err, errReadOnly) {
		// What cut, silenced or demoted one connection has likely done so to the rest,
		// and finding that out one by one would cost a failure each.
		db.pool.Reset()
	}
	return err
}

func (db *postgresDB) Read(ctx context.Context, work func(*Session) error) error {
	return db.use(ctx, func(conn *postgresConn) error { return runSession(conn, work) })
}

func (db *postgresDB) Write(ctx context.Context, work func(*Session) error) error {
	return db.health.note(db.use(ctx, func(conn *postgresConn) error { return conn.transactConfirmed(work) }))
}

func (db *postgresDB) WriteUnconfirmed(ctx context.Context, work func(*Session) error) error {
	return db.health.note(db.use(ctx, func(conn *postgresConn) error { return conn.transact(work) }))
}

// CheckWritable tries a commit where there are synchronous standbys, since only a privileged role may see their state.
func (db *postgresDB) CheckWritable(ctx context.Context) error {
	var readOnly, standbys string
	err := db.Read(ctx, func(q *Session) error {
		q.Get(`SELECT current_setting('transaction_read_only'), current_setting('synchronous_standby_names')
			FROM zapyflow.migrations WHERE version = 1`).Scan(&readOnly, &standbys)
		if readOnly == "on" {
			return errReadOnly
		}
		return nil
	})
	if err != nil {
		return err
	}
	return db.health.check(ctx, standbys != "", func() error {
		return db.Write(ctx, func(*Session) error { return nil })
	})
}

func (db *postgresDB) Close() error {
	db.pool.Close()
	return nil
}
