package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// measureRetention starts the node by turns with its usual retention, and with one that the history has outlived.
func measureRetention(m *measurement) {
	s, builtAt := m.store, time.Now()
	usual := s.node.Options.Args
	rateWith := func(args ...string) float64 {
		s.node.Options.Args = slices.Concat(usual, args)
		m.timeRestart(s.instance)
		l := m.warm(s.probe)
		l.events *= 2
		return m.apply(l).rate
	}
	for range m.runs {
		base := rateWith()
		before, began := m.eventsBefore(s.instance, builtAt), time.Now()
		rate := rateWith("--retention=1s")
		took, left := time.Since(began), m.eventsBefore(s.instance, builtAt)
		if left == 0 && m.Scale >= 1 {
			m.ok(errors.New("retention ran out of history before the load ended"))
		}
		f := figure{name: "Delivered while retention runs", unit: perSecond, baseline: "without", must: atLeast(0.85)}
		m.compare(f, rate, base)
		m.record(figure{name: "Events deleted meanwhile", unit: perSecond}, float64(before-left)/took.Seconds())
	}
}

func (m *measurement) eventsBefore(in *instance, at time.Time) (events int) {
	if !m.ok(nil) {
		return 0
	}
	var db sqldb.DB
	var err error
	if in.postgres != nil {
		db, err = sqldb.OpenPostgres(m.ctx, in.postgres.URL())
	} else {
		db, err = sqldb.OpenSQLite(filepath.Join(in.node.Options.Dir, "zapyflow-data", "zapyflow.db"))
	}
	if err != nil {
		m.ok(fmt.Errorf("open the store: %w", err))
		return 0
	}
	defer db.Close()
	m.ok(db.Read(m.ctx, func(q *sqldb.Session) error {
		q.Get(`SELECT count(*) FROM zapyflow.events WHERE key + 0 < $1`, domain.KeyAt(at)).Scan(&events)
		return nil
	}))
	return events
}
