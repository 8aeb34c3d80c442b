package dispatch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/periodic"
)

// wakeLanes bounds how many lanes are woken under one hold of the scheduler's lock.
const wakeLanes = 256

// claim leases waiting deliveries whenever lanes have room for them: either live work, or backlog.
func (d *Dispatcher) claim(ctx context.Context, live bool, wake periodic.Signal) {
	failures := periodic.FailureLog{Log: d.Log, Doing: "claim deliveries"}
	for ctx.Err() == nil {
		if !d.takesWork() {
			periodic.Pause(ctx, turnInterval, nil)
			continue
		}
		p := d.lanes.plan(live, time.Now())
		if p.moved {
			d.wakeClaimers()
		}
		if len(p.claims) == 0 {
			d.awaitWork(ctx, p, wake)
			continue
		}
		// A claim that was cut short might still commit, and leave leases behind.
		if err := d.runClaims(context.WithoutCancel(ctx), p); err != nil {
			failures.Note(err)
			periodic.Pause(ctx, retryPause, nil)
		}
	}
}

func (d *Dispatcher) awaitWork(ctx context.Context, p *plan, wake periodic.Signal) {
	wait := time.Minute
	if !p.again.IsZero() {
		wait = time.Until(p.again)
	}
	periodic.Pause(ctx, wait, wake)
}

func (d *Dispatcher) runClaims(ctx context.Context, p *plan) error {
	err := d.leaserFor(p.live).Claim(ctx, p.claims, func(claim *lease.Claim, event domain.Key, size int) bool {
		return d.lanes.fits(p, claim, event, size, time.Now())
	})
	if err != nil {
		for _, claim := range p.claims {
			claim.Jobs, claim.More = nil, true
		}
	}
	d.lanes.fillInBodies(p.claims)
	d.Leaser.LoadEvents(ctx, p.claims)
	d.lanes.claimed(p, time.Now())
	for _, claim := range p.claims {
		if claim.BatchSize > 0 {
			d.startBatches(claim.Jobs)
		} else {
			d.Start(claim.Jobs)
		}
	}
	d.wakeClaimers()
	return err
}

func (d *Dispatcher) leaserFor(live bool) *lease.Leaser {
	if live {
		return d.Leaser
	}
	return d.Leaser.InBulk()
}

func (d *Dispatcher) wakeClaimers() {
	live, backlog := d.lanes.hasWaiting()
	if live {
		d.claimLive.Send()
	}
	if backlog {
		d.claimBacklog.Send()
	}
}

// scan finds due retries, other nodes' backlog and abandoned leases. Wake-ups are hints; this is the guarantee.
func (d *Dispatcher) scan(ctx context.Context) error {
	found, err := d.scanner.ScanQueue(ctx)
	d.WakeBacklog(found.Due)
	d.Pullers.Wake(found.DueToPull)
	if len(found.LapsedPulls) > 0 && d.takesWork() {
		err = d.Pullers.TimeOut(ctx, found.LapsedPulls)
	}
	// The leases may be our own, with results that only wait to be written.
	if len(found.Lapsed) > 0 && d.takesWork() {
		return errors.Join(err, d.Leaser.InBulk().FreeLapsed(ctx, found.Lapsed))
	}
	return err
}

// WakeBacklog is a hint that deliveries wait in these lanes, which take their turn with all other backlog.
func (d *Dispatcher) WakeBacklog(lanes []domain.Lane) {
	for chunk := range slices.Chunk(lanes, wakeLanes) {
		d.Pullers.Wake(chunk)
		d.lanes.wake(chunk, false, time.Now())
	}
	d.wakeClaimers()
}

// ScanSoon is a hint that the queue has new work.
func (d *Dispatcher) ScanSoon() { d.scanNow.Send() }
