package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

// The eraser has a workspace of its own, whose endpoints are always behind with a person's events.
const (
	erasedWorkspace = "people"
	personalEvent   = "person.seen"
	eventsPerPerson = 30
)

func personalID(person, event int) string { return fmt.Sprintf("person-%d-%d", person, event) }

func personalBody(id string) string { return `{"of":"` + id + `"}` }

// erase publishes a person's events, and erases them while they are being sent.
func (r *run) erase(ctx context.Context, person int) error {
	in := func(call func(client.Workspace) error) error {
		return r.persist(ctx, func(api *client.Client) error { return call(api.Workspace(erasedWorkspace)) })
	}
	r.ledger.update(func(history.Tick) { r.ledger.Erasures = append(r.ledger.Erasures, history.Erasure{}) })
	tag, began := "person:"+strconv.Itoa(person), time.Now()
	defer r.ledger.update(func(history.Tick) {
		r.ledger.Erasures[person].MayHaveExpired = time.Since(began) >= r.Retention
	})
	if err := in(func(w client.Workspace) error { return publishPerson(w, person, tag) }); err != nil {
		return err
	}
	pause(ctx, time.Duration(r.dice(person, throwErasure)%uint64(time.Second)))
	if err := eraseTag(ctx, in, tag); err != nil {
		return err
	}
	r.ledger.update(func(history.Tick) { r.ledger.Erasures[person].DoneAt = time.Now() })
	return in(func(w client.Workspace) error { return r.tempt(w, person, tag) })
}

func (r *run) setUpErasures(ctx context.Context) error {
	return r.setUpAside(ctx, erasedWorkspace, personalEvent, map[string]client.Settings{
		"limited": {RateLimit: 5}, "ordered": {Ordered: true}, "plain": {},
	})
}

func publishPerson(w client.Workspace, person int, tag string) error {
	batch := make([]client.Publication, eventsPerPerson)
	for i := range batch {
		id := personalID(person, i)
		batch[i] = client.Publication{ID: id, Event: personalEvent, Payload: personalBody(id), Tags: []string{tag}}
	}
	_, err := w.PublishBatch(batch)
	return err
}

func eraseTag(ctx context.Context, in func(func(client.Workspace) error) error, tag string) error {
	var started client.Erasure
	err := in(func(w client.Workspace) (err error) {
		started, err = w.EraseTag(tag)
		return err
	})
	if err != nil {
		return err
	}
	return await(ctx, "an erasure to be done", func() (done bool, err error) {
		err = in(func(w client.Workspace) error {
			latest, err := w.Erasure(started.ID)
			done = latest.IsDone()
			return err
		})
		return done, err
	})
}

// tempt does what would bring a person's events back if they were not erased: reading, recovering and publishing.
func (r *run) tempt(w client.Workspace, person int, tag string) error {
	_, err := w.Body(personalID(person, person%eventsPerPerson))
	switch client.Status(err) {
	case http.StatusNotFound:
		return nil // A long fault has let retention delete them, which frees their ids.
	case http.StatusGone:
		if err := w.Recover("plain", r.started); err != nil {
			return err
		}
		return publishPerson(w, person, tag)
	}
	if err == nil {
		r.ledger.update(func(history.Tick) { r.ledger.Erasures[person].Readable = true })
	}
	return err
}

func (r *run) recordPersonal(request receiver.Request) reply {
	var person, event int
	_, idErr := fmt.Sscanf(request.EventID(), "person-%d-%d", &person, &event)
	if idErr != nil || signedAt(request).IsZero() || string(request.Body) != personalBody(request.EventID()) {
		r.ledger.surprise("event %q arrived with the body %q", request.EventID(), request.Body)
		return http.StatusOK
	}
	r.ledger.update(func(history.Tick) {
		if erasure := &r.ledger.Erasures[person]; signedAt(request).After(erasure.LastSignedAt) {
			erasure.LastSignedAt = signedAt(request)
		}
	})
	return takeLate(request)
}

// takeLate takes only a fifth attempt, so that retries are always waiting and no delivery fails.
func takeLate(request receiver.Request) reply {
	if request.Attempt() < history.MaxAttempts-1 {
		return http.StatusInternalServerError
	}
	return http.StatusOK
}
