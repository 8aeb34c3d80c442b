package service

import (
	"cmp"
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/history"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// endpointEdit is one change to an endpoint, made under its lock.
type endpointEdit struct {
	by auth.Principal
	// action goes into the audit log, unless the edit creates the endpoint. It is empty for a mere recovery.
	action    domain.Action
	workspace string
	// id is empty to create an endpoint with an id of ours.
	id        string
	mayCreate bool
	ifMatch   domain.IfMatch
	added     []domain.AddedSetting
	apply     func(endpoint *domain.Endpoint, now time.Time) error
	// showsSecret says that the caller is answered with a secret that it did not bring.
	showsSecret bool
	// showsPullToken says that the answer has the endpoint's pull token, which no caller brings.
	showsPullToken bool
	// recover, unless nil, starts a recovery in the same transaction.
	recover *domain.Span
}

func (s *Service) edit(ctx context.Context, edit endpointEdit) (domain.Endpoint, error) {
	saved, _, err := s.editOrCreate(ctx, edit)
	return shownTo(edit.by, saved), err
}

func (s *Service) editOrCreate(
	ctx context.Context, edit endpointEdit,
) (saved domain.Endpoint, created bool, err error) {
	const doing = "saving an endpoint"
	err = s.writeIn(ctx, edit.workspace, doing, func(tx *store.Session, workspace domain.Workspace) error {
		endpoint, err := readable(s.store.Endpoints.Lock(tx, workspace.Key, edit.id))
		created = edit.mayCreate && domain.IsKind(err, domain.KindNotFound)
		if created {
			endpoint, err = s.insertEndpoint(tx, workspace, edit.id)
		}
		if err != nil {
			return err
		}
		before, formerToken := endpoint.AuditedSettings(), endpoint.PullToken()
		if err := s.applyEdit(tx, endpoint, edit, created); err != nil {
			return err
		}
		s.auditEdit(tx, edit, endpoint, before, created)
		keptToken := formerToken != "" && endpoint.PullToken() == formerToken
		if edit.showsSecret && !created || edit.showsPullToken && keptToken {
			s.audit(tx, edit.by, domain.ActionSecretRead, endpoint.Target())
		}
		s.fillInSending(tx, endpoint)
		settings.RaiseVersions(tx, workspace.Key)
		saved = *endpoint
		return nil
	})
	if err != nil {
		return domain.Endpoint{}, false, err
	}
	return saved, created, nil
}

func (s *Service) insertEndpoint(tx *store.Session, workspace domain.Workspace, id string) (*domain.Endpoint, error) {
	if err := s.checkRoomForEndpoint(len(settings.EndpointKeys(tx, workspace.Key))); err != nil {
		return nil, err
	}
	return s.insertBareEndpoint(tx, workspace, id), nil
}

func (s *Service) checkRoomForEndpoint(present int) error {
	if present >= s.settings.MaxEndpoints {
		return domain.Errorf(domain.KindInvalid, domain.CodeTooManyEndpoints,
			"a workspace can have at most %d endpoints; delete one first", s.settings.MaxEndpoints)
	}
	return nil
}

func (s *Service) insertBareEndpoint(tx *store.Session, workspace domain.Workspace, id string) *domain.Endpoint {
	key := s.store.NewKey()
	endpoint := &domain.Endpoint{
		Key:          key,
		WorkspaceKey: workspace.Key,
		WorkspaceID:  workspace.ID,
		Sending:      workspace.Sending,
		ID:           cmp.Or(id, key.ID(domain.EndpointPrefix)),
		CreatedAt:    key.Time(),
	}
	settings.InsertEndpoint(tx, endpoint)
	return endpoint
}

func (s *Service) applyEdit(tx *store.Session, endpoint *domain.Endpoint, edit endpointEdit, isNew bool) error {
	present := endpoint.ETag()
	if isNew {
		present = ""
	}
	if err := edit.ifMatch.Check(present); err != nil {
		return err
	}
	if err := checkAllNodesKnow(tx, edit.added); err != nil {
		return err
	}
	epoch, url := endpoint.DisableEpoch, endpoint.URL
	now := s.Now().Truncate(time.Microsecond)
	endpoint.MarkEdited(now)
	if err := edit.apply(endpoint, now); err != nil {
		return err
	}
	endpoint.SettlePullTokens()
	if err := s.store.Endpoints.Save(tx, endpoint); err != nil {
		return err
	}
	if endpoint.URL != url && !isNew {
		history.KeepFormerURL(tx, endpoint.Key, url)
	}
	if endpoint.DisableEpoch != epoch && !isNew {
		var news domain.OperatorEvents
		news.AddDisabled(endpoint)
		queue.Announce(tx, news)
		queue.CancelRecoveries(tx, endpoint.Key)
	}
	if edit.recover != nil {
		return s.startRecovery(tx, endpoint, *edit.recover)
	}
	return nil
}

// CreateEndpoint adds an endpoint under an id of ours.
func (s *Service) CreateEndpoint(
	ctx context.Context, by auth.Principal, workspace string, change domain.EndpointChange,
) (domain.Endpoint, error) {
	if err := s.checkWithin(domain.LimitSaves, by, auth.EditEndpoints, workspace); err != nil {
		return domain.Endpoint{}, err
	}
	endpoint, _, err := s.putEndpoint(ctx, by, workspace, "", change, "")
	return endpoint, err
}

// PutEndpoint creates or replaces an endpoint. Settings that the change leaves out
// return to their defaults, except for the secret, the domain.Added ones and, if empty, the status.
func (s *Service) PutEndpoint(
	ctx context.Context, by auth.Principal, workspace, id string, change domain.EndpointChange, status string,
) (saved domain.Endpoint, created bool, err error) {
	if err := s.checkWithin(domain.LimitSaves, by, auth.EditEndpoints, workspace); err != nil {
		return domain.Endpoint{}, false, err
	}
	if id, err = domain.CleanID("id", id); err != nil {
		return saved, false, err
	}
	wanted, err := domain.ParseEndpointStatus(status)
	if err != nil {
		return saved, false, err
	}
	return s.putEndpoint(ctx, by, workspace, id, change, wanted)
}

func (s *Service) putEndpoint(
	ctx context.Context, by auth.Principal, workspace, id string,
	change domain.EndpointChange, status domain.EndpointStatus,
) (domain.Endpoint, bool, error) {
	if err := change.MoveUserInfo(); err != nil {
		return domain.Endpoint{}, false, err
	}
	if err := checkMaySet(by, change.AddedSettings()); err != nil {
		return domain.Endpoint{}, false, err
	}
	if err := s.checkExpressions(ctx, workspace, change.ExpressionsChange); err != nil {
		return domain.Endpoint{}, false, err
	}
	change = withDefaults(change)
	judged, urlErr := s.judgeDestination(ctx, workspace, id, &change)
	if urlErr != nil && !isUnresolved(urlErr) {
		return domain.Endpoint{}, false, urlErr
	}
	tokenErr := s.judgeTokenURL(ctx, &change.AccessChange)
	if tokenErr != nil && !isUnresolved(tokenErr) {
		return domain.Endpoint{}, false, tokenErr
	}
	urlErr = cmp.Or(urlErr, tokenErr)
	apply := func(e *domain.Endpoint, now time.Time) error {
		setStatus(e, status, now)
		// A migration brings its dead endpoints along, and their hosts may be gone.
		if urlErr != nil && e.Status() == domain.Enabled {
			return urlErr
		}
		return s.applyChange(e, change, judged)
	}
	return s.editOrCreate(ctx, endpointEdit{
		by: by, action: domain.ActionEndpointUpdated, showsSecret: change.Secret == "", showsPullToken: true,
		workspace: workspace, id: id, mayCreate: true,
		ifMatch: change.IfMatch, added: change.AddedSettings(), apply: apply,
	})
}

// setStatus leaves the status alone if given none.
func setStatus(e *domain.Endpoint, status domain.EndpointStatus, now time.Time) {
	if status == domain.Disabled {
		e.Disable(domain.DisabledManually, now)
	} else if status == domain.Enabled && e.Status() == domain.Disabled {
		e.Enable()
	}
}

func withDefaults(c domain.EndpointChange) domain.EndpointChange {
	var url string
	if c.URL != nil {
		url = *c.URL
	}
	c.URL = &url
	c.ReplaceHeaders = true
	c.Description = cmp.Or(c.Description, new(string))
	c.EventTypes = cmp.Or(c.EventTypes, new([]string))
	c.MaxConcurrency = cmp.Or(c.MaxConcurrency, new(int))
	c.RateLimit = cmp.Or(c.RateLimit, new(int))
	c.Ordered = cmp.Or(c.Ordered, new(bool))
	c.StandardWebhooks = cmp.Or(c.StandardWebhooks, new(bool))
	return c
}

// UpdateEndpoint changes the settings that the change names.
func (s *Service) UpdateEndpoint(
	ctx context.Context, by auth.Principal, workspace, id string, change domain.EndpointChange,
) (domain.Endpoint, error) {
	if err := s.checkWithin(domain.LimitSaves, by, auth.EditEndpoints, workspace); err != nil {
		return domain.Endpoint{}, err
	}
	if err := change.MoveUserInfo(); err != nil {
		return domain.Endpoint{}, err
	}
	if err := checkMaySet(by, change.AddedSettings()); err != nil {
		return domain.Endpoint{}, err
	}
	if err := s.checkExpressions(ctx, workspace, change.ExpressionsChange); err != nil {
		return domain.Endpoint{}, err
	}
	judged, err := s.judgeDestination(ctx, workspace, id, &change)
	if err != nil {
		return domain.Endpoint{}, err
	}
	if err := s.judgeTokenURL(ctx, &change.AccessChange); err != nil {
		return domain.Endpoint{}, err
	}
	apply := func(e *domain.Endpoint, _ time.Time) error { return s.applyChange(e, change, judged) }
	return s.edit(ctx, endpointEdit{
		by: by, action: domain.ActionEndpointUpdated,
		workspace: workspace, id: id, ifMatch: change.IfMatch, added: change.AddedSettings(), apply: apply,
	})
}

// RotateSecret makes the given secret, or a new one, the first of the endpoint's Secrets.
// The one it replaces goes on signing for the given seconds, or the default for nil.
func (s *Service) RotateSecret(
	ctx context.Context, by auth.Principal, workspace, id, secret string, overlapSeconds *int64,
) (domain.Endpoint, error) {
	if err := s.checkWithin(domain.LimitSaves, by, auth.EditEndpoints, workspace); err != nil {
		return domain.Endpoint{}, err
	}
	overlap, err := secondsWithin("overlap_seconds", overlapSeconds, domain.DefaultOverlap, 0, domain.MaxOverlap)
	if err != nil {
		return domain.Endpoint{}, err
	}
	if secret, err = domain.NewSecret(secret); err != nil {
		return domain.Endpoint{}, err
	}
	apply := func(e *domain.Endpoint, now time.Time) (err error) {
		if e.Secrets, err = e.Secrets.Rotate(secret, overlap, now); err != nil {
			return err
		}
		return e.CheckSecretFits("secret")
	}
	return s.edit(ctx, endpointEdit{
		by: by, action: domain.ActionSecretRotated, showsPullToken: true, workspace: workspace, id: id, apply: apply,
	})
}

// DisableEndpoint switches an endpoint off by hand, which mails nobody.
func (s *Service) DisableEndpoint(
	ctx context.Context, by auth.Principal, workspace, id string,
) (domain.Endpoint, error) {
	if err := by.Check(auth.EditEndpoints, domain.InWorkspace(workspace)); err != nil {
		return domain.Endpoint{}, err
	}
	apply := func(e *domain.Endpoint, now time.Time) error {
		e.Disable(domain.DisabledManually, now)
		return nil
	}
	return s.edit(ctx, endpointEdit{
		by: by, action: domain.ActionEndpointDisabled, workspace: workspace, id: id, apply: apply,
	})
}

// DeleteEndpoint skips what the endpoint had queued. Its log stays.
func (s *Service) DeleteEndpoint(
	ctx context.Context, by auth.Principal, workspaceID, id string, ifMatch ...domain.ETag,
) error {
	if err := by.Check(auth.EditEndpoints, domain.InWorkspace(workspaceID)); err != nil {
		return err
	}
	const doing = "deleting an endpoint"
	return s.writeIn(ctx, workspaceID, doing, func(tx *store.Session, workspace domain.Workspace) error {
		// One that cannot be decrypted can still be deleted.
		endpoint, err := s.store.Endpoints.Find(tx, workspace.Key, id)
		if err != nil {
			return err
		}
		if err := domain.IfMatch(ifMatch).Check(endpoint.ETag()); err != nil {
			return err
		}
		history.KeepFormerURL(tx, endpoint.Key, endpoint.URL)
		s.deleteEndpoints(tx, endpoint.Key)
		s.audit(tx, by, domain.ActionEndpointDeleted, endpoint.Target())
		settings.RaiseVersions(tx, workspace.Key)
		return nil
	})
}

func (s *Service) deleteEndpoints(tx *store.Session, keys ...domain.Key) {
	// No two keys of a node have the same time.
	settings.MarkEndpointsDeleted(tx, keys, s.store.NewKey().Time())
	queue.CancelRecoveries(tx, keys...)
}
