package lease

import (
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

const (
	// Floors last for floorsRest times as long as the claim that read everything took, within these bounds.
	floorsRest                    = 30
	shortestFloors, longestFloors = time.Second, 10 * time.Second
	// lateCommit allows for a delivery that is dated before its commit.
	lateCommit = 100 * time.Millisecond
)

// Floors say where in the index a lane's deliveries began at its last claim. While any transaction stays open,
// PostgreSQL keeps there every delivery that has passed, and a claim that began at the start would read past them all.
//
// No lease can come to lie below its floor, as long as all nodes give leases of one length.
// A first attempt can, and then waits until the floors expire.
type Floors struct {
	fresh, leased time.Time
	// timing is the endpoint's, which sets the length of its leases.
	timing  domain.Timing
	expires time.Time
}

// checkFloors drops those that this claim must not use.
func (t *claimTx) checkFloors(l *laneClaim) {
	timeoutChanged := l.locked != nil && l.locked.Timing.TimeoutSeconds != l.Floors.timing.TimeoutSeconds
	if !t.usesFloors(l) || timeoutChanged || !t.startedAt.Before(l.Floors.expires) {
		l.Floors = Floors{}
	}
}

// usesFloors leaves out pullers, who choose their leases, and ordered endpoints, which unpark old deliveries.
func (t *claimTx) usesFloors(l *laneClaim) bool {
	return t.Store.OldestTransaction.KeepsDeadRows() && l.Puller == nil && !l.controls().Ordered
}

// raiseFloors follows the reading of the lane. firstFresh is the earliest first attempt that was found, or zero.
func (t *claimTx) raiseFloors(l *laneClaim, firstFresh time.Time) {
	if !t.usesFloors(l) {
		return
	}
	floors := &l.Floors
	if floors.expires.IsZero() {
		took := t.Store.Now().Sub(t.startedAt)
		floors.expires = t.startedAt.Add(min(max(floorsRest*took, shortestFloors), longestFloors))
	}
	if l.toRead > 0 {
		floors.fresh = earlier(t.startedAt.Add(-lateCommit), firstFresh)
	}
	floors.leased = time.Time{}
	if l.locked != nil {
		floors.timing = l.locked.Timing
	}
	if l.unfinished.Leases != nil {
		length := floors.timing.TimeoutOr(t.Length-domain.LeaseGrace) + domain.LeaseGrace
		floors.leased = earlier(l.clock.Now.Add(length), l.unfinished.FirstEnd)
	}
}

// earlier passes over other if that is zero.
func earlier(one, other time.Time) time.Time {
	if !other.IsZero() && other.Before(one) {
		return other
	}
	return one
}
