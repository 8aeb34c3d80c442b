package integration

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/schema"
)

// leaveOpen returns a transaction that the node has watched for a minute, or an older one of another test.
func (n *node) leaveOpen() pgx.Tx {
	open := try(n.application().Begin(ctx)).must(n)
	try(open.Exec(ctx, `SELECT pg_current_xact_id()`)).must(n)
	n.eventually("the transaction is seen", func() bool {
		n.advance(time.Minute)
		n.ok(n.store.OldestTransaction.Look(ctx))
		return n.store.OldestTransaction.Age() >= time.Minute
	})
	return open
}

// claimFrom is a claim that keeps its floors, as the scheduler does.
func (n *node) claimFrom(floors *lease.Floors, lane domain.Lane, room int) []domain.Job {
	claims := []*lease.Claim{{Lane: lane, Room: room, Floors: *floors}}
	n.ok(n.claimAll(claims, func(*lease.Claim, domain.Key, int) bool { return true }))
	*floors = claims[0].Floors
	return claims[0].Jobs
}

func TestTheOldestTransactionIsTimedUntilItEnds(t *testing.T) {
	on(t, func(n *node) {
		open := n.leaveOpen()
		n.ok(open.Rollback(ctx))
		n.eventually("the age falls", func() bool {
			n.ok(n.store.OldestTransaction.Look(ctx))
			return n.store.OldestTransaction.Age() == 0
		})
	}, postgres, pgbouncer)
}

func TestClaimsReadPastNoDeadRowsBesideAnOpenTransaction(t *testing.T) {
	on(t, func(n *node) {
		n.leaveOpen()
		n.peer(func(o *nodeFlags) { o.Lease = n.Length })
		lane := n.put("main", domain.EndpointChange{MaxConcurrency: new(schema.ChunkRows)})
		var floors lease.Floors
		for round := range 4 {
			specs := make([]string, schema.ChunkRows/2+100)
			for i := range specs {
				specs[i] = fmt.Sprint("e", round, "-", i)
			}
			n.publish(specs...)
			n.answer(200, n.claim(lane, schema.ChunkRows)...)
		}
		n.publish("a", "b")
		equal(n, "reads without floors", len(n.largeReads(func() { n.claimFrom(&floors, lane, 1) })), 1)
		equal(n, "reads with them", len(n.largeReads(func() { n.claimFrom(&floors, lane, 1) })), 0)
	}, postgres)
}

func TestFloorsKeepMaxConcurrencyAndLoseNothing(t *testing.T) {
	on(t, func(n *node) {
		n.leaveOpen()
		lane, other := n.put("main", domain.EndpointChange{MaxConcurrency: new(2)}), n.peer()
		// The other node has a shorter --attempt-timeout than the one that started last.
		other.Length = time.Minute
		n.peer(func(o *nodeFlags) { o.Lease = n.Length })
		n.publish("a", "b", "c", "d", "e", "f", "late")
		var floors lease.Floors
		claim := func(want string) []domain.Job {
			jobs := n.claimFrom(&floors, lane, 10)
			equal(n, "claimed", eventIDs(jobs), want)
			return jobs
		}
		first := claim("a b")
		n.answer(200, first[1])
		third := other.expect(lane, "c")
		claim("")

		n.answer(200, first[0])
		other.put("main", domain.EndpointChange{TimeoutSeconds: domain.SetTo(1)})
		fourth := other.expect(lane, "d")
		claim("")

		n.answer(200, third[0], fourth[0])
		n.answer(200, claim("e f")...)
		n.exec(`UPDATE zapyflow.queue SET due_at = 1`)
		claim("")
		floors.Fresh = time.Time{}
		claim("late")
	}, postgres)
}
