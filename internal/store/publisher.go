package store

import (
	"context"
	"errors"
	"runtime"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// A group stops growing at these sizes, so that claims and results get their turn at the database.
const (
	groupEvents = 1000
	groupBytes  = 4 << 20
)

// Publisher commits whatever publishes are waiting in one transaction. There is
// no timer: a lone publish goes at once, and groups grow with the load.
type Publisher struct {
	store    *Store
	sender   Sender
	observer PublishObserver
	// waiting has no buffer, so a publisher that gives up takes its bodies along.
	waiting chan *waitingSubmission
	// draining is held by the one goroutine that drains the outbox.
	draining chan struct{}
}

type waitingSubmission struct {
	submission
	answered chan struct{}
}

// PublishObserver hears what each commit did.
type PublishObserver interface {
	Accepted(newEvents int)
	Rejected(event domain.RejectedEvent)
}

// NewPublisher returns a Publisher that needs Run.
func (s *Store) NewPublisher(sender Sender, observer PublishObserver) *Publisher {
	return &Publisher{store: s, sender: sender, observer: observer, waiting: make(chan *waitingSubmission), draining: make(chan struct{}, 1)}
}

// Publish stores all of the events or none, and returns once they are durable.
// An event that repeats an earlier one is answered with the earlier one.
func (p *Publisher) Publish(ctx context.Context, workspace string, events []domain.Event) ([]domain.Event, error) {
	if !domain.IsWorkspaceID(workspace) {
		return nil, domain.NotFound("workspace", workspace)
	}
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	accepted, err := p.submit(ctx, submission{workspace: workspace, events: events})
	if !errors.Is(err, errOutboxFirst) {
		return accepted, err
	}
	// Waiting here, and not in Run, holds up no other publisher.
	if err := p.DrainOutbox(ctx); err != nil {
		return nil, err
	}
	return p.submit(ctx, submission{workspace: workspace, events: events, afterOutbox: true})
}

func (p *Publisher) submit(ctx context.Context, s submission) ([]domain.Event, error) {
	sub := &waitingSubmission{s, make(chan struct{})}
	select {
	case p.waiting <- sub:
		select {
		case <-sub.answered:
			// The commit has also started the deliveries. Letting them run before the
			// answer is written saves them the wait for another thread to wake.
			runtime.Gosched()
			return sub.accepted, sub.err
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	return nil, unavailable(ctx.Err())
}

// Run serves Publish until ctx ends.
func (p *Publisher) Run(ctx context.Context) {
	for {
		select {
		case first := <-p.waiting:
			group := p.gather(first)
			submissions := make([]*submission, len(group))
			for i, sub := range group {
				submissions[i] = &sub.submission
			}
			p.commit(context.WithoutCancel(ctx), submissions)
			for _, sub := range group {
				close(sub.answered)
			}
		case <-ctx.Done():
			return
		}
	}
}

func (p *Publisher) gather(next *waitingSubmission) (group []*waitingSubmission) {
	for events, bytes := 0, 0; ; {
		group, events = append(group, next), events+len(next.events)
		for i := range next.events {
			bytes += next.events[i].Size
		}
		if events >= groupEvents || bytes >= groupBytes {
			return group
		}
		select {
		case next = <-p.waiting:
		default:
			return group
		}
	}
}

func (p *Publisher) commit(ctx context.Context, group []*submission) {
	a := acceptance{store: p.store, sender: p.sender}
	err := p.store.write(ctx, func(tx *sqldb.Session) error {
		a.accept(tx, group)
		return nil
	})
	p.observer.Accepted(a.done(err))
	for _, sub := range group {
		if len(group) > 1 && (errors.Is(err, sqldb.ErrRefused) || errors.Is(err, sqldb.ErrRace)) {
			// One bad row must not fail its neighbours.
			p.commit(ctx, []*submission{sub})
		} else if err != nil {
			sub.accepted, sub.err = nil, err
		}
	}
}
