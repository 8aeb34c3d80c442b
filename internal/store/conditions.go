package store

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// conditions builds the WHERE clause of a filtered list.
type conditions struct {
	terms []string
	args  []any
}

func condition(term string, args ...any) conditions { return conditions{[]string{term}, args} }

// add takes a term with a ? for each argument.
func (c *conditions) add(term string, args ...any) { *c = c.and(condition(term, args...)) }

func (c conditions) and(more conditions) conditions {
	return conditions{slices.Concat(c.terms, more.terms), slices.Concat(c.args, more.args)}
}

func (c conditions) clause() string {
	clause := strings.Join(c.terms, " AND ")
	for i := range c.args {
		clause = strings.Replace(clause, "?", "$"+strconv.Itoa(i+1), 1)
	}
	return clause
}

// page ends the clause, asking for one row more than the window holds, as domain.NewList expects.
func (c conditions) page(keyColumn string, window domain.Window) (string, []any) {
	c.add(keyColumn+` >= ? AND `+keyColumn+` < ? ORDER BY `+keyColumn+` DESC LIMIT ?`, window.From, window.Before, window.Limit+1)
	return c.clause(), c.args
}
