package pull

import (
	"context"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/periodic"
	"github.com/zapyflow/zapyflow/internal/store/schema"
)

// Reserve asks for room to hand a puller a delivery that is just being stored, and returns the length of its lease.
// The version is that of the endpoint.
func (h *Hub) Reserve(
	endpoint *domain.Endpoint, version domain.SettingsVersion, event *domain.Event,
) (length time.Duration, granted bool) {
	h.waiting.with(endpoint.Key, func(l *lane) {
		granted = h.stopped.Err() == nil && l.hasRoom(version, h.Clock()) && h.chargeKept(endpoint, event)
		if granted {
			l.reserved++
			length = l.terms.lease
		} else {
			// What follows must not overtake this one.
			l.close()
		}
	})
	return length, granted
}

// Start hands over, after the commit, the jobs that room was reserved for.
func (h *Hub) Start(jobs []domain.Job) {
	now := h.Clock()
	for _, job := range jobs {
		h.waiting.with(job.Endpoint.Key, func(l *lane) {
			l.reserved--
			l.keep(job, now)
			h.sweepIfDeserted(l, now)
		})
	}
}

// Cancel gives that room back after a failed commit.
func (h *Hub) Cancel(jobs []domain.Job) {
	for _, job := range jobs {
		h.waiting.with(job.Endpoint.Key, func(l *lane) { l.reserved-- })
	}
	h.freeKept(jobs)
}

func (h *Hub) chargeKept(endpoint *domain.Endpoint, event *domain.Event) bool {
	return h.keptMemory.TryTake(endpoint.WorkspaceID, costOf(event.Size))
}

func (h *Hub) freeKept(jobs []domain.Job) {
	for i := range jobs {
		h.keptMemory.GiveBack(jobs[i].Endpoint.WorkspaceID, costOf(jobs[i].Event.Size))
	}
}

func (h *Hub) sweepIfDeserted(l *lane, now time.Time) {
	if l.isDeserted(now) {
		h.sweepNow.Send()
	}
}

// sweepUntil costs a node without pullers nothing.
func (h *Hub) sweepUntil(ctx context.Context) {
	for ctx.Err() == nil {
		h.sweep(context.WithoutCancel(ctx), h.Clock())
		if h.waiting.isEmpty() && len(h.unreturned) == 0 {
			h.sweepNow.Wait(ctx)
		} else {
			periodic.Pause(ctx, patience, h.sweepNow)
		}
	}
}

// sweep returns to the queue what no puller has come for by that time.
func (h *Hub) sweep(ctx context.Context, now time.Time) {
	unwanted := h.waiting.sweep(now)
	h.freeKept(unwanted)
	hasLapsed := func(result *domain.Result) bool { return time.Now().After(result.Job.LeaseEnds) }
	h.unreturned = slices.DeleteFunc(h.unreturned, hasLapsed)
	h.unreturned = append(h.unreturned, asFaults(unwanted, lease.ErrUnused)...)
	leaser := h.Leaser
	if len(h.unreturned) > smallRows {
		leaser = leaser.InBulk()
	}
	for len(h.unreturned) > 0 {
		count := min(len(h.unreturned), schema.ChunkRows)
		if err := h.giveBack(ctx, leaser, h.unreturned[:count]); err != nil {
			h.sweepFailures.Note(err)
			return
		}
		h.unreturned = slices.Delete(h.unreturned, 0, count)
	}
}

// Close returns to the queue all that is still kept. Pulls and publishes must have ended.
func (h *Hub) Close(ctx context.Context) { h.sweep(ctx, h.Clock().Add(patience)) }
