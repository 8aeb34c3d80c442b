package queue

import (
	"math"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// Lease is one node's hold on some deliveries.
type Lease struct {
	Token domain.Key
	// Ends is by the database's clock.
	Ends time.Time
}

// For is the lease, taken at databaseNow, with the end that suits an endpoint's own timeout, if it has one.
func (l Lease) For(endpoint *domain.Endpoint, databaseNow time.Time) Lease {
	if own := endpoint.TimeoutOr(0); own > 0 {
		l.Ends = databaseNow.Add(own + domain.LeaseGrace)
	}
	return l
}

// Due is a queued delivery that a claim may take.
type Due struct {
	Key, Endpoint, Event domain.Key
	Position             domain.Key
	Stage                schema.Stage
	DueAt                time.Time
	DisableEpoch         int64
	Size, Attempts       int
	Chain                string
	// ShapedSize is negative unless the delivery has a body of its own.
	ShapedSize int
	// Erased says that its event was erased under a lease that has since been given up.
	Erased bool
}

const dueColumns = `key, endpoint_key, event_key, position, stage, due_at, epoch, size, attempts,
	chain, shaped_size, erased_at`

func scanDue(row sqldb.Row) (d Due, ok bool) {
	ok = row.Scan(&d.Key, &d.Endpoint, &d.Event, &d.Position, &d.Stage, &d.DueAt,
		&d.DisableEpoch, &d.Size, &d.Attempts, &d.Chain, &d.ShapedSize, &d.Erased)
	return d, ok
}

// Wanted asks for Count due retries, and for as many first attempts that are dated FreshFrom or later.
type Wanted struct {
	Count     int
	FreshFrom time.Time
}

// LockDue locks what is wanted of each endpoint.
// Each lane reads its own part of the index, so no claim walks past another endpoint's backlog.
func LockDue(tx *sqldb.Session, wanted map[domain.Key]Wanted, now time.Time) (found []Due) {
	var batch sqldb.Batch
	for endpoint, w := range wanted {
		if w.Count > 0 {
			batch.Add(schema.StageRetry, endpoint, int64(math.MinInt64), now, w.Count)
			// A first attempt is due even if the clock of the node that stored it runs ahead.
			batch.Add(schema.StageFresh, endpoint, w.FreshFrom, int64(math.MaxInt64), w.Count)
		}
	}
	for row := range tx.QueryEach(`SELECT `+dueColumns+`
		FROM zapyflow.queue WHERE stage = $1 AND endpoint_key = $2 AND due_at >= $3 AND due_at <= $4
		ORDER BY due_at LIMIT $5 FOR UPDATE SKIP LOCKED`, batch) {
		if due, ok := scanDue(row); ok {
			found = append(found, due)
		}
	}
	return found
}

// Unfinished is what a lane's controls must reckon with.
type Unfinished struct {
	// UnderWay holds the chain of each leased delivery.
	UnderWay []string
	// Leases holds their tokens.
	Leases map[domain.Key]bool
	// FirstEnd is the earliest end among them, or zero.
	FirstEnd   time.Time
	Recovering bool
	// FirstUnmade is the first position that a fan-out has still to fill, or 0.
	FirstUnmade domain.Key
}

// AwaitsFanOut reports whether a fan-out may yet put a delivery ahead of this one.
func (u Unfinished) AwaitsFanOut(due Due) bool {
	return u.FirstUnmade != 0 && due.Position > u.FirstUnmade
}

// ReadUnfinished takes one round trip. Of each endpoint it reads the leases that end at its time or later.
func ReadUnfinished(q *sqldb.Session, leasesFrom map[domain.Key]time.Time) map[domain.Key]Unfinished {
	var batch sqldb.Batch
	for endpoint, from := range leasesFrom {
		batch.Add(endpoint, schema.StageLeased, from)
	}
	found := make(map[domain.Key]Unfinished, len(leasesFrom))
	for row := range q.QueryEach(`SELECT p.key, q.lease, q.chain, q.due_at, p.recovering, p.first_unmade
		FROM (SELECT CAST($1 AS BIGINT) AS key,
			`+schema.Exists(`zapyflow.recoveries WHERE endpoint_key = $1 AND `+isRunning)+` AS recovering,
			(SELECT next_position FROM zapyflow.fan_outs
				WHERE endpoint_key = $1 AND next_position > 0 ORDER BY next_position LIMIT 1) AS first_unmade) p
		LEFT JOIN zapyflow.queue q ON q.stage = $2 AND q.endpoint_key = $1 AND q.due_at >= $3`, batch) {
		var endpoint, token, firstUnmade domain.Key
		var chain string
		var ends time.Time
		var recovering bool
		row.Scan(&endpoint, &token, &chain, &ends, &recovering, &firstUnmade)
		lane, isKnown := found[endpoint]
		if !isKnown {
			lane = Unfinished{
				Leases: map[domain.Key]bool{}, FirstEnd: ends, Recovering: recovering, FirstUnmade: firstUnmade,
			}
		}
		if token != 0 {
			lane.Leases[token] = true
			lane.UnderWay = append(lane.UnderWay, chain)
		}
		if ends.Before(lane.FirstEnd) {
			lane.FirstEnd = ends
		}
		found[endpoint] = lane
	}
	return found
}

// TakeLease leases deliveries whose rows are locked.
func TakeLease(tx *sqldb.Session, deliveries []domain.Key, lease Lease) {
	if len(deliveries) > 0 {
		tx.Exec(`UPDATE zapyflow.queue SET stage = $2, lease = $3, due_at = $4 WHERE key = ANY($1)`,
			deliveries, schema.StageLeased, lease.Token, lease.Ends)
	}
}

// Held is how a delivery is leased now.
type Held struct {
	Token domain.Key
	// Erased says that its event has been erased since the lease was taken.
	Erased bool
}

// LockLeases returns the present lease of each delivery.
func LockLeases(tx *sqldb.Session, deliveries []domain.Key) map[domain.Key]Held {
	leases := make(map[domain.Key]Held, len(deliveries))
	for row := range tx.Query(`SELECT key, lease, erased_at FROM zapyflow.queue WHERE key = ANY($1)
		ORDER BY key FOR UPDATE`, deliveries) {
		var delivery domain.Key
		var held Held
		row.Scan(&delivery, &held.Token, &held.Erased)
		leases[delivery] = held
	}
	return leases
}

// FreeLapsedLeases makes due again some of the endpoints' deliveries whose lease ended before databaseNow.
func FreeLapsedLeases(tx *sqldb.Session, endpoints []domain.Key, databaseNow, now time.Time) {
	freeLeases(tx, now, sqldb.Column[domain.Key](tx, `SELECT key FROM zapyflow.queue
		WHERE stage = $1 AND endpoint_key = ANY($2) AND due_at < $3 LIMIT $4 FOR UPDATE SKIP LOCKED`,
		schema.StageLeased, endpoints, databaseNow, 10*schema.ChunkRows))
}

// FreeAllLeases makes every leased delivery due again, but for those that pullers hold.
func FreeAllLeases(tx *sqldb.Session, now time.Time) {
	leased := sqldb.Column[domain.Key](tx, `SELECT key FROM zapyflow.queue WHERE stage = $1
		AND NOT `+schema.Exists(`zapyflow.endpoints p WHERE p.key = endpoint_key AND p.type = $2`),
		schema.StageLeased, domain.TypePull)
	freeLeases(tx, now, leased)
}

func freeLeases(tx *sqldb.Session, now time.Time, deliveries []domain.Key) {
	tx.Exec(`UPDATE zapyflow.queue SET stage = $2, lease = 0, due_at = $3 WHERE key = ANY($1)`,
		deliveries, schema.StageRetry, now)
}
