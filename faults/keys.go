package main

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
)

// revocationTime is twice what every node is promised to need.
const revocationTime = 2 * time.Second

type storedKey struct {
	ID         string   `json:"id,omitempty"`
	Key        string   `json:"key,omitempty"`
	Name       string   `json:"name"`
	Role       string   `json:"role"`
	Workspaces []string `json:"workspaces"`
}

func (k *storedKey) reaches(workspace string) bool { return slices.Contains(k.Workspaces, workspace) }

func isWrongKey(err error) bool {
	return client.Status(err) == http.StatusUnauthorized || client.Status(err) == http.StatusTooManyRequests
}

// replaceKey moves the publishers to a new key at once, revokes the old one, and tries that on every node.
func (r *run) replaceKey(ctx context.Context, _ int) error {
	wanted := storedKey{Name: "publishers", Role: "publisher", Workspaces: []string{workspaceID(0), workspaceID(1)}}
	made, err := ask[storedKey](ctx, r, http.MethodPost, "/v1/keys", wanted)
	if err != nil {
		return err
	}
	old := r.storedKey.Swap(&made)
	if old == nil {
		return nil
	}
	// A repeat finds it gone.
	err = r.tell(ctx, http.MethodDelete, "/v1/keys/"+old.ID, nil)
	if err != nil && client.Status(err) != http.StatusNotFound {
		return err
	}
	pause(ctx, revocationTime)
	return r.allNodes(func(n *node.Node) error {
		api := impatientClient(old.Key)
		defer api.HTTP.CloseIdleConnections()
		api.SetURL(n.URL())
		if _, err := api.Workspace(old.Workspaces[0]).Publish(forbidden("revoked-key")); err == nil {
			r.ledger.stray("the revoked key %s could publish", old.ID)
		}
		return nil
	})
}
