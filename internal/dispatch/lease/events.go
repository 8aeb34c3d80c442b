package lease

import (
	"cmp"
	"context"
	"errors"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/history"
)

// ErrEventGone is the Fault of a job that nobody wants sent any more.
var ErrEventGone = errors.New("the event was erased, or deleted with its workspace")

// LoadEvents reads and opens the events of the jobs that lack theirs, or else gives a job a Fault.
// It comes after the claim's commit, so that no lock is held meanwhile.
func (l *Leaser) LoadEvents(ctx context.Context, claims []*Claim) {
	var unread []domain.Key
	var events []domain.Event
	lacking := map[domain.Key][]*domain.Job{}
	for _, claim := range claims {
		for i := range claim.Jobs {
			job := &claim.Jobs[i]
			switch {
			case job.Event.Body != nil:
				continue
			case lacking[job.Event.Key] != nil:
			case job.Event.Stored != nil:
				events = append(events, job.Event)
			default:
				unread = append(unread, job.Event.Key)
			}
			lacking[job.Event.Key] = append(lacking[job.Event.Key], job)
		}
	}
	read, err := l.readEvents(ctx, unread)
	for _, event := range append(events, read...) {
		if event.IsErased() {
			continue
		}
		unreadable := l.Store.Payloads.OpenEvent(&event)
		for _, job := range lacking[event.Key] {
			job.Event = event
			job.Fault = cmp.Or(job.Fault, unreadable)
		}
		delete(lacking, event.Key)
	}
	for _, jobs := range lacking {
		for _, job := range jobs {
			job.Fault = cmp.Or(err, ErrEventGone)
		}
	}
}

func (l *Leaser) readEvents(ctx context.Context, keys []domain.Key) ([]domain.Event, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	return store.Get(ctx, l.Store.Read, "reading due events", func(q *store.Session) ([]domain.Event, error) {
		return history.EventsWithBodies(q, keys), nil
	})
}
