package sqldb

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// postgresConn holds back statements that return nothing, and sends them in
// one round trip with the next query or the commit.
type postgresConn struct {
	ctx           context.Context
	conn          *pgx.Conn
	pooled        bool
	inTransaction bool
	pending       pgx.Batch
}

func (c *postgresConn) begin() {
	c.inTransaction = true
	c.pending.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	if c.pooled {
		c.pending.Queue(postgresSettings, true)
	}
}

func (c *postgresConn) run(sql string, rows [][]driver.Value, batch bool, yield func([]driver.Value) bool) error {
	if c.pooled && !c.inTransaction {
		// Statements sent together share an implicit transaction.
		c.pending.Queue(postgresSettings, true)
	}
	// Unpacking arrays costs more than a lone row's own work.
	batch = batch && len(rows) > 1
	args := make([]any, len(rows[0]))
	for i, first := range rows[0] {
		if args[i] = first; batch {
			args[i] = columnOf(rows, i)
		}
	}
	queued := c.pending.Queue(translatePostgres(sql, rows[0], batch), args...)
	if yield == nil {
		return nil
	}
	queued.Query(func(result pgx.Rows) error {
		var row []driver.Value
		for result.Next() {
			values, err := result.Values()
			if err != nil {
				return err
			}
			row = row[:0]
			for _, value := range values {
				row = append(row, value)
			}
			if !yield(row) {
				break
			}
		}
		result.Close()
		return result.Err()
	})
	return c.flush()
}

func (c *postgresConn) flush() error {
	batch := c.pending
	c.pending = pgx.Batch{}
	return classifyPostgres(c.conn.SendBatch(c.ctx, &batch).Close())
}

func (c *postgresConn) script(sql string) error {
	if err := c.flush(); err != nil {
		return err
	}
	_, err := c.conn.PgConn().Exec(c.ctx, sql).ReadAll()
	return err
}

// lockSpace, "zapy" in ASCII, keeps our advisory locks apart from those of an application in the same database.
const lockSpace = 0x7a617079

func (c *postgresConn) serialize(lock int64) error {
	c.pending.Queue("SELECT pg_advisory_xact_lock($1, $2)", lockSpace, lock)
	return nil
}

func columnOf(rows [][]driver.Value, i int) any {
	switch rows[0][i].(type) {
	case int64:
		return typedColumn[int64](rows, i)
	case string:
		return typedColumn[string](rows, i)
	default:
		return typedColumn[[]byte](rows, i)
	}
}

func typedColumn[T any](rows [][]driver.Value, i int) []T {
	column := make([]T, len(rows))
	for n, row := range rows {
		column[n] = row[i].(T)
	}
	return column
}

type translationKey struct {
	sql   string
	batch bool
}

var (
	translations sync.Map
	parameter    = regexp.MustCompile(`\$(\d+)`)
	valuesClause = regexp.MustCompile(`VALUES \(([^)]*)\)`)
)

func translatePostgres(sql string, sample []driver.Value, batch bool) string {
	key := translationKey{sql, batch}
	if known, ok := translations.Load(key); ok {
		return known.(string)
	}
	translated := strings.ReplaceAll(sql, "db_now()", "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint")
	if batch {
		translated = widen(translated, sample)
	}
	translations.Store(key, translated)
	return translated
}

// widen turns a statement for one row into one that takes an array for each parameter.
func widen(sql string, sample []driver.Value) string {
	var arrays, names []string
	for i, value := range sample {
		element := "bytea"
		switch value.(type) {
		case int64:
			element = "bigint"
		case string:
			element = "text"
		}
		arrays = append(arrays, fmt.Sprintf("$%d::%s[]", i+1, element))
		names = append(names, fmt.Sprintf("arg%d", i+1))
	}
	source := fmt.Sprintf("unnest(%s) AS args (%s)", strings.Join(arrays, ", "), strings.Join(names, ", "))
	sql = parameter.ReplaceAllString(sql, "args.arg$1")

	switch {
	case strings.HasPrefix(sql, "INSERT"):
		at := valuesClause.FindStringSubmatchIndex(sql)
		return sql[:at[0]] + "SELECT " + sql[at[2]:at[3]] + " FROM " + source + sql[at[1]:]
	case strings.HasPrefix(sql, "UPDATE"):
		// The second condition keeps a plan made for an empty table from reading a full one.
		return strings.Replace(sql, "WHERE", "FROM "+source+" WHERE key = ANY($1) AND", 1)
	default:
		// OFFSET 0 makes it one look-up for each row, whatever the statistics say.
		return "SELECT found.* FROM " + source + " CROSS JOIN LATERAL (SELECT * FROM (" + sql + ") AS one OFFSET 0) AS found"
	}
}

func classifyPostgres(err error) error {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	const uniqueViolation, rolledBack, dataException, brokenConstraint, pastLimit = "23505", "40", "22", "23", "54"
	switch class := failure.Code[:min(2, len(failure.Code))]; {
	case failure.Code == uniqueViolation, class == rolledBack:
		return fmt.Errorf("%w: %w", ErrRace, err)
	case class == dataException, class == brokenConstraint, class == pastLimit:
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err
}
