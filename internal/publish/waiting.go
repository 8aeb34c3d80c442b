package publish

import (
	"context"
	"sync"

	"github.com/zapyflow/zapyflow/internal/fair"
	"github.com/zapyflow/zapyflow/internal/periodic"
)

// commitKind sorts submissions by what their commits cost. Each kind has a committer of its own,
// so a cheap publish never shares a transaction with a costly one.
type commitKind int

const (
	// commitQuick is a few rows, written in one round trip.
	commitQuick commitKind = iota
	// commitLocking is a few rows, written after taking locks or asking the database something.
	commitLocking
	// commitOutbox is a few rows from the outbox, which have waited for a poll already.
	commitOutbox
	// commitBulk is over smallRows.
	commitBulk
	commitKinds
)

const (
	smallRows = 128
	// groupRows is where a group stops growing, so that others get their turn at the database.
	groupRows = 2000
	// sharedGroupRows is the same for bulk, while small publishes are arriving.
	sharedGroupRows = 500
	// workspaceRows is where one workspace's part in a group of small submissions stops growing.
	workspaceRows = 256
)

// waitingLine gives one committer its groups, taking workspaces in turn.
type waitingLine struct {
	// perWorkspace bounds the rows of one workspace in a group.
	perWorkspace int
	arrived      periodic.Signal

	mu      sync.Mutex
	waiting fair.Queue[string, *submission]
}

func newWaitingLines() (lines [commitKinds]*waitingLine) {
	for kind := range lines {
		lines[kind] = &waitingLine{perWorkspace: workspaceRows, arrived: periodic.NewSignal()}
	}
	lines[commitBulk].perWorkspace = groupRows
	return lines
}

// await returns nil once the submission has its answer.
func (l *waitingLine) await(ctx context.Context, sub *submission) error {
	l.mu.Lock()
	place := l.waiting.Push(sub.workspace, sub)
	l.mu.Unlock()
	l.arrived.Send()
	select {
	case <-sub.answered:
		return nil
	case <-ctx.Done():
	}
	// A publisher that gives up takes its bodies along, unless they are being committed.
	l.mu.Lock()
	defer l.mu.Unlock()
	if !sub.taken {
		l.waiting.Remove(sub.workspace, place)
	}
	return ctx.Err()
}

// take waits for a group of about that many rows at most. It returns nil once ctx has ended.
func (l *waitingLine) take(ctx context.Context, rows int) []*submission {
	for ctx.Err() == nil {
		if group := l.gather(rows); len(group) > 0 {
			return group
		}
		select {
		case <-l.arrived:
		case <-ctx.Done():
		}
	}
	return nil
}

func (l *waitingLine) gather(rows int) (group []*submission) {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := map[string]int{}
	l.waiting.Serve(func(sub *submission, _ int) fair.Answer {
		switch {
		case rows <= 0:
			return fair.Stop
		case taken[sub.workspace] >= l.perWorkspace:
			return fair.Passed
		}
		sub.taken = true
		taken[sub.workspace] += sub.rows
		rows -= sub.rows
		group = append(group, sub)
		return fair.Served
	})
	return group
}
