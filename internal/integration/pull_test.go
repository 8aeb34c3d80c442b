package integration

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// puller pulls the endpoint "main" at one node.
type puller struct {
	*node
	token string
	terms domain.PullTerms
}

func (n *node) newPuller(change domain.EndpointChange) puller {
	n.Helper()
	change.Type, change.URL = domain.SetTo(string(domain.TypePull)), new("")
	saved, _, err := n.service.PutEndpoint(ctx, admin, n.workspace, "main", change, "")
	n.ok(err)
	// The wait is real, and only has to be above zero for a puller to count as one that polls.
	return puller{n, saved.PullToken(), domain.PullTerms{Max: 2, Wait: time.Millisecond, Lease: time.Minute}}
}

func (p puller) at(other *node) puller {
	p.node = other
	return p
}

func (p puller) tryPull() (messages []domain.Pulled, err error) {
	identity, err := p.pulls.Identify(ctx, p.token)
	if err != nil {
		return nil, err
	}
	err = p.pulls.Pull(ctx, identity, p.terms, func(answer []domain.Pulled) error {
		messages = answer
		return nil
	})
	return messages, err
}

// gets pulls the first attempts of the named events, in that order.
func (p puller) gets(ids string) []domain.Pulled {
	p.Helper()
	messages := try(p.tryPull()).must(p.node)
	equal(p.node, "pulled", words(messages, func(m domain.Pulled) string { return m.EventID }), ids)
	for _, m := range messages {
		equal(p.node, "attempt", m.Attempt, 1)
		equal(p.node, "body", m.Body, event(m.EventID).Body)
	}
	return messages
}

func (p puller) acknowledges(status int, messages []domain.Pulled) int {
	p.Helper()
	identity := try(p.pulls.Identify(ctx, p.token)).must(p.node)
	receipts := each(messages, func(m domain.Pulled) domain.Receipt { return m.Receipt })
	outcome := domain.Outcome{Reason: domain.ReasonForStatus(status), StatusCode: status}
	return try(p.pulls.Acknowledge(ctx, identity, receipts, outcome)).must(p.node)
}

// send publishes without letting time pass.
func (p puller) send(ids ...string) {
	p.Helper()
	try(p.tryPublish(each(ids, event)...)).must(p.node)
}

func (p puller) leased() int {
	p.Helper()
	return p.count(`SELECT count(*) FROM zapyflow.queue WHERE stage = $1`, schema.StageLeased)
}

func (p puller) joinCrowd(workspace string) {
	for crowd := &p.store.Presence.PullCrowd; !crowd.Includes(workspace); {
		crowd.Join(workspace)
	}
}

// comesBack pulls twice in a row, and acknowledges the event "first".
func (p puller) comesBack() {
	p.Helper()
	p.gets("")
	p.send("first")
	p.acknowledges(200, p.gets("first"))
}

// expectedPuller has a lane that keeps deliveries for its next pull.
func (n *node) expectedPuller() puller {
	n.Helper()
	p := n.newPuller(plain)
	p.joinCrowd(acme)
	p.comesBack()
	return p
}

// sessionsOf counts how often the work goes to the database.
func (n *node) sessionsOf(work func()) int {
	var sessions atomic.Int64
	n.db.watchWith(func(_ *sqldb.Session, run func()) {
		sessions.Add(1)
		run()
	})
	defer n.db.watch.Store(nil)
	work()
	return int(sessions.Load())
}

// whileFailing has every transaction fail just before its commit.
func (n *node) whileFailing(work func()) {
	n.db.watchWith(func(s *sqldb.Session, run func()) {
		run()
		s.Exec(`DELETE FROM zapyflow.no_such_table`)
	})
	defer n.db.watch.Store(nil)
	work()
}

// later begins a long pull, and returns once a publish would hand it a delivery.
func (p puller) later() (answer func() ([]domain.Pulled, error)) {
	p.Helper()
	p.terms.Wait = time.Minute
	identity := try(p.pulls.Identify(ctx, p.token)).must(p.node)
	var messages []domain.Pulled
	var pulling errgroup.Group
	pulling.Go(func() (err error) {
		messages, err = p.tryPull()
		return err
	})
	p.eventually("the pull waits", func() bool {
		_, granted := p.pulls.Reserve(identity.Endpoint, identity.Version, &domain.Event{})
		return granted
	})
	p.pulls.Cancel([]domain.Job{{Endpoint: identity.Endpoint}})
	return func() ([]domain.Pulled, error) {
		err := pulling.Wait()
		return messages, err
	}
}

func TestAPublishHandsItsDeliveryToAWaitingPuller(t *testing.T) {
	everywhere(t, func(n *node) {
		p := n.newPuller(plain)
		p.comesBack()
		answer := p.later()
		var got []domain.Pulled
		sessions := n.sessionsOf(func() {
			p.send("a")
			got = try(answer()).must(n)
		})
		equal(n, "the publish and the answer took sessions", sessions, 1)
		equal(n, "body", got[0].Body, event("a").Body)
		equal(n, "leases of the puller's length", n.count(`SELECT count(*) FROM zapyflow.queue
			WHERE due_at - db_now() BETWEEN 1 AND $1`, p.terms.Lease.Microseconds()+time.Second.Microseconds()), 1)
		equal(n, "acknowledged at another node", p.at(n.peer()).acknowledges(200, got), 1)
		n.logged("first:succeeded a:succeeded")
	})
}

func TestAPullThatFollowsAnAnswerLooksAtTheQueueOnce(t *testing.T) {
	on(t, func(n *node) {
		p := n.newPuller(plain)
		p.comesBack()
		p.terms.Wait = 100 * time.Millisecond
		equal(n, "sessions, with its token's check", n.sessionsOf(func() { p.gets("") }), 2)
	}, sqlite, postgres)
}

func TestAWaitingPullerIsHandedNothingOnceItsTokenIsDead(t *testing.T) {
	for name, overlap := range map[string]int64{"at once": 0, "after the overlap": 60} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, func(n *node) {
				p := n.newPuller(plain)
				var rotated domain.Endpoint
				rotate := func() {
					rotated = try(n.peer().service.RotateSecret(ctx, admin, acme, "main", "", &overlap)).must(n)
				}
				if overlap > 0 {
					rotate()
				}
				answer := p.later()
				if overlap == 0 {
					rotate()
				}
				n.advance(time.Hour)
				p.send("a")
				_, err := answer()
				equal(n, "refused", errors.Is(err, domain.ErrWrongPullToken), true)
				p.token = rotated.PullToken()
				p.gets("a")
			})
		})
	}
}

func TestUnderLoadAPullAndItsAcknowledgementNeedNoClaim(t *testing.T) {
	everywhere(t, func(n *node) {
		p := n.expectedPuller()
		p.send("a", "b", "c")
		equal(n, "leased by the publish", p.leased(), 3)
		var got []domain.Pulled
		equal(n, "sessions of a pull, with its token's check", n.sessionsOf(func() { got = p.gets("a b") }), 1)
		equal(n, "sessions of its acknowledgement", n.sessionsOf(func() { p.acknowledges(200, got) }), 2)
		equal(n, "acknowledged again", p.acknowledges(200, got), 0)

		got = p.gets("c")
		equal(n, "acknowledged at another node", p.at(n.peer()).acknowledges(400, got), 1)
		equal(n, "and then here", p.acknowledges(200, got), 0)
		n.logged("first:succeeded a:succeeded b:succeeded c:failed")
	})
}

func TestNothingIsKeptBetweenPullsUnlessThatIsSafeAndPays(t *testing.T) {
	for name, prepare := range map[string]func(*node) puller{
		"a calm node": func(n *node) puller { return n.newPuller(plain) },
		"another workspace's crowd": func(n *node) puller {
			p := n.newPuller(plain)
			p.joinCrowd("noisy")
			return p
		},
		"an ordered endpoint": func(n *node) puller {
			p := n.newPuller(ordered)
			p.joinCrowd(acme)
			return p
		},
		"a short lease": func(n *node) puller {
			p := n.newPuller(plain)
			p.joinCrowd(acme)
			p.terms.Lease = 19 * time.Second
			return p
		},
		"a puller that does not wait": func(n *node) puller {
			p := n.newPuller(plain)
			p.joinCrowd(acme)
			p.terms.Wait = 0
			return p
		},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, func(n *node) {
				p := prepare(n)
				p.comesBack()
				p.send("a")
				p.at(n.peer()).gets("a")
			}, sqlite, postgres)
		})
	}
}

func TestWhatIsKeptGoesBackAtNoCostIfItsPullerStaysAway(t *testing.T) {
	everywhere(t, func(n *node) {
		p := n.expectedPuller()
		running, stop := context.WithCancel(ctx)
		n.Cleanup(stop)
		go n.pulls.Run(running)
		p.send("a")
		equal(n, "kept", p.leased(), 1)
		n.advance(250 * time.Millisecond)
		n.eventually("it is given back", func() bool { return p.leased() == 0 })
		p.send("b")
		p.at(n.peer()).gets("a b")
	})
}

func TestWhatWasKeptForASecondIsClaimedAnew(t *testing.T) {
	everywhere(t, func(n *node) {
		p := n.expectedPuller()
		p.send("a")
		first := p.count(`SELECT lease FROM zapyflow.queue`)
		n.advance(time.Second)
		equal(n, "on the same lease", int(p.gets("a")[0].Receipt.Lease) == first, false)
	})
}

func TestAGiveBackThatFailsIsTriedAgain(t *testing.T) {
	everywhere(t, func(n *node) {
		p := n.expectedPuller()
		p.send("a")
		n.whileFailing(func() { n.pulls.Close(ctx) })
		equal(n, "after the failure", p.leased(), 1)
		n.pulls.Close(ctx)
		p.at(n.peer()).gets("a")
	})
}

func TestAPullThatWaitsForMemoryHoldsNoLease(t *testing.T) {
	on(t, func(n *node) {
		p := n.newPuller(plain)
		sendLarge := func(id string, mebibytes int) {
			e := event(id)
			e.Size = mebibytes << 20
			try(n.tryPublish(e)).must(n)
		}
		// Readers that never finish use up the workspace's share.
		var readers errgroup.Group
		done, reading := make(chan struct{}), make(chan struct{})
		identity := try(p.pulls.Identify(ctx, p.token)).must(n)
		for _, id := range numbered("slow", 3) {
			sendLarge(id, 16)
			readers.Go(func() error {
				return p.pulls.Pull(ctx, identity, p.terms, func([]domain.Pulled) error {
					reading <- struct{}{}
					<-done
					return nil
				})
			})
			<-reading
		}
		answer := p.later()
		sendLarge("a", 12)
		n.eventually("it is given back", func() bool {
			return n.count(`SELECT count(*) FROM zapyflow.queue WHERE stage = $1`, schema.StageRetry) == 1
		})
		close(done)
		n.ok(readers.Wait())
		got := try(answer()).must(n)
		equal(n, "pulled", []string{got[0].EventID, strconv.Itoa(got[0].Attempt)}, []string{"a", "1"})
	}, sqlite, postgres)
}

func TestAStoppingNodeGivesBackWhatItKept(t *testing.T) {
	everywhere(t, func(n *node) {
		p := n.expectedPuller()
		p.send("a")
		n.pulls.Stop()
		p.send("b")
		equal(n, "kept", p.leased(), 1)
		n.pulls.Close(ctx)
		p.at(n.peer()).gets("a b")
	})
}

func TestAFailedCommitLeavesNothingKept(t *testing.T) {
	everywhere(t, func(n *node) {
		p := n.expectedPuller()
		n.whileFailing(func() {
			_, err := p.tryPublish(each(numbered("e", 6*p.terms.Max), event)...)
			equal(n, "the publish failed", err != nil, true)
		})
		p.send("a")
		equal(n, "kept in the room that was given back", p.leased(), 1)
		p.gets("a")
	})
}

func TestAChangeOnAnyNodeHoldsForWhatIsKept(t *testing.T) {
	for name, check := range map[string]func(p puller, peer *node){
		"a pause": func(p puller, peer *node) {
			p.ok(peer.service.SetPaused(ctx, admin, true))
			p.gets("")
			p.ok(peer.service.SetPaused(ctx, admin, false))
			p.gets("a b")
		},
		"a paused workspace": func(p puller, peer *node) {
			peer.setSending("paused")
			p.gets("")
			peer.setSending("on")
			p.gets("a b")
		},
		"a disable": func(p puller, peer *node) {
			peer.disable("main")
			p.gets("")
			p.logged("first:succeeded a:skipped b:skipped")
		},
		"a limit": func(p puller, peer *node) {
			peer.put("main", domain.EndpointChange{MaxConcurrency: new(1)})
			equal(peer, "pulled", len(try(p.tryPull()).must(peer)), 1)
		},
		"a rotation": func(p puller, peer *node) {
			rotated := try(peer.service.RotateSecret(ctx, admin, acme, "main", "", new(int64(0)))).must(peer)
			_, err := p.tryPull()
			equal(peer, "refused", errors.Is(err, domain.ErrWrongPullToken), true)
			p.token = rotated.PullToken()
			p.gets("a b")
		},
		"a deleted workspace": func(p puller, peer *node) {
			p.ok(peer.service.DeleteWorkspace(ctx, admin, acme))
			_, err := p.tryPull()
			equal(peer, "refused", errors.Is(err, domain.ErrWrongPullToken), true)
		},
		"another lease": func(p puller, peer *node) {
			p.terms.Lease = domain.MaxPullLease
			p.gets("a b")
			equal(peer, "long leases", p.count(`SELECT count(*) FROM zapyflow.queue WHERE due_at - db_now() > $1`,
				(domain.MaxPullLease/2).Microseconds()), 2)
		},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, func(n *node) {
				p := n.expectedPuller()
				p.send("a", "b")
				equal(n, "kept", p.leased(), 2)
				check(p, n.peer())
			}, sqlite, postgres)
		})
	}
}

func TestALaneKeepsSixAnswersAndThenNothingOvertakesItsBacklog(t *testing.T) {
	everywhere(t, func(n *node) {
		p := n.expectedPuller()
		ids := numbered("e", 30)
		p.send(ids[:20]...)
		equal(n, "kept", p.leased(), 6*p.terms.Max)
		var got []domain.Pulled
		for next := 20; len(got) < len(ids); next++ {
			messages := try(p.tryPull()).must(n)
			equal(n, "an answer's size", len(messages), p.terms.Max)
			equal(n, "acknowledged", p.acknowledges(200, messages), len(messages))
			got = append(got, messages...)
			if next < len(ids) {
				p.send(ids[next])
			}
		}
		equal(n, "pulled", each(got, func(m domain.Pulled) string { return m.EventID }), ids)
		p.send("caught up")
		equal(n, "kept again", p.leased(), 1)
	})
}

func TestWhatAnotherNodeQueuedIsPulledBesideWhatIsKept(t *testing.T) {
	everywhere(t, func(n *node) {
		p := n.expectedPuller()
		p.at(n.peer()).send("a")
		n.advance(time.Millisecond)
		p.send("b")
		n.pulls.Wake(try(n.ScanQueue(ctx)).must(n).DueToPull)
		p.gets("a b")
	})
}
