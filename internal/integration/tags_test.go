package integration

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

var tokenHeader = map[string]string{"X-Token": "s3cret: value"}

func tagged(id string, tags ...string) domain.Publication {
	return domain.Publication{ID: id, Event: "order.paid", Data: []byte(`{}`), Tags: tags, Headers: tokenHeader}
}

func (n *node) tryPublishing(publications ...domain.Publication) error {
	return try(n.service.Publish(ctx, admin, n.workspace, publications...)).err
}

// withTag returns the ids of the events that a tag finds, newest first, once both lists have agreed on them.
func (n *node) withTag(scope domain.Scope, tag string) string {
	n.Helper()
	filter := domain.TagFilter{Tag: tag}
	events := try(n.service.Events(ctx, admin, scope, domain.EventFilter{TagFilter: filter}, domain.Page{})).must(n)
	log := try(n.service.Deliveries(ctx, admin, scope, domain.DeliveryFilter{TagFilter: filter}, domain.Page{})).must(n)
	ids := words(events.Items, func(e domain.FoundEvent) string { return e.ID })
	equal(n, "the deliveries' events", words(log.Items, func(d domain.Delivery) string { return d.EventID }), ids)
	return ids
}

func TestTagsFindEventsUntilTheyAreDeleted(t *testing.T) {
	everywhere(t, func(n *node) {
		lane, other := n.put("main", plain), n.in("other")
		other.put("main", plain)
		n.ok(n.tryPublishing(tagged("a", "ana", "+55 11"), tagged("b", "Ana"), tagged("c")))
		n.ok(other.tryPublishing(tagged("d", "ana")))
		equal(n, "in one workspace", n.withTag(domain.InWorkspace(acme), " ana "), "a")
		equal(n, "in all", n.withTag(domain.AllWorkspaces(), "ana"), "d a")
		n.ok(other.tryPublishing(tagged("e", "Joa\u0303o", "João"), tagged("e", "João")))
		equal(n, "by either form of an accent", n.withTag(domain.AllWorkspaces(), "Joa\u0303o"), "e")
		equal(n, "by a part", n.withTag(domain.AllWorkspaces(), "+55"), "")

		n.ok(n.service.DeleteWorkspace(ctx, admin, "other"))
		equal(n, "after a deletion", n.withTag(domain.AllWorkspaces(), "ana"), "a")
		n.catchUp()
		equal(n, "rows after a deletion", n.rows("event_tags"), 3)

		n.answer(200, n.expect(lane, "a b c")...)
		n.advance(2 * time.Hour)
		n.expire(n.now())
		n.catchUp()
		equal(n, "rows after retention", []int{n.rows("event_tags"), n.rows("runs")}, []int{0, 0})
	})
}

func TestTagsAndHeadersOutlastRekeyingAndACopy(t *testing.T) {
	need.Time(t)
	on(t, func(n *node) {
		lane := n.put("main", plain)
		n.ok(n.tryPublishing(tagged("a", "ana")))
		stored := n.count(`SELECT count(*) FROM zapyflow.events WHERE instr(headers, $1) > 0`, []byte("s3cret"))
		equal(n, "readable values", stored, 0)

		newKey := keyring.Generate()
		try(n.peer(withKeys(newKey, firstKey)).store.Rekey(ctx)).must(n)
		moved := *n
		moved.address = postgres.create(t)
		db := try(connect(moved.address)).must(n)
		defer db.Close()
		n.ok(n.store.CopyTo(ctx, db, func(string, int, int) {}))

		m := moved.peer(withKeys(newKey))
		equal(n, "found", m.withTag(domain.AllWorkspaces(), "ana"), "a")
		equal(n, "sent", m.expect(lane, "a")[0].Event.Headers, tokenHeader)
	}, sqlite)
}

func TestSQLPublishesTagsAndHeaders(t *testing.T) {
	on(t, func(n *node) {
		lane, app := n.put("main", plain), n.application()
		for _, tag := range []string{"ana", "ana", "bia"} {
			try(app.Exec(ctx, `SELECT zapyflow.publish('acme', 'order.paid', '{}', 'a',
				tags => ARRAY[$1], headers => '{"X-Token":"s3cret: value"}')`, tag)).must(n)
		}
		n.drainOutbox()
		n.ok(n.tryPublishing(tagged("a", "ana")))
		equal(n, "found", n.withTag(domain.AllWorkspaces(), "ana"), "a")
		equal(n, "sent", n.expect(lane, "a")[0].Event.Headers, tokenHeader)

		rejected := try(n.service.RejectedEvents(ctx, admin, domain.Page{})).must(n).Items
		equal(n, "rejected", each(rejected, func(e domain.RejectedEvent) string {
			return fmt.Sprint(e.Tags, e.Headers)
		}), []string{"[bia] map[X-Token:***]"})
		equal(n, "in the log", n.log.count("bia")+n.log.count("s3cret"), 0)
	}, postgres, pgbouncer)
}

func TestReleasedSQLCallsAndGrantsOutlastTheUpgrade(t *testing.T) {
	role := "app_" + strings.ToLower(rand.Text())
	granted := backend{"granted", func(t testing.TB) string {
		url := formerPostgres.create(t)
		if err := pgtest.Exec(url, `CREATE ROLE `+role+`; GRANT EXECUTE ON FUNCTION zapyflow.publish TO `+role+`;
			CREATE FUNCTION public.bound() RETURNS text
			RETURN zapyflow.publish('acme', 'e', '1', 'bound')`); err != nil {
			t.Fatal(err)
		}
		return url
	}}
	on(t, func(n *node) {
		n.put("main", plain)
		app := n.application()
		call := func(sql string) error { return try(app.Exec(ctx, `SELECT `+sql)).err }
		try(app.Exec(ctx, `SET ROLE `+role)).must(n)
		n.ok(call(`zapyflow.publish('acme', 'e', '1', 'placed', 'key')`))
		n.ok(call(`zapyflow.publish(data => '1', workspace => 'acme', event => 'e', id => 'named')`))
		n.ok(call(`public.bound()`))
		n.failed(call(`zapyflow.publish_payload('acme', 'e', '1')`), "permission denied")

		const withTag = `zapyflow.publish('acme', 'e', '1', 'tagged', tags => '{ana}')`
		n.failed(call(withTag), "finish-upgrade")
		n.failed(call(`zapyflow.publish('acme', 'e', '1', headers => '{"A":"b"}')`), "finish-upgrade")
		n.refused(n.tryPublishing(tagged("a", "ana")), domain.CodeUpgradeUnfinished)
		n.refused(n.tryPublishing(tagged("a")), domain.CodeUpgradeUnfinished)

		try(n.store.FinishUpgrade(ctx)).must(n)
		n.ok(call(withTag))
		n.drainOutbox()
		n.logged("placed:pending named:pending bound:pending tagged:pending")
	}, granted)
}

func TestSQLChecksTagsAndHeadersAsTheDomainDoes(t *testing.T) {
	texts := []string{
		"", " ", "a", " A\r\n", "\u00a0a\u3000", "a b", "a:b", "a\nb", "a\tb", "a\u009fb", "É😀", "***", `"{a,b}\`,
		"NULL", "!#$%&'*+-.^_`|~", "Content-Type", "HOST", "te", "Webhook-Id", "Proxy-Connection", "-event",
		"X-Shop-Signature", "x-shop-event-id", "X-Shop-Other", "X-ZapyFlow-Signature",
		strings.Repeat("a", 128), strings.Repeat("a", 129), strings.Repeat("é", 128), strings.Repeat("é", 129),
		strings.Repeat("é", 4096), strings.Repeat("é", 4097),
	}
	cases := []domain.Publication{
		{Tags: []string{"b", "a", " b"}}, {Tags: []string{}, Headers: map[string]string{}},
		{Headers: map[string]string{"a": "1", "A": "2"}},
	}
	for _, count := range []int{10, 11} {
		headers := map[string]string{}
		for _, name := range numbered("h", count) {
			headers[name] = name
		}
		cases = append(cases, domain.Publication{Tags: numbered("t", count)}, domain.Publication{Headers: headers})
	}
	for _, text := range texts {
		cases = append(cases, domain.Publication{Tags: []string{text}},
			domain.Publication{Headers: map[string]string{text: "a"}},
			domain.Publication{Headers: map[string]string{"a": text}})
	}
	on(t, func(n *node) {
		n.peer(func(o *nodeFlags) { o.HeaderPrefix = "X-Shop" })
		lane, app := n.put("main", plain), n.application()
		for _, p := range cases {
			p.Event, p.Data = "e", []byte("1")
			want, wantErr := domain.NewEvent(p, 100)
			if wantErr == nil {
				wantErr = want.CheckHeaders("X-Shop")
			}
			_, err := app.Exec(ctx, `SELECT zapyflow.publish('acme', 'e', '1', tags => $1, headers => $2)`,
				p.Tags, string(try(json.Marshal(p.Headers)).must(n)))
			equal(n, fmt.Sprintf("%.200q is taken (%v)", p, err), err == nil, wantErr == nil)
			if err != nil {
				n.failed(err, "zapyflow: "+strings.Fields(wantErr.Error())[0])
				continue
			}
			n.drainOutbox()
			got := n.claim(lane, 1)[0].Event
			equal(n, "tags", got.Tags, want.Tags)
			equal(n, "headers", got.Headers, want.Headers)
		}
		for _, bad := range []string{`tags => ARRAY[NULL]`, `headers => '[]'`, `headers => '{"a":null}'`} {
			n.failed(try(app.Exec(ctx, `SELECT zapyflow.publish('acme', 'e', '1', `+bad+`)`)).err, "22023")
		}
	}, postgres)
}

func TestBroadcastCarriesTagsAndHeaders(t *testing.T) {
	on(t, func(n *node) {
		lane := n.put("main", plain)
		n.in("other").put("main", plain)
		n.broadcast(tagged("a", "news"))
		n.finish(n.publisher.StepBroadcast)
		n.broadcast(tagged("a", "news"))
		equal(n, "found", n.withTag(domain.AllWorkspaces(), "news"), "a a")
		equal(n, "sent", n.expect(lane, "a")[0].Event.Headers, tokenHeader)
	}, sqlite, postgres)
}
