package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/publish"
	"github.com/zapyflow/zapyflow/internal/store/schema"
)

// wide returns a batch that is too large, for two endpoints, to be fanned out in its own transaction.
func wide(prefix string) []string { return numbered(prefix, publish.MaxInlineDeliveries/2+1) }

func TestLargePublishStoresItsEventsFirstAndSurvivesARestart(t *testing.T) {
	everywhere(t, func(n *node) {
		all, other := n.put("all", plain), n.put("other", plain)
		refunds := n.put("refunds", domain.EndpointChange{EventTypes: &[]string{"order.refunded"}})
		n.publish("repeat")
		ids := wide("e")
		batch := each(append([]string{"repeat"}, ids...), event)
		batch[7].Name = "order.refunded"
		try(n.tryPublish(batch...)).must(n)
		equal(n, "events and deliveries", []int{n.rows("events"), n.rows("deliveries")}, []int{len(batch), 2})
		equal(n, "backlog", try(n.store.Backlog(ctx)).must(n).Deliveries, 2*len(batch)+1)
		equal(n, "pending", n.endpoint("all").Pending, len(batch))

		late := n.put("late", plain)
		n.publish("ordinary")
		equal(n, "an ordinary publish's deliveries", len(n.deliveries(domain.DeliveryFilter{EventID: "ordinary"})), 3)
		try(n.FanOut(ctx)).must(n)
		equal(n, "one chunk is bounded", n.rows("deliveries") <= 5+schema.ChunkRows, true)
		n.expire(n.now().Add(time.Hour))
		n.ok(n.store.Close())

		n = n.peer()
		n.catchUp()
		want := "repeat " + strings.Join(ids, " ") + " ordinary"
		n.expect(all, want)
		n.expect(other, want)
		n.expect(refunds, batch[7].ID)
		n.expect(late, "ordinary")
	})
}

func TestLargePublishIsAllOrNothing(t *testing.T) {
	everywhere(t, func(n *node) {
		n.publish("taken")
		n.put("one", plain)
		n.put("two", plain)
		n.refused(try(n.tryPublish(each(append(wide("e"), "taken@key"), event)...)).err, domain.CodeIDConflict)
		equal(n, "events and fan-outs", []int{n.rows("events"), n.rows("fan_outs")}, []int{1, 0})
	})
}

func TestNothingOvertakesAFanOutOnAnOrderedEndpoint(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", ordered)
		n.put("other", plain)
		n.publish("before@k")
		n.publish(append(wide("e"), "last@k")...)
		n.publish("after@k")
		n.answer(200, n.expect(lane, "before")...)
		n.expect(lane, "")
		try(n.FanOut(ctx)).must(n)
		n.expect(lane, "e0000")

		nodes := []*node{n, n.peer()}
		n.together(2, func(i int) (err error) {
			for more := true; more && err == nil; {
				more, err = nodes[i].FanOut(ctx)
			}
			return err
		})
		equal(n, "deliveries", n.rows("deliveries"), 2*(len(wide("e"))+3))
		n.answer(200, n.expect(lane, "last")...)
		n.expect(lane, "after")
	})
}

func TestRecoveryWaitsForAFanOutThatADisableOvertook(t *testing.T) {
	everywhere(t, func(n *node) {
		since, during := n.put("since", plain), n.put("during", plain)
		n.disable("since")
		ids := wide("e")
		n.publish(ids...)
		n.disable("during")
		n.enable("since", always)
		n.enable("during", always)
		try(n.SkipDisabledBacklog(ctx)).must(n)
		try(n.Recover(ctx)).must(n)
		n.catchUp()
		equal(n, "skipped", len(n.deliveries(domain.DeliveryFilter{Status: domain.Skipped})), 2*len(ids))
		n.expect(since, strings.Join(ids, " "))
		n.expect(during, strings.Join(ids, " "))
	})
}

func TestBulkRecoveryWaitsForAFanOutThatADisableOvertook(t *testing.T) {
	everywhere(t, func(n *node) {
		request := since(n.now())
		lane := n.put("main", plain)
		n.put("other", plain)
		n.disable("main")
		ids := wide("e")
		n.publish(ids...)
		n.enable("main", nil)
		try(n.SkipDisabledBacklog(ctx)).must(n)
		want := domain.RecoveryCounts{Endpoints: 1, Queued: len(ids)}
		equal(n, "the dry run", n.dryRun(request), want)

		id := try(n.service.StartRecovery(ctx, admin, request)).must(n).ID()
		n.finish(n.RecoverInBulk)
		n.finish(n.Recover)
		equal(n, "status before the fan-out", n.bulkRecovery(id).Status, domain.RecoveryRunning)
		n.catchUp()
		equal(n, "the recovery", n.bulkRecovery(id).RecoveryCounts, want)
		n.expect(lane, strings.Join(ids, " "))
	})
}

func TestWorkspaceWhoseFanOutsAreBehindIsRefusedAlone(t *testing.T) {
	everywhere(t, func(n *node) {
		neighbour := n.in("neighbour")
		for _, each := range []*node{n, neighbour} {
			each.put("one", plain)
			each.put("two", plain)
		}
		n.publish(wide("a")...)
		n.exec(`UPDATE zapyflow.fan_outs SET remaining = $1`, publish.MaxUnmadeDeliveries)
		n.refused(try(n.tryPublish(each(wide("b"), event)...)).err, domain.CodeUnavailable)
		n.publish("small")
		// Other workspaces' messages would wait behind a source's.
		n.ok(n.publisher.PublishUnlimited(ctx, acme, each(wide("sourced"), event)))
		neighbour.publish(wide("c")...)
		try(n.FanOut(ctx)).must(n)
		equal(n, "the neighbour has had a turn", len(neighbour.deliveries(domain.DeliveryFilter{})), schema.ChunkRows)

		n.ok(n.service.DeleteWorkspace(ctx, admin, acme))
		n.finish(n.PurgeDeletedWorkspaces)
		n.catchUp()
		equal(n, "fan-outs", n.rows("fan_outs"), 0)
		equal(n, "deliveries", n.rows("deliveries"), 2*len(wide("c")))
	})
}

func TestUnfinishedUpgradeFansOutAtOnce(t *testing.T) {
	on(t, func(n *node) {
		n.put("one", plain)
		n.put("two", plain)
		n.publish(wide("e")...)
		equal(n, "deliveries", n.rows("deliveries"), 2*len(wide("e")))
	}, formerPostgres)
}

func TestWorkspaceWhoseChunkKeepsFailingHoldsUpNoOther(t *testing.T) {
	on(t, func(n *node) {
		neighbour := n.in("neighbour")
		for _, each := range []*node{n, neighbour} {
			each.put("one", plain)
			each.put("two", plain)
			each.publish(wide("e")...)
		}
		broken := n.put("one", plain).Workspace
		n.exec(fmt.Sprintf(`ALTER TABLE zapyflow.fan_outs ADD CHECK (workspace_key <> %d) NOT VALID`, broken))
		failures := 0
		for range 10 {
			if try(n.FanOut(ctx)).err != nil {
				failures++
			}
		}
		equal(n, "failures are reported", failures > 0, true)
		equal(n, "the neighbour's deliveries", n.rows("deliveries"), 2*len(wide("e")))
	}, postgres)
}

func TestOrderedDeliveryIsHandedOverOnlyWhenNothingCanBeAheadOfIt(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", ordered)
		n.handoff.with(func() { n.handoff.room = 100 })
		n.publish("1@k", "2@k", "x@other")
		n.publish("3@k")
		equal(n, "handed over", eventIDs(n.handoff.started), "1 x")
		n.peer().expect(lane, "")
		equal(n, "moved on after a chain's last", n.answer(400, n.handoff.started[1]).MovedOn, nil)
		equal(n, "moved on", n.answer(200, n.handoff.started[0]).MovedOn, []domain.Key{lane.Endpoint})
		n.answer(200, n.expect(lane, "2")...)
		n.answer(200, n.expect(lane, "3")...)

		n.ok(n.startRecovering("main", *always))
		n.publish("y@other")
		n.catchUp()
		n.answer(200, n.expect(lane, "x")...)
		n.answer(200, n.expect(lane, "y")...)

		n.put("other", domain.EndpointChange{RateLimit: new(10)})
		n.publish(append(wide("e"), "4@k")...)
		n.publish("5@k")
		equal(n, "handed over behind a recovery or a fan-out", eventIDs(n.handoff.started), "1 x")
	})
}
