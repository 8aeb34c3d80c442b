package dashboard

import (
	"html/template"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/i18n"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// formats are the functions that templates write values with.
type formats struct{ *i18n.Language }

func (f formats) funcs() template.FuncMap {
	return template.FuncMap{
		"t": f.Text, "moment": f.Moment, "outcome": f.Outcome, "advice": f.Advice, "whyDisabled": f.WhyDisabled,
		"number":   func(n int) string { return f.Number(float64(n), 0) },
		"duration": f.duration, "successRate": f.successRate, "meanDuration": f.meanDuration,
		"size":   func(bytes int) string { return humanize.IBytes(uint64(bytes)) },
		"asText": func(raw []byte) string { return strings.ToValidUTF8(string(raw), "\uFFFD") },
		"lower":  strings.ToLower,
		"status": func(status domain.DeliveryStatus) string { return f.Text(statusKeys[status]) },
	}
}

var statusKeys = map[domain.DeliveryStatus]string{
	domain.Pending: "status.pending", domain.Succeeded: "status.succeeded", domain.Failed: "status.failed", domain.Skipped: "status.skipped",
}

// duration writes a length of time in its largest fitting unit, to one decimal.
func (f formats) duration(d time.Duration) string {
	key, unit := "unit.ms", time.Millisecond
	switch {
	case d >= 2*day:
		key, unit = "unit.days", day
	case d >= time.Hour:
		key, unit = "unit.hours", time.Hour
	case d >= time.Minute:
		key, unit = "unit.minutes", time.Minute
	case d >= time.Second:
		key, unit = "unit.seconds", time.Second
	}
	amount := math.Round(10*float64(d)/float64(unit)) / 10
	if amount >= 10 || amount == math.Trunc(amount) {
		return f.Text(key, int(math.Round(amount)))
	}
	return f.Text(key, f.Number(amount, 1))
}

// successRate rounds down, so that 100% means no failure at all.
func (f formats) successRate(a domain.Activity) string {
	switch {
	case attempts(a) == 0:
		return "–"
	case a.Failed == 0:
		return "100%"
	case a.Succeeded == 0:
		return "0%"
	}
	return f.Number(float64(1000*a.Succeeded/attempts(a))/10, 1) + "%"
}

func (f formats) meanDuration(a domain.Activity) string {
	if attempts(a) == 0 {
		return "–"
	}
	return f.duration(meanDuration(a))
}
