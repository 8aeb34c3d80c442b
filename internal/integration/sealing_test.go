package integration

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/schema"
)

func (n *node) storedBody(id string) []byte {
	n.Helper()
	return n.stored(`SELECT body FROM zapyflow.events WHERE id = $1`, id)
}

func (n *node) sealing() domain.Sealing { return try(n.service.Sealing(ctx, admin)).must(n) }

func TestDamagedBodyUsesNoAttemptAndHoldsUpNothing(t *testing.T) {
	on(t, func(n *node) {
		lane := n.put("main", ordered)
		n.publish("damaged", "next")
		intact := n.storedBody("damaged")
		n.exec(`UPDATE zapyflow.events SET body = $1 WHERE id = 'damaged'`, n.storedBody("next"))

		job := try(n.tryClaim(lane, 5)).must(n).Jobs[0]
		equal(n, "the job is damaged, and has no body", job.IsDamaged() && job.Event.Body == nil, true)
		try(n.Record(ctx, []*domain.Result{{Job: job}})).must(n)
		n.answer(200, n.expect(lane, "next")...)
		n.logged("damaged:pending next:succeeded")
		equal(n, "attempts", n.delivery(job).AttemptCount, 0)
		equal(n, "counted", n.store.UnreadablePayloads(), 1)
		shown := try(n.service.Event(ctx, admin, acme, "damaged")).must(n)
		equal(n, "it is shown as unreadable", errors.Is(shown.Unreadable, domain.ErrDamaged), true)

		n.exec(`UPDATE zapyflow.events SET body = $1 WHERE id = 'damaged'`, intact)
		n.advance(time.Minute)
		equal(n, "the attempt, once the row is restored", n.expect(lane, "damaged")[0].Attempt, 1)
	}, sqlite, postgres)
}

func TestDamagedBroadcastHoldsUpNoOther(t *testing.T) {
	on(t, func(n *node) {
		lane := n.put("main", plain)
		for _, id := range []string{"damaged", "next"} {
			try(n.service.StartBroadcast(ctx, admin, domain.Publication{ID: id, Event: "e", Data: []byte("1")})).must(n)
		}
		n.exec(`UPDATE zapyflow.broadcasts SET body = $1 WHERE id = 'damaged'`, []byte("no ciphertext"))
		n.finish(n.publisher.StepBroadcast)
		n.expect(lane, "next")
	}, sqlite)
}

func TestDeletingAWorkspaceDestroysItsKey(t *testing.T) {
	on(t, func(n *node) {
		const dataKey = `SELECT data_key FROM zapyflow.workspaces WHERE key = $1`
		lane, other := n.put("main", plain), n.peer()
		other.publish("before")
		destroyed := n.stored(dataKey, lane.Workspace)
		n.ok(n.service.DeleteWorkspace(ctx, admin, acme))
		equal(n, "the key's bytes", len(n.stored(dataKey, lane.Workspace)), 0)

		// The other node still has the first workspace in its cache.
		lane = n.in(acme).put("main", plain)
		other.publish("after")
		equal(n, "the same key", bytes.Equal(n.stored(dataKey, lane.Workspace), destroyed), false)
		equal(n, "the body", n.expect(lane, "after")[0].Event.Body, event("after").Body)
	}, sqlite, postgres)
}

func TestEarlierHistoryIsSealedOnceTheUpgradeIsFinished(t *testing.T) {
	on(t, func(n *node) {
		const excerpt = "a readable excerpt"
		fail := func(job domain.Job) {
			results := n.results(500, job)
			results[0].Attempt.Excerpt = []byte(excerpt)
			try(n.Record(ctx, results)).must(n)
		}
		readable := func() []int {
			return []int{
				n.count(`SELECT count(*) FROM zapyflow.events WHERE length(digest) = 0`),
				n.count(`SELECT count(*) FROM zapyflow.attempts WHERE excerpt = $1`, []byte(excerpt)),
				n.count(`SELECT count(*) FROM zapyflow.rejected_events WHERE body = $1`, []byte(`"clash"`)),
			}
		}
		lane := n.put("main", plain)
		n.publish("failed", "under-way")
		jobs := n.claim(lane, 2)
		fail(jobs[0])
		n.in("quiet").publish(numbered("e", 2*schema.ChunkRows)...)
		n.exec(`SELECT zapyflow.publish_payload('acme', 'e', '"clash"', 'failed')`)
		n.drainOutbox()
		n.finish(n.SealHistory)
		total := n.rows("events")
		equal(n, "readable while old nodes may run", readable(), []int{total, 1, 1})
		equal(n, "the body", n.storedBody("failed"), event("failed").Body)

		try(n.store.FinishUpgrade(ctx)).must(n)
		n.publish("new")
		n.finish(n.SealHistory)
		equal(n, "while an attempt from before is under way", n.sealing().Stage, domain.SealingWaiting)
		fail(jobs[1])
		equal(n, "readable", readable(), []int{total, 2, 1})

		try(n.SealHistory(ctx)).must(n)
		try(n.SealHistory(ctx)).must(n)
		if percent := n.sealing().Percent(); percent < 10 || percent > 60 {
			n.Fatalf("%d%% after one chunk", percent)
		}
		restarted := n.peer()
		restarted.finish(restarted.SealHistory)
		equal(n, "readable at the end", readable(), []int{0, 0, 0})
		equal(n, "progress", []int{n.sealing().Percent(), n.sealing().Done}, []int{100, total + 1})
		equal(n, "logged", restarted.log.count("all earlier history is sealed"), 1)

		equal(n, "the excerpt", string(n.delivery(jobs[1]).Attempts[0].Excerpt), excerpt)
		rejected := try(n.service.RejectedEvents(ctx, admin, domain.Page{})).must(n)
		equal(n, "the rejected body", string(rejected.Items[0].Body), `"clash"`)
		equal(n, "a repeat", n.publish("failed")[0].Repeated, true)
		n.refused(try(n.tryPublish(withBody(event("failed"), "2"))).err, domain.CodeIDConflict)
		n.advance(time.Hour)
		retry := n.claim(lane, 1)[0].Event
		equal(n, "the body of a retry", retry.Body, event(retry.ID).Body)
	}, formerPostgres)
}
