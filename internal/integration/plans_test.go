package integration

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

// crowd gives an endpoint a long history and, with a tenth of that, a backlog.
func (n *node) crowd(lane domain.Lane, size int) {
	first := domain.KeyAt(n.now().Add(-time.Hour))
	n.exec(`WITH RECURSIVE numbers (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers WHERE i < $3)
		INSERT INTO zapyflow.events (key, workspace_key, size, id, name, ordering_key, body)
			SELECT CAST($1 AS BIGINT) + i, $2, 2, 'old' || i, 'order.paid', '', $4 FROM numbers`,
		first, lane.Workspace, size, []byte("{}"))
	n.exec(`INSERT INTO zapyflow.deliveries SELECT key, key, $1, key, 1, 1, CASE WHEN key % 10 = 0 THEN 0 ELSE 1 END, 0
		FROM zapyflow.events WHERE id LIKE 'old%'`, lane.Endpoint)
	n.exec(`INSERT INTO zapyflow.attempts
		(delivery_key, number, started_at, duration, status_code, reason, detail, excerpt)
		SELECT key, 1, 1, 1, 200, 'success', '', $2 FROM zapyflow.deliveries WHERE endpoint_key = $1 AND status = 1`,
		lane.Endpoint, []byte{})
	n.exec(`INSERT INTO zapyflow.queue
		(key, endpoint_key, event_key, due_at, lease, epoch, position, size, attempts, stage, chain)
		SELECT key, endpoint_key, key, key / 1024, 0, 0, key, 2, 0, key % 20 / 10, ''
		FROM zapyflow.deliveries WHERE endpoint_key = $1 AND status = 0 AND updated_at = 1`, lane.Endpoint)
}

// everyday runs the statements whose cost must not depend on how much is stored.
func (n *node) everyday(lane, crowded domain.Lane) {
	start := n.now()
	ids := numbered(start.Format("at150405-"), 3)
	n.publish(ids...)
	n.publish(ids[0])
	n.ok(n.tryPublishing(tagged("", "a")))
	try(n.ScanQueue(ctx)).must(n)
	n.answer(200, n.claim(crowded, 5)...)
	job := n.claim(lane, 5)[0]
	n.answer(500, job)
	n.replay(job)
	n.answer(410, n.claim(lane, 5)...)
	try(n.service.PreviewRecovery(ctx, admin, acme, "main")).must(n)
	n.enable("main", &domain.Span{Since: start})
	n.recoverAll(since(start))
	n.catchUp()
	n.ok(n.FreeLapsed(ctx, []domain.Key{crowded.Endpoint}))
	n.drainOutbox()
	n.delivery(job)
	n.eraseAll(domain.ErasureRequest{Tag: "a"})
	n.eraseAll(withIDs(ids[1]))
	n.keep(domain.RetentionChange{BodySeconds: inSeconds(0), LogSeconds: inSeconds(24 * time.Hour)})
	n.retainAfter(time.Second)
	for _, err := range try(n.service.Export(ctx, admin, acme)).must(n).Events(ctx) {
		n.ok(err)
	}

	page := try(domain.Page{Limit: 10}.Window(domain.Span{})).must(n)
	for _, workspace := range []string{acme, "crowded"} {
		try(n.listEvents(workspace, "", page)).must(n)
		try(n.listEndpoints(workspace, "", page)).must(n)
	}
	for _, workspace := range []string{acme, "crowded", all} {
		for _, filter := range []domain.DeliveryFilter{
			{}, {EndpointID: "main"}, {EventID: "old7"}, {Event: "order.paid"}, {Status: domain.Failed},
			{Status: domain.Skipped, EndpointID: "main"}, {Status: domain.Succeeded}, {Status: domain.Pending},
			{Outstanding: true}, {Event: "order.*"}, {Reason: domain.ReasonSuccess}, {ID: n.delivery(job).ID},
			{TagFilter: domain.TagFilter{Tag: "a"}},
		} {
			try(n.listDeliveries(workspace, filter, page)).must(n)
		}
	}
}

func rowsRead(s *sqldb.Session) map[string]int {
	counts := map[string]int{}
	for row := range s.Query(`SELECT relname::text, pg_stat_get_xact_tuples_returned(oid)
		FROM pg_class WHERE relnamespace = 'zapyflow'::regnamespace`) {
		relation, count := "", 0
		row.Scan(&relation, &count)
		counts[relation] = count
	}
	return counts
}

// largeReads returns, for each table and index of which one session read more than two chunks, the most rows.
func (n *node) largeReads(do func()) map[string]int {
	peaks := map[string]int{}
	n.db.watchWith(func(s *sqldb.Session, work func()) {
		before := rowsRead(s)
		work()
		for relation, count := range rowsRead(s) {
			peaks[relation] = max(peaks[relation], count-before[relation])
		}
	})
	do()
	equal(n, "reads of the queue are counted", peaks["queue_by_lane"]+peaks["queue_by_chain"] > 0, true)
	maps.DeleteFunc(peaks, func(_ string, count int) bool { return count <= 2*schema.ChunkRows })
	return peaks
}

// Plans are kept, so those made while the tables were small must serve once they are large.
func TestPostgresReadsFewRowsOfLargeTables(t *testing.T) {
	need.Time(t)
	for _, statistics := range []string{"none", "stale", "stale with new plans", "fresh"} {
		t.Run(statistics, func(t *testing.T) {
			on(t, func(n *node) {
				lane, crowded := n.put("main", ordered), n.in("crowded").put("main", plain)
				n.everyday(lane, crowded)
				if strings.HasPrefix(statistics, "stale") {
					n.ok(pgtest.Exec(n.address, `VACUUM ANALYZE`))
					n.everyday(lane, crowded)
				}
				if n.crowd(crowded, 15_000); statistics == "fresh" {
					n.ok(pgtest.Exec(n.address, `ANALYZE`))
				}
				if statistics == "stale with new plans" {
					n.ok(pgtest.Exec(n.address, `CREATE SCHEMA other`)) // which makes every session drop its plans
				}

				peaks := n.largeReads(func() { n.everyday(lane, crowded) })
				equal(n, "large reads in one transaction", peaks, map[string]int{})
			}, postgres)
		})
	}
}

// SQLite keeps no statistics here, so its plans are the same at any size.
func TestSQLitePlansSearchTheLargeTables(t *testing.T) {
	scan := regexp.MustCompile(`^SCAN (events|deliveries|attempts|queue|event_tags|runs|[deaqt])\b|AUTOMATIC`)
	on(t, func(n *node) {
		lane, crowded := n.put("main", ordered), n.in("crowded").put("main", plain)
		statements, db := map[string]bool{}, n.db.DB
		n.db.watchWith(func(s *sqldb.Session, work func()) {
			work()
			engine := reflect.ValueOf(s).Elem().FieldByName("engine").Elem().Elem()
			for _, sql := range engine.FieldByName("statements").MapKeys() {
				statements[sql.String()] = true
			}
		})
		n.everyday(lane, crowded)
		n.expire(n.now().Add(time.Hour))
		n.ok(n.service.DeleteWorkspace(ctx, admin, acme))
		n.catchUp()

		var plans []string
		n.ok(db.Read(ctx, func(q *sqldb.Session) error {
			for sql := range statements {
				for row := range q.Query(`EXPLAIN QUERY PLAN `+sql, slices.Repeat([]any{1}, 30)...) {
					step := row.Values()[3].(string)
					plans = append(plans, step)
					if scan.MatchString(step) {
						t.Errorf("%s in %s", step, sql)
					}
				}
			}
			return nil
		}))
		for _, index := range []string{
			"queue_by_lane (stage=? AND endpoint_key=? AND due_at<?)",
			"queue_by_chain (endpoint_key=? AND chain=?)",
			"events_by_id (id=? AND <expr>=?)",
			"events_by_workspace (workspace_key=? AND rowid>? AND rowid<?)",
			"deliveries_by_endpoint (endpoint_key=? AND rowid>? AND rowid<?)",
			"deliveries_by_event (event_key=?)", "deliveries_missed (", "deliveries_missed_by_endpoint (",
		} {
			equal(n, "a plan uses "+index, strings.Contains(strings.Join(plans, "\n"), index), true)
		}
	}, sqlite)
}

// The outbox is empty at one moment and holds one workspace's flood at the next, and statistics may show either.
func TestPostgresReadsPastNobodyElsesOutbox(t *testing.T) {
	need.Time(t)
	const flood = `INSERT INTO zapyflow.outbox (workspace_id, id, name, ordering_key, body)
		SELECT 'crowded', '', 'order.paid', '', '1' FROM generate_series(1, 15000)`
	for name, statements := range map[string][]string{
		"empty":   {`VACUUM ANALYZE`, flood},
		"flooded": {flood, `ANALYZE`},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, func(n *node) {
				n.put("main", ordered)
				drain := func(id string) {
					n.exec(`SELECT zapyflow.publish('acme', 'order.paid', '1')`)
					n.publish(id)
				}
				for _, statement := range statements {
					n.ok(pgtest.Exec(n.address, statement))
					drain(statement[:3])
				}
				peaks := n.largeReads(func() { drain("last") })
				equal(n, "large reads in one transaction", peaks, map[string]int{})
				equal(n, "events", n.rows("events"), 6)
			}, postgres)
		})
	}
}
