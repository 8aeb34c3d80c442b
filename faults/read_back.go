package main

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

const sampleSize = 20

// sample reads some of the latest events back.
func (r *run) sample(ctx context.Context, _ int) error {
	for _, number := range r.ledger.stored(sampleSize, func(plan) bool { return true }) {
		p, _ := r.ledger.plan(number)
		same, err := r.readsBack(ctx, number, p)
		if err != nil {
			return err
		}
		// Past that age, retention may have come first.
		if time.Since(p.submitted()) < r.Retention {
			r.ledger.noteReading(readBack, number, same)
		}
	}
	return nil
}

// readsBack reports whether the API has the event's bytes, and finds it and no other by its tag.
func (r *run) readsBack(ctx context.Context, number int, p plan) (same bool, err error) {
	err = r.persist(ctx, func(api *client.Client) error {
		in := api.Workspace(workspaceID(int(p.workspace)))
		body, err := in.Body(eventID(number))
		if same = string(body) == r.body(number, p); err != nil || !p.labelled {
			return err
		}
		tagged, err := in.Events("tag=" + url.QueryEscape(label(number, p)))
		same = same && len(tagged) == 1 && tagged[0].ID == eventID(number)
		return err
	})
	// When the run has failed, err is the cause of that, which may be another request's 404.
	if ctx.Err() == nil && client.Status(err) == http.StatusNotFound {
		return false, nil
	}
	return same, err
}

// stored returns up to count of the latest events that are known to be stored, and that are wanted.
func (l *ledger) stored(count int, wanted func(plan) bool) (numbers []int) {
	l.update(func(history.Tick) {
		for number := len(l.Events) - 1; number >= 0 && len(numbers) < count; number-- {
			if p := l.plans[number]; l.Events[number].Acknowledged && !p.deferred && wanted(p) {
				numbers = append(numbers, number)
			}
		}
	})
	return numbers
}

func (l *ledger) noteReading(work string, number int, same bool) {
	l.update(func(history.Tick) {
		l.done[work]++
		l.Events[number].Misread = l.Events[number].Misread || !same
	})
}
