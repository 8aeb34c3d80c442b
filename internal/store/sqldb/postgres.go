package sqldb

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// postgresSettings apply to the session if $1 is false, and else to the transaction.
//
// Every statement of ours is a short walk of an index, so the planner is left no
// other choice: the queue can grow a thousandfold between two looks at its statistics.
// The timeouts take a frozen node's locks away well within a lease's grace.
const postgresSettings = `SELECT set_config(name, value, $1) FROM (VALUES
	('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_hashjoin', 'off'),
	('enable_mergejoin', 'off'), ('jit', 'off'), ('plan_cache_mode', 'force_generic_plan'),
	('idle_in_transaction_session_timeout', '4s'), ('tcp_user_timeout', '4s'),
	('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'))) AS settings (name, value)`

const defaultPostgresConns = 10

// ErrBadURL hides the driver's message, which can quote the password.
var ErrBadURL = errors.New("not a PostgreSQL URL such as postgres://user:password@host:5432/database")

type postgresDB struct {
	pool *pgxpool.Pool
	// pooled is set behind PgBouncer or its like, where nothing outlasts a transaction.
	pooled bool
}

// OpenPostgres connects, directly or through a pooler in transaction mode.
func OpenPostgres(ctx context.Context, url string) (DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, ErrBadURL
	}
	if plain, err := pgx.ParseConfig(url); err == nil && plain.RuntimeParams["pool_max_conns"] == "" {
		config.MaxConns = defaultPostgresConns
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "zapyflow"
	}
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"

	db := &postgresDB{}
	if db.pooled, err = behindPooler(ctx, config.ConnConfig); err != nil {
		return nil, err
	}
	if db.pooled {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	} else {
		config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
			ctx, cancel := context.WithTimeout(ctx, config.ConnConfig.ConnectTimeout)
			defer cancel()
			_, err := conn.Exec(ctx, postgresSettings, false)
			return err
		}
	}
	db.pool, err = pgxpool.NewWithConfig(ctx, config)
	return db, err
}

// behindPooler relies on a pooler greeting each client with a process id of its own making.
func behindPooler(ctx context.Context, config *pgx.ConnConfig) (bool, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	var pid uint32
	var version int
	err = conn.QueryRow(ctx, "SELECT pg_backend_pid(), current_setting('server_version_num')::int", pgx.QueryExecModeExec).Scan(&pid, &version)
	if err == nil && version < 150000 {
		err = errors.New("PostgreSQL 15 or later is needed")
	}
	return pid != conn.PgConn().PID(), err
}

func (*postgresDB) Dialect() Dialect { return Postgres }

func (db *postgresDB) use(ctx context.Context, work func(*postgresConn) error) error {
	conn, err := db.pool.Acquire(ctx)
	if err == nil {
		// The pool closes a connection that comes back broken or inside a transaction.
		defer conn.Release()
		err = work(&postgresConn{ctx: ctx, conn: conn.Conn(), pooled: db.pooled})
	}
	if err != nil && conn != nil && conn.Conn().IsClosed() && !errors.Is(ctx.Err(), context.Canceled) {
		// What cut or silenced one connection has likely done so to the rest,
		// and finding that out one by one would cost a failure each.
		db.pool.Reset()
	}
	return err
}

func (db *postgresDB) Read(ctx context.Context, work func(*Session) error) error {
	return db.use(ctx, func(conn *postgresConn) error { return runSession(conn, work) })
}

func (db *postgresDB) Write(ctx context.Context, work func(*Session) error) error {
	return db.use(ctx, func(conn *postgresConn) error {
		conn.begin()
		err := runSession(conn, work)
		if err == nil {
			conn.pending.Queue("COMMIT")
			err = conn.flush()
		}
		if err != nil && conn.conn.PgConn().TxStatus() != 'I' {
			_, _ = conn.conn.Exec(ctx, "ROLLBACK")
		}
		return err
	})
}

func (db *postgresDB) Close() error {
	db.pool.Close()
	return nil
}
