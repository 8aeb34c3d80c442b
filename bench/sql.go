package main

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

func (p *publisher) publishInSQL(ctx context.Context, event int) error {
	writeStamp(p.payload, p.number, event)
	route := p.route(event)
	_, err := p.database.Exec(ctx, `SELECT zapyflow.publish_payload($1, $2, $3)`,
		p.to.workspace(route).ID, p.to.eventName(route), string(p.payload))
	if err != nil {
		return fmt.Errorf("publish through SQL: %w", err)
	}
	return nil
}

func measureSQL(m *measurement) {
	if m.db != postgres {
		return
	}
	in := m.startWith(instanceOptions{delayingProxy: true})
	if !m.ok(nil) {
		return
	}
	span, before := m.scaledTime(4*time.Second), m.setDatabaseDelay(in, 0)
	sleep(m.ctx, span)
	idle := (m.setDatabaseDelay(in, 0) - before) / span.Seconds()
	m.record(figure{name: "Round trips of an idle node", unit: perSecond}, idle)

	database, err := pgxpool.New(m.ctx, in.postgres.URL())
	if !m.ok(err) {
		return
	}
	defer database.Close()
	l := m.steady(m.createEndpoints(in.Client, endpointSet{name: "sql", routes: 10}), 100, 2)
	l.database = database
	m.warm(l)
	for range m.runs {
		o := m.apply(l)
		const name = "zapyflow.publish to arrival at 100/s in ten workspaces, "
		m.record(figure{name: name + "median", unit: milliseconds, must: atMost(20)}, o.latency(0.5))
		m.record(figure{name: name + "99th percentile", unit: milliseconds}, o.latency(0.99))
	}
}
