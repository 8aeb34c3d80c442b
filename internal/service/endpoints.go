package service

import (
	"context"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/schema"
)

// Endpoint finds an endpoint. For one who may read secrets it holds them, and the values of its headers,
// which the caller must not show unasked.
func (s *Service) Endpoint(ctx context.Context, by auth.Principal, workspace, id string) (domain.Endpoint, error) {
	if err := by.Check(auth.Read, domain.InWorkspace(workspace)); err != nil {
		return domain.Endpoint{}, err
	}
	endpoint, err := s.findEndpoint(ctx, workspace, id)
	return shownTo(by, endpoint), err
}

// Secret returns an endpoint's newest signing secret, with its pull token.
func (s *Service) Secret(ctx context.Context, by auth.Principal, workspace, id string) (domain.Secret, error) {
	if err := by.Check(auth.ReadSecrets, domain.InWorkspace(workspace)); err != nil {
		return domain.Secret{}, err
	}
	endpoint, err := s.findEndpoint(ctx, workspace, id)
	if err != nil {
		return domain.Secret{}, err
	}
	if err := s.auditReading(ctx, by, domain.ActionSecretRead, workspace, domain.TargetEndpoint, id); err != nil {
		return domain.Secret{}, err
	}
	return endpoint.Secrets[0], nil
}

// shownTo leaves one who may not read secrets only the headers' names and the times at which secrets expire,
// and one who may not read URLs only the scheme and the host.
func shownTo(by auth.Principal, endpoint domain.Endpoint) domain.Endpoint {
	hideURLs(by, &endpoint)
	endpoint.HasWeakSecret = len(endpoint.Secrets) > 0 && domain.IsWeakSecret(endpoint.Secrets[0].Value)
	if by.May(auth.ReadSecrets, domain.InWorkspace(endpoint.WorkspaceID)) {
		return endpoint
	}
	hidden := domain.Credentials{Headers: map[string]string{}, Config: endpoint.Config.Hidden()}
	for name := range endpoint.Headers {
		hidden.Headers[name] = domain.HiddenValue
	}
	for _, secret := range endpoint.Secrets {
		hidden.Secrets = append(hidden.Secrets, domain.Secret{Value: domain.HiddenValue, ExpiresAt: secret.ExpiresAt})
	}
	hidden.Auth, hidden.TLS = endpoint.Auth.Hidden(), endpoint.TLS.Hidden()
	endpoint.Credentials = hidden
	return endpoint
}

// Endpoints lists the endpoints in a scope.
func (s *Service) Endpoints(
	ctx context.Context, by auth.Principal, scope domain.Scope, filter domain.EndpointFilter, page domain.Page,
) (domain.List[domain.Endpoint], error) {
	if err := by.Check(auth.Read, scope); err != nil {
		return domain.List[domain.Endpoint]{}, err
	}
	return list(ctx, s, scope, "listing endpoints", page, domain.Span{},
		func(q *store.Session, in schema.Scope, window domain.Window) domain.List[domain.Endpoint] {
			found := s.store.Endpoints.List(q, in, filter, window)
			endpoints := make([]*domain.Endpoint, len(found.Items))
			for i, endpoint := range found.Items {
				found.Items[i] = shownTo(by, endpoint)
				endpoints[i] = &found.Items[i]
			}
			s.fillInSending(q, endpoints...)
			return found
		})
}

func (s *Service) findEndpoint(ctx context.Context, workspaceID, id string) (domain.Endpoint, error) {
	return readIn(ctx, s, workspaceID, "reading an endpoint",
		func(q *store.Session, workspace domain.Key) (domain.Endpoint, error) {
			endpoint, err := readable(s.store.Endpoints.Find(q, workspace, id))
			if err != nil {
				return domain.Endpoint{}, err
			}
			s.fillInSending(q, endpoint)
			return *endpoint, nil
		})
}

// fillInSending adds what is shown of the endpoints' sending, and not stored with them.
func (s *Service) fillInSending(q *store.Session, endpoints ...*domain.Endpoint) {
	for _, endpoint := range endpoints {
		if most := domain.EndpointCap(s.settings.MaxInFlight); endpoint.MaxConcurrency > most && !endpoint.IsPulled() {
			endpoint.CappedAt = most
		}
	}
	queue.FillInRecoveries(q, endpoints...)
	queue.FillInPending(q, endpoints...)
}

// readable fails for an endpoint that was found, but whose credentials this node cannot decrypt.
func readable(endpoint *domain.Endpoint, err error) (*domain.Endpoint, error) {
	if err != nil {
		return nil, err
	}
	return endpoint, endpoint.Unreadable
}
