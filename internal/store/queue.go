package store

import (
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// stage says where in its lane a queued delivery stands. The numbers are stored.
type stage int

const (
	// stageRetry goes ahead of stageFresh once it is due. Otherwise a busy, dead
	// endpoint would never reach a last attempt, and never be disabled.
	stageRetry stage = iota
	stageFresh
	// stageParked waits behind an earlier delivery of its chain.
	stageParked
	stageLeased
)

// statuses are stored as their index.
var statuses = []domain.DeliveryStatus{domain.Pending, domain.Succeeded, domain.Failed, domain.Skipped}

func statusNumber(status domain.DeliveryStatus) int { return slices.Index(statuses, status) }

// Lane names an endpoint that has work.
type Lane struct{ Endpoint, Workspace domain.Key }

// Job is one leased attempt.
type Job struct {
	Endpoint *domain.Endpoint
	Event    domain.Event
	Delivery domain.Key
	Attempt  int
	// NotBefore keeps to the endpoint's rate limit. It and LeaseEnds are on this process's own clock.
	NotBefore, LeaseEnds time.Time
	// Fault, if set, is why this node cannot send the job. It is to be handed back.
	Fault error

	lease domain.Key
	epoch int64
	chain string
}

// Exclusive reports whether other deliveries may be waiting for this one's result to be recorded.
func (j *Job) Exclusive() bool { return j.chain != "" || j.Endpoint.MaxConcurrency > 0 }

// chain names the deliveries of an ordered endpoint that go one at a time. Only
// a chain's head is ever leased, and a head is never left parked.
type chain struct {
	endpoint domain.Key
	name     string
}

func chainName(endpoint *domain.Endpoint, orderingKey string) string {
	if !endpoint.Ordered {
		return ""
	}
	return "#" + orderingKey
}

// newDeliveries collects rows for the log and the queue.
type newDeliveries struct{ log, queue sqldb.Batch }

// newDelivery is a delivery about to be stored.
type newDelivery struct {
	key, position domain.Key
	endpoint      *domain.Endpoint
	event         *domain.Event
	epoch         int64
	// lease is 0 unless the delivery is handed straight to the sender.
	lease     domain.Key
	leaseEnds time.Time
}

func (n *newDeliveries) addSkipped(d newDelivery) { n.addToLog(d, domain.Skipped) }

func (n *newDeliveries) addPending(d newDelivery) {
	n.addToLog(d, domain.Pending)
	stage, dueAt := stageFresh, d.key.Time()
	if d.lease != 0 {
		stage, dueAt = stageLeased, d.leaseEnds
	}
	n.queue.Add(d.key, d.endpoint.Key, d.event.Key, dueAt, d.lease, d.epoch, d.position, d.event.Size, stage, chainName(d.endpoint, d.event.OrderingKey))
}

func (n *newDeliveries) addToLog(d newDelivery, status domain.DeliveryStatus) {
	n.log.Add(d.key, d.event.Key, d.endpoint.Key, d.position, d.key.Time(), statusNumber(status), status.Missed())
}

func (n *newDeliveries) write(tx *sqldb.Session) {
	tx.ExecEach(`INSERT INTO zapyflow.deliveries (key, event_key, endpoint_key, position, updated_at, status, missed)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`, n.log)
	tx.ExecEach(`INSERT INTO zapyflow.queue (key, endpoint_key, event_key, due_at, lease, epoch, position, size, stage, chain)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`, n.queue)
}

// endings collects deliveries that leave the queue. The endpoints of those in a chain must be locked.
type endings struct {
	byStatus map[domain.DeliveryStatus][]domain.Key
	chains   map[chain]bool
}

func (e *endings) add(delivery domain.Key, status domain.DeliveryStatus, in chain) {
	if e.byStatus == nil {
		e.byStatus, e.chains = map[domain.DeliveryStatus][]domain.Key{}, map[chain]bool{}
	}
	e.byStatus[status] = append(e.byStatus[status], delivery)
	if in.name != "" {
		e.chains[in] = true
	}
}

// write ends the deliveries, adding newAttempts to the count of each, and lets their chains move on.
func (e *endings) write(tx *sqldb.Session, newAttempts int, now time.Time) {
	for status, keys := range e.byStatus {
		missed := ""
		if status.Missed() {
			missed = ", missed = 1"
		}
		tx.Exec(`DELETE FROM zapyflow.queue WHERE key = ANY($1)`, keys)
		tx.Exec(`UPDATE zapyflow.deliveries SET status = $2, attempt_count = attempt_count + $3, updated_at = $4`+missed+` WHERE key = ANY($1)`,
			keys, statusNumber(status), newAttempts, now)
	}
	var heads []domain.Key
	for _, head := range chainHeads(tx, e.chains) {
		heads = append(heads, head)
	}
	if len(heads) > 0 {
		tx.Exec(`UPDATE zapyflow.queue SET stage = CASE WHEN attempts > 0 THEN 0 ELSE 1 END WHERE key = ANY($1) AND stage + 0 = $2`, heads, stageParked)
	}
}

func chainHeads(tx *sqldb.Session, chains map[chain]bool) map[chain]domain.Key {
	var batch sqldb.Batch
	for c := range chains {
		batch.Add(c.endpoint, c.name)
	}
	heads := map[chain]domain.Key{}
	for row := range tx.QueryEach(`SELECT endpoint_key, chain, key FROM zapyflow.queue
		WHERE endpoint_key = $1 AND chain = $2 AND chain <> '' ORDER BY position, key LIMIT 1`, batch) {
		var c chain
		var head domain.Key
		row.Scan(&c.endpoint, &c.name, &head)
		heads[c] = head
	}
	return heads
}

// makeDue cuts short the wait of deliveries that are between attempts.
func makeDue(tx *sqldb.Session, deliveries []domain.Key, now time.Time) {
	if len(deliveries) > 0 {
		tx.Exec(`UPDATE zapyflow.queue SET due_at = $2 WHERE key = ANY($1) AND stage <> $3 AND due_at + 0 > $2`, deliveries, now, stageLeased)
	}
}
