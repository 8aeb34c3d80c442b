package store

import (
	"context"
	"strings"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// storedEndpoint is an endpoint with what only the store needs.
type storedEndpoint struct {
	domain.Endpoint
	// unreadable says why the credentials could not be decrypted.
	unreadable error
}

func (s *Store) queryEndpoints(q *sqldb.Session, where string, args ...any) []*storedEndpoint {
	var found []*storedEndpoint
	for row := range q.Query(`SELECT key, workspace_key, (SELECT id FROM zapyflow.workspaces w WHERE w.key = e.workspace_key), id,
		url, description, event_types, max_concurrency, rate_limit, ordered, standard_webhooks,
		disabled_reason, disabled_at, consecutive_failures, epoch, generation, updated_at, credentials
		FROM zapyflow.endpoints e WHERE `+where, args...) {
		e := &storedEndpoint{}
		var eventTypes string
		var sealed []byte
		row.Scan(&e.Key, &e.WorkspaceKey, &e.WorkspaceID, &e.ID,
			&e.URL, &e.Description, &eventTypes, &e.MaxConcurrency, &e.RateLimit, &e.Ordered, &e.StandardWebhooks,
			&e.DisabledReason, &e.DisabledAt, &e.ConsecutiveFailures, &e.Epoch, &e.Generation, &e.UpdatedAt, &sealed)
		e.EventTypes, e.CreatedAt = strings.Fields(eventTypes), e.Key.Time()
		e.Credentials, e.unreadable = s.openCredentials(sealed)
		found = append(found, e)
	}
	return found
}

func (s *Store) findEndpoint(q *sqldb.Session, workspace domain.Key, id, lock string) (*storedEndpoint, error) {
	if domain.IsID(id) {
		if found := s.queryEndpoints(q, `workspace_key = $1 AND id = $2 AND deleted_at = 0`+lock, workspace, id); len(found) > 0 {
			return found[0], found[0].unreadable
		}
	}
	return nil, domain.NotFound("endpoint", id)
}

// Endpoint finds an endpoint, with its credentials.
func (s *Store) Endpoint(ctx context.Context, workspaceID, id string) (domain.Endpoint, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (domain.Endpoint, error) {
		workspace, err := findWorkspace(q, workspaceID, "")
		if err != nil {
			return domain.Endpoint{}, err
		}
		endpoint, err := s.findEndpoint(q, workspace.Key, id, "")
		if err != nil {
			return domain.Endpoint{}, err
		}
		return withRecoveries(q, endpoint)[0], nil
	})
}

// Endpoints lists one workspace's endpoints or, given no id, everyone's.
func (s *Store) Endpoints(ctx context.Context, workspaceID string, status domain.EndpointStatus, window domain.Window) (domain.List[domain.Endpoint], error) {
	return fetch(ctx, s, func(q *sqldb.Session) (list domain.List[domain.Endpoint], err error) {
		var where conditions
		where.add(`deleted_at = 0`)
		if workspaceID != "" {
			workspace, err := findWorkspace(q, workspaceID, "")
			if err != nil {
				return list, err
			}
			where.add(`workspace_key = ?`, workspace.Key)
		}
		switch status {
		case domain.Enabled:
			where.add(`disabled_reason = ''`)
		case domain.Disabled:
			where.add(`disabled_reason <> ''`)
		}
		clause, args := where.page("key", window)
		found := withRecoveries(q, s.queryEndpoints(q, clause, args...)...)
		return domain.NewList(found, window, func(e domain.Endpoint) domain.Key { return e.Key }), nil
	})
}

// EndpointEdit is one change to an endpoint, made under its lock.
type EndpointEdit struct {
	Workspace string
	// ID is empty to create an endpoint with an id of ours.
	ID string
	// CreateUpTo, unless 0, creates a missing endpoint if the workspace has fewer than this many.
	CreateUpTo int
	Apply      func(endpoint *domain.Endpoint, now time.Time) error
	// Recover starts a recovery in the same transaction.
	Recover *domain.Span
}

// EditEndpoint applies an edit, and reports whether it created the endpoint.
func (s *Store) EditEndpoint(ctx context.Context, edit EndpointEdit) (saved domain.Endpoint, created bool, err error) {
	saved, err = transact(ctx, s, func(tx *sqldb.Session) (none domain.Endpoint, err error) {
		workspace, err := findWorkspace(tx, edit.Workspace, forUpdate)
		if err != nil {
			return none, err
		}
		e, err := s.findEndpoint(tx, workspace.Key, edit.ID, forUpdate)
		if created = edit.CreateUpTo > 0 && domain.IsKind(err, domain.KindNotFound); created {
			e, err = s.createEndpoint(tx, workspace, edit)
		}
		if err != nil {
			return none, err
		}
		now, epoch := s.options.Now().UTC().Truncate(time.Microsecond), e.Epoch
		if err := edit.Apply(&e.Endpoint, now); err != nil {
			return none, err
		}
		e.UpdatedAt = now
		if err := s.saveEndpoint(tx, &e.Endpoint); err != nil {
			return none, err
		}
		if e.Epoch != epoch && !created {
			afterDisable(tx, &e.Endpoint)
		}
		if edit.Recover != nil {
			if err := s.startRecovery(tx, &e.Endpoint, *edit.Recover); err != nil {
				return none, err
			}
		}
		endpoint := withRecoveries(tx, e)[0]
		configChanged(tx)
		return endpoint, nil
	})
	return saved, created, err
}

func (s *Store) createEndpoint(tx *sqldb.Session, workspace domain.Workspace, edit EndpointEdit) (*storedEndpoint, error) {
	var count int
	tx.Get(`SELECT count(*) FROM zapyflow.endpoints WHERE workspace_key = $1 AND deleted_at = 0`, workspace.Key).Scan(&count)
	if count >= edit.CreateUpTo {
		return nil, domain.Errorf(domain.KindInvalid, domain.CodeTooManyEndpoints,
			"a workspace can have at most %d endpoints; delete one first", edit.CreateUpTo)
	}
	e := domain.Endpoint{Key: s.newKey(), WorkspaceKey: workspace.Key, WorkspaceID: workspace.ID, ID: edit.ID}
	if e.CreatedAt = e.Key.Time(); e.ID == "" {
		e.ID = e.Key.ID(domain.EndpointPrefix)
	}
	tx.Exec(`INSERT INTO zapyflow.endpoints (key, workspace_key, id) VALUES ($1, $2, $3)`, e.Key, e.WorkspaceKey, e.ID)
	return &storedEndpoint{Endpoint: e}, nil
}

func (s *Store) saveEndpoint(tx *sqldb.Session, e *domain.Endpoint) error {
	tx.Exec(`UPDATE zapyflow.endpoints SET url = $2, description = $3, event_types = $4, max_concurrency = $5, rate_limit = $6,
		ordered = $7, standard_webhooks = $8, updated_at = $9 WHERE key = $1`,
		e.Key, e.URL, e.Description, strings.Join(e.EventTypes, " "), e.MaxConcurrency, e.RateLimit, e.Ordered, e.StandardWebhooks, e.UpdatedAt)
	saveHealth(tx, e.Key, e.Health)
	return s.saveCredentials(tx, e.Key, e.Credentials)
}

func saveHealth(tx *sqldb.Session, endpoint domain.Key, h domain.Health) {
	tx.Exec(`UPDATE zapyflow.endpoints SET disabled_reason = $2, disabled_at = $3, consecutive_failures = $4, epoch = $5, generation = $6
		WHERE key = $1`, endpoint, h.DisabledReason, h.DisabledAt, h.ConsecutiveFailures, h.Epoch, h.Generation)
}

// afterDisable does what follows from any disable. Settle skips the queued deliveries later.
func afterDisable(tx *sqldb.Session, e *domain.Endpoint) {
	cancelRecoveries(tx, []domain.Key{e.Key})
	var news operatorNews
	news.add(domain.EventEndpointDisabled, domain.OperatorData{
		Workspace: e.WorkspaceID, EndpointID: e.ID, Reason: string(e.DisabledReason), ConsecutiveFailures: &e.ConsecutiveFailures,
	})
	news.write(tx)
}

// DeleteEndpoint forgets an endpoint's URL and credentials. Its row stays for as long as its log does.
func (s *Store) DeleteEndpoint(ctx context.Context, workspaceID, id string) error {
	return s.write(ctx, func(tx *sqldb.Session) error {
		workspace, err := findWorkspace(tx, workspaceID, forUpdate)
		if err != nil {
			return err
		}
		// One that cannot be decrypted can still be deleted.
		endpoint, err := s.findEndpoint(tx, workspace.Key, id, "")
		if endpoint == nil {
			return err
		}
		s.deleteEndpoints(tx, []domain.Key{endpoint.Key})
		configChanged(tx)
		return nil
	})
}

func (s *Store) deleteEndpoints(tx *sqldb.Session, keys []domain.Key) {
	lockEndpoints(tx, keys, nil)
	// deleted_at is a new key's time so that it differs among deleted endpoints of one id.
	tx.Exec(`UPDATE zapyflow.endpoints SET deleted_at = $2, disabled_reason = $3, epoch = epoch + 1,
		url = '', description = '', key_id = '', credentials = $4 WHERE key = ANY($1)`, keys, s.newKey().Time(), domain.DisabledManually, []byte{})
	cancelRecoveries(tx, keys)
}

// lockedEndpoint is what changes too often to cache, read under the endpoint's lock.
type lockedEndpoint struct {
	domain.Health
	lastPosition domain.Key
	nextSlot     time.Time
}

// lockEndpoints locks the endpoints in keys, and those in ifFailing whose counter is above zero.
func lockEndpoints(tx *sqldb.Session, keys, ifFailing []domain.Key) map[domain.Key]*lockedEndpoint {
	locked := map[domain.Key]*lockedEndpoint{}
	if len(keys)+len(ifFailing) == 0 {
		return locked
	}
	for row := range tx.Query(`SELECT key, disabled_reason, disabled_at, consecutive_failures, epoch, generation, last_position, next_slot_at
		FROM zapyflow.endpoints WHERE key = ANY($1) AND (consecutive_failures > 0 OR key + 0 = ANY($2)) ORDER BY key FOR NO KEY UPDATE`,
		append(ifFailing, keys...), keys) {
		var key domain.Key
		e := &lockedEndpoint{}
		row.Scan(&key, &e.DisabledReason, &e.DisabledAt, &e.ConsecutiveFailures, &e.Epoch, &e.Generation, &e.lastPosition, &e.nextSlot)
		locked[key] = e
	}
	return locked
}
