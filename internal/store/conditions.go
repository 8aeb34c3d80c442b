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

// add takes a term with a ? for each argument.
func (c *conditions) add(term string, args ...any) {
	for _, arg := range args {
		c.args = append(c.args, arg)
		term = strings.Replace(term, "?", "$"+strconv.Itoa(len(c.args)), 1)
	}
	c.terms = append(c.terms, term)
}

func (c conditions) clause() string { return strings.Join(c.terms, " AND ") }

func (c conditions) clone() conditions {
	return conditions{slices.Clone(c.terms), slices.Clone(c.args)}
}

// page ends the clause, asking for one row more than the window holds, as domain.NewList expects.
func (c conditions) page(keyColumn string, window domain.Window) (string, []any) {
	c = c.clone()
	c.add(keyColumn+` >= ? AND `+keyColumn+` < ? ORDER BY `+keyColumn+` DESC LIMIT ?`, window.From, window.Before, window.Limit+1)
	return c.clause(), c.args
}
