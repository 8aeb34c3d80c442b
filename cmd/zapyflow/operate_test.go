package main

import (
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

// withPendingDelivery starts a paused node that owes its receiver one delivery.
func withPendingDelivery(t *testing.T, args ...string) (*node.Node, *receiver.Receiver) {
	t.Helper()
	server := node.New(t, node.Options{Args: append(args, "--dev")})
	inbox := receiver.New(t, receiver.Options{})
	acme := server.Workspace("acme")
	must(t, server.Pause())
	must(t, acme.Put(client.Owner{}))
	_, err := acme.CreateEndpoint(client.Settings{URL: inbox.URL, Secret: secret})
	must(t, err)
	_, err = acme.Publish(client.Publication{ID: "owed", Event: "order.created", Payload: `{"a": 1.10}`})
	must(t, err)
	return server, inbox
}

// expectPendingDelivery starts another node, which must make that delivery with the same secret.
func expectPendingDelivery(t *testing.T, inbox *receiver.Receiver, args ...string) {
	t.Helper()
	must(t, node.New(t, node.Options{Args: append(args, "--dev")}).Unpause())
	got := inbox.Wait(t, 1)[0]
	if got.EventID() != "owed" || string(got.Body) != `{"a": 1.10}` || !got.SignedBy(secret) {
		t.Errorf("got %+v", got)
	}
}

func TestBackupOfARunningServerRestores(t *testing.T) {
	folder := "--data-dir=" + t.TempDir()
	restored := t.TempDir()
	_, inbox := withPendingDelivery(t, folder)
	file := filepath.Join(restored, "zapyflow.db")
	zapyflow(t, "", "backup", folder, file).expect(t, exitOK, "Keep the encryption key too")
	zapyflow(t, "", "backup", folder, file).expect(t, exitFailed, "exists already")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the copy is %v (%v)", info, err)
	}
	zapyflow(t, "", "serve", "--listen=127.0.0.1:0", "--data-dir", restored).expect(t, exitFailed, "its key does not")
	expectPendingDelivery(t, inbox, "--data-dir", restored)
}

func TestBackupAndRekeyMakeNoNewInstance(t *testing.T) {
	empty := t.TempDir()
	t.Setenv("ZAPYFLOW_DATA_DIR", empty)
	file := filepath.Join(empty, "copy.db")
	zapyflow(t, "", "backup", file).expect(t, exitFailed, "there is no database")
	zapyflow(t, "", "rekey").expect(t, exitFailed, "there is no database")
	t.Setenv("ZAPYFLOW_DATABASE_URL", "postgres://database.invalid/zapyflow")
	zapyflow(t, "", "backup", file).expect(t, exitFailed, "pg_dump")
	if made, _ := os.ReadDir(empty); len(made) > 0 {
		t.Errorf("made %v", made)
	}
}

func TestRekeyRetiresTheOldKey(t *testing.T) {
	for name, place := range map[string]func(*testing.T) string{
		"SQLite":     func(t *testing.T) string { return "--data-dir=" + t.TempDir() },
		"PostgreSQL": func(t *testing.T) string { return "--database-url=" + pgtest.Database(t) },
	} {
		t.Run(name, func(t *testing.T) {
			place := place(t)
			newKey := "--encryption-key=" + keyring.Generate()
			server, inbox := withPendingDelivery(t, place)
			must(t, server.Terminate())
			zapyflow(t, "", "rekey", place, newKey).expect(t, exitFailed, "add that key to --encryption-key")
			zapyflow(t, "", "rekey", place, newKey+","+node.EncryptionKey).expect(t, exitOK, "of 1 endpoint again")
			zapyflow(t, "", "rekey", place, newKey).expect(t, exitOK, "of 0 endpoints again")
			expectPendingDelivery(t, inbox, place, newKey)
		})
	}
}

func TestMigrateStoreCarriesPendingWork(t *testing.T) {
	folder := "--data-dir=" + t.TempDir()
	database := "--database-url=" + pgtest.Database(t)
	server, inbox := withPendingDelivery(t, folder)
	migrate := []string{"migrate-store", folder, database, "--encryption-key", node.EncryptionKey}
	zapyflow(t, "", migrate...).expect(t, exitFailed, "in use by another zapyflow process")
	must(t, server.Terminate())
	zapyflow(t, "", migrate...).
		expect(t, exitOK, "endpoints: 1 row\n", "events: 1 row\n", "every table's count matches")
	zapyflow(t, "", migrate...).expect(t, exitFailed, "already holds zapyflow data")
	expectPendingDelivery(t, inbox, database)
}

func TestServeAndPublishShareTheGeneratedKey(t *testing.T) {
	t.Setenv("ZAPYFLOW_DATA_DIR", t.TempDir())
	serve := start(t, "serve", "--listen=127.0.0.1:0")
	url := serve.await(t, `zapyflow is listening on (\S+)`)
	must(t, client.New(url, serve.await(t, `zf_\w+`)).Workspace("acme").Put(client.Owner{}))
	zapyflow(t, numbered(2), "publish", "--workspace=acme", "--url", url).
		expect(t, exitOK, "Published 2 events to acme")
	serve.stop().expect(t, exitOK)
}

func TestDemoPrintsEachAttemptAndLeavesNothing(t *testing.T) {
	need.Time(t)
	configured := t.TempDir()
	temporary := t.TempDir()
	t.Setenv("ZAPYFLOW_DATA_DIR", configured)
	t.Setenv("ZAPYFLOW_HEADER_PREFIX", "X-Real")
	t.Setenv("ZAPYFLOW_DATABASE_URL", "not even read")
	t.Setenv("TMPDIR", temporary)
	demo := start(t, "demo")
	demo.await(t, `healthy +evt_1 attempt 1: 200, delivered`)
	demo.await(t, `(?s)flaky +evt_1 attempt 1: 503, failed, will retry.*flaky +evt_1 attempt 3: 200`)
	demo.await(t, `gone +endpoint disabled \(gone\)`)

	api := client.New(demo.await(t, `Dashboard +(\S+)/dashboard`), demo.await(t, `API key +(\S+)`))
	if log, err := api.Workspace("acme").Deliveries("event_id=evt_1"); err != nil || len(log) != 3 {
		t.Errorf("the log holds %v (%v)", log, err)
	}
	jar, _ := cookiejar.New(nil)
	portal, err := (&http.Client{Jar: jar}).Get(demo.await(t, `Portal +(\S+)`))
	must(t, err)
	portal.Body.Close()
	if portal.StatusCode != http.StatusOK {
		t.Errorf("the portal answered %s", portal.Status)
	}

	demo.stop().expect(t, exitOK)
	for _, folder := range []string{configured, temporary} {
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Errorf("left %v behind", left)
		}
	}
}

func TestDemoTakesOnlyAnUnusedPostgreSQLAndLeavesNothing(t *testing.T) {
	need.Time(t)
	database := pgtest.Database(t)
	expectAnswer := func(query, want string) {
		t.Helper()
		if got, err := pgtest.Text(database, query); got != want || err != nil {
			t.Errorf("%s gave %q (%v), want %s", query, got, err, want)
		}
	}
	demo := start(t, "demo", "--database-url", database)
	demo.await(t, `healthy +evt_1 attempt 1: 200, delivered`)
	demo.await(t, `gone +endpoint disabled \(gone\)`)

	zapyflow(t, "", "demo", "--database-url", database, "--duration=1s").expect(t, exitFailed, "may hold real data")
	expectAnswer(`SELECT starts FROM zapyflow.state`, "1")
	expectAnswer(`SELECT count(*) FROM zapyflow.events WHERE id = 'evt_1'`, "1")

	demo.stop().expect(t, exitOK)
	expectAnswer(`SELECT count(*) FROM pg_namespace WHERE nspname = 'zapyflow'`, "0")
}
