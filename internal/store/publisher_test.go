package store

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

const awkwardJSON = `{"z":1, "a":9007199254740993,"a":1.10,"e":1E400,"h":"<b>&","nul":"\u0000","lone":"\ud800","é":"😀\\"}`

func withBody(e domain.Event, body string) domain.Event {
	e.Body, e.Size = []byte(body), len(body)
	return e
}

func TestBodyNeverChanges(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		for id, body := range map[string]string{"awkward": awkwardJSON, "large": `"` + strings.Repeat("x", 1<<20) + `"`} {
			try(n.tryPublish(withBody(event(id), body))).must(n)
			first := n.expect(lane, id)[0]
			n.answer(500, first)
			n.advance(time.Minute)
			retry := n.expect(lane, id)[0]
			n.answer(200, retry)
			n.replay(first)
			for _, e := range []domain.Event{first.Event, retry.Event, n.expect(lane, id)[0].Event, try(n.Event(ctx, acme, id)).must(n)} {
				equal(n, "same bytes", bytes.Equal(e.Body, []byte(body)), true)
			}
		}
	})
}

func TestEventsGoToSubscribedEndpoints(t *testing.T) {
	everywhere(t, func(n *node) {
		all, orders := n.put("all", plain), n.put("orders", domain.EndpointChange{EventTypes: &[]string{"order.*"}})
		users, foreign := n.put("users", domain.EndpointChange{EventTypes: &[]string{"user.created"}}), n.in("other").put("all", plain)
		stored := n.publish("")[0]
		equal(n, "our id", stored.ID, stored.Key.ID(domain.EventPrefix))
		equal(n, "lanes woken", len(n.sender.woken), 2)
		n.expect(users, "")
		n.expect(foreign, "")
		n.answer(400, n.expect(all, stored.ID)...)
		n.answer(200, n.expect(orders, stored.ID)...)
		equal(n, "counters", []int{n.endpoint("all").ConsecutiveFailures, n.endpoint("orders").ConsecutiveFailures}, []int{1, 0})
	})
}

func TestRepeatedID(t *testing.T) {
	everywhere(t, func(n *node) {
		n.put("main", plain)
		first := n.publish("a")[0]
		equal(n, "a repeat", n.publish("a")[0], first)
		twice := n.publish("b", "b", "a")
		equal(n, "repeats within a batch", twice[1:], []domain.Event{twice[0], first})

		renamed := event("a")
		renamed.Name = "order.refunded"
		for _, clash := range []domain.Event{renamed, event("a@key"), withBody(event("a"), `1`), withBody(event("a"), `{"payload_of":"z"}`), withBody(event("new"), `2`)} {
			_, err := n.tryPublish(event("new"), clash)
			n.refused(err, domain.CodeIDConflict)
			refusal, _ := errors.AsType[*domain.Error](err)
			equal(n, "the index at fault", *refusal.Index, 1)
		}
		n.logged("a:pending b:pending")
		equal(n, "counted as new", n.sender.accepted, 2)
		equal(n, "another workspace's event is the same", n.in("other").publish("a")[0].Key == first.Key, false)
	})
}

func TestOneIDPublishedAtOnce(t *testing.T) {
	everywhere(t, func(n *node) {
		n.put("main", plain)
		nodes := []*node{n, n.peer(), n.peer()}
		for _, id := range numbered("e", 5) {
			keys := make([]domain.Key, 50)
			n.together(len(keys), func(i int) error {
				stored, err := nodes[i%3].tryPublish(event(id))
				if err == nil {
					keys[i] = stored[0].Key
				}
				return err
			})
			for _, key := range keys {
				equal(n, "the answer's event", key, keys[0])
			}
		}
		equal(n, "deliveries", n.rows("deliveries"), 5)
	})
}

func TestBadPublishSparesItsGroup(t *testing.T) {
	on(t, func(n *node) {
		n.put("main", plain)
		n.publish("taken")
		unstorable := event("nul")
		unstorable.Name = "a\x00"
		group := []*submission{
			{workspace: acme, events: []domain.Event{event("a")}},
			{workspace: "nobody", events: []domain.Event{event("b")}},
			{workspace: acme, events: []domain.Event{event("taken@key")}},
			{workspace: acme, events: []domain.Event{unstorable}},
			{workspace: acme, events: []domain.Event{event("c")}},
		}
		n.sender.room = 10
		n.publisher.commit(ctx, group)
		equal(n, "failures", each(group, func(s *submission) bool { return s.err != nil }), []bool{false, true, true, true, false})
		n.logged("taken:pending a:pending c:pending")
		equal(n, "room after the failed tries", n.sender.room, 8)
	}, postgres, pgbouncer)
}

func TestPublishHandsJobsStraightOver(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		n.sender.with(func() { n.sender.room = 1 })
		n.publish("a", "b")
		equal(n, "handed over", eventIDs(n.sender.started), "a")
		n.expect(lane, "b")
		n.answer(200, n.sender.started...)
		n.logged("a:succeeded b:pending")

		n.sender.with(func() { n.sender.room = 10 })
		n.put("main", domain.EndpointChange{MaxConcurrency: new(5)})
		n.publish("c")
		equal(n, "handed over, with a control set", eventIDs(n.sender.started), "a")
	})
}

func TestPauseHoldsOnEveryNode(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		n.ok(n.peer().SetPaused(ctx, true))
		n.sender.with(func() { n.sender.room = 1 })
		published := n.publish("a")[0]
		equal(n, "paused", try(n.Paused(ctx)).must(n), true)
		equal(n, "jobs and lanes offered", len(n.sender.started)+len(try(n.Survey(ctx)).must(n).Due), 0)
		n.expect(lane, "")
		backlog := try(n.Backlog(ctx)).must(n)
		equal(n, "the age of the backlog", backlog.OldestDue.Truncate(time.Second), published.CreatedAt.Truncate(time.Second))
		equal(n, "backlog", backlog, domain.Backlog{Paused: true, Deliveries: 1, OldestDue: backlog.OldestDue})
		n.ok(n.SetPaused(ctx, false))
		n.expect(lane, "a")
	})
}

func TestChangeOnOneNodeHoldsForTheNextPublishOnAnother(t *testing.T) {
	everywhere(t, func(n *node) {
		other := n.peer()
		other.sender.with(func() { other.sender.room = 10 })
		for i := range 3 {
			url, secret := fmt.Sprint("https://example.com/", i), fmt.Sprint("a-long-enough-secret-", i)
			n.put("main", domain.EndpointChange{URL: &url, Secret: secret})
			other.publish(fmt.Sprint(i))
			sent := other.sender.started[i].Endpoint
			equal(n, "URL and secret", []string{sent.URL, sent.Secrets[0].Value}, []string{url, secret})
		}
		n.disable("main")
		other.publish("late")
		n.logged("0:pending 1:pending 2:pending late:skipped")
		n.ok(n.DeleteWorkspace(ctx, acme))
		_, err := other.tryPublish(event("gone"))
		n.refused(err, domain.CodeNotFound)
	})
}

func TestChangeHoldsOnANodeThatTrustsItsCache(t *testing.T) {
	everywhere(t, func(n *node) {
		n.put("main", plain)
		other := n.peer()
		other.sender.with(func() { other.sender.room = 10 })
		// afterCalm makes a change just when the other node has come to trust what it has cached.
		afterCalm := func(change func()) {
			try(other.Paused(ctx)).must(n)
			other.latest.Load().since = time.Now().Add(-viewLife)
			change()
		}
		other.publish("a")
		afterCalm(func() {})
		other.publish("b")

		afterCalm(func() { n.put("main", domain.EndpointChange{URL: new("https://example.com/moved")}) })
		other.publish("c")
		equal(n, "URL", other.sender.started[2].Endpoint.URL, "https://example.com/moved")

		afterCalm(func() { n.ok(n.SetPaused(ctx, true)) })
		other.publish("d")
		equal(n, "handed over", eventIDs(other.sender.started), "a b c")
		equal(n, "room after the tries that lost", other.sender.room, 7)

		afterCalm(func() { n.disable("main") })
		other.publish("e")
		equal(n, "the last delivery", n.deliveries(domain.DeliveryFilter{})[4].Status, domain.Skipped)

		afterCalm(func() { n.ok(n.DeleteWorkspace(ctx, acme)) })
		_, err := other.tryPublish(event("gone"))
		n.refused(err, domain.CodeNotFound)
	})
}
