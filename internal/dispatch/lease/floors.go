package lease

import (
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// lateCommit allows for a delivery that is dated before its commit.
const lateCommit = 100 * time.Millisecond

// Floors say where in the index a lane's deliveries began at its last claim. While any transaction stays open,
// PostgreSQL keeps there every delivery that has passed, and a claim that began at the start would read past them all.
type Floors struct {
	// Fresh is for first attempts. One can still be stored below it, so it is to be cleared when a scan finds any.
	Fresh time.Time
	// No lease can come to end before leased, as long as no node gives a shorter one than shortestLease.
	leased        time.Time
	shortestLease time.Duration
}

// usesFloors leaves out pullers, who choose their leases, and ordered endpoints, which unpark old deliveries.
func (t *claimTx) usesFloors(l *laneClaim) bool {
	return t.Store.OldestTransaction.KeepsDeadRows() && !t.state.UpgradeUnfinished &&
		l.Puller == nil && !l.controls().Ordered
}

func (t *claimTx) shortestLease(l *laneClaim) time.Duration {
	if l.locked != nil && l.locked.Timing.TimeoutSeconds > 0 {
		return l.locked.Timing.TimeoutOr(0) + domain.LeaseGrace
	}
	return t.state.ShortestLease
}

// checkFloors drops those that this claim must not use.
func (t *claimTx) checkFloors(l *laneClaim) {
	if shortest := t.shortestLease(l); !t.usesFloors(l) || shortest != l.Floors.shortestLease {
		l.Floors = Floors{shortestLease: shortest}
	}
}

// raiseFloors follows the reading of the lane. firstFresh is the earliest first attempt that was found, or zero.
func (t *claimTx) raiseFloors(l *laneClaim, firstFresh time.Time) {
	if !t.usesFloors(l) {
		return
	}
	if l.toRead > 0 {
		l.Floors.Fresh = earlier(t.startedAt.Add(-lateCommit), firstFresh)
	}
	l.Floors.leased = time.Time{}
	if hasReadLeases := l.unfinished.Leases != nil; hasReadLeases {
		l.Floors.leased = earlier(l.clock.Now.Add(l.Floors.shortestLease), l.unfinished.FirstEnd)
	}
}

// earlier passes over other if that is zero.
func earlier(one, other time.Time) time.Time {
	if !other.IsZero() && other.Before(one) {
		return other
	}
	return one
}
