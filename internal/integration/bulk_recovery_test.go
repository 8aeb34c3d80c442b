package integration

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/maintenance"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
)

func since(start time.Time) domain.RecoveryRequest {
	return domain.RecoveryRequest{RecoveryFilter: domain.RecoveryFilter{Span: domain.Span{Since: start}}}
}

func (n *node) dryRun(request domain.RecoveryRequest) domain.RecoveryCounts {
	n.Helper()
	return try(n.service.DryRunRecovery(ctx, admin, request)).must(n).RecoveryCounts
}

func (n *node) bulkRecovery(id string) domain.BulkRecovery {
	n.Helper()
	return try(n.service.Recovery(ctx, admin, id)).must(n)
}

// recoverAll runs a recovery to its end.
func (n *node) recoverAll(request domain.RecoveryRequest) domain.RecoveryCounts {
	n.Helper()
	started := try(n.service.StartRecovery(ctx, admin, request)).must(n)
	n.catchUp()
	ended := n.bulkRecovery(started.ID())
	equal(n, "status", ended.Status, domain.RecoveryDone)
	equal(n, "examined", ended.Examined, ended.Total)
	return ended.RecoveryCounts
}

// recovers checks that the dry run and the recovery both come to the counts.
func (n *node) recovers(request domain.RecoveryRequest, want domain.RecoveryCounts) {
	n.Helper()
	equal(n, "the dry run", n.dryRun(request), want)
	equal(n, "the recovery", n.recoverAll(request), want)
}

// knockOut has failures disable the workspace's endpoint, which misses that many events.
func (n *node) knockOut(lane domain.Lane, missed int) {
	n.Helper()
	n.publish(numbered(n.now().Format("at150405-"), missed)...)
	n.answer(404, n.claim(lane, domain.DefaultDisableAfter)...)
}

func TestBulkRecoveryTakesItsSpanReasonsAndSelection(t *testing.T) {
	everywhere(t, func(n *node) {
		other, third := n.in("other"), n.in("third")
		lane, otherLane, thirdLane := n.put("main", plain), other.put("main", plain), third.put("main", plain)
		n.in("healthy").put("main", plain)
		n.publish("early")
		request := since(n.now())
		n.publish("refused", "moved", "waiting", "fine")
		other.publish("a")
		third.publish("b")
		request.Until = n.now()
		n.publish("late")
		jobs := n.claim(lane, 10)
		n.answer(400, jobs[0], jobs[1], jobs[5])
		n.answer(302, jobs[2])
		n.answer(503, jobs[3])
		n.answer(200, jobs[4])
		n.answer(400, n.expect(otherLane, "a")...)
		n.answer(400, n.expect(thirdLane, "b")...)
		equal(n, "all", n.dryRun(request), domain.RecoveryCounts{Endpoints: 3, Queued: 4, Advanced: 1})

		narrowed := request
		narrowed.Reasons = []domain.Reason{" Redirect", domain.ReasonServerError}
		n.recovers(narrowed, domain.RecoveryCounts{Endpoints: 1, Queued: 1, Advanced: 1})
		n.expect(lane, "waiting moved")

		narrowed = request
		narrowed.Workspaces = []string{"other", " other ", "healthy"}
		n.recovers(narrowed, domain.RecoveryCounts{Endpoints: 1, Queued: 1})
		n.expect(otherLane, "a")

		narrowed = request
		narrowed.Endpoints = []domain.EndpointName{{Workspace: "third", ID: "main"}}
		n.recovers(narrowed, domain.RecoveryCounts{Endpoints: 1, Queued: 1})
		n.expect(thirdLane, "b")

		n.recovers(request, domain.RecoveryCounts{Endpoints: 1, Queued: 1})
		n.recovers(request, domain.RecoveryCounts{})
		n.expect(lane, "refused")
	})
}

// refusingGuard refuses the URLs that hold its text.
type refusingGuard string

func (g refusingGuard) CheckURL(_ context.Context, at domain.Location) (string, error) {
	if strings.Contains(at.URL, string(g)) {
		return "", domain.Invalid("url", "leads to a private address")
	}
	return at.URL, nil
}

func TestBulkRecoveryEnablesOnlyWhatFailuresDisabledInItsSpan(t *testing.T) {
	everywhere(t, func(n *node) {
		n.Guard = refusingGuard("private")
		earlier, gone, manual, private := n.in("earlier"), n.in("gone"), n.in("manual"), n.in("private")
		earlier.knockOut(earlier.put("main", plain), 20)
		n.advance(time.Minute)
		request := since(n.now())
		goneLane := gone.put("main", plain)
		gone.publish("a")
		n.answer(410, n.expect(goneLane, "a")...)
		manual.put("main", plain)
		manual.disable("main")
		manual.publish("a")
		private.knockOut(private.put("main", domain.EndpointChange{URL: new("https://private.example/")}), 20)
		lane := n.put("main", plain)
		n.knockOut(lane, schema.ChunkRows+30)
		equal(n, "without enable", n.dryRun(request), domain.RecoveryCounts{})

		request.Enable = true
		want := domain.RecoveryCounts{Endpoints: 2, Enabled: 2, Queued: schema.ChunkRows + 50}
		equal(n, "before the backlog is skipped", n.dryRun(request), want)
		n.catchUp()
		equal(n, "after it is", n.dryRun(request), want)
		equal(n, "the recovery", n.recoverAll(request),
			domain.RecoveryCounts{Endpoints: 1, Enabled: 1, Refused: 1, Queued: schema.ChunkRows + 30})
		for _, workspace := range []*node{earlier, gone, manual, private} {
			equal(n, workspace.workspace, workspace.endpoint("main").Status(), domain.Disabled)
		}
		n.publish("new")
		equal(n, "sent, with a new event", len(n.claim(lane, 1000)), schema.ChunkRows+31)
	})
}

// manyMissed gives each of that many endpoints two skipped events.
func (n *node) manyMissed(endpoints int) *node {
	n = n.peer(func(o *nodeFlags) { o.MaxEndpoints = endpoints })
	for _, id := range numbered("ep", endpoints) {
		n.put(id, plain)
	}
	n.publish("a", "b")
	n.exec(`UPDATE zapyflow.endpoints SET epoch = 1`)
	n.catchUp()
	return n
}

func TestBulkRecoverySurvivesARestartAndQueuesNothingTwice(t *testing.T) {
	on(t, func(n *node) {
		const endpoints = 2*maintenance.BulkRecoveryParts + 10
		n = n.manyMissed(endpoints)
		started := try(n.service.StartRecovery(ctx, admin, since(always.Since))).must(n)
		again := try(n.service.StartRecovery(ctx, admin, since(always.Since))).must(n)
		equal(n, "the same request's recovery", again.ID(), started.ID())
		for range 3 {
			try(n.RecoverInBulk(ctx)).must(n)
		}
		equal(n, "endpoints at once", n.rows("recoveries"), maintenance.BulkRecoveryParts)
		equal(n, "for the metric", try(n.store.Backlog(ctx)).must(n).Recovering, maintenance.BulkRecoveryParts)
		n.finish(n.Recover)
		n.ok(n.startRecovering("ep0000", *always))
		equal(n, "queued so far", n.bulkRecovery(started.ID()).Queued, 2*maintenance.BulkRecoveryParts)
		n.ok(n.store.Close())

		n = n.peer()
		nodes := []*node{n, n.peer()}
		n.together(2, func(i int) (err error) {
			for step := 0; step < 3 && err == nil; step++ {
				if _, err = nodes[i].RecoverInBulk(ctx); err == nil {
					_, err = nodes[i].Recover(ctx)
				}
			}
			return err
		})
		n.catchUp()
		ended := n.bulkRecovery(started.ID())
		equal(n, "status", ended.Status, domain.RecoveryDone)
		equal(n, "counts", ended.RecoveryCounts, domain.RecoveryCounts{Endpoints: endpoints, Queued: 2 * endpoints})
		equal(n, "in the queue", n.rows("queue"), 2*endpoints)

		n.advance(maintenance.BulkRecoveriesKept + time.Hour)
		n.catchUp()
		equal(n, "listed a month later", n.rows("bulk_recoveries"), 0)
	}, sqlite, postgres)
}

func TestCancelledBulkRecoveryQueuesNoMore(t *testing.T) {
	on(t, func(n *node) {
		n = n.manyMissed(maintenance.BulkRecoveryParts + 5)
		id := try(n.service.StartRecovery(ctx, admin, since(always.Since))).must(n).ID()
		try(n.RecoverInBulk(ctx)).must(n)
		n.finish(n.Recover)
		try(n.RecoverInBulk(ctx)).must(n)
		cancelled := try(n.service.CancelRecovery(ctx, admin, id)).must(n)
		n.catchUp()
		equal(n, "status", cancelled.Status, domain.RecoveryCancelled)
		equal(n, "afterwards", n.bulkRecovery(id), cancelled)
		equal(n, "audit entries", n.audited(domain.ActionRecoveryCancelled), 1)
		equal(n, "queued", cancelled.Queued, 2*maintenance.BulkRecoveryParts)
		equal(n, "in the queue", n.rows("queue"), cancelled.Queued)
		n.recovers(since(always.Since), domain.RecoveryCounts{Endpoints: 5, Queued: 10})
	}, sqlite, postgres)
}

func TestBulkRecoveryCopesWith40000Workspaces(t *testing.T) {
	need.Time(t)
	on(t, func(n *node) {
		const workspaces = 40_000
		// Each has an endpoint that missed an event an hour ago.
		n.exec(`WITH RECURSIVE numbers (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers WHERE i < $1)
			INSERT INTO zapyflow.endpoints (key, workspace_key, id) SELECT i, i, 'main' FROM numbers`, workspaces)
		n.exec(`INSERT INTO zapyflow.deliveries (key, event_key, endpoint_key, position, updated_at, status, missed)
			SELECT key + $1, key + $1, key, 0, 1, $2, 1 FROM zapyflow.endpoints`,
			domain.KeyAt(n.now().Add(-time.Hour)), schema.StatusNumber(domain.Skipped))
		equal(n, "the dry run", n.dryRun(since(always.Since)),
			domain.RecoveryCounts{Endpoints: workspaces, Queued: workspaces})

		request := since(n.now())
		request.Enable = true
		n.knockOut(n.put("main", plain), 25)
		n.recovers(request, domain.RecoveryCounts{Endpoints: 1, Enabled: 1, Queued: 25})
	}, sqlite, postgres)
}

func TestReasonsWaitForTheFinishedUpgrade(t *testing.T) {
	on(t, func(n *node) {
		request := since(n.now())
		request.Enable = true
		n.knockOut(n.put("main", plain), 20)
		n.recovers(request, domain.RecoveryCounts{Endpoints: 1, Enabled: 1, Queued: 20})
		request.Reasons = []domain.Reason{domain.ReasonDNS}
		n.refused(try(n.service.StartRecovery(ctx, admin, request)).err, domain.CodeUpgradeUnfinished)
	}, formerPostgres)
}
