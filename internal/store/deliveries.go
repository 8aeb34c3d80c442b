package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

type storedDelivery struct {
	domain.Delivery
	workspaceKey, endpointKey, eventKey domain.Key
}

// loadDeliveries returns the deliveries newest first, without those of deleted workspaces.
func loadDeliveries(q *sqldb.Session, keys []domain.Key) (found []storedDelivery) {
	// A join could read a whole table, if it was planned while that was small. These look-ups cannot.
	for row := range q.Query(`SELECT key, (SELECT workspace_key FROM zapyflow.endpoints p WHERE p.key = d.endpoint_key), endpoint_key, event_key,
			(SELECT (SELECT id FROM zapyflow.workspaces w WHERE w.key = p.workspace_key AND w.deleted_at + 0 = 0) FROM zapyflow.endpoints p WHERE p.key = d.endpoint_key),
			(SELECT id FROM zapyflow.endpoints p WHERE p.key = d.endpoint_key),
			(SELECT id FROM zapyflow.events e WHERE e.key = d.event_key),
			(SELECT name FROM zapyflow.events e WHERE e.key = d.event_key),
			status, attempt_count,
			(SELECT reason FROM zapyflow.attempts a WHERE a.delivery_key = d.key AND a.number = d.attempt_count),
			(SELECT status_code FROM zapyflow.attempts a WHERE a.delivery_key = d.key AND a.number = d.attempt_count),
			(SELECT CASE WHEN stage = $2 THEN d.updated_at ELSE due_at END FROM zapyflow.queue q WHERE q.key = d.key)
		FROM zapyflow.deliveries d WHERE key = ANY($1)`, keys, stageLeased) {
		var d storedDelivery
		var status int
		row.Scan(&d.Key, &d.workspaceKey, &d.endpointKey, &d.eventKey, &d.WorkspaceID, &d.EndpointID, &d.EventID, &d.Event,
			&status, &d.AttemptCount, &d.LastReason, &d.LastStatusCode, &d.NextAttemptAt)
		d.ID, d.CreatedAt, d.Status = d.Key.ID(domain.DeliveryPrefix), d.Key.Time(), statuses[status]
		if d.WorkspaceID != "" {
			found = append(found, d)
		}
	}
	slices.SortFunc(found, func(a, b storedDelivery) int { return cmp.Compare(b.Key, a.Key) })
	return found
}

func findDelivery(q *sqldb.Session, workspaceID, id string) (storedDelivery, error) {
	workspace, err := findWorkspace(q, workspaceID, "")
	if err != nil {
		return storedDelivery{}, err
	}
	key, _ := domain.ParseID(domain.DeliveryPrefix, id)
	if found := loadDeliveries(q, []domain.Key{key}); len(found) > 0 && found[0].workspaceKey == workspace.Key {
		return found[0], nil
	}
	return storedDelivery{}, domain.NotFound("delivery", id)
}

// Delivery finds a delivery, with its attempts.
func (s *Store) Delivery(ctx context.Context, workspaceID, id string) (domain.Delivery, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (domain.Delivery, error) {
		d, err := findDelivery(q, workspaceID, id)
		// The bound leaves out an attempt that was recorded between the two reads.
		for row := range q.Query(`SELECT number, started_at, duration, status_code, reason, detail, excerpt FROM zapyflow.attempts
			WHERE delivery_key = $1 AND number <= $2 ORDER BY number`, d.Key, d.AttemptCount) {
			var a domain.Attempt
			row.Scan(&a.Number, &a.StartedAt, &a.Duration, &a.StatusCode, &a.Reason, &a.Detail, &a.Excerpt)
			d.Attempts = append(d.Attempts, a)
		}
		return d.Delivery, err
	})
}

// Deliveries lists one workspace's deliveries or, given no id, everyone's. The window holds the filter's span.
func (s *Store) Deliveries(ctx context.Context, workspaceID string, filter domain.DeliveryFilter, window domain.Window) (domain.List[domain.Delivery], error) {
	return fetch(ctx, s, func(q *sqldb.Session) (list domain.List[domain.Delivery], err error) {
		search := deliverySearch{q: q, filter: filter, window: window}
		if workspaceID != "" {
			workspace, err := findWorkspace(q, workspaceID, "")
			if err != nil {
				return list, err
			}
			search.workspace = workspace.Key
		}
		page := domain.NewList(search.keys(), window, func(key domain.Key) domain.Key { return key })
		list.NextCursor = page.NextCursor
		for _, d := range loadDeliveries(q, page.Items) {
			// One that ended between the two reads no longer belongs here.
			if filter.Status == "" || d.Status == filter.Status {
				list.Items = append(list.Items, d.Delivery)
			}
		}
		return list, nil
	})
}

// deliverySearch picks, for each kind of filter, the index that keeps a page cheap.
type deliverySearch struct {
	q         *sqldb.Session
	workspace domain.Key
	filter    domain.DeliveryFilter
	window    domain.Window
}

// keys returns the keys of one page and one more, newest first.
func (d deliverySearch) keys() []domain.Key {
	var where conditions
	table := "deliveries"
	switch status := d.filter.Status; {
	case status == domain.Pending && d.filter.EventID == "":
		table = "queue"
	case status.Missed():
		where.add(`missed = 1 AND status = ?`, statusNumber(status))
	case status != "":
		where.add(`status = ?`, statusNumber(status))
	}
	if d.filter.Event != "" {
		where.add(`(SELECT name FROM zapyflow.events e WHERE e.key = d.event_key) = ?`, d.filter.Event)
	}
	find := func(where conditions, keyColumn string, window domain.Window) []domain.Key {
		clause, args := where.page(keyColumn, window)
		return sqldb.Column[domain.Key](d.q, `SELECT key FROM zapyflow.`+table+` d WHERE `+clause, args...)
	}

	scoped := d.workspace != 0 || d.filter.EndpointID != ""
	var endpoints []domain.Key
	if scoped {
		if endpoints = d.keysByID("endpoints", d.filter.EndpointID); len(endpoints) == 0 {
			return nil
		}
	}
	if scoped && table == "queue" {
		if few, all := d.shortQueue(endpoints); all {
			where.add(`key = ANY(?)`, few)
			return find(where, "key + 0", d.window)
		}
	}
	if d.filter.EventID != "" || table == "queue" || !scoped {
		// Adding 0 to a column keeps the planner off its index.
		if scoped {
			where.add(`endpoint_key + 0 = ANY(?)`, endpoints)
		}
		if d.filter.EventID == "" {
			return find(where, "key", d.window)
		}
		where.add(`event_key = ANY(?)`, d.keysByID("events", d.filter.EventID))
		return find(where, "key + 0", d.window)
	}

	// Merging the endpoints' pages spares every publish an index by workspace.
	var merged []domain.Key
	window := d.window
	for _, endpoint := range endpoints {
		one := where.clone()
		one.add(`endpoint_key = ?`, endpoint)
		merged = append(merged, find(one, "key", window)...)
		slices.SortFunc(merged, func(a, b domain.Key) int { return cmp.Compare(b, a) })
		if len(merged) > window.Limit {
			merged = merged[:window.Limit+1]
			window.From = merged[window.Limit]
		}
	}
	return merged
}

// shortQueue reads what the endpoints have queued, unless that is much, so
// that finding a few deliveries is no walk past another workspace's backlog.
func (d deliverySearch) shortQueue(endpoints []domain.Key) (keys []domain.Key, all bool) {
	var lanes sqldb.Batch
	for _, endpoint := range endpoints {
		lanes.Add(endpoint, chunkRows)
	}
	for row := range d.q.QueryEach(`SELECT key FROM zapyflow.queue WHERE stage IN (0, 1, 2, 3) AND endpoint_key = $1 LIMIT $2`, lanes) {
		var key domain.Key
		row.Scan(&key)
		if keys = append(keys, key); len(keys) == chunkRows {
			return nil, false
		}
	}
	return keys, true
}

// keysByID finds rows within the search's workspace, if it has one, and with the id, if there is one.
func (d deliverySearch) keysByID(table, id string) []domain.Key {
	query := `SELECT key FROM zapyflow.` + table + ` WHERE `
	switch {
	case id == "":
		return sqldb.Column[domain.Key](d.q, query+`workspace_key = $1`, d.workspace)
	case d.workspace == 0:
		return sqldb.Column[domain.Key](d.q, query+`id = $1`, id)
	case table == "events":
		return sqldb.Column[domain.Key](d.q, query+eventByID, id, d.workspace)
	default:
		return sqldb.Column[domain.Key](d.q, query+`id = $1 AND workspace_key = $2`, id, d.workspace)
	}
}
