package publish

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/route"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
)

// On an ordered endpoint, an event must not overtake one that was committed through SQL before it. Mostly there is
// none, so the commit looks into the outbox along with its other queries, and a publish pays no round trip for it.

// errOutboxFirst is a commit's answer to a submission that has to let the outbox go first.
var errOutboxFirst = errors.New("the outbox goes first")

const (
	// outboxLook is how many of a workspace's events the commit looks at.
	outboxLook = 32
	// outboxMemory is how long a workspace drains its outbox before each such publish, after one would have overtaken.
	outboxMemory = 10 * time.Second
)

// awaitOutbox drains the outbox, or leaves it to the commit to look into it.
func (p *Publisher) awaitOutbox(ctx context.Context, sub *submission) error {
	if sub.fromOutbox() && sub.snapshot != nil {
		sub.snapshot.outboxRows.Add(int64(len(sub.events)))
	}
	if !sub.isOrdered() || sub.fromOutbox() {
		return nil
	}
	wasSentBack := sub.foundOutbox || time.Now().Unix() < sub.snapshot.drainsFirstUntil.Load()
	sub.looksIntoOutbox = !wasSentBack && !sub.unchecked && !sub.isLarge() && !p.mayHaveDeadRows(sub.snapshot)
	if sub.looksIntoOutbox {
		return nil
	}
	_, err := p.outbox.catchUp(ctx, sub.workspace)
	return err
}

// mayHaveDeadRows keeps a commit, which others share, from reading past the rows that an old transaction keeps.
func (p *Publisher) mayHaveDeadRows(s *cachedSnapshot) bool {
	oldest := p.store.OldestTransaction
	hasCountedAll := p.store.Now().Sub(s.loadedAt) > oldest.Age()+2*store.TransactionLook
	return oldest.KeepsDeadRows() && (!hasCountedAll || s.outboxRows.Load() >= manyRows)
}

// lookIntoOutbox comes before anything is taken or locked, so what it does not find has its positions already.
func (t *publishTx) lookIntoOutbox(group []*submission) {
	workspaces := map[string]bool{}
	for _, sub := range group {
		if sub.looksIntoOutbox {
			workspaces[sub.workspace] = true
		}
	}
	t.inOutbox = queue.FirstNamesInOutbox(t.tx, workspaces, outboxLook)
}

// sendBackBehindOutbox returns the submissions that may go on.
func (t *publishTx) sendBackBehindOutbox(group []*submission) []*submission {
	return slices.DeleteFunc(group, func(sub *submission) bool {
		if !sub.looksIntoOutbox {
			return false
		}
		names := t.inOutbox[sub.workspace]
		if sub.wouldOvertake(names) {
			sub.err = errOutboxFirst
			sub.snapshot.drainsFirstUntil.Store(time.Now().Add(outboxMemory).Unix())
		} else if mayHoldMore := len(names) == outboxLook; mayHoldMore {
			sub.err = errOutboxFirst
		}
		return sub.err != nil
	})
}

func (s *submission) wouldOvertake(names []string) bool {
	return slices.ContainsFunc(s.plan.Routes, func(to route.Route) bool {
		return to.Endpoint.Ordered && slices.ContainsFunc(names, to.Endpoint.Wants)
	})
}
