package lease

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// Scan is what a look over the queue found.
type Scan struct {
	// Due holds the lanes to claim from. It is empty while sending is paused.
	Due []domain.Lane
	// Lapsed holds the endpoints with a lease that has run out.
	Lapsed []domain.Key
	// DueToPull and LapsedPulls are the same for pull endpoints, which those two leave out.
	DueToPull   []domain.Lane
	LapsedPulls []domain.Key
}

// While an open transaction keeps dead rows, a look that takes over slowLook is put off for scanRest times as long.
const (
	slowLook    = 50 * time.Millisecond
	scanRest    = 20
	maxScanRest = 5 * time.Second
)

// Scanner belongs to one goroutine.
type Scanner struct {
	Store *store.Store
	// Retries have a published schedule, so only the looks for first attempts and lapsed leases are put off.
	nextFresh, nextLapsed time.Time
}

// ScanQueue looks over the whole queue. It is what guarantees progress: wake-ups are only hints.
func (s *Scanner) ScanQueue(ctx context.Context) (Scan, error) {
	if !s.Store.OldestTransaction.KeepsDeadRows() {
		s.nextFresh, s.nextLapsed = time.Time{}, time.Time{}
	}
	return store.Get(ctx, s.Store.Read, "scanning the queue", func(q *store.Session) (Scan, error) {
		state := settings.ReadState(q)
		var lapsed, due []queue.LaneHead
		unlessPutOff(&s.nextLapsed, func() { lapsed = queue.WithLapsedLeases(q, state.Clock.Now) })
		if !state.Paused {
			now := s.Store.Now()
			due = queue.DueLanes(q, now, schema.StageRetry)
			unlessPutOff(&s.nextFresh, func() { due = append(due, queue.DueLanes(q, now, schema.StageFresh)...) })
		}
		return newScan(due, lapsed), nil
	})
}

func unlessPutOff(next *time.Time, look func()) {
	startedAt := time.Now()
	if startedAt.Before(*next) {
		return
	}
	look()
	if took := time.Since(startedAt); took > slowLook {
		*next = startedAt.Add(min(scanRest*took, maxScanRest))
	}
}

func newScan(due, lapsed []queue.LaneHead) (scan Scan) {
	for _, head := range lapsed {
		if head.IsPulled {
			scan.LapsedPulls = append(scan.LapsedPulls, head.Endpoint)
		} else {
			scan.Lapsed = append(scan.Lapsed, head.Endpoint)
		}
	}
	for _, head := range due {
		if head.IsPulled {
			scan.DueToPull = append(scan.DueToPull, head.Lane)
		} else {
			scan.Due = append(scan.Due, head.Lane)
		}
	}
	return scan
}
