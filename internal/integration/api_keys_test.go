package integration

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

func TestKeyThatIsBeingRevokedIsReadWholeOrNotAtAll(t *testing.T) {
	everywhere(t, func(n *node) {
		var done atomic.Bool
		n.together(2, func(i int) (err error) {
			if i == 0 {
				defer done.Store(true)
				return n.makeAndRevokeKeys(100)
			}
			for err == nil && !done.Load() {
				err = n.checkThatKeysReachTheWorkspace()
			}
			return err
		})
	})
}

func (n *node) makeAndRevokeKeys(count int) error {
	for range count {
		key := domain.APIKey{Key: n.store.NewKey(), Scope: domain.InWorkspaces(n.workspace)}
		err := n.store.Write(ctx, "making a key", func(tx *store.Session) error {
			workspace, err := settings.FindWorkspace(tx, n.workspace)
			settings.InsertAPIKey(tx, key, []domain.Key{workspace.Key})
			return err
		})
		if err == nil {
			err = n.store.Write(ctx, "revoking a key", func(tx *store.Session) error {
				settings.DeleteAPIKey(tx, key.Key)
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *node) checkThatKeysReachTheWorkspace() error {
	const noVersion = -1
	list, err := n.store.ReadAPIKeys(ctx, noVersion)
	for _, key := range list.Keys {
		if !key.Scope.Covers(domain.InWorkspace(n.workspace)) {
			return fmt.Errorf("the key %s has lost its workspace", key.ID())
		}
	}
	return err
}
