package main

import (
	"context"
	"net/http"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

const shadowWorkspace = "shadowed"

func (r *run) setSending(ctx context.Context, workspace, mode string) error {
	return r.tell(ctx, http.MethodPatch, pathIn(workspace, ""), map[string]string{"sending": mode})
}

// holdSending pauses each workspace but that of the probes in turn, under its full load.
func (r *run) holdSending(ctx context.Context, turn int) error {
	workspace := turn % (workspaces - 1)
	if err := r.setSending(ctx, workspaceID(workspace), "paused"); err != nil {
		return err
	}
	var held history.Hold
	r.ledger.update(func(now history.Tick) { held.From = now })
	pause(ctx, time.Second)
	r.ledger.update(func(now history.Tick) {
		held.Until = now
		for as := range role(roles) {
			e := &r.ledger.Endpoints[endpointAt(workspace, as)]
			e.Holds = append(e.Holds, held)
		}
	})
	return r.setSending(ctx, workspaceID(workspace), "on")
}

func (r *run) setUpShadow(ctx context.Context) error {
	return r.setUpAside(ctx, shadowWorkspace, eventKinds[plainKind].name, onlyEndpoint)
}

// shadow publishes in shadow, and then does what would send an event that had merely been missed.
func (r *run) shadow(ctx context.Context, _ int) error {
	if err := r.setSending(ctx, shadowWorkspace, "shadow"); err != nil {
		return err
	}
	err := r.tell(ctx, http.MethodPost, pathIn(shadowWorkspace, "/events"), forbidden("in-shadow").JSON())
	if err != nil {
		return err
	}
	if err := r.setSending(ctx, shadowWorkspace, "on"); err != nil {
		return err
	}
	return r.persist(ctx, func(api *client.Client) error {
		return api.Workspace(shadowWorkspace).Recover("plain", r.started)
	})
}
