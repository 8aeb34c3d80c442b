package pull

import (
	"context"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
)

func (p *pull) leaseTerms() leaseTerms { return leaseTerms{version: p.Version, lease: p.terms.Lease} }

// takeKept takes what the lane has kept, and says how many deliveries to look for in the queue as well.
func (p *pull) takeKept(ctx context.Context) (jobs []domain.Job, toClaim int) {
	var unsuited []domain.Job
	// The overlap of a rotation may have ended during the wait. The claim is what refuses the token then.
	isLive := p.Endpoint.TakesPullToken(p.Token, p.store.Now())
	p.waiting.with(p.Endpoint.Key, func(l *lane) {
		toClaim = p.terms.Max
		if !isLive || l.isStale(p.Clock()) || !l.offer(p.leaseTerms(), p.terms.Max) {
			unsuited = l.giveUp()
			return
		}
		jobs = l.take(p.memory.fits)
		toClaim -= len(jobs)
		if p.mayReturn() {
			toClaim += l.roomAhead()
		}
		switch {
		case len(jobs) == 0 && len(l.kept) > 0:
			// The wait for memory may outlast a lease.
			unsuited = l.giveUp()
		case len(jobs) > 0 && !l.hasQueued:
			toClaim = 0
		case toClaim == 0:
			// What is in the queue would starve.
			l.close()
		default:
			l.hasQueued = false
		}
	})
	p.freeKept(jobs)
	p.freeKept(unsuited)
	p.record(ctx, asFaults(unsuited, lease.ErrUnused))
	return jobs, toClaim
}

// keepAhead leaves the jobs for the pulls that will follow, or else returns them to the queue.
func (p *pull) keepAhead(ctx context.Context, jobs []domain.Job) {
	if len(jobs) == 0 {
		return
	}
	count := 0
	p.waiting.with(p.Endpoint.Key, func(l *lane) {
		for count < len(jobs) && l.terms == p.leaseTerms() && p.chargeKept(jobs[count].Endpoint, &jobs[count].Event) {
			l.keep(jobs[count], p.Clock())
			count++
		}
	})
	p.record(ctx, asFaults(jobs[count:], lease.ErrUnused))
}

// noteBacklog lets publishes hand deliveries over for as long as none would overtake a backlog.
func (p *pull) noteBacklog(hasBacklog bool) {
	p.waiting.with(p.Endpoint.Key, func(l *lane) {
		if hasBacklog {
			l.close()
		} else if p.mayKeep() && l.terms == p.leaseTerms() {
			l.isOpen = true
		}
	})
}

// mayKeep is false where only a claim can tell what may leave.
func (p *pull) mayKeep() bool {
	return p.terms.Wait > 0 && !p.Endpoint.HasControls() && !p.Endpoint.IsSlowed(p.store.Now())
}

// mayReturn lets the lane keep deliveries for the next pull. That is only under load, since no other node sees them.
func (p *pull) mayReturn() bool {
	return p.mayKeep() && p.terms.Lease >= leastKeptLease && p.store.Presence.PullCrowd.Includes(p.Endpoint.WorkspaceID)
}

func (p *pull) leave() {
	now, mayReturn := p.Clock(), p.mayReturn()
	p.waiting.with(p.Endpoint.Key, func(l *lane) {
		l.leave(p.jobs, mayReturn, now)
		p.sweepIfDeserted(l, now)
	})
}
