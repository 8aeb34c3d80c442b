package integration

import (
	"bytes"
	"testing"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
)

// moveOn records an answer as a sending node does, and returns the deliveries that it leased meanwhile.
func (n *node) moveOn(status int, jobs ...domain.Job) []domain.Job {
	n.Helper()
	successors := try(n.RecordAndMoveOn(ctx, n.results(status, jobs...), n.handoff)).must(n).Successors
	n.LoadEvents(ctx, []*lease.Claim{{Jobs: successors}})
	return successors
}

func TestRecordingASuccessLeasesTheNextOfItsKey(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", ordered)
		n.handoff.with(func() { n.handoff.room = 4 })
		n.publish("1@k", "2@k", "x@other")
		n.publish("3@k", "4@k")
		equal(n, "lanes woken for what is only parked", n.handoff.woken, nil)

		second := n.moveOn(200, n.handoff.started...)
		equal(n, "after the first", eventIDs(second), "2")
		equal(n, "after the same result again", eventIDs(n.moveOn(200, n.handoff.started...)), "")
		n.peer().expect(lane, "")
		third := n.moveOn(200, second...)
		equal(n, "after the second", eventIDs(third), "3")

		equal(n, "without room", eventIDs(n.moveOn(200, third...)), "")
		equal(n, "after the last", eventIDs(n.moveOn(200, n.expect(lane, "4")...)), "")
		equal(n, "succeeded", n.withStatus(domain.Succeeded), 5)
	})
}

func TestSuccessorWaitsForWhateverWouldStopAClaim(t *testing.T) {
	for name, meanwhile := range map[string]func(*node){
		"a pause":            func(n *node) { n.ok(n.service.SetPaused(ctx, admin, true)) },
		"a paused workspace": func(n *node) { n.setSending("paused") },
		"a disable":          func(n *node) { n.disable("main") },
		"a rate limit": func(n *node) {
			n.put("main", domain.EndpointChange{Ordered: new(true), RateLimit: new(1)})
		},
		"a recovery": func(n *node) { n.ok(n.startRecovering("main", *always)) },
	} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, func(n *node) {
				n.put("main", ordered)
				n.handoff.with(func() { n.handoff.room = 10 })
				n.publish("1@k", "2@k")
				meanwhile(n.peer())
				equal(n, "leased", eventIDs(n.moveOn(200, n.handoff.started...)), "")
			})
		})
	}
}

func TestSuccessorGoesToTheEndpointAsItIsNow(t *testing.T) {
	everywhere(t, func(n *node) {
		const moved = "https://receiver.example/moved"
		n.put("main", ordered)
		n.handoff.with(func() { n.handoff.room = 10 })
		n.publish("1@k", "2@k")
		n.peer().put("main", domain.EndpointChange{Ordered: new(true), URL: new(moved)})
		equal(n, "URL", n.moveOn(200, n.handoff.started...)[0].Endpoint.URL, moved)
	})
}

func TestASmallSuccessorComesWithItsEventAndALargeOneIsReadAfterwards(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", ordered)
		large := event("large@k")
		large.Body = bytes.Repeat([]byte("1"), 20_000)
		large.Size = len(large.Body)
		try(n.tryPublish(event("first@k"), event("small@k"), large)).must(n)
		jobs := n.expect(lane, "first")
		n.handoff.with(func() { n.handoff.room = 2 })
		for _, want := range []domain.Event{event("small@k"), large} {
			jobs = try(n.RecordAndMoveOn(ctx, n.results(200, jobs...), n.handoff)).must(n).Successors
			equal(n, "read with the result", jobs[0].Event.Stored != nil, want.ID == "small")
			n.LoadEvents(ctx, []*lease.Claim{{Jobs: jobs}})
			equal(n, "body", jobs[0].Event.Body, want.Body)
		}
	})
}
