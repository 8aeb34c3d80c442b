package integration

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
)

func TestPublishClaimRecordRead(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		published := n.publish("a", "b")
		equal(n, "due lanes", try(n.ScanQueue(ctx)).must(n).Due, []domain.Lane{lane})
		jobs := n.expect(lane, "a b")
		equal(n, "the job's event", jobs[0].Event, published[0])
		n.expect(lane, "")

		n.answer(200, jobs[0])
		n.answer(500, jobs[1])
		n.logged("a:succeeded b:pending")
		n.advance(time.Minute)
		n.answer(410, n.expect(lane, "b")...)
		n.catchUp()
		n.logged("a:succeeded b:failed")
		statuses := each(n.delivery(jobs[1]).Attempts, func(a domain.Attempt) int { return a.StatusCode })
		equal(n, "statuses", statuses, []int{500, 410})
		equal(n, "operator events", len(n.operatorEvents("")), 2)
	})
}

func TestScheduleEndsAfterSixAttemptsAndCountsOnce(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		n.publish("a")
		for i, delay := range domain.DefaultSchedule {
			job := n.expect(lane, "a")[0]
			equal(n, "attempt", job.Attempt, i+1)
			n.answer(503, job)
			wait := n.delivery(job).NextAttemptAt.Sub(n.now())
			equal(n, "the wait is within the jitter", wait >= delay && wait <= delay*12/10+time.Second, true)
			n.advance(wait - time.Microsecond)
			equal(n, "due early", try(n.ScanQueue(ctx)).must(n), lease.Scan{})
			n.expect(lane, "")
			n.advance(time.Microsecond)
		}
		last := n.expect(lane, "a")[0]
		equal(n, "failures reported", len(n.answer(503, last).Failed), 1)
		d := n.delivery(last)
		equal(n, "the delivery", d, domain.Delivery{
			Key: d.Key, ID: d.ID, CreatedAt: d.CreatedAt, Attempts: d.Attempts[:6],
			WorkspaceID: acme, EndpointID: "main", EndpointHost: "receiver.example", EventID: "a", Event: "order.paid",
			Status: domain.Failed, AttemptCount: 6, LastReason: domain.ReasonServerError, LastStatusCode: 503,
		})
		equal(n, "counter", n.endpoint("main").ConsecutiveFailures, 1)
		equal(n, "the operator's event", n.operatorEvents(domain.EventDeliveryFailed), []string{
			`{"event":"delivery.failed","data":{"workspace":"acme","endpoint_id":"main","delivery_id":"` + d.ID +
				`","event_id":"a","event":"order.paid","reason":"server_error","status_code":503,"attempt_count":6}}`,
		})
	})
}

func TestAnyResponseCanBeLogged(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		n.publish("a", "b")
		results := n.results(200, n.expect(lane, "a b")...)
		results[0].Attempt.Excerpt, results[0].Attempt.Detail = []byte{0xff, 0x00, 0xe2}, "x\x00\xe2"
		try(n.Record(ctx, results)).must(n)
		n.logged("a:succeeded b:succeeded")
		want := results[0].Attempt
		want.Detail = "x \ufffd"
		want.URL = "https://receiver.example/hook"
		equal(n, "attempts", n.delivery(results[0].Job).Attempts, []domain.Attempt{want})
	})
}

func TestResultCountsOnce(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		n.publish("a")
		job := n.expect(lane, "a")[0]
		n.answer(500, job, job)
		n.answer(200, job)
		n.logged("a:pending")
		equal(n, "attempts", n.delivery(job).AttemptCount, 1)
	})
}

func TestOwnFaultCostsNoAttempt(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		n.publish("a")
		job := n.expect(lane, "a")[0]
		job.Fault = store.ErrUnavailable
		try(n.Record(ctx, []*domain.Result{{Job: job}})).must(n)
		n.expect(lane, "")
		n.advance(lease.FaultDelay)
		equal(n, "attempt", n.expect(lane, "a")[0].Attempt, 1)
		equal(n, "attempts logged", n.rows("attempts"), 0)
	})
}

func TestJobWithTooShortALeaseIsDueAgainAtOnce(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		n.publish("a")
		job := n.expect(lane, "a")[0]
		job.Fault = lease.ErrShort
		try(n.Record(ctx, []*domain.Result{{Job: job}})).must(n)
		equal(n, "attempt", n.expect(lane, "a")[0].Attempt, 1)
	})
}

func TestSuccessResetsTheCounterInOrder(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		n.publish(numbered("e", 7)...)
		jobs := n.claim(lane, 7)
		n.answer(400, jobs[:2]...)
		n.answer(200, jobs[2])
		equal(n, "counter", n.endpoint("main").ConsecutiveFailures, 0)
		mixed := slices.Concat(n.results(400, jobs[3:5]...), n.results(204, jobs[5]), n.results(301, jobs[6]))
		try(n.Record(ctx, mixed)).must(n)
		equal(n, "counter after a mixed batch", n.endpoint("main").ConsecutiveFailures, 1)
	})
}

func TestDisabledOnceWithOneNotice(t *testing.T) {
	for name, c := range map[string]struct {
		status, before, atOnce, counter int
		reason                          domain.DisabledReason
	}{
		"threshold jumped": {400, 19, 5, 20, domain.DisabledFailures},
		"flood of 410":     {410, 0, 200, 1, domain.DisabledGone},
	} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, func(n *node) {
				lane, nodes := n.put("main", plain), []*node{n, n.peer()}
				n.publish(numbered("e", c.before+c.atOnce+1)...)
				n.answer(c.status, n.claim(lane, c.before)...)
				equal(n, "status", n.endpoint("main").Status(), domain.Enabled)
				var disables atomic.Int32
				batches := slices.Collect(slices.Chunk(n.claim(lane, c.atOnce), c.atOnce/5))
				n.together(len(batches), func(i int) error {
					recorded, err := nodes[i%2].Record(ctx, n.results(c.status, batches[i]...))
					disables.Add(int32(len(recorded.Disabled)))
					return err
				})
				n.catchUp()
				health := n.endpoint("main").Health
				equal(n, "failed attempts", health.FailedAttempts, c.counter)
				equal(n, "health", health, domain.Health{
					DisabledReason: c.reason, DisabledAt: n.now(), DisableEpoch: 1,
					ConsecutiveFailures: c.counter, ReceiverVersion: 1, LatestAttempts: health.LatestAttempts,
				})
				equal(n, "disables", disables.Load(), 1)
				equal(n, "notices", try(n.store.Backlog(ctx)).must(n).UnsentMail, 1)
				equal(n, "operator events", len(n.operatorEvents(domain.EventEndpointDisabled)), 1)
				equal(n, "skipped deliveries", n.withStatus(domain.Skipped), 1)
			})
		})
	}
}

func TestResultOfAnOlderGenerationLeavesHealthAlone(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		n.publish("a", "b", "c")
		beforeMove := n.claim(lane, 1)
		n.put("main", domain.EndpointChange{URL: new("https://example.com/new")})
		beforeEnable := n.expect(lane, "b c")
		n.answer(410, beforeMove...)
		n.disable("main")
		n.enable("main", nil)
		n.answer(410, beforeEnable[0])
		n.answer(500, beforeEnable[1])
		n.logged("a:failed b:failed c:skipped")
		equal(n, "health", n.endpoint("main").Health, domain.Health{DisableEpoch: 1, ReceiverVersion: 3})
		equal(n, "notices", n.rows("notices"), 0)
	})
}

func TestOperatorEndpointsRaiseNothing(t *testing.T) {
	everywhere(t, func(n *node) {
		operator := n.in(domain.OperatorWorkspace)
		lane := operator.put("alerts", plain)
		n.put("main", plain)
		n.disable("main")
		n.ok(n.publisher.DrainOutbox(ctx))
		equal(n, "failures", len(operator.answer(410, operator.claim(lane, 10)...).Failed), 1)
		equal(n, "status", operator.endpoint("alerts").Status(), domain.Enabled)
		equal(n, "operator events", len(n.operatorEvents("")), 1)
	})
}
