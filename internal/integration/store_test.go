package integration

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/settings"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

func (n *node) failed(err error, text string) {
	n.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		n.Fatalf("got error %v, want one that says %q", err, text)
	}
}

func TestNodesStartTogetherOnAnEmptyDatabase(t *testing.T) {
	on(t, func(n *node) {
		for range 3 {
			n.exec(`DROP SCHEMA zapyflow CASCADE`)
			n.together(5, func(int) error { return try(n.open(n.options)).err })
			equal(n, "starts", n.count(`SELECT starts FROM zapyflow.state`), 5)
			equal(n, "workspaces", n.rows("workspaces"), 1)
		}
		outside := n.count(`SELECT count(*) FROM pg_stat_user_tables WHERE schemaname <> 'zapyflow'`)
		equal(n, "tables outside our schema", outside, 0)
	}, postgres, pgbouncer)
}

// Killing a process cannot show that a commit reached the disk, so these settings are read back.
func TestCommitsWaitForTheDisk(t *testing.T) {
	lax := func(t testing.TB) string {
		database := pgtest.Database(t)
		err := pgtest.Exec(database, `DO $$ BEGIN
			EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$`)
		if err != nil {
			t.Fatal(err)
		}
		return database
	}
	laxBehindBouncer := func(t testing.TB) string { return pgtest.NewBouncer(t, lax(t)).URL() }
	on(t, func(n *node) {
		query, want := `SELECT current_setting('synchronous_commit')`, "on"
		if n.db.Dialect() == sqldb.SQLite {
			query = `SELECT iif(synchronous = 2 AND fullfsync, 'full', 'less')
				FROM pragma_synchronous, pragma_fullfsync`
			want = "full"
		}
		var got string
		n.ok(n.db.Write(ctx, func(tx *sqldb.Session) error {
			tx.Get(query).Scan(&got)
			return nil
		}))
		equal(n, "the setting", got, want)
	}, sqlite, backend{"postgres", lax}, backend{"pgbouncer", laxBehindBouncer})
}

func TestNewerFormatIsRefusedOnlyIfItSaysSo(t *testing.T) {
	everywhere(t, func(n *node) {
		n.exec(`INSERT INTO zapyflow.migrations VALUES (98, 1)`)
		n.peer().publish("a")
		n.exec(`INSERT INTO zapyflow.migrations VALUES (99, 99)`)
		n.failed(try(n.open(n.options)).err, "run a newer zapyflow")
	})
}

func withKeys(keys ...string) func(*nodeFlags) {
	return func(o *nodeFlags) { o.Keyring, _ = keyring.Parse(keys) }
}

func TestWrongKeyAndRekey(t *testing.T) {
	everywhere(t, func(n *node) {
		newKey := keyring.Generate()
		wrong := func(key string) {
			options := n.options
			withKeys(key)(&options)
			equal(n, "the key is refused", errors.Is(try(n.open(options)).err, settings.ErrWrongKey), true)
		}
		wrong(newKey)
		n.put("old", plain)
		n.put("deleted", plain)
		n.ok(n.service.DeleteEndpoint(ctx, admin, acme, "deleted"))
		before, both := n.endpoint("old"), n.peer(withKeys(newKey, firstKey))
		lane := both.put("new", plain)
		wrong(newKey)
		wrong(firstKey)

		n.publish("a")
		fault := try(n.tryClaim(lane, 1)).must(n).Jobs[0].Fault
		equal(n, "a node without the key hands the job back", errors.Is(fault, keyring.ErrUnknownKey), true)

		sealed := n.storedBody("a")
		equal(n, "rekeyed", []int{try(both.store.Rekey(ctx)).must(n), try(both.store.Rekey(ctx)).must(n)}, []int{1, 0})
		equal(n, "the stored body, which rekeying must not rewrite", n.storedBody("a"), sealed)
		before.Pending = 1
		after := n.peer(withKeys(newKey))
		before.DataKey = after.endpoint("old").DataKey
		equal(n, "under the new key alone", after.endpoint("old"), before)
		stored := try(after.service.Event(ctx, admin, acme, "a")).must(n)
		equal(n, "a body from before", stored.Body, event("a").Body)
		wrong(firstKey)
	})
}

func TestFileHoldsNoSecretAndIsPrivate(t *testing.T) {
	on(t, func(n *node) {
		n.put("main", domain.EndpointChange{
			Secret:      "the-signing-secret",
			Headers:     map[string]*string{"X-Token": new("the-header-value")},
			Description: new("the-description"),
		})
		n.addPortalLink(acme, "the-portal-token", false, n.now())
		for _, suffix := range []string{"", "-wal"} {
			equal(n, "permissions", try(os.Stat(n.address+suffix)).must(n).Mode().Perm(), 0o600)
		}
		held := n.fileHolds("the-signing-secret", "the-header-value", "the-portal-token", "the-description")
		equal(n, "in the file", held, []bool{false, false, false, true})
	}, sqlite)
}

func TestBackupOfABusyStoreCanBeRestored(t *testing.T) {
	on(t, func(n *node) {
		lane, backup := n.put("main", plain), filepath.Join(t.TempDir(), "it's a backup.db")
		n.publish("a")
		n.together(2, func(i int) error {
			if i == 0 {
				return sqldb.BackupSQLite(ctx, n.address, backup)
			}
			return publishInBatches(numbered("e", 300))(n, 0)
		})
		n.failed(sqldb.BackupSQLite(ctx, n.address, backup), "already exists")
		n.failed(sqldb.BackupSQLite(ctx, n.address+".missing", backup+"2"), "unable to open")

		restored := *n
		restored.address = backup
		r := restored.peer()
		equal(n, "the first job", eventIDs(r.claim(lane, 1)), "a")
		equal(n, "whole batches only", []int{r.rows("events") % 10, r.rows("queue")}, []int{1, r.rows("events")})
		want := n.endpoint("main")
		want.Pending = r.rows("queue")
		equal(n, "endpoint", r.endpoint("main"), want)
	}, sqlite)
}

func TestCopyToPostgres(t *testing.T) {
	need.Time(t)
	t.Parallel()
	for _, target := range []backend{postgres, pgbouncer} {
		t.Run(target.name, func(t *testing.T) {
			n := newNode(t, sqlite.create(t))
			lane := n.put("main", ordered)
			n.publish("1", "2", "3")
			n.answer(400, n.expect(lane, "1")...)
			n.answer(500, n.expect(lane, "2")...)
			n.ok(n.totals.Save(ctx))
			n.addPortalLink(acme, "token", false, n.now().Add(time.Hour))
			n.ok(n.startRecovering("main", *always))
			n.put("deleted", plain)
			n.ok(n.service.DeleteEndpoint(ctx, admin, acme, "deleted"))
			n.in("bulk").publishBulky("bulk", 6, 1<<20)

			moved := *n
			moved.address = target.create(t)
			db := try(connect(moved.address)).must(n)
			defer db.Close()
			copied := map[string]int{}
			n.ok(n.store.CopyTo(ctx, db, func(table string, rows, _ int) { copied[table] = rows }))
			n.failed(n.store.CopyTo(ctx, db, nil), "already holds zapyflow data")

			m := moved.peer()
			equal(n, "tables", len(copied)+1, m.count(`SELECT count(*) FROM pg_stat_user_tables`))
			for table, rows := range copied {
				equal(n, table, []int{rows, m.rows(table)}, []int{n.rows(table), n.rows(table)})
			}
			equal(n, "endpoint", m.endpoint("main"), n.endpoint("main"))
			equal(n, "log", m.deliveries(domain.DeliveryFilter{}), n.deliveries(domain.DeliveryFilter{}))
			equal(n, "portal", try(m.openPortal("token")).must(n).Workspace.ID, acme)
			m.exec(`SELECT zapyflow.publish('acme', 'order.paid', '{}', '4')`)
			equal(n, "operator events", len(m.operatorEvents("")), 1)
			m.catchUp()
			for _, id := range []string{"1", "2", "3", "4"} {
				m.answer(200, m.expect(lane, id)...)
			}
		})
	}
}

func (n *node) heals(lane domain.Lane, id string) {
	n.Helper()
	n.eventually("a publish is taken", func() bool { return try(n.tryPublish(event(id))).err == nil })
	n.answer(200, n.expect(lane, id)...)
}

func TestOutagesHealAlone(t *testing.T) {
	need.Time(t)
	t.Parallel()
	server := pgtest.New(t)
	proxy := pgtest.NewProxy(t, server.URL())
	n := newNode(t, proxy.URL())
	lane := n.put("main", plain)

	n.ok(pgtest.CutConnections(server.URL()))
	n.heals(lane, "cut")

	server.Crash()
	equal(n, "unavailable while down", errors.Is(try(n.tryPublish(event("down"))).err, store.ErrUnavailable), true)
	n.ok(server.Restart())
	n.heals(lane, "restarted")

	proxy.Silence()
	brief, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	equal(n, "unavailable while silent", errors.Is(try(n.store.Backlog(brief)).err, store.ErrUnavailable), true)
	proxy.Resume()
	n.heals(lane, "resumed")

	proxy.Cut()
	n.heals(lane, "reset")
	n.logged("cut:succeeded restarted:succeeded resumed:succeeded reset:succeeded")
}

func TestFrozenNodeLosesItsLocks(t *testing.T) {
	need.Time(t)
	on(t, func(n *node) {
		lane, other := n.put("main", ordered), n.peer()
		err := n.db.Write(ctx, func(tx *sqldb.Session) error {
			settings.LockLanes(tx, []domain.Key{lane.Endpoint})
			other.heals(lane, "a")
			return nil
		})
		equal(n, "the frozen transaction committed", err == nil, false)
	}, postgres, pgbouncer)
}
