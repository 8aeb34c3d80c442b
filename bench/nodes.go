package main

import (
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
)

// databaseCost is what PostgreSQL has spent since its start.
type databaseCost struct {
	processor            time.Duration
	roundTrips, logBytes float64
}

// measureNodes gives each node the standard publishers, and as many deliveries as one node gets.
func measureNodes(m *measurement) {
	if m.db != postgres {
		return
	}
	var instances []*instance
	var loads []load
	for nodes := 1; nodes <= 3; nodes++ {
		in := m.startWith(instanceOptions{delayingProxy: true})
		l := m.standardOn(in)
		for range nodes - 1 {
			l.nodes = m.addNode(in)
		}
		l.publishers *= nodes
		l.events *= 2
		instances, loads = append(instances, in), append(loads, m.warm(l))
	}
	for range m.runs {
		for i, in := range instances {
			m.recordDatabaseCost(in, loads[i], gridLine{"For each delivery, with nodes", fmt.Sprint(i + 1)})
		}
	}
}

func (m *measurement) recordDatabaseCost(in *instance, l load, line gridLine) {
	// Results are recorded a moment after their answers.
	const settle = 200 * time.Millisecond
	conn := m.connect(in)
	before := m.databaseCost(in, conn)
	rate := m.apply(l).rate
	sleep(m.ctx, settle)
	after := m.databaseCost(in, conn)
	record := func(name string, u unit, total float64) {
		m.record(figure{name: name, line: line, unit: u}, total/float64(l.deliveries()))
	}
	record("PostgreSQL's processor time", microseconds, float64((after.processor - before.processor).Microseconds()))
	record("Round trips for 100", count, 100*(after.roundTrips-before.roundTrips))
	record("Write-ahead log", plainBytes, after.logBytes-before.logBytes)
	m.record(figure{name: "Delivered", line: line, unit: perSecond}, rate)
}

// databaseCost leaves out the processor time of processes that have ended, such as autovacuum's workers.
func (m *measurement) databaseCost(in *instance, conn *pgx.Conn) (cost databaseCost) {
	if !m.ok(nil) {
		return cost
	}
	var pids []int
	const query = `SELECT (pg_current_wal_lsn() - '0/0')::float8, array(SELECT pid FROM pg_stat_activity
		WHERE backend_type <> 'autovacuum worker')`
	m.ok(conn.QueryRow(m.ctx, query).Scan(&cost.logBytes, &pids))
	for _, pid := range pids {
		var spent time.Duration
		if text, err := os.ReadFile(fmt.Sprintf("/proc/%d/schedstat", pid)); err == nil {
			_, err = fmt.Sscan(string(text), &spent)
			m.ok(err)
		}
		cost.processor += spent
	}
	cost.roundTrips = m.setDatabaseDelay(in, 0)
	return cost
}
