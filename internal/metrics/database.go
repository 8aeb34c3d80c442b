package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// WatchDatabase reports at each scrape whether check passes. check must set its own time limit.
func (m *Metrics) WatchDatabase(check func(context.Context) error) {
	m.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "zapyflow_database_writable",
		Help: "1 while this node can write to the database.",
	}, func() float64 {
		if check(context.Background()) != nil {
			return 0
		}
		return 1
	}))
}

// WatchOldestTransaction reports its age.
func (m *Metrics) WatchOldestTransaction(age func() time.Duration) {
	m.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "zapyflow_oldest_transaction_seconds",
		Help: "How long this node has seen one transaction or replication slot keep PostgreSQL from vacuuming.",
	}, func() float64 { return age().Seconds() }))
}
