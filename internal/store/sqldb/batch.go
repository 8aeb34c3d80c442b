package sqldb

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"
)

// Batch holds the arguments of a statement that runs once for each row.
type Batch [][]driver.Value

// Add appends one row of arguments.
func (b *Batch) Add(args ...any) { *b = append(*b, encodeAll(args)) }

// check holds a batch to what fits into one array for each parameter.
func (b Batch) check() error {
	for n, row := range b {
		if len(row) != len(b[0]) || len(row) == 0 {
			return fmt.Errorf("row %d has %d arguments, and the first has %d", n+1, len(row), len(b[0]))
		}
		for i, value := range row {
			if _, isList := value.([]int64); isList || reflect.TypeOf(value) != reflect.TypeOf(b[0][i]) {
				return fmt.Errorf("$%d is a list, or changes its type in row %d", i+1, n+1)
			}
		}
	}
	return nil
}

// wideStatement is a statement for a whole batch, but for the source of its arguments between the two parts.
type wideStatement struct {
	before, after string
	isQuery       bool
}

var (
	wideStatements sync.Map

	parameter = regexp.MustCompile(`\$(\d+)`)
	// These match an outline.
	insertShape    = regexp.MustCompile(`(?s)^INSERT\s+INTO\s[^;]*?\s(VALUES\s*\()\s*(\))(\s+ON\s+CONFLICT\b[^;]*)?$`)
	updateShape    = regexp.MustCompile(`(?s)^UPDATE\s[^;]*?\s(WHERE)\s+key\s*=\s*\$1(\s+AND\s[^;]*)?$`)
	queryShape     = regexp.MustCompile(`^(SELECT|WITH)\s`)
	breaksAnUpdate = regexp.MustCompile(`(?i)\b(OR|FROM|RETURNING)\b`)
	distinctFrom   = regexp.MustCompile(`\bDISTINCT\s+FROM\b`)
)

// checkBatch runs on both databases, so that a test on either finds what PostgreSQL could not widen.
func checkBatch(sql string, batch Batch, isQuery bool) error {
	wide, err := widen(sql)
	if err == nil && wide.isQuery != isQuery {
		err = errors.New("QueryEach is for a SELECT, and ExecEach for the rest")
	}
	if err == nil {
		err = batch.check()
	}
	if err != nil {
		return fmt.Errorf("%w: running %q for a batch: %w", ErrPermanent, sql, err)
	}
	return nil
}

// widen turns a statement for one row into one that reads its arguments from the table args.
func widen(sql string) (wideStatement, error) {
	if known, ok := wideStatements.Load(sql); ok {
		return known.(wideStatement), nil
	}
	wide, err := parseWide(strings.TrimSpace(sql))
	if err == nil {
		wideStatements.Store(sql, wide)
	}
	return wide, err
}

func parseWide(sql string) (wideStatement, error) {
	fromArgs := func(part string) string { return parameter.ReplaceAllString(part, "args.arg$1") }
	shape := outline(sql)
	if at := insertShape.FindStringSubmatchIndex(shape); at != nil {
		head, values, onConflict := sql[:at[2]], sql[at[3]:at[4]], sql[at[5]:]
		if parameter.MatchString(onConflict) {
			return wideStatement{}, errors.New("ON CONFLICT cannot see parameters; use excluded")
		}
		return wideStatement{before: head + "SELECT " + fromArgs(values) + " FROM ", after: onConflict}, nil
	}
	at := updateShape.FindStringSubmatchIndex(shape)
	if at != nil && !breaksAnUpdate.MatchString(distinctFrom.ReplaceAllString(shape, "")) {
		return wideStatement{
			before: fromArgs(sql[:at[2]]) + "FROM ",
			// The first condition keeps a plan made for an empty table from reading a full one.
			after: " WHERE key = ANY($1) AND" + fromArgs(sql[at[3]:]),
		}, nil
	}
	if queryShape.MatchString(shape) {
		return wideStatement{
			before: "SELECT found.* FROM ",
			// OFFSET 0 makes it one look-up for each row, whatever the statistics say.
			after:   " CROSS JOIN LATERAL (SELECT * FROM (" + fromArgs(sql) + ") AS one OFFSET 0) AS found",
			isQuery: true,
		}, nil
	}
	return wideStatement{}, errors.New("it is no INSERT ... VALUES (...), UPDATE ... WHERE key = $1 or SELECT")
}

// outline blanks what stands in quotes or brackets, and leaves the rest of a statement in its place.
func outline(sql string) string {
	text := []byte(sql)
	depth, quoted := 0, false
	for i, char := range text {
		if char == '\'' {
			quoted = !quoted
		}
		if char == ')' && !quoted {
			depth--
		}
		if depth > 0 || quoted {
			text[i] = ' '
		}
		if char == '(' && !quoted {
			depth++
		}
	}
	return string(text)
}

// over completes the statement, for arrays of the types that a row of the batch has.
func (w wideStatement) over(row []driver.Value) string {
	var arrays, names []string
	for i, value := range row {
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
	return w.before + source + w.after
}

// columnOf is the array for one parameter.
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
