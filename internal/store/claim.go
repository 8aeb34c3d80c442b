package store

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

const (
	// rateLookahead is how far ahead a claim may book a rate limit's slots.
	rateLookahead = 100 * time.Millisecond
	// orderedLookahead is how many extra deliveries an ordered lane reads, to park those that must wait.
	orderedLookahead = 32
)

// Claim asks for up to Room deliveries of one lane, and takes the answer.
type Claim struct {
	Lane Lane
	Room int

	Jobs []Job
	// More says that the lane may have further due deliveries, to be asked for from NotBefore on.
	More      bool
	NotBefore time.Time
}

// laneClaim is a Claim while its transaction runs.
type laneClaim struct {
	*Claim
	endpoint *storedEndpoint
	locked   *lockedEndpoint
	// allowed is Room, less what the endpoint's controls forbid; toRead is how many rows to look at.
	allowed, toRead int
	leased          int
	busyChains      map[string]bool
	due             []queued
}

type queued struct {
	key, event     domain.Key
	stage          stage
	dueAt, epoch   int64
	size, attempts int
	chain          string
}

// Claim leases due deliveries for several lanes in one transaction. fits is asked before
// each is taken, so that the caller can bound the bytes it holds.
func (s *Store) Claim(ctx context.Context, claims []*Claim, fits func(claim *Claim, size int) bool) error {
	err := s.write(ctx, func(tx *sqldb.Session) error {
		for _, claim := range claims {
			*claim = Claim{Lane: claim.Lane, Room: claim.Room}
		}
		v := s.look(tx)
		if v.paused {
			return nil
		}
		lanes := s.prepareLanes(tx, v, claims)
		readDue(tx, lanes, stageRetry, s.options.Now().UnixMicro())
		// A first attempt is due even if the clock of the node that stored it runs ahead.
		readDue(tx, lanes, stageFresh, 1<<62)
		s.dropChanged(tx, v, lanes)
		s.lease(tx, v, lanes, fits)
		return nil
	})
	if err == nil {
		s.loadEvents(ctx, claims)
	}
	return err
}

// prepareLanes applies the controls, under each controlled endpoint's lock so that they hold across nodes.
func (s *Store) prepareLanes(tx *sqldb.Session, v view, claims []*Claim) map[domain.Key]*laneClaim {
	keys := make([]domain.Key, len(claims))
	for i, claim := range claims {
		keys[i] = claim.Lane.Endpoint
	}
	endpoints := s.endpointsOf(tx, v, keys)
	lanes := map[domain.Key]*laneClaim{}
	var controlled []domain.Key
	for _, claim := range claims {
		if endpoint := endpoints[claim.Lane.Endpoint]; endpoint != nil {
			lanes[endpoint.Key] = &laneClaim{Claim: claim, endpoint: endpoint, allowed: claim.Room, toRead: claim.Room}
			if endpoint.Controlled() {
				controlled = append(controlled, endpoint.Key)
			}
		}
	}
	if len(controlled) == 0 {
		return lanes
	}

	locked := lockEndpoints(tx, controlled, nil)
	for key, endpoint := range locked {
		lanes[key].locked, lanes[key].busyChains = endpoint, map[string]bool{}
	}
	for row := range tx.Query(`SELECT endpoint_key, chain FROM zapyflow.queue WHERE stage = $1 AND endpoint_key = ANY($2)`, stageLeased, controlled) {
		var in chain
		row.Scan(&in.endpoint, &in.name)
		if lane := lanes[in.endpoint]; lane.locked != nil {
			lane.leased++
			lane.busyChains[in.name] = true
		}
	}
	recovering := sqldb.Column[domain.Key](tx, `SELECT endpoint_key FROM zapyflow.recoveries WHERE status = 'running' AND endpoint_key = ANY($1)`, controlled)
	for key := range locked {
		lanes[key].applyControls(v, slices.Contains(recovering, key))
	}
	return lanes
}

func (l *laneClaim) applyControls(v view, recovering bool) {
	if limit := l.endpoint.MaxConcurrency; limit > 0 {
		l.allowed = min(l.allowed, max(limit-l.leased, 0))
	}
	if l.endpoint.Ordered && recovering {
		// What the recovery has yet to queue goes ahead of everything here.
		l.allowed = 0
	}
	if l.endpoint.RateLimit > 0 && l.allowed > 0 {
		if l.locked.nextSlot.Before(v.dbNow) {
			l.locked.nextSlot = v.dbNow
		}
		if horizon := v.dbNow.Add(rateLookahead); l.locked.nextSlot.After(horizon) {
			l.allowed, l.More, l.NotBefore = 0, true, v.local(l.locked.nextSlot).Add(-rateLookahead/2)
		} else {
			l.allowed = min(l.allowed, int(horizon.Sub(l.locked.nextSlot)/l.slotLength())+1)
		}
	}
	if l.toRead = l.allowed; l.endpoint.Ordered && l.allowed > 0 {
		l.toRead += l.leased + orderedLookahead
	}
}

func (l *laneClaim) slotLength() time.Duration {
	return (time.Second / time.Duration(l.endpoint.RateLimit)).Truncate(time.Microsecond) + time.Microsecond
}

// readDue reads each lane's own part of the index, so no claim walks past another endpoint's backlog.
func readDue(tx *sqldb.Session, lanes map[domain.Key]*laneClaim, in stage, dueBy int64) {
	var batch sqldb.Batch
	for key, lane := range lanes {
		if lacking := lane.toRead - len(lane.due); lacking > 0 {
			batch.Add(in, key, dueBy, lacking)
		}
	}
	for row := range tx.QueryEach(`SELECT endpoint_key, key, event_key, due_at, epoch, size, attempts, chain FROM zapyflow.queue
		WHERE stage = $1 AND endpoint_key = $2 AND due_at <= $3 ORDER BY due_at LIMIT $4 FOR UPDATE SKIP LOCKED`, batch) {
		var endpoint domain.Key
		q := queued{stage: in}
		if row.Scan(&endpoint, &q.key, &q.event, &q.dueAt, &q.epoch, &q.size, &q.attempts, &q.chain) {
			lanes[endpoint].due = append(lanes[endpoint].due, q)
		}
	}
}

// dropChanged puts off the lanes whose endpoint changed after the view was taken. Their rows
// may have been published after that change, and must not go to the old URL or under the old secret.
func (s *Store) dropChanged(tx *sqldb.Session, v view, lanes map[domain.Key]*laneClaim) {
	if latest := s.look(tx); latest.version != v.version {
		present := s.endpointsOf(tx, latest, slices.Collect(maps.Keys(lanes)))
		for key, lane := range lanes {
			if !reflect.DeepEqual(lane.endpoint, present[key]) {
				lane.More = true
				delete(lanes, key)
			}
		}
	}
}

func (s *Store) lease(tx *sqldb.Session, v view, lanes map[domain.Key]*laneClaim, fits func(*Claim, int) bool) {
	chains := map[chain]bool{}
	for key, lane := range lanes {
		for _, q := range lane.due {
			if lane.endpoint.Ordered && q.chain != "" {
				chains[chain{key, q.chain}] = true
			}
		}
	}
	heads := chainHeads(tx, chains)

	token, leaseEnds := s.newKey(), v.dbNow.Add(s.options.Lease)
	var leased, parked []domain.Key
	var stale endings
	var slots sqldb.Batch
	for key, lane := range lanes {
		slices.SortFunc(lane.due, func(a, b queued) int { return cmp.Or(cmp.Compare(a.stage, b.stage), cmp.Compare(a.dueAt, b.dueAt)) })
		lane.More = lane.More || lane.toRead > 0 && len(lane.due) == lane.toRead
	rows:
		for _, q := range lane.due {
			in := chain{key, q.chain}
			switch head, ordered := heads[in]; {
			case q.epoch < lane.endpoint.Epoch:
				// It slipped in as the endpoint was being disabled. If there are many, they are Settle's work.
				stale.add(q.key, domain.Skipped, in)
				lane.More = false
			case ordered && head != q.key:
				parked = append(parked, q.key)
			case ordered && lane.busyChains[q.chain]:
				// It was queued ahead of one that is under way, and waits for that to end.
			case len(lane.Jobs) == lane.allowed || !fits(lane.Claim, q.size):
				lane.More = true
				break rows
			default:
				leased = append(leased, q.key)
				lane.take(v, q, token, leaseEnds)
			}
		}
		if lane.locked != nil && lane.endpoint.RateLimit > 0 && len(lane.Jobs) > 0 {
			slots.Add(key, lane.locked.nextSlot)
			lane.NotBefore = v.local(lane.locked.nextSlot).Add(-rateLookahead / 2)
		}
	}
	if len(leased) > 0 {
		tx.Exec(`UPDATE zapyflow.queue SET stage = $2, lease = $3, due_at = $4 WHERE key = ANY($1)`, leased, stageLeased, token, leaseEnds)
	}
	if len(parked) > 0 {
		tx.Exec(`UPDATE zapyflow.queue SET stage = $2 WHERE key = ANY($1)`, parked, stageParked)
	}
	tx.ExecEach(`UPDATE zapyflow.endpoints SET next_slot_at = $2 WHERE key = $1`, slots)
	stale.write(tx, 0, s.options.Now())
}

func (l *laneClaim) take(v view, q queued, token domain.Key, leaseEnds time.Time) {
	job := Job{
		Endpoint: &l.endpoint.Endpoint, Event: domain.Event{Key: q.event, Size: q.size}, Delivery: q.key, Attempt: q.attempts + 1,
		LeaseEnds: v.local(leaseEnds), Fault: l.endpoint.unreadable, lease: token, epoch: q.epoch, chain: q.chain,
	}
	if l.locked != nil && l.endpoint.RateLimit > 0 {
		job.NotBefore = v.local(l.locked.nextSlot)
		l.locked.nextSlot = l.locked.nextSlot.Add(l.slotLength())
	}
	l.Jobs = append(l.Jobs, job)
}
