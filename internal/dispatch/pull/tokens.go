package pull

import (
	"context"
	"strconv"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/fair"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// Identify asks the database each time, so that a rotation holds on every node at once. Of a puller that has just
// been here, it asks only whether anything has changed.
func (h *Hub) Identify(ctx context.Context, token string) (domain.Puller, error) {
	key, ok := domain.PullTokenEndpoint(token)
	if !ok {
		return domain.Puller{}, domain.ErrWrongPullToken
	}
	var puller domain.Puller
	h.waiting.with(key, func(l *lane) { puller = l.latest })
	puller.Token = token
	if h.checkToken(puller) == nil {
		check := &versionCheck{workspace: puller.Endpoint.WorkspaceKey}
		h.versionChecks.Do(check.workspace, check)
		if check.err != nil || check.found == puller.Version {
			return puller, check.err
		}
	}
	err := withSession(ctx, h.tokenChecks, strconv.FormatInt(int64(key), 10), func(ctx context.Context) error {
		return h.store.Read(ctx, "checking a pull token", func(q *store.Session) error {
			puller.Endpoint, puller.Version = h.store.Endpoints.FindWithVersion(q, key)
			return nil
		})
	})
	if err == nil {
		err = h.checkToken(puller)
	}
	return puller, err
}

func (h *Hub) checkToken(puller domain.Puller) error {
	endpoint := puller.Endpoint
	if endpoint != nil && endpoint.IsPulled() && endpoint.Unreadable != nil {
		return endpoint.Unreadable
	}
	if endpoint == nil || !endpoint.TakesPullToken(puller.Token, h.store.Now()) {
		return domain.ErrWrongPullToken
	}
	return nil
}

type versionCheck struct {
	workspace domain.Key
	found     domain.SettingsVersion
	err       error
}

// admitVersionCheck sets no bound but that of a node's connections, since a check is one short row.
func admitVersionCheck([]*versionCheck, *versionCheck) fair.Answer { return fair.Served }

func (h *Hub) checkVersions(group []*versionCheck) {
	workspaces := make([]domain.Key, len(group))
	for i, check := range group {
		workspaces[i] = check.workspace
	}
	err := h.store.Read(context.Background(), "checking pull tokens", func(q *store.Session) error {
		state, versions := settings.ReadVersions(q, workspaces)
		for _, check := range group {
			check.found = state.VersionWith(versions[check.workspace])
		}
		return nil
	})
	for _, check := range group {
		check.err = err
	}
}
