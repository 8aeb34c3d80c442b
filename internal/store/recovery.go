package store

import (
	"context"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

func errDisabled(endpoint string) error {
	return domain.Errorf(domain.KindConflict, domain.CodeEndpointDisabled, "the endpoint %q is disabled; enable it first", endpoint)
}

// withRecoveries returns the endpoints, each with its latest recovery.
func withRecoveries(q *sqldb.Session, stored ...*storedEndpoint) []domain.Endpoint {
	var keys sqldb.Batch
	for _, endpoint := range stored {
		keys.Add(endpoint.Key)
	}
	latest := map[domain.Key]*domain.Recovery{}
	for row := range q.QueryEach(`SELECT endpoint_key, key, since, until, status, queued FROM zapyflow.recoveries
		WHERE endpoint_key = $1 ORDER BY key DESC LIMIT 1`, keys) {
		var endpoint, key domain.Key
		r := &domain.Recovery{}
		row.Scan(&endpoint, &key, &r.Since, &r.Until, &r.Status, &r.Queued)
		r.StartedAt, latest[endpoint] = key.Time(), r
	}
	endpoints := make([]domain.Endpoint, len(stored))
	for i, endpoint := range stored {
		endpoints[i] = endpoint.Endpoint
		endpoints[i].Recovery = latest[endpoint.Key]
	}
	return endpoints
}

// startRecovery needs the endpoint's lock.
func (s *Store) startRecovery(tx *sqldb.Session, endpoint *domain.Endpoint, span domain.Span) error {
	if endpoint.Status() == domain.Disabled {
		return errDisabled(endpoint.ID)
	}
	var key domain.Key
	if tx.Get(`SELECT key FROM zapyflow.recoveries WHERE endpoint_key = $1 AND status = 'running' AND since = $2 AND until = $3`,
		endpoint.Key, span.Since, span.Until).Scan(&key) {
		return nil
	}
	first, before := span.Keys()
	var lastEvent domain.Key
	tx.Get(`SELECT key FROM zapyflow.events WHERE workspace_key = $1 AND key < $2 ORDER BY key DESC LIMIT 1`, endpoint.WorkspaceKey, before).Scan(&lastEvent)
	tx.Exec(`DELETE FROM zapyflow.recoveries WHERE endpoint_key = $1 AND status <> 'running'`, endpoint.Key)
	// The recovery's key is above every delivery that it may replace.
	tx.Exec(`INSERT INTO zapyflow.recoveries (key, endpoint_key, workspace_key, since, until, next_event, last_event, status)
		VALUES ($1, $2, $3, $4, $5, $6, $7, 'running')`,
		s.keys.After(newestDelivery(tx, endpoint.Key), s.options.Now()), endpoint.Key, endpoint.WorkspaceKey, span.Since, span.Until, first, lastEvent)
	return nil
}

func newestDelivery(tx *sqldb.Session, endpoint domain.Key) (key domain.Key) {
	tx.Get(`SELECT key FROM zapyflow.deliveries WHERE endpoint_key = $1 ORDER BY key DESC LIMIT 1`, endpoint).Scan(&key)
	return key
}

func cancelRecoveries(tx *sqldb.Session, endpoints []domain.Key) {
	tx.Exec(`UPDATE zapyflow.recoveries SET status = $2 WHERE endpoint_key = ANY($1) AND status = 'running'`, endpoints, domain.RecoveryCancelled)
}

// Recover takes every running recovery one chunk further, and reports whether calling it again at once would do more.
func (s *Store) Recover(ctx context.Context) (more bool, err error) {
	return s.eachChunk(ctx, `SELECT DISTINCT endpoint_key FROM zapyflow.recoveries WHERE status = 'running'`, s.recoverChunk)
}

func (s *Store) recoverChunk(tx *sqldb.Session, endpointKey domain.Key) (more bool) {
	// Until the endpoint is settled, some of what it missed still looks pending.
	found := s.queryEndpoints(tx, `key = $1 AND settled_epoch = epoch`+forUpdate, endpointKey)
	var recovery, next, last domain.Key
	if len(found) == 0 || !tx.Get(`SELECT key, next_event, last_event FROM zapyflow.recoveries
		WHERE endpoint_key = $1 AND status = 'running' ORDER BY key LIMIT 1`, endpointKey).Scan(&recovery, &next, &last) {
		return false
	}
	endpoint, now := &found[0].Endpoint, s.options.Now()

	events := lockEvents(tx, `workspace_key = $1 AND key >= $2 AND key <= $3 ORDER BY key LIMIT $4`, endpoint.WorkspaceKey, next, last, chunkRows)
	latest := latestDeliveries(tx, endpoint, events)
	// The previous chunk may have been the work of a node whose clock runs ahead.
	floor := max(recovery, newestDelivery(tx, endpointKey))
	var fresh newDeliveries
	var pending []domain.Key
	for i := range events {
		switch earlier, sent := latest[events[i].Key]; {
		case !sent:
		case earlier.status == domain.Pending:
			pending = append(pending, earlier.key)
		case earlier.status.Missed() && earlier.key < recovery:
			fresh.addPending(newDelivery{
				key: s.keys.After(floor, now), position: earlier.position, endpoint: endpoint, event: &events[i], epoch: endpoint.Epoch,
			})
		}
		next = events[i].Key + 1
	}
	fresh.write(tx)
	makeDue(tx, pending, now)
	status := domain.RecoveryRunning
	if len(events) < chunkRows {
		status = domain.RecoveryDone
	}
	tx.Exec(`UPDATE zapyflow.recoveries SET next_event = $2, queued = queued + $3, status = $4 WHERE key = $1`, recovery, next, len(fresh.queue), status)
	return true
}

// lockEvents keeps retention from deleting events that are about to get a new delivery.
func lockEvents(tx *sqldb.Session, where string, args ...any) (events []domain.Event) {
	for row := range tx.Query(`SELECT `+eventColumns+`, NULL FROM zapyflow.events WHERE `+where+` FOR KEY SHARE`, args...) {
		event, _ := scanEvent(row)
		events = append(events, event)
	}
	return events
}

type earlierDelivery struct {
	key, position domain.Key
	status        domain.DeliveryStatus
}

// latestDeliveries returns the newest delivery of each event to one endpoint. One that
// slipped into the queue behind a disable counts as skipped, which is how it will end.
func latestDeliveries(tx *sqldb.Session, endpoint *domain.Endpoint, events []domain.Event) map[domain.Key]earlierDelivery {
	keys := make([]domain.Key, len(events))
	for i := range events {
		keys[i] = events[i].Key
	}
	latest := map[domain.Key]earlierDelivery{}
	// The + 0 keeps the planner off the endpoint's index, which spans its whole history.
	for row := range tx.Query(`SELECT event_key, key, position,
		CASE WHEN status = 0 AND (SELECT epoch FROM zapyflow.queue q WHERE q.key = d.key) < $3 THEN $4 ELSE status END
		FROM zapyflow.deliveries d WHERE event_key = ANY($1) AND endpoint_key + 0 = $2`, keys, endpoint.Key, endpoint.Epoch, statusNumber(domain.Skipped)) {
		var event domain.Key
		var d earlierDelivery
		var status int
		row.Scan(&event, &d.key, &d.position, &status)
		if d.status = statuses[status]; d.key > latest[event].key {
			latest[event] = d
		}
	}
	return latest
}

// Replay queues a new delivery of the same event or, if the delivery is pending, makes it due now.
// It returns the delivery that will be sent, and its lane.
func (s *Store) Replay(ctx context.Context, workspaceID, id string) (delivery domain.Delivery, lane Lane, err error) {
	delivery, err = transact(ctx, s, func(tx *sqldb.Session) (none domain.Delivery, err error) {
		original, err := findDelivery(tx, workspaceID, id)
		if err != nil {
			return none, err
		}
		found := s.queryEndpoints(tx, `key = $1 AND deleted_at = 0`+forUpdate, original.endpointKey)
		if len(found) == 0 {
			return none, domain.Errorf(domain.KindConflict, domain.CodeEndpointDeleted, "the endpoint %q was deleted", original.EndpointID)
		}
		endpoint, key, now := &found[0].Endpoint, original.Key, s.options.Now()
		if endpoint.Status() == domain.Disabled {
			return none, errDisabled(endpoint.ID)
		}
		lane = Lane{endpoint.Key, endpoint.WorkspaceKey}

		events := lockEvents(tx, `key = $1`, original.eventKey)
		if len(events) == 0 {
			return none, domain.NotFound("delivery", id)
		}
		// One queued before a disable is as good as skipped.
		if tx.Get(`SELECT key FROM zapyflow.queue WHERE key = $1 AND epoch = $2`, key, endpoint.Epoch).Scan(&key) {
			makeDue(tx, []domain.Key{key}, now)
		} else {
			latest := latestDeliveries(tx, endpoint, events)[original.eventKey]
			key = s.keys.After(latest.key, now)
			var fresh newDeliveries
			fresh.addPending(newDelivery{key: key, position: latest.position, endpoint: endpoint, event: &events[0], epoch: endpoint.Epoch})
			fresh.write(tx)
		}
		replayed, err := findDelivery(tx, workspaceID, key.ID(domain.DeliveryPrefix))
		return replayed.Delivery, err
	})
	return delivery, lane, err
}
