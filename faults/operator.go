package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

// operator keeps changing one endpoint.
type operator struct {
	*run
	endpoint
	ctx              context.Context
	moves, farewells int
}

// operate finishes the change that it has begun when stop ends, and so leaves the endpoint enabled and recovered.
func (r *run) operate(ctx, stop context.Context, e endpoint) error {
	o := &operator{run: r, endpoint: e, ctx: ctx}
	changes := []func() error{o.rotate}
	if e.role() != pulled {
		changes = append(changes, o.move)
	}
	if !e.traits().steady {
		changes = append(changes, o.interrupt)
	}
	random := rand.New(rand.NewPCG(r.Seed, 1000+uint64(e)))
	for turn := random.IntN(len(changes)); ; turn++ {
		pause(stop, time.Second+time.Duration(random.Int64N(int64(2*r.cadence()))))
		found, err := o.read()
		if err == nil && found.Status != "enabled" {
			o.note(func(e *history.Endpoint, _ history.Tick) { e.Unprovoked++ })
			err = o.revive(time.Now())
		}
		if err != nil || stop.Err() != nil {
			return err
		}
		if err := changes[turn%len(changes)](); err != nil {
			return err
		}
	}
}

func (o *operator) note(change func(*history.Endpoint, history.Tick)) {
	o.ledger.update(func(now history.Tick) { change(&o.ledger.Endpoints[o.endpoint], now) })
}

func (o *operator) call(do func(client.Workspace) (client.Endpoint, error)) (answer client.Endpoint, err error) {
	err = o.persist(o.ctx, func(api *client.Client) (err error) {
		answer, err = do(api.Workspace(o.workspace()))
		return err
	})
	return answer, err
}

func (o *operator) read() (client.Endpoint, error) {
	return o.call(func(w client.Workspace) (client.Endpoint, error) { return w.Endpoint(o.id()) })
}

func (o *operator) await(what string, reached func(client.Endpoint) bool) error {
	return await(o.ctx, o.id()+" "+what, func() (bool, error) {
		found, err := o.read()
		return reached(found), err
	})
}

// rotate brings its own secret, so that it can be repeated and the receiver knows it in time.
func (o *operator) rotate() error {
	rotation := struct {
		Secret  string `json:"secret"`
		Overlap int    `json:"overlap_seconds"`
	}{o.secret(o.endpoint, int(o.rotationsBegun[o.endpoint].Add(1))), 5}
	_, err := o.call(func(w client.Workspace) (client.Endpoint, error) {
		return client.Do[client.Endpoint](w.Client, "POST", w.Path("/endpoints/"+o.id()+"/secret/rotate"), rotation)
	})
	if err == nil {
		o.note(func(e *history.Endpoint, now history.Tick) { e.Rotations = append(e.Rotations, now) })
	}
	return err
}

func (o *operator) move() error {
	o.moves++
	_, err := o.call(func(w client.Workspace) (client.Endpoint, error) {
		return w.PatchEndpoint(o.id(), o.placeOf(o.endpoint, o.moves))
	})
	if err == nil {
		o.note(func(e *history.Endpoint, now history.Tick) { e.Moves = append(e.Moves, now) })
	}
	return err
}

// interrupt has the endpoint disabled for a moment, by hand or by a 410.
func (o *operator) interrupt() (err error) {
	began := time.Now()
	if o.role() == leaving {
		err = o.sayFarewell()
	} else {
		_, err = o.call(func(w client.Workspace) (client.Endpoint, error) { return w.Disable(o.id()) })
	}
	if err != nil {
		return err
	}
	pause(o.ctx, 500*time.Millisecond)
	return o.revive(began)
}

func (o *operator) sayFarewell() error {
	o.farewells++
	id := fmt.Sprintf("farewell-%d-%d", o.endpoint, o.farewells)
	o.run.farewells.Store(id, true)
	// The recovery sends it again, and then it is taken.
	defer o.run.farewells.Delete(id)
	err := o.persist(o.ctx, func(api *client.Client) error {
		_, err := api.Workspace(o.workspace()).Publish(client.Publication{ID: id, Event: farewellEvent, Data: "{}"})
		return err
	})
	if err == nil {
		err = o.await("to be disabled by a 410", func(e client.Endpoint) bool { return e.DisabledReason == "gone" })
	}
	if err == nil {
		o.note(func(e *history.Endpoint, _ history.Tick) { e.Gone++ })
	}
	return err
}

func (o *operator) revive(disabledAt time.Time) error {
	bringBack := o.enableAndRecover
	if o.role() == flaky && o.isModern() {
		bringBack = o.recoverInBulk
	}
	err := bringBack(o.ledger.owedSince(o.endpoint))
	o.note(func(e *history.Endpoint, _ history.Tick) { e.Outages = append(e.Outages, time.Since(disabledAt)) })
	return err
}

func (o *operator) enable(recoverSince time.Time) error {
	_, err := o.call(func(w client.Workspace) (client.Endpoint, error) { return w.Enable(o.id(), recoverSince) })
	return err
}

func (o *operator) enableAndRecover(since time.Time) error {
	if err := o.enable(since); err != nil {
		return err
	}
	return o.await("to be recovered", func(e client.Endpoint) bool { return e.Recovery.Status != "running" })
}

// recoverInBulk also meets the workspace's other endpoints, in whatever state their operators have them.
func (o *operator) recoverInBulk(since time.Time) error {
	if err := o.enable(time.Time{}); err != nil {
		return err
	}
	type recovery struct{ ID, Status string }
	started, err := ask[recovery](o.ctx, o.run, http.MethodPost, "/v1/recoveries", struct {
		Since      time.Time `json:"since"`
		Workspaces []string  `json:"workspaces"`
	}{since, []string{o.workspace()}})
	if err != nil {
		return err
	}
	o.ledger.count(bulkRecoveries, 1)
	return await(o.ctx, "a recovery across workspaces to be done", func() (bool, error) {
		latest, err := ask[recovery](o.ctx, o.run, http.MethodGet, "/v1/recoveries/"+started.ID, nil)
		return latest.Status == "done", err
	})
}
