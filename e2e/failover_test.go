package e2e

import (
	"context"
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

// cancelWaits spares each call the wait for its timeout, which would leave the same commit behind.
func cancelWaits(t *testing.T, primary *pgtest.Server) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		wait.Until(wait.Limit, func() bool { return primary.CancelWaits() != nil || ctx.Err() != nil })
	})
	return func() {
		cancel()
		running.Wait()
	}
}

func TestNoAnswerRestsOnACommitThatAFailoverLoses(t *testing.T) {
	t.Parallel()
	primary := pgtest.New(t)
	standby := pgtest.NewStandby(t, primary)
	address := pgtest.NewProxy(t, primary.URL())
	n := database{url: address.URL()}.node(t)
	h, leaving := newHook(t, n.Client, accept), newHook(t, n.Client, accept)
	confirmed := h.publish(1)
	h.settle()
	closing := newWorkspace(t, n.Client)
	p := newPuller(t, n.Client, n.Client, client.Settings{})
	p.send(order(1))
	leased := p.next(client.PullTerms{LeaseSeconds: 300})

	event := order(2)
	event.ID = "repeated"
	since := time.Now().Add(-time.Hour)
	calls := []struct {
		name string
		call func() error
	}{
		{"publish", func() error {
			_, err := h.workspace.Publish(event)
			return err
		}},
		{"publish another body under that id", func() error {
			other := order(3)
			other.ID = event.ID
			_, err := h.workspace.Publish(other)
			return err
		}},
		{"acknowledge", func() error {
			_, err := p.ackAt.Acknowledge(http.StatusOK, leased...)
			return err
		}},
		{"put a workspace", func() error { return n.Workspace("newcomer").Put(client.Owner{}) }},
		{"put an endpoint", func() error {
			_, err := leaving.workspace.PutEndpoint("second", client.Settings{URL: leaving.URL})
			return err
		}},
		{"recover", func() error { return h.workspace.Recover(h.id, since) }},
		{"delete an endpoint", func() error {
			_, err := n.Raw(http.MethodDelete, leaving.workspace.Path("/endpoints/"+leaving.id), nil)
			return err
		}},
		{"enable that endpoint", func() error {
			_, err := leaving.workspace.Enable(leaving.id, time.Time{})
			return err
		}},
		{"change that endpoint", func() error {
			_, err := leaving.workspace.PatchEndpoint(leaving.id, client.Settings{Ordered: true})
			return err
		}},
		{"delete a workspace", closing.Delete},
		{"publish to that workspace", func() error {
			_, err := closing.Publish(event)
			return err
		}},
		{"erase an event of that workspace", func() error { return closing.Erase(event.ID) }},
		{"erase a tag of that workspace", func() error {
			_, err := closing.EraseTag("a-tag")
			return err
		}},
		{"add an endpoint to that workspace", func() error {
			_, err := closing.CreateEndpoint(client.Settings{URL: leaving.URL})
			return err
		}},
	}

	standby.Stop()
	awaitMetric(t, n.Client, "database_writable", is(0))
	refusal(t, n.Ready(), http.StatusServiceUnavailable)
	stopCancelling := cancelWaits(t, primary)
	for _, c := range calls {
		for _, turn := range []string{"first", "second"} {
			if err := c.call(); client.Status(err) != http.StatusServiceUnavailable {
				t.Errorf("%s, the %s time: got %v, want a 503", c.name, turn, err)
			}
		}
	}
	stopCancelling()
	const stored = "SELECT count(*) FROM zapyflow.events WHERE id = 'repeated'"
	equal(t, "copies on the primary", must(pgtest.Text(primary.URL(), stored))(t), "1")

	primary.Crash()
	check(t, standby.Promote())
	equal(t, "copies after the failover", must(pgtest.Text(standby.URL(), stored))(t), "0")
	address.MoveTo(standby)
	wait.For(t, "/readyz to pass", func() bool { return n.Ready() == nil })
	awaitPublish(h, event)
	h.accountsFor(append(confirmed, event.ID))
	equal(t, "acknowledged after the failover", p.ack(http.StatusOK, leased...), 1)
	check(t, closing.Delete())
	refusal(t, closing.Delete(), http.StatusNotFound)
}

func TestANodeIsUnreadyWhileItsAddressLeadsToAReplica(t *testing.T) {
	t.Parallel()
	primary := pgtest.New(t)
	replica := pgtest.NewStandby(t, primary)
	address := pgtest.NewProxy(t, primary.URL())
	n := database{url: address.URL()}.node(t)
	h := newHook(t, n.Client, accept)
	awaitMetric(t, n.Client, "database_writable", is(1))

	address.MoveTo(replica)
	event := order(1)
	event.ID = "during-the-move"
	// The first few calls could fail just for the cut.
	for range 12 {
		_, err := h.workspace.Publish(event)
		refusal(t, err, http.StatusServiceUnavailable)
		refusal(t, n.Ready(), http.StatusServiceUnavailable)
	}
	awaitMetric(t, n.Client, "database_writable", is(0))

	// The replica stays up, and nothing cuts the connections that were made to it.
	address.PointAt(primary)
	wait.For(t, "/readyz to pass", func() bool { return n.Ready() == nil })
	must(h.workspace.Publish(event))(t)
	h.accountsFor([]string{event.ID})
	awaitMetric(t, n.Client, "database_writable", is(1))
	contains(t, "the logs", n.Logs(), "the database cannot be written", "can be written again")
}

func TestAnIdleNodeServesUnreadyForTheShutdownDelay(t *testing.T) {
	t.Parallel()
	n := sqlite(t).node(t, "--shutdown-delay=1h")
	h := newHook(t, n.Client, accept)
	check(t, n.Signal(syscall.SIGTERM))
	wait.For(t, "/readyz to fail", func() bool { return n.Ready() != nil })
	h.accountsFor(h.publish(3))
	refusal(t, n.Ready(), http.StatusServiceUnavailable)

	brief := sqlite(t).node(t, "--shutdown-delay=50ms")
	check(t, brief.Terminate())
}
