package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

// longJSON is long enough to be compressed.
func longJSON(text string) string { return jsonOfAbout(2800, text) }

func jsonOfAbout(size int, text string) string {
	var items []string
	for i := 0; size > 0; i++ {
		items = append(items, fmt.Sprintf(`{"line": %d, "price": %d}`, i, i*i*7919%10007))
		size -= len(items[i]) + 1
	}
	return fmt.Sprintf(`{"items": [%s], "text": %q}`, strings.Join(items, ","), text)
}

func answerWith(status int, body string, headers ...string) receiver.Answer {
	return func(ctx context.Context, w http.ResponseWriter, r receiver.Request) {
		receiver.Status(status, headers...)(ctx, w, r)
		_, _ = io.WriteString(w, body)
	}
}

func getText(t *testing.T, c *client.Client, path string) string {
	t.Helper()
	return string(must(c.Raw(http.MethodGet, path, nil))(t))
}

func TestNoMarkerCanBeReadAtRest(t *testing.T) {
	onBoth(t, func(t *testing.T, db database) {
		n := db.node(t, "--log-level=debug")
		operator := operatorHook(t, n.Client, accept)
		w := newWorkspace(t, n.Client)
		quotes := `timestamp(body.text) > timestamp(0)`
		plain := addHook(t, w, client.Settings{}, answerWith(http.StatusBadRequest, "SECRET-excerpt"))
		moved := addHook(t, w, client.Settings{}, answerWith(http.StatusFound, "", "Location", "/SECRET-location"))
		shaped := addHook(t, w, client.Settings{Transform: `{"made": "SEC" + "RET-shaped", "of": body}`}, accept)
		failing := addHook(t, w, client.Settings{Filter: quotes, Transform: quotes}, accept)

		const marked = `{"event": "e", "id": %q, "payload": %s, "tags": ["SECRET-tag"],
			"headers": {"X-Own": "SECRET-header"}}`
		bodies := map[string]string{
			"short": `{"text": "SECRET-short"}`, "long": longJSON("SECRET-long"), "all": longJSON("SECRET-broadcast"),
			"1KB": jsonOfAbout(1000, "SECRET-1KB"), "40KB": jsonOfAbout(40_000, "SECRET-40KB"),
		}
		for id, path := range map[string]string{
			"short": w.Path("/events"), "long": w.Path("/events"), "all": "/v1/broadcasts",
			"1KB": w.Path("/events"), "40KB": w.Path("/events"),
		} {
			must(n.Raw(http.MethodPost, path, fmt.Appendf(nil, marked, id, bodies[id])))(t)
		}
		for _, request := range plain.Wait(t, len(bodies)) {
			equal(t, "the body", string(request.Body), bodies[request.EventID()])
			equal(t, "the header", request.Header.Get("X-Own"), "SECRET-header")
		}
		contains(t, "the transformed body", string(shaped.Wait(t, len(bodies))[0].Body), "SECRET-shaped")
		shown := func(h hook) string { return getText(t, n.Client, w.Path("/deliveries/"+h.attempted("long", 1).ID)) }
		contains(t, "the log", shown(plain)+shown(moved), "SECRET-excerpt", "SECRET-location")
		equal(t, "errors that quote the body", strings.Count(shown(failing), "SECRET-long"), 2)
		contains(t, "the events", getText(t, n.Client, w.Path("/events?tag=SECRET-tag")), "SECRET-tag")
		operator.Wait(t, 3*len(bodies))

		if db.url != "" {
			conn, _ := db.open(t)
			must(conn.Exec(`SELECT zapyflow.publish_payload($1, 'e', '"SECRET-clash"', 'short', NULL,
				ARRAY['SECRET-tag'], '{"X-Own": "SECRET-header"}')`, w.ID))(t)
			must(conn.Exec(`INSERT INTO zapyflow.outbox (workspace_id, id, name, ordering_key, body)
				VALUES ('nowhere', 'lost', 'e', '', '"SECRET-homeless"')`))(t)
			awaitMetric(t, n.Client, "rejected_events", is(2))
			contains(t, "the rejected events", getText(t, n.Client, "/v1/rejected-events"),
				"SECRET-clash", "SECRET-homeless", "SECRET-tag")
		}

		found := db.atRest(t)
		if places := found.showing(t, w.ID); len(places) < 2 {
			t.Fatalf("the search is blind: it finds the workspace's id only in %q", places)
		}
		found["the logs"], found["the metrics"] = []byte(n.Logs()), []byte(getText(t, n.Client, "/metrics"))
		found.hides(t, "SECRET-")
	})
}

// earlierHistory has the first release store bodies and excerpts of many sizes, and delete some.
func (db database) earlierHistory(t *testing.T) (h hook, body func(i int) string) {
	old := db.oldNode(t)
	body = func(i int) string { return `"` + strings.Repeat("SECRET-body ", 1+i*i%700) + `"` }
	fill := func(h hook, count int) {
		var events []client.Publication
		for i := range count {
			events = append(events, client.Publication{ID: fmt.Sprint("e", i), Event: "e", Payload: body(i)})
		}
		must(h.workspace.PublishBatch(events))(t)
		h.settles(tally{"succeeded": count})
	}
	answer := func(ctx context.Context, w http.ResponseWriter, r receiver.Request) {
		answerWith(http.StatusOK, strings.Repeat("SECRET-excerpt ", 1+len(r.Body)%97))(ctx, w, r)
	}
	h = newHook(t, old.Client, answer)
	fill(h, 600)
	expired := newHook(t, old.Client, accept)
	fill(expired, 100)
	check(t, old.Terminate())
	// As retention does, this leaves bodies in SQLite's free pages.
	conn, schema := db.open(t)
	must(conn.Exec(`DELETE FROM `+schema+`events WHERE workspace_key =
		(SELECT key FROM `+schema+`workspaces WHERE id = $1)`, expired.workspace.ID))(t)
	check(t, conn.Close())
	return h, body
}

func TestHistoryOfTheFirstReleaseIsSealedInTheBackground(t *testing.T) {
	onBoth(t, func(t *testing.T, db database) {
		h, body := db.earlierHistory(t)
		if len(db.atRest(t).showing(t, "SECRET-")) < 2 {
			t.Fatal("the search is blind to what the first release stored")
		}
		n := db.node(t)
		h = h.via(n.Client)
		if db.url != "" {
			awaitMetric(t, n.Client, "history_sealed_ratio", is(0))
			db.finishUpgrade(t)
		}
		awaitLog(t, n, "sealing earlier history")
		check(t, n.Restart())
		awaitMetric(t, n.Client, "history_sealed_ratio", is(1))

		if db.url != "" {
			conn, _ := db.open(t)
			// A rewrite keeps earlier versions of rows while an older transaction is open, in any database.
			wait.For(t, "a rewrite to drop the readable rows", func() bool {
				must(conn.Exec(`VACUUM FULL zapyflow.events, zapyflow.attempts`))(t)
				return !strings.Contains(string(db.tableFiles(t)), "SECRET-")
			})
		}
		db.atRest(t).hides(t, "SECRET-")
		for _, i := range []int{0, 26, 599} {
			id := fmt.Sprint("e", i)
			equal(t, "the body", string(must(h.workspace.Body(id))(t)), body(i))
			contains(t, "the excerpt", h.attempted(id, 1).Attempts[0].ResponseExcerpt, "SECRET-excerpt")
		}
	})
}

func TestBackupOpensOnlyWithItsKeyAndSurvivesRekeyAndMigrateStore(t *testing.T) {
	t.Parallel()
	db := sqlite(t)
	n := db.node(t)
	h := newHook(t, n.Client, accept)
	check(t, n.Pause())
	h.send(client.Publication{ID: "waiting", Event: "e", Payload: longJSON("kept"), Tags: []string{"a tag"}})
	restored, moved := database{dir: filepath.Dir(db.backUp(t))}, postgres(t)

	newKey := keyring.Generate()
	onlyNew := "--encryption-key=" + newKey
	_, err := node.Start(node.Options{Args: restored.args(t, onlyNew)})
	contains(t, "a start with a wrong key", fmt.Sprint(err), "encrypted with another key")
	for _, command := range [][]string{
		{"rekey", restored.flag(), onlyNew + "," + node.EncryptionKey},
		{"migrate-store", restored.flag(), moved.flag(), onlyNew},
	} {
		if out, err := run(t, command...); err != nil {
			t.Fatalf("%s: %v\n%s", command[0], err, out)
		}
	}
	for i, db := range []database{restored, moved} {
		h := h.via(db.node(t, onlyNew).Client)
		check(t, h.workspace.Client.Unpause())
		equal(t, "the body", string(h.Wait(t, i+1)[i].Body), longJSON("kept"))
		equal(t, "found by tag", len(must(h.workspace.Events("tag="+url.QueryEscape("a tag")))(t)), 1)
	}
}

func TestMovedCiphertextIsReportedAndHoldsUpNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, db database) {
		n := db.node(t)
		h := addHook(t, newWorkspace(t, n.Client), client.Settings{Ordered: true}, accept)
		check(t, n.Pause())
		ids := h.publish(3)
		conn, schema := db.open(t)
		must(conn.Exec(`UPDATE `+schema+`events SET body = (SELECT body FROM `+schema+`events WHERE id = $1)
			WHERE id = $2`, ids[1], ids[0]))(t)
		check(t, n.Unpause())

		wait.For(t, "the others to succeed", func() bool { return len(h.deliveries("succeeded")) == 2 })
		equal(t, "arrived", h.arrived(), ids[1:])
		equal(t, "attempts", len(must(h.workspace.Delivery(h.deliveries("pending")[0].ID))(t).Attempts), 0)
		awaitMetric(t, n.Client, "unreadable_payloads_total", above(0))
		contains(t, "the log", n.Logs(), "cannot open sealed data", ids[0])
		equal(t, "events listed", len(must(h.workspace.Events(""))(t)), 3)
		_, err := h.workspace.Body(ids[0])
		equal(t, "code", refusal(t, err, http.StatusInternalServerError).Code, "payload_unreadable")
	})
}
