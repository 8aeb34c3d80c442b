package sqldb

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"modernc.org/sqlite"
)

// sqliteConn drives the driver directly: database/sql would add a lock, a
// goroutine and a conversion to each row of a batch.
type sqliteConn struct {
	conn       driver.Conn
	statements map[string]sqliteStatement
	// ctx belongs to the Read that holds the connection.
	ctx   context.Context
	named []driver.NamedValue
}

type sqliteStatement struct {
	driverStatement
	// arguments holds, for each place of a parameter, the index of its argument.
	arguments []int
}

type driverStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func openSQLiteConn(dsn, pragmas string) (*sqliteConn, error) {
	conn, err := (&sqlite.Driver{}).Open(dsn)
	if err != nil {
		return nil, fmt.Errorf("opening SQLite: %w", err)
	}
	c := &sqliteConn{conn: conn, statements: map[string]sqliteStatement{}, ctx: context.Background()}
	if err := c.script(commonPragmas + pragmas); err != nil {
		return nil, errors.Join(fmt.Errorf("setting up SQLite: %w", err), c.close())
	}
	return c, nil
}

var (
	sqliteWords = strings.NewReplacer(
		"zapyflow.", "",
		"db_now()", "CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
	)
	rowLocks  = regexp.MustCompile(`FOR (NO KEY UPDATE|UPDATE|KEY SHARE)( SKIP LOCKED)?`)
	anyOfList = regexp.MustCompile(`= ANY\((\$\d+)\)`)
)

func (c *sqliteConn) prepare(sql string) (sqliteStatement, error) {
	if statement, ok := c.statements[sql]; ok {
		return statement, nil
	}
	translated := rowLocks.ReplaceAllString(sqliteWords.Replace(sql), "")
	translated = anyOfList.ReplaceAllString(translated, "IN (SELECT value FROM json_each($1))")
	var statement sqliteStatement
	translated = parameter.ReplaceAllStringFunc(translated, func(name string) string {
		number, _ := strconv.Atoi(name[1:])
		statement.arguments = append(statement.arguments, number-1)
		// The sign hides the value from the planner, which would otherwise parse the statement again for each LIMIT
		// or partial index that the value might decide. And the driver binds a parameter without a name sooner.
		return "+?"
	})
	// Trailing space would read as a second statement, which the driver does not keep prepared.
	prepared, err := c.conn.Prepare(strings.TrimSpace(translated))
	if err != nil {
		return statement, fmt.Errorf("%w in %q", err, translated)
	}
	statement.driverStatement = prepared.(driverStatement)
	c.statements[sql] = statement
	return statement, nil
}

func (c *sqliteConn) run(sql string, args [][]driver.Value, _ bool, yield func([]driver.Value) bool) error {
	statement, err := c.prepare(sql)
	for more := true; err == nil && more && len(args) > 0; args = args[1:] {
		c.bind(statement, args[0])
		if yield == nil {
			_, err = statement.ExecContext(c.ctx, c.named)
		} else {
			more, err = c.query(statement, yield)
		}
	}
	clear(c.named)
	return classifySQLite(err)
}

// bind leaves out what args lacks, which the driver then reports.
func (c *sqliteConn) bind(statement sqliteStatement, args []driver.Value) {
	c.named = c.named[:0]
	for i, index := range statement.arguments {
		if index >= len(args) {
			continue
		}
		arg := args[index]
		if list, ok := arg.([]int64); ok {
			arg = jsonList(list)
		}
		c.named = append(c.named, driver.NamedValue{Ordinal: i + 1, Value: arg})
	}
}

func jsonList(list []int64) string {
	text := append(make([]byte, 0, 2+20*len(list)), '[')
	for i, n := range list {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, n, 10)
	}
	return string(append(text, ']'))
}

func (c *sqliteConn) query(statement sqliteStatement, yield func([]driver.Value) bool) (more bool, err error) {
	rows, err := statement.QueryContext(c.ctx, c.named)
	if err != nil {
		return false, err
	}
	values := make([]driver.Value, len(rows.Columns()))
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return true, rows.Close()
		} else if err != nil || !yield(values) {
			return false, errors.Join(err, rows.Close())
		}
	}
}

func (c *sqliteConn) exec(sql string) error { return c.run(sql, Batch{nil}, false, nil) }

func (c *sqliteConn) script(sql string) error {
	_, err := c.conn.(driver.ExecerContext).ExecContext(c.ctx, sql, nil)
	return classifySQLite(err)
}

func (c *sqliteConn) shred(on bool) error {
	if on {
		return c.script("PRAGMA secure_delete = ON")
	}
	return c.script("PRAGMA secure_delete = FAST")
}

// together has no round trip to save.
func (*sqliteConn) together(steps []func()) {
	for _, step := range steps {
		step()
	}
}

// serialize has nothing to do: there is only one writer.
func (*sqliteConn) serialize(int64) error { return nil }

func (c *sqliteConn) close() error {
	var errs []error
	for _, statement := range c.statements {
		errs = append(errs, statement.Close())
	}
	return errors.Join(append(errs, c.conn.Close())...)
}
