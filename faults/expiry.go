package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

// One workspace keeps bodies for less time than its receiver needs to take them, and its log not much longer.
const (
	briefWorkspace = "brief"
	briefEvent     = "code.sent"
	bodySeconds    = 1
	logSeconds     = 3
)

func (r *run) setUpExpiries(ctx context.Context) error {
	if err := r.setUpAside(ctx, briefWorkspace, briefEvent, onlyEndpoint); err != nil {
		return err
	}
	periods := map[string]int{"payload_retention_seconds": bodySeconds, "retention_seconds": logSeconds}
	return r.tell(ctx, http.MethodPatch, pathIn(briefWorkspace, ""), periods)
}

// expire publishes an event, and watches it until it is deleted.
func (r *run) expire(ctx context.Context, turn int) error {
	l := r.ledger
	l.update(func(history.Tick) {
		l.Expiries = append(l.Expiries,
			history.Expiry{BodyPeriod: bodySeconds * time.Second, LogPeriod: logSeconds * time.Second})
	})
	id := fmt.Sprint("brief-", turn)
	event := client.Publication{ID: id, Event: briefEvent, Payload: personalBody(id)}
	if err := r.tell(ctx, http.MethodPost, pathIn(briefWorkspace, "/events"), event.JSON()); err != nil {
		return err
	}
	return await(ctx, "a workspace's retention to delete an event", func() (bool, error) {
		found, err := ask[struct {
			ErasedAt time.Time `json:"erased_at"`
		}](ctx, r, http.MethodGet, pathIn(briefWorkspace, "/events/"+id), nil)
		if client.Status(err) == http.StatusNotFound {
			l.update(func(history.Tick) { l.Expiries[turn].DeletedAt = time.Now() })
			return true, nil
		}
		l.update(func(history.Tick) { l.Expiries[turn].ErasedAt = found.ErasedAt })
		return false, err
	})
}

func (r *run) recordBrief(request receiver.Request) reply {
	var turn int
	_, err := fmt.Sscanf(request.EventID(), "brief-%d", &turn)
	if err != nil || string(request.Body) != personalBody(request.EventID()) {
		r.ledger.surprise("event %q arrived with the body %q", request.EventID(), request.Body)
		return http.StatusOK
	}
	answer := takeLate(request)
	r.ledger.update(func(history.Tick) {
		if expiry := &r.ledger.Expiries[turn]; answer == http.StatusOK && expiry.TakenAt.IsZero() {
			expiry.TakenAt = time.Now()
		}
	})
	return answer
}
