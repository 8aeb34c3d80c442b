package integration

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
)

// application connects as the program that shares the database would.
func (n *node) application() *pgx.Conn {
	n.Helper()
	conn := try(pgx.Connect(ctx, n.address+"&default_query_exec_mode=exec&client_encoding=UTF8")).must(n)
	n.Cleanup(func() { conn.Close(ctx) })
	return conn
}

func sqlPublish(conn *pgx.Conn, id, data string) error {
	return try(conn.Exec(ctx, `SELECT zapyflow.publish('acme', 'order.paid', $1, id => $2)`, data, id)).err
}

func (n *node) drainOutbox() {
	n.Helper()
	n.ok(n.publisher.DrainOutbox(ctx))
}

func TestSQLPublishFollowsItsTransaction(t *testing.T) {
	on(t, func(n *node) {
		lane, slow, quick := n.put("main", ordered), n.application(), n.application()
		open := try(slow.Begin(ctx)).must(n)
		n.ok(sqlPublish(slow, "late", awkwardJSON))

		undone := try(quick.Begin(ctx)).must(n)
		n.ok(sqlPublish(quick, "undone", `{}`))
		n.ok(undone.Rollback(ctx))
		n.ok(sqlPublish(quick, "quick", `{}`))

		// The open transaction holds up none of this.
		n.peer(func(o *nodeFlags) { o.MaxEventBytes = 5000 }).put("main", plain)
		n.publish("http")
		n.answer(200, n.expect(lane, "quick")...)
		n.answer(200, n.expect(lane, "http")...)

		n.ok(open.Commit(ctx))
		n.drainOutbox()
		equal(n, "body", string(n.expect(lane, "late")[0].Event.Body), `{"event":"order.paid","data":`+awkwardJSON+`}`)
		n.logged("quick:succeeded http:succeeded late:pending")
	}, postgres, pgbouncer)
}

func TestNodesDrainTheOutboxOnceAndInOrder(t *testing.T) {
	need.Time(t)
	on(t, func(n *node) {
		n.put("main", ordered)
		nodes := []*node{n, n.peer(), n.peer()}
		n.exec(`SELECT zapyflow.publish_payload('acme', 'tick', '0', i::text) FROM generate_series(1, 1200) AS i`)
		n.together(3, func(i int) error { return nodes[i].publisher.DrainOutbox(ctx) })
		equal(n, "events, and rows left", []int{n.rows("events"), n.rows("outbox")}, []int{1200, 0})
		inPlace := n.count(`SELECT count(*) FROM (
				SELECT id, row_number() OVER (ORDER BY position) AS place
				FROM zapyflow.queue q JOIN zapyflow.events e ON e.key = q.event_key) AS sent
			WHERE id = place::text`)
		equal(n, "in their place", inPlace, 1200)
	}, postgres, pgbouncer)
}

func TestClashingSQLPublishIsKeptAndReported(t *testing.T) {
	on(t, func(n *node) {
		n.put("main", plain)
		n.in("doomed")
		app := n.application()
		for _, p := range [][2]string{{"a", "1"}, {"a", "1"}, {"a", "2"}, {"b", "3"}} {
			n.ok(sqlPublish(app, p[0], p[1]))
		}
		// The deletion takes along what has been committed, and cannot see this yet.
		late := try(app.Begin(ctx)).must(n)
		try(late.Exec(ctx, `SELECT zapyflow.publish_payload('doomed', 'order.paid', '4', 'c')`)).must(n)
		n.ok(n.service.DeleteWorkspace(ctx, admin, "doomed"))
		n.ok(late.Commit(ctx))
		n.drainOutbox()
		n.logged("a:pending b:pending")

		rejected := oldestFirst(try(n.service.RejectedEvents(ctx, admin, domain.Page{})).must(n))
		equal(n, "kept", each(rejected, func(e domain.RejectedEvent) string {
			return fmt.Sprintf("%s %s %s %s", e.WorkspaceID, e.ID, e.Code, e.Body)
		}), []string{`acme a id_conflict {"event":"order.paid","data":2}`, "doomed c not_found 4"})
		equal(n, "log lines", n.log.count("was rejected"), 2)
		equal(n, "operator events", len(n.operatorEvents(domain.EventRejected)), 2)
		n.ok(n.service.DismissRejectedEvent(ctx, admin, rejected[0].Key.ID(domain.RejectionPrefix)))
		equal(n, "left", try(n.store.Backlog(ctx)).must(n).Rejected, 1)
	}, postgres, pgbouncer)
}

func TestPagesOfLargeRejectedEventsAreShort(t *testing.T) {
	on(t, func(n *node) {
		n.publish("a")
		n.exec(`SELECT zapyflow.publish('acme', 'order.paid', repeat('1', 1000000), 'a') FROM generate_series(1, 8)`)
		n.drainOutbox()
		first := try(n.service.RejectedEvents(ctx, admin, domain.Page{})).must(n)
		second := try(n.service.RejectedEvents(ctx, admin, domain.Page{Cursor: first.NextCursor})).must(n)
		equal(n, "pages", []int{len(first.Items), len(second.Items)}, []int{5, 3})
	}, postgres)
}

func TestRoleNeedsOnlyAGrant(t *testing.T) {
	on(t, func(n *node) {
		n.put("main", plain)
		role, app := "app_"+strings.ToLower(rand.Text()), n.application()
		n.exec(`CREATE ROLE ` + role)
		try(app.Exec(ctx, `SET ROLE `+role)).must(n)
		n.failed(sqlPublish(app, "a", `{}`), "permission denied")
		n.exec(`GRANT EXECUTE ON FUNCTION zapyflow.publish, zapyflow.publish_payload TO ` + role)
		n.ok(sqlPublish(app, "b", `{}`))
		for _, forbidden := range []string{
			`SELECT * FROM zapyflow.endpoints`,
			`DELETE FROM zapyflow.outbox`,
			`SELECT zapyflow.enqueue('acme', 'a', '1', true, '', '')`,
		} {
			n.failed(try(app.Exec(ctx, forbidden)).err, "permission denied")
		}
		n.drainOutbox()
		n.logged("b:pending")
	}, postgres)
}

func TestSQLCannotForgeOurOwnEvents(t *testing.T) {
	on(t, func(n *node) {
		app := n.application()
		publish := func(function, workspace, name string) error {
			return try(app.Exec(ctx, `SELECT zapyflow.`+function+`($1, $2, '{}')`, workspace, name)).err
		}
		for _, name := range domain.OwnEventNames {
			n.failed(publish("publish", domain.OperatorWorkspace, name), "only the API key")
			n.failed(publish("publish_payload", " _operator ", " "+name+"\n"), "only the API key")
			n.ok(publish("publish", acme, name))
		}
		n.ok(publish("publish", domain.OperatorWorkspace, "deploy.finished"))
		equal(n, "the operator's events", len(n.operatorEvents("")), 1)
	}, postgres)
}

func TestSQLChecksWhatTheDomainChecks(t *testing.T) {
	const limit = 300
	texts := []string{
		"", " ", "a", " a\r\n", "\u00a0a\u3000", "\u2003a\u0085", "a\u200b",
		"a b", "a\nb", "a\x7fb", "a\u009fb",
		"É😀", "à", "-a", "A.b/c", "a_b:c-d", "a\"b", "a\\",
		strings.Repeat("a", 128), strings.Repeat("a", 129), strings.Repeat("é", 256), strings.Repeat("é", 257),
		".", "..", "...", "!~", strings.Repeat("b", 255), strings.Repeat("b", 256),
	}
	var cases []domain.Publication
	for _, text := range texts {
		data := []byte(`{}`)
		cases = append(cases,
			domain.Publication{Event: text, Data: data},
			domain.Publication{Event: "e", ID: text, Data: data},
			domain.Publication{Event: "e", OrderingKey: text, Data: data})
	}
	for _, text := range []string{
		awkwardJSON, "null", " [1]\n", "", "{", `1,"more":2`, "1 2", "NaN", "01", `"\x"`, "\"a\nb\"", "\ufeff{}",
		strings.Repeat("1", limit), strings.Repeat("1", limit+1),
		strings.Repeat("1", limit-21), strings.Repeat("1", limit-20),
	} {
		cases = append(cases,
			domain.Publication{Event: "e", Data: []byte(text)},
			domain.Publication{Event: "e", Payload: []byte(text)})
	}

	on(t, func(n *node) {
		n.peer(func(o *nodeFlags) { o.MaxEventBytes = limit })
		try(n.store.FinishUpgrade(ctx)).must(n)
		app := n.application()
		for _, p := range cases {
			function, content := "publish", p.Data
			if p.Data == nil {
				function, content = "publish_payload", p.Payload
			}
			want, wantErr := domain.NewEvent(p, limit)
			var id string
			call := `SELECT zapyflow.` + function + `('acme', $1, $2, nullif($3, ''), $4)`
			err := app.QueryRow(ctx, call, p.Event, string(content), p.ID, p.OrderingKey).Scan(&id)
			equal(n, fmt.Sprintf("%q is taken (%v)", p, err), err == nil, wantErr == nil && json.Valid(content))
			if err != nil {
				if json.Valid(content) {
					n.failed(err, strings.Fields(wantErr.Error())[0])
				}
				continue
			}
			n.drainOutbox()
			got := try(n.service.Event(ctx, admin, acme, id)).must(n)
			want.Key, want.CreatedAt = got.Key, got.CreatedAt
			if want.ID == "" && strings.HasPrefix(id, domain.EventPrefix) {
				want.ID = id
			}
			equal(n, "the stored event", got, want)
		}
		for arguments, text := range map[string]string{
			`'nobody', 'e', '1'`:   "no workspace",
			`NULL, 'e', '1'`:       "no workspace",
			`'acme', NULL, '1'`:    "event must",
			`'acme', 'e', NULL`:    "NULL",
			`'acme', 'e', '1', ''`: "id must",
		} {
			n.failed(try(app.Exec(ctx, `SELECT zapyflow.publish(`+arguments+`)`)).err, text)
		}
	}, postgres, formerASCII)
}

func TestTransactionThatCommitsDuringADrainKeepsItsOrder(t *testing.T) {
	on(t, func(n *node) {
		n.put("main", ordered)
		slow, blocker := n.application(), n.application()
		const others = `SELECT zapyflow.publish_payload('acme', 'tick', '1') FROM generate_series(1, $1::int)`
		open := try(slow.Begin(ctx)).must(n)
		n.ok(sqlPublish(slow, "first", `{}`))
		n.exec(others, schema.ChunkRows)
		n.ok(sqlPublish(slow, "second", `{}`))
		n.exec(others, 1)

		// The drain's first chunk waits for the endpoint until the transaction has committed.
		lock := try(blocker.Begin(ctx)).must(n)
		try(lock.Exec(ctx, `SELECT 1 FROM zapyflow.endpoints FOR UPDATE`)).must(n)
		drained := make(chan error, 1)
		go func() { drained <- n.publisher.DrainOutbox(ctx) }()
		n.eventually("the drain waits", func() bool {
			return n.count(`SELECT count(*) FROM pg_stat_activity
				WHERE datname = current_database() AND wait_event_type = 'Lock'`) > 0
		})
		n.ok(open.Commit(ctx))
		n.ok(lock.Rollback(ctx))
		n.ok(<-drained)
		n.drainOutbox()

		const position = `(SELECT position FROM zapyflow.queue q
			JOIN zapyflow.events e ON e.key = q.event_key WHERE e.id = '%s')`
		inOrder := fmt.Sprintf(`SELECT count(*) WHERE `+position+` < `+position, "first", "second")
		equal(n, "the first is ahead of the second", n.count(inOrder), 1)
	}, postgres)
}

func TestDrainGoesOnPastItsFirstListing(t *testing.T) {
	on(t, func(n *node) {
		const count = 10*schema.ChunkRows + 1
		n.exec(`SELECT zapyflow.publish_payload('acme', 'tick', '1') FROM generate_series(1, $1::int)`, count)
		n.drainOutbox()
		equal(n, "events, and rows left", []int{n.rows("events"), n.rows("outbox")}, []int{count, 0})
	}, postgres)
}

func TestOutboxNeverGivesAKeyTwice(t *testing.T) {
	everywhere(t, func(n *node) {
		var keys []int
		for _, id := range []string{"one", "two"} {
			n.put(id, plain)
			n.disable(id)
			keys = append(keys, n.count(`SELECT key FROM zapyflow.outbox`))
			n.drainOutbox()
		}
		equal(n, "the second key is higher", keys[1] > keys[0], true)
	})
}

func TestOnlySQLEventsForItsOrderedEndpointsGoBeforeAPublish(t *testing.T) {
	on(t, func(n *node) {
		lane := n.put("main", domain.EndpointChange{Ordered: new(true), EventTypes: &[]string{"order.paid"}})
		unwanted := func(count int) {
			n.exec(`SELECT zapyflow.publish_payload('acme', 'other', '0') FROM generate_series(1, $1::int)`, count)
		}
		unwanted(3)
		n.publish("first")
		equal(n, "left in the outbox", n.rows("outbox"), 3)

		// This one lies further back than a commit looks.
		unwanted(100)
		n.ok(sqlPublish(n.application(), "second", `{}`))
		n.publish("third")
		for _, id := range []string{"first", "second", "third"} {
			n.answer(200, n.expect(lane, id)...)
		}
	}, postgres, pgbouncer)
}
