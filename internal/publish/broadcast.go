package publish

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/periodic"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

const (
	// BroadcastRows is where one transaction of a broadcast stops growing.
	BroadcastRows     = sharedGroupRows
	broadcastInterval = 500 * time.Millisecond
	broadcasting      = "broadcasting an event"
)

// RunBroadcasts takes broadcasts further until ctx ends, resting as long as it works. It needs Run.
func (p *Publisher) RunBroadcasts(ctx context.Context) {
	periodic.Task{
		Doing: "broadcast an event", Every: broadcastInterval, AtLatest: 4 * broadcastInterval, Step: p.StepBroadcast,
	}.Run(ctx, p.options.Log)
}

// broadcastStep is a broadcast's next workspaces, with the event routed for each.
type broadcastStep struct {
	group   []*submission
	reached domain.Key
	isLast  bool
}

// StepBroadcast publishes the oldest running broadcast in its next workspaces, and reports whether it got anywhere.
// Going one broadcast at a time gives them to every workspace in the same order.
func (p *Publisher) StepBroadcast(ctx context.Context) (more bool, err error) {
	var b domain.Broadcast
	var next []domain.Workspace
	var running bool
	err = p.store.Read(ctx, broadcasting, func(q *store.Session) error {
		b, running = queue.OldestRunningBroadcast(q, 0)
		// One that cannot be opened has been reported, and holds up no later one.
		for running && p.store.Payloads.OpenBroadcast(&b.Event) != nil {
			b, running = queue.OldestRunningBroadcast(q, b.Key)
		}
		if running {
			next = settings.CustomersBetween(q, b.Reached, b.UpTo, BroadcastRows)
		}
		return nil
	})
	if err != nil || !running {
		return false, err
	}
	step, err := p.planBroadcast(ctx, b, next)
	if err == nil {
		err = p.letOutboxGoFirst(ctx, step.group)
	}
	if err != nil {
		return false, err
	}
	return p.commitBroadcast(ctx, b, step)
}

// planBroadcast reads past the cache, which would otherwise drop the active workspaces for idle ones.
func (p *Publisher) planBroadcast(
	ctx context.Context, b domain.Broadcast, next []domain.Workspace,
) (broadcastStep, error) {
	step := broadcastStep{reached: b.Reached, isLast: len(next) < BroadcastRows}
	rows := 0
	for _, workspace := range next {
		if rows >= BroadcastRows {
			step.isLast = false
			break
		}
		snapshot, err := store.Get(ctx, p.store.Read, broadcasting, func(q *store.Session) (*settings.Snapshot, error) {
			return p.store.Endpoints.LoadSnapshot(q, workspace.ID)
		})
		if err != nil && !domain.IsKind(err, domain.KindNotFound) {
			return step, err
		}
		step.reached = workspace.Key
		if snapshot == nil || snapshot.Workspace != workspace.Key {
			continue // deleted just now
		}
		r := request{workspace: workspace.ID, events: []domain.Event{b.Event}, isShared: true}
		plan, err := p.router.Plan(ctx, snapshot.Endpoints, r.events)
		if err != nil {
			return step, err
		}
		sub := newSubmission(r, &cachedSnapshot{Snapshot: snapshot}, plan)
		// The snapshot is younger than the broadcast, so no workspace's edits can hold the others up.
		sub.unchecked = true
		if err := p.seal(sub); errors.Is(err, keyring.ErrUnknownKey) {
			return step, err // another node may have the key
		} else if err != nil {
			continue // Its data key is damaged, which has been reported. It can store no event at all.
		}
		step.group = append(step.group, sub)
		rows += sub.rows
	}
	return step, nil
}

// letOutboxGoFirst keeps the event from overtaking, on an ordered endpoint, one that was committed through SQL.
func (p *Publisher) letOutboxGoFirst(ctx context.Context, group []*submission) error {
	if !slices.ContainsFunc(group, (*submission).isOrdered) {
		return nil
	}
	waiting, err := p.outbox.workspaces(ctx)
	for _, sub := range group {
		if err == nil && sub.isOrdered() && slices.Contains(waiting, sub.workspace) {
			_, err = p.outbox.catchUp(ctx, sub.workspace)
		}
	}
	return err
}

// commitBroadcast stores the events and the progress together, which is why each workspace is dealt with once.
func (p *Publisher) commitBroadcast(ctx context.Context, b domain.Broadcast, step broadcastStep) (bool, error) {
	var t *publishTx
	err := p.store.InBulk().WriteUnconfirmed(ctx, broadcasting, func(tx *store.Session) error {
		t = nil
		if !queue.LockBroadcast(tx, b) {
			return nil
		}
		t = &publishTx{Publisher: p, tx: tx, waitingLanes: map[domain.Lane]bool{}}
		t.run(step.group, false)
		after, err := step.progress(b, p.store.Now())
		queue.SaveBroadcast(tx, after)
		return err
	})
	if err != nil {
		p.names.Forget()
	}
	if err != nil || t == nil {
		return false, err
	}
	p.options.OnBacklog(slices.Collect(maps.Keys(t.waitingLanes)))
	clear(t.waitingLanes)
	t.passOn()
	return true, nil
}

// progress is the broadcast once the step's submissions have their answers.
func (s broadcastStep) progress(b domain.Broadcast, now time.Time) (domain.Broadcast, error) {
	for _, sub := range s.group {
		switch {
		case sub.err == nil:
			b.Published++
		case domain.IsKind(sub.err, domain.KindConflict):
			b.Conflicts++
		default:
			return b, sub.err
		}
	}
	b.Reached = s.reached
	if s.isLast {
		b.FinishedAt = now
	}
	return b, nil
}
