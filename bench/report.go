package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

type unit string

const (
	perSecond    unit = "/s"
	milliseconds unit = " ms"
	microseconds unit = " µs"
	seconds      unit = " s"
	mebibytes    unit = " MiB"
	plainBytes   unit = " B"
	count        unit = ""
)

func inMilliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// goal is a bound that a figure must keep. The zero value is no bound.
type goal struct {
	relation string
	limit    float64
}

func atLeast(limit float64) goal { return goal{"≥", limit} }
func above(limit float64) goal   { return goal{">", limit} }
func atMost(limit float64) goal  { return goal{"≤", limit} }

func (g goal) metBy(value float64) bool {
	return map[string]bool{"≥": value >= g.limit, ">": value > g.limit, "≤": value <= g.limit}[g.relation]
}

// figure names a row of the report. With a baseline, its goal is for the ratio.
type figure struct {
	name     string
	unit     unit
	baseline string
	must     goal
	// line, if set, puts the figure in a grid, where its name is that of a column.
	line gridLine
}

// row holds one sample from each run.
type row struct {
	figure
	values, baselines, ratios []float64
}

// table holds rows in the order in which they first came.
type table struct{ rows []*row }

func (t *table) row(f figure) *row {
	if i := slices.IndexFunc(t.rows, func(r *row) bool { return r.figure == f }); i >= 0 {
		return t.rows[i]
	}
	t.rows = append(t.rows, &row{figure: f})
	return t.rows[len(t.rows)-1]
}

func (t *table) record(f figure, value float64) {
	r := t.row(f)
	r.values = append(r.values, value)
}

func (t *table) compare(f figure, value, baseline float64) {
	r := t.row(f)
	r.values = append(r.values, value)
	r.baselines = append(r.baselines, baseline)
	if baseline != 0 {
		r.ratios = append(r.ratios, value/baseline)
	}
}

// add takes in the samples of further runs.
func (t *table) add(more *table) {
	for _, from := range more.rows {
		r := t.row(from.figure)
		r.values = append(r.values, from.values...)
		r.baselines = append(r.baselines, from.baselines...)
		r.ratios = append(r.ratios, from.ratios...)
	}
}

// against pairs each run with the same run of another binary, which becomes its baseline.
func (t *table) against(others *table) *table {
	var paired table
	for _, own := range t.rows {
		f := figure{name: own.name, unit: own.unit, line: own.line, baseline: "other"}
		// A figure with two baselines has two rows of the same values.
		if slices.ContainsFunc(paired.rows, func(r *row) bool { return r.figure == f }) {
			continue
		}
		other := others.row(own.figure)
		for run := range min(len(own.values), len(other.values)) {
			paired.compare(f, own.values[run], other.values[run])
		}
	}
	return &paired
}

func (t *table) print(out io.Writer, title string) {
	fmt.Fprintf(out, "\n### %s\n", title)
	var grids []string
	byGrid := map[string][]*row{}
	for _, r := range t.rows {
		grids = appendNew(grids, r.line.grid)
		byGrid[r.line.grid] = append(byGrid[r.line.grid], r)
	}
	for _, grid := range grids {
		if grid == "" {
			printList(out, byGrid[grid])
		} else {
			printGrid(out, grid, byGrid[grid])
		}
	}
}

func printList(out io.Writer, rows []*row) {
	fmt.Fprint(out, "\n| Figure | zapyflow | Baseline | Ratio (range) | Must | Met |\n|---|--:|---|--:|--:|---|\n")
	for _, r := range rows {
		judged, judgedIn := median(r.values), r.unit
		var baseline, ratio, must, met string
		if len(r.baselines) > 0 {
			baseline = fmt.Sprintf("%s: %s", r.baseline, r.unit.format(median(r.baselines)))
		}
		if len(r.ratios) > 0 {
			judged, judgedIn = median(r.ratios), count
			ratio = fmt.Sprintf("%.2f (%.2f–%.2f)", judged, slices.Min(r.ratios), slices.Max(r.ratios))
		}
		if r.must != (goal{}) {
			must = r.must.relation + " " + judgedIn.format(r.must.limit)
			met = "**no**"
			if r.must.metBy(judged) {
				met = "yes"
			}
		}
		printCells(out, r.name, r.unit.format(median(r.values)), baseline, ratio, must, met)
	}
}

func printCells(out io.Writer, cells ...string) {
	fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
}

func (u unit) format(value float64) string {
	if value >= 100 {
		value = math.Round(value)
	}
	return humanize.Commaf(math.Round(value*100)/100) + string(u)
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}
