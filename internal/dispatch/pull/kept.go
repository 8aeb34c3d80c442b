package pull

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
)

// crowdMemory is how long after a crowd of publishers lanes go on keeping deliveries between pulls.
const crowdMemory = time.Second

func (p *pull) leaseTerms() terms { return terms{version: p.Version, lease: p.terms.Lease} }

// takeKept takes what the lane has kept, and says how many deliveries to look for in the queue as well.
func (p *pull) takeKept(ctx context.Context) (jobs []domain.Job, toClaim int) {
	var unsuited []domain.Job
	// The overlap of a rotation may have ended during the wait. The claim is what refuses the token then.
	isLive := p.Endpoint.TakesPullToken(p.Token, p.store.Now())
	p.waiting.with(p.Endpoint.Key, func(l *lane) {
		toClaim = p.terms.Max
		if !isLive || !l.offer(p.leaseTerms(), p.terms.Max) {
			unsuited = l.giveUp()
			return
		}
		jobs = l.take(p.memory.fits)
		toClaim += l.roomAhead() - len(jobs)
		switch {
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

// hasKept matters to a pull that has got no message, such as for lack of memory. Nothing else would wake it.
func (p *pull) hasKept() (has bool) {
	p.waiting.with(p.Endpoint.Key, func(l *lane) { has = len(l.kept) > 0 })
	return has
}

// keepAhead leaves the jobs for the pulls that will follow, or else returns them to the queue.
func (p *pull) keepAhead(ctx context.Context, jobs []domain.Job) {
	if len(jobs) == 0 {
		return
	}
	count := 0
	p.waiting.with(p.Endpoint.Key, func(l *lane) {
		for count < len(jobs) && l.terms == p.leaseTerms() && p.chargeKept(jobs[count].Endpoint, &jobs[count].Event) {
			count++
		}
		l.kept = append(l.kept, jobs[:count]...)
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

// leave has the lane keep deliveries for the next pull only under load, since no other node sees those.
func (p *pull) leave() {
	now := p.Clock()
	mayReturn := p.mayKeep() && p.store.Presence.Crowd.SeenWithin(crowdMemory)
	p.waiting.with(p.Endpoint.Key, func(l *lane) {
		l.leave(p.jobs, mayReturn, now)
		p.sweepIfDeserted(l, now)
	})
}
