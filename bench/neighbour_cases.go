package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

const (
	megabyte = 1_000_000
	// fullBatch is the most events that a batch may have.
	fullBatch = 1000
)

// neighbours are prepared in this order. The last pauses sending, which the others need.
var neighbours = []neighbour{
	{name: "large-fanout", prepare: prepareLargeFanOut, quietEventSize: 20_000},
	{name: "slow-fanout", prepare: prepareSlowFanOut},
	{name: "batch-fanout", prepare: prepareBatchFanOut},
	{name: "large-events", prepare: prepareLargeEvents},
	{name: "ordered", prepare: prepareOrdered, databaseDelay: 2 * time.Millisecond, alsoMeasure: measureRateKept},
	{name: "sql-bulk", prepare: prepareSQLBulk, postgresOnly: true},
	{name: "sql-open-transaction", prepare: prepareOpenTransaction, postgresOnly: true},
	{name: "api-flood", prepare: prepareAPIFlood, isFurther: true},
	{name: "large-batches", prepare: prepareLargeBatches, isFurther: true},
	{name: "expressions", prepare: prepareExpressions, isFurther: true},
	{name: "resumed-backlog", prepare: prepareResumedBacklog},
}

// Ten events of 1 MB go to 100 healthy endpoints that answer in 2 s.
func prepareLargeFanOut(r *neighbourRun) []activity {
	to := r.healthySlowEndpoints("large-fanout")
	return r.publishers(load{to: to, events: r.scaled(10), size: megabyte, batch: 1, publishers: 1}, nil)
}

// 500 events go to 100 healthy endpoints that answer in 2 s.
func prepareSlowFanOut(r *neighbourRun) []activity {
	to := r.healthySlowEndpoints("slow-fanout")
	return r.publishers(load{to: to, events: r.scaled(500), size: standardSize, batch: 1, publishers: 4}, nil)
}

// Four publishers send full batches, and each event goes to 100 endpoints.
func prepareBatchFanOut(r *neighbourRun) []activity {
	to := r.oneWorkspace("batch-fanout", r.scaledDown(standardEndpoints), instant)
	batch := r.scaledDown(fullBatch)
	return r.publishers(load{to: to, events: endless, size: standardSize, batch: batch, publishers: 4}, nil)
}

// 32 publishers send events of 1 MB.
func prepareLargeEvents(r *neighbourRun) []activity {
	to := r.oneWorkspace("large-events", 1, instant)
	return r.publishers(load{to: to, events: endless, size: megabyte, batch: 1, publishers: r.scaled(32)}, nil)
}

// 100 events a second go to one ordered endpoint.
func prepareOrdered(r *neighbourRun) []activity {
	to := r.createEndpoints(r.Client, endpointSet{name: "ordered", routes: 1, ordered: true})
	l := load{to: to, events: endless, size: standardSize, batch: 1, publishers: 16, perSecond: 100}
	return r.publishers(l, nil)
}

// measureRateKept compares the standard publishers' rate beside the neighbour with their rate just before.
// The quiet workspace takes no part, as its own ordered endpoint would lower both.
func measureRateKept(r *neighbourRun, n neighbour) {
	r.instance = r.startWith(instanceOptions{delayingProxy: true})
	defer r.kill(r.instance)
	others := r.standardOn(r.instance)
	others.events = endless
	activities := n.prepare(r)
	r.setDatabaseDelay(r.instance, n.databaseDelay)
	rate := func(length time.Duration, beside []activity) float64 {
		var accepted atomic.Int64
		took := r.during(slices.Concat(r.publishers(others, &accepted), beside), func() {
			sleep(r.ctx, r.scaledTime(length))
			r.awaitWithin(r.stallLimit, "a publish to be accepted", func() bool { return accepted.Load() > 0 })
		})
		return float64(accepted.Load()) / took.Seconds()
	}
	rate(calmTime/2, nil) // opens connections and fills caches
	alone := rate(calmTime, nil)
	beside := rate(calmTime, activities)
	r.recordCase("Others published", perSecond, goal{}, beside)
	r.recordCase("Share of their rate kept", count, atLeast(0.75), beside/alone)
}

// One transaction commits 150,000 events.
func prepareSQLBulk(r *neighbourRun) []activity {
	to := r.oneWorkspace("sql-bulk", 1, instant)
	tx := r.begin(r.instance)
	r.publishInSQL(tx, to.workspace(0), to.eventName(0), r.scaled(150_000))
	return []activity{func(ctx context.Context) error { return tx.Commit(ctx) }}
}

// 200,000 events have passed through the outbox, and an open transaction keeps their rows from being vacuumed.
func prepareOpenTransaction(r *neighbourRun) []activity {
	workspace := r.oneWorkspace("sql-open-transaction", 1, instant).workspace(0)
	r.leaveTransactionOpen(r.instance)
	tx := r.begin(r.instance)
	if !r.ok(nil) {
		return nil
	}
	// No endpoint takes these events, which keeps the set-up short.
	events := r.scaled(200_000)
	r.publishInSQL(tx, workspace, "not.subscribed", events)
	r.ok(tx.Commit(r.ctx))
	r.awaitWithin(5*r.stallLimit, "the outbox to empty", func() bool {
		_, err := workspace.Body(strconv.Itoa(events))
		return err == nil
	})
	return nil
}

// 32 clients search a log of 40,000 deliveries for what it does not hold, and 80 ask for test sends.
func prepareAPIFlood(r *neighbourRun) []activity {
	logged := r.oneWorkspace("api-flood", r.scaledDown(20), instant)
	workspace := logged.workspace(0)
	// Deliveries to disabled endpoints are logged without being sent.
	for endpoint := range logged.fanOut {
		_, err := workspace.Disable(strconv.Itoa(endpoint))
		r.ok(err)
	}
	r.publishAll(bulk(logged, r.scaled(2000)))
	for id, b := range map[string]behaviour{"instant": instant, "slow": slower} {
		settings := client.Settings{URL: r.plainOrigin + string(b) + "0", EventTypes: []string{"never.published"}}
		_, err := workspace.PutEndpoint(id, settings)
		r.ok(err)
	}
	return slices.Concat(
		r.callers(16, http.MethodGet, workspace.Path("/deliveries?limit=250&event=never.published")),
		r.callers(8, http.MethodGet, workspace.Path("/deliveries?limit=250&status=failed")),
		r.callers(8, http.MethodGet, workspace.Path("/events?limit=250&event=never.published")),
		r.callers(16, http.MethodPost, workspace.Path("/endpoints/instant/test")),
		r.callers(64, http.MethodPost, workspace.Path("/endpoints/slow/test")),
	)
}

// Eight publishers send batches of just under 16 MiB.
func prepareLargeBatches(r *neighbourRun) []activity {
	to := r.oneWorkspace("large-batches", 1, instant)
	const size = 16<<20/fullBatch - 100 // leaves room for each event's other fields
	l := load{to: to, events: endless, size: size, batch: r.scaledDown(fullBatch), publishers: r.scaled(8)}
	return r.publishers(l, nil)
}

// costliestExpression spends all of its steps on some of the slowest.
const costliestExpression = `body.items.all(item, "%f".format([1e308]) != "")`

// Four publishers send events of 1 MB to 100 endpoints that each filter and transform with that expression.
// The quiet workspace's plain stream gets a filter, so that it needs turns too.
func prepareExpressions(r *neighbourRun) []activity {
	_, err := r.Workspace(quietWorkspaceID).PatchEndpoint(string(plainStream), client.Settings{Filter: usualFilter})
	r.ok(err)
	to := r.createEndpoints(r.Client, endpointSet{
		name: "expressions", routes: 1, fanOut: r.scaledDown(standardEndpoints),
		filter: costliestExpression, transform: costliestExpression,
	})
	return r.publishers(load{to: to, events: endless, size: megabyte, dense: true, batch: 1, publishers: 4}, nil)
}

// Sending resumes with two deliveries waiting for each of 40,000 endpoints, in as few workspaces as may hold them.
func prepareResumedBacklog(r *neighbourRun) []activity {
	const waiting = 2
	set := endpointSet{name: "resumed-backlog", routes: r.scaled(400), fanOut: standardEndpoints}
	to := r.createEndpoints(r.Client, set)
	r.ok(r.Pause())
	r.publishAll(load{to: to, events: waiting * to.routes, size: standardSize, batch: waiting, publishers: 8})
	return []activity{func(context.Context) error { return r.Unpause() }}
}

// oneWorkspace creates a workspace whose events go to each of its endpoints.
func (r *neighbourRun) oneWorkspace(name string, endpoints int, b behaviour) *endpointSet {
	return r.createEndpoints(r.Client, endpointSet{name: name, routes: 1, fanOut: endpoints, behaviour: b})
}

// healthySlowEndpoints have each had a delivery, since untried endpoints get fewer requests at once.
func (r *neighbourRun) healthySlowEndpoints(name string) *endpointSet {
	to := r.oneWorkspace(name, r.scaledDown(standardEndpoints), slower)
	r.publishAll(load{to: to, events: 1, size: standardSize, batch: 1, publishers: 1})
	r.awaitWithin(r.stallLimit, "the slow endpoints to answer", func() bool {
		succeeded, err := to.workspace(0).Deliveries("status=succeeded")
		return r.ok(err) && len(succeeded) == to.fanOut
	})
	return to
}

// publishInSQL gives the events the ids 1, 2 and so on.
func (r *neighbourRun) publishInSQL(tx pgx.Tx, workspace client.Workspace, name string, events int) {
	if !r.ok(nil) {
		return
	}
	const publish = `SELECT count(zapyflow.publish($1, $2, '{"order":' || n || '}', n::text))
		FROM generate_series(1, $3::int) n`
	if _, err := tx.Exec(r.ctx, publish, workspace.ID, name, events); err != nil {
		r.ok(fmt.Errorf("publish through SQL: %w", err))
	}
}
