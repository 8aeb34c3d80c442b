package settings

import (
	"slices"
	"strings"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// EndpointTable reads and writes whole endpoints, whose credentials it decrypts and encrypts.
type EndpointTable struct{ Keyring *keyring.Keyring }

// endpointColumns, of a table e, follow the workspace's id.
const endpointColumns = `e.key, e.workspace_key, e.id, e.url, e.description, e.event_types,
	e.max_concurrency, e.rate_limit, e.ordered, e.standard_webhooks, e.updated_at, e.credentials,
	e.filter_source, e.transform_source, e.encoding, e.type,
	e.batch_max_events, e.batch_max_wait_ms,
	e.legacy_scheme, e.legacy_header, e.allow_weak_secret, e.allow_http,
	e.retry_schedule, e.timeout_seconds, (SELECT sending FROM zapyflow.workspaces s WHERE s.key = e.workspace_key),
	(SELECT data_key FROM zapyflow.workspaces s WHERE s.key = e.workspace_key),
	` + healthColumns

// scan reads the workspace's id and endpointColumns, after any leading columns.
func (t EndpointTable) scan(row sqldb.Row, leading ...any) *domain.Endpoint {
	e := &domain.Endpoint{}
	var eventTypes, schedule string
	var sealed []byte
	targets := append(slices.Clip(leading),
		&e.WorkspaceID, &e.Key, &e.WorkspaceKey, &e.ID, &e.URL, &e.Description, &eventTypes,
		&e.MaxConcurrency, &e.RateLimit, &e.Ordered, &e.StandardWebhooks, &e.UpdatedAt, &sealed,
		&e.Filter, &e.Transform, &e.Encoding, &e.Type,
		&e.Batch.MaxEvents, &e.Batch.MaxWaitMS,
		&e.LegacySignature.Scheme, &e.LegacySignature.Header, &e.AllowWeakSecret, &e.AllowHTTP,
		&schedule, &e.TimeoutSeconds, &e.Sending, &e.DataKey.Bytes)
	row.Scan(append(targets, healthTargets(&e.Health)...)...)
	e.DataKey.Owner = e.WorkspaceKey
	e.EventTypes = strings.Fields(eventTypes)
	if delays := domain.ReadScheduleLine(schedule).Value; delays != nil {
		e.RetrySchedule, _ = domain.ParseSchedule(*delays) // checked before it was saved
	}
	e.CreatedAt = e.Key.Time()
	e.Credentials, e.Unreadable = t.openCredentials(sealed)
	return e
}

func (t EndpointTable) query(q *sqldb.Session, where string, args ...any) (found []*domain.Endpoint) {
	for row := range q.Query(`SELECT (SELECT id FROM zapyflow.workspaces w WHERE w.key = e.workspace_key), `+
		endpointColumns+` FROM zapyflow.endpoints e WHERE `+where, args...) {
		found = append(found, t.scan(row))
	}
	return found
}

func (t EndpointTable) find(q *sqldb.Session, workspace domain.Key, id, lock string) (*domain.Endpoint, error) {
	if domain.IsID(id) {
		found := t.query(q, `workspace_key = $1 AND id = $2 AND deleted_at = 0`+lock, workspace, id)
		if len(found) > 0 {
			return found[0], nil
		}
	}
	return nil, domain.NotFound("endpoint", id)
}

// Find finds an endpoint by its id, also one that is Unreadable.
func (t EndpointTable) Find(q *sqldb.Session, workspace domain.Key, id string) (*domain.Endpoint, error) {
	return t.find(q, workspace, id, "")
}

// Lock is Find under the endpoint's lock.
func (t EndpointTable) Lock(tx *sqldb.Session, workspace domain.Key, id string) (*domain.Endpoint, error) {
	return t.find(tx, workspace, id, forUpdate)
}

// LockByKey returns nil if the endpoint has been deleted.
func (t EndpointTable) LockByKey(tx *sqldb.Session, key domain.Key) *domain.Endpoint {
	return first(t.query(tx, `key = $1 AND deleted_at = 0`+forUpdate, key))
}

// LockIfSkipped returns nil while deliveries from before the endpoint's latest disable are still queued.
func (t EndpointTable) LockIfSkipped(tx *sqldb.Session, key domain.Key) *domain.Endpoint {
	return first(t.query(tx, `key = $1 AND settled_epoch = epoch`+forUpdate, key))
}

func first(endpoints []*domain.Endpoint) *domain.Endpoint {
	if len(endpoints) == 0 {
		return nil
	}
	return endpoints[0]
}

// ByKeys includes deleted endpoints, which read as disabled.
func (t EndpointTable) ByKeys(q *sqldb.Session, keys []domain.Key) []*domain.Endpoint {
	if len(keys) == 0 {
		return nil
	}
	return t.query(q, `key = ANY($1)`, keys)
}

// List lists the endpoints that pass the filter.
func (t EndpointTable) List(
	q *sqldb.Session, scope schema.Scope, filter domain.EndpointFilter, window domain.Window,
) domain.List[domain.Endpoint] {
	var found []domain.Endpoint
	clause, args := endpointConditions(scope, filter).Page("key", window)
	for _, endpoint := range t.query(q, clause, args...) {
		found = append(found, *endpoint)
	}
	return domain.NewList(found, window, func(e domain.Endpoint) domain.Key { return e.Key })
}

// EndpointKeys returns those of a workspace's endpoints that have not been deleted.
func EndpointKeys(q *sqldb.Session, workspace domain.Key) []domain.Key {
	return sqldb.Column[domain.Key](q, `SELECT key FROM zapyflow.endpoints WHERE workspace_key = $1 AND deleted_at = 0`,
		workspace)
}

// AllEndpointKeys is EndpointKeys with the deleted ones.
func AllEndpointKeys(q *sqldb.Session, workspace domain.Key) []domain.Key {
	return sqldb.Column[domain.Key](q, `SELECT key FROM zapyflow.endpoints WHERE workspace_key = $1`, workspace)
}

// InsertEndpoint makes the row that Save then fills in.
func InsertEndpoint(tx *sqldb.Session, e *domain.Endpoint) {
	tx.Exec(`INSERT INTO zapyflow.endpoints (key, workspace_key, id) VALUES ($1, $2, $3)`, e.Key, e.WorkspaceKey, e.ID)
}

// Save writes an endpoint whose lock is held.
func (t EndpointTable) Save(tx *sqldb.Session, e *domain.Endpoint) error {
	tx.Exec(`UPDATE zapyflow.endpoints SET url = $2, description = $3, event_types = $4, max_concurrency = $5,
		rate_limit = $6, ordered = $7, standard_webhooks = $8, updated_at = $9,
		retry_schedule = $10, timeout_seconds = $11, type = $12 WHERE key = $1`,
		e.Key, e.URL, e.Description, strings.Join(e.EventTypes, " "), e.MaxConcurrency,
		e.RateLimit, e.Ordered, e.StandardWebhooks, e.UpdatedAt, e.ScheduleLine(), e.TimeoutSeconds, e.Type)
	tx.Exec(`UPDATE zapyflow.endpoints SET filter_source = $2, transform_source = $3, encoding = $4 WHERE key = $1`,
		e.Key, e.Filter, e.Transform, e.Encoding)
	tx.Exec(`UPDATE zapyflow.endpoints SET batch_max_events = $2, batch_max_wait_ms = $3, certificate_expires_at = $4
		WHERE key = $1`, e.Key, e.Batch.MaxEvents, e.Batch.MaxWaitMS, e.TLS.Expiry())
	tx.Exec(`UPDATE zapyflow.endpoints SET legacy_scheme = $2, legacy_header = $3, allow_weak_secret = $4,
		allow_http = $5 WHERE key = $1`,
		e.Key, e.LegacySignature.Scheme, e.LegacySignature.Header, e.AllowWeakSecret, e.AllowHTTP)
	SaveHealth(tx, e.Key, e.Health)
	return t.saveCredentials(tx, e)
}

// MarkEndpointsDeleted disables endpoints and forgets their URLs and credentials. A row stays for as long as its
// log does. Deleted endpoints of one id must differ in deletedAt.
func MarkEndpointsDeleted(tx *sqldb.Session, keys []domain.Key, deletedAt time.Time) {
	LockLanes(tx, keys)
	tx.Exec(`UPDATE zapyflow.endpoints SET deleted_at = $2, disabled_reason = $3, epoch = epoch + 1,
		url = '', description = '', key_id = '', credentials = $4,
		filter_source = '', transform_source = '' WHERE key = ANY($1)`,
		keys, deletedAt, domain.DisabledManually, []byte{})
}

// RemoveDeletedEndpoints removes a chunk of the deleted endpoints whose log has gone, and returns them.
func RemoveDeletedEndpoints(tx *sqldb.Session, now time.Time) []domain.Key {
	keys := sqldb.Column[domain.Key](tx, `SELECT key FROM zapyflow.endpoints p WHERE deleted_at <> 0 AND deleted_at < $1
		AND NOT `+schema.Exists(`zapyflow.deliveries d WHERE d.endpoint_key = p.key`)+`
		LIMIT $2 FOR UPDATE SKIP LOCKED`,
		now.Add(-schema.DeletionGrace), schema.ChunkRows)
	tx.Exec(`DELETE FROM zapyflow.endpoints WHERE key = ANY($1)`, keys)
	return keys
}
