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
		page := search.page()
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

func (d deliverySearch) page() (none domain.List[domain.Key]) {
	find := search{q: d.q, table: "deliveries"}
	var indexed conditions
	if status := d.filter.Status; status == domain.Pending && d.filter.EventID == "" {
		find.table = "queue"
	} else if status != "" {
		if find.filter.add(`status = ?`, statusNumber(status)); status.Missed() {
			indexed.add(`missed = 1`)
		}
	}
	if d.filter.Event != "" {
		find.filter.add(`(SELECT name FROM zapyflow.events e WHERE e.key = d.event_key) = ?`, d.filter.Event)
	}
	find.scopes = []conditions{indexed}

	if d.workspace != 0 || d.filter.EndpointID != "" {
		endpoints := d.keysByID("endpoints", d.filter.EndpointID)
		if len(endpoints) == 0 {
			return none
		}
		if find.table == "queue" {
			if few, all := d.shortQueue(endpoints); all {
				return find.among(condition(`key = ANY(?)`, few), d.window)
			}
		}
		if find.table == "queue" || d.filter.EventID != "" {
			find.filter.add(`endpoint_key + 0 = ANY(?)`, endpoints)
		} else {
			// Merging the endpoints' pages spares every publish an index by workspace.
			find.scopes = nil
			for _, endpoint := range endpoints {
				find.scopes = append(find.scopes, indexed.and(condition(`endpoint_key = ?`, endpoint)))
			}
		}
	}
	if d.filter.EventID != "" {
		return find.among(condition(`event_key = ANY(?)`, d.keysByID("events", d.filter.EventID)), d.window)
	}
	return find.page(d.window)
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
