package dispatch

import (
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/fair"
)

const (
	// claimSlots bounds one claim's transaction, and liveLaneSlots one lane's part in a live one.
	claimSlots    = 256
	liveLaneSlots = 16
	// Suspects get suspectSlots every turnInterval. Their requests then also time out
	// a few at a time, and those that fail at once cannot eat the processor.
	suspectSlots = 16
	turnInterval = 50 * time.Millisecond
)

// plan is one claim's worth of slots. Live work and backlog have a plan each, so that neither waits for the other.
type plan struct {
	live   bool
	claims []*lease.Claim
	// again, unless it is zero, is when to plan again for the lanes that were left waiting.
	again time.Time
	// moved says that planning put lanes into other lines, which may be the other plan's.
	moved bool
	// paidFrom holds, for each claim that had to pay, the bucket that it paid for its room from.
	paidFrom map[*lease.Claim]*bucket
	// hasLargeBody says that a claim has paid for one. The first is never refused for the pace.
	hasLargeBody bool
}

func (p *plan) againBy(at time.Time) {
	if p.again.IsZero() || at.Before(p.again) {
		p.again = at
	}
}

// planner fills in a plan, under the scheduler's lock.
type planner struct {
	*scheduler
	*plan
	now time.Time
	// left is how many more slots the plan may hold.
	left int
	// misplaced holds the lanes that were taken out of a line, to be put into another.
	misplaced []*lane
}

// plan sets slots aside for lanes that wait. Pass it to claimed afterwards, if it has any claims.
func (s *scheduler) plan(live bool, now time.Time) *plan {
	s.mu.Lock()
	defer s.mu.Unlock()
	empty := &plan{live: live, paidFrom: map[*lease.Claim]*bucket{}}
	p := planner{scheduler: s, plan: empty, now: now, left: claimSlots}
	p.moved = s.enqueueDelayed(now)
	s.noticeStalls(now)
	if live {
		p.serve(healthyLive, p.grantLive)
		p.serve(untriedLive, p.grantLive)
	} else {
		p.serveSuspects()
		p.serveBacklog()
	}
	for _, l := range p.misplaced {
		s.enqueue(l, now)
		p.moved = true
	}
	if len(s.delayed) > 0 {
		p.againBy(s.delayed[0].until)
	}
	return p.plan
}

func (s *scheduler) noticeStalls(now time.Time) {
	if now.Before(s.nextStallCheck) {
		return
	}
	s.nextStallCheck = now.Add(2 * turnInterval)
	for _, l := range s.busy {
		s.noticeStall(l, now)
	}
}

// serve offers the lanes of a line to grant, with each one's even part of its workspace's even part.
func (p *planner) serve(kind lineKind, grant func(l *lane, part int) fair.Answer) {
	if p.lines[kind].IsEmpty() {
		return
	}
	workspacePart := min(p.left, p.freeSlotsFor(kind)) / p.lines[kind].Lines()
	granted := map[*workspace]int{}
	offeredAll := true
	p.lines[kind].Serve(func(l *lane, lanes int) fair.Answer {
		// A lane whose turn as backlog has come takes it. Sent back for credit that has
		// trickled in meanwhile, its whole workspace would get no more than that trickle.
		l.live = l.live && p.live
		if lineFor(l, p.now) != kind {
			l.line = notWaiting
			p.misplaced = append(p.misplaced, l)
			return fair.Served
		}
		if p.left <= 0 || !p.hasSlotFor(l) {
			offeredAll = false
			return fair.Stop
		}
		leftBefore := p.left
		answer := grant(l, min(max((workspacePart-granted[l.workspace])/lanes, 1), p.left))
		granted[l.workspace] += leftBefore - p.left
		if answer == fair.Served {
			p.clearOwed(kind)
		}
		return answer
	})
	if offeredAll {
		p.clearOwed(kind)
	}
	if !p.lines[kind].IsEmpty() {
		p.againBy(p.now.Add(turnInterval))
	}
}

func (p *planner) clearOwed(kind lineKind) {
	p.owed = slices.DeleteFunc(p.owed, func(owed lineKind) bool { return owed == kind })
}

// hasSlotFor reports whether anyone in the lane's line could have a slot, and notes a line that is owed one.
func (p *planner) hasSlotFor(l *lane) bool {
	if p.freeSlotsFor(l.line) <= 0 {
		if !slices.Contains(p.owed, l.line) {
			p.owed = append(p.owed, l.line)
		}
		return false
	}
	return p.slots.spare(holding{}, l.state, l.line != suspects) > 0
}

// grant sets up to wanted slots aside for a lane, and takes as many tokens from the bucket unless that is nil.
func (p *planner) grant(l *lane, wanted int, payFrom *bucket) fair.Answer {
	if l.state != healthy && l.line != suspects {
		wanted = 1
	}
	if l.batchSize > 0 {
		wanted = max(wanted/l.claimWeight(), 1)
	}
	wanted = min(wanted, p.spareSlots(l))
	if wanted <= 0 {
		return fair.Passed
	}
	granted := p.throttle.Allow(wanted)
	if granted == 0 {
		return fair.Stop
	}
	// A wake-up from now on is news, which this claim may miss.
	l.backlog, l.live, l.line = false, false, notWaiting
	if l.mayHaveOlder {
		l.floors.Fresh, l.leftNothing, l.mayHaveOlder = time.Time{}, false, false
	}
	l.claim = &lease.Claim{Lane: l.Lane, Room: granted, PlannedBatchSize: l.batchSize, Floors: l.floors}
	p.claims = append(p.claims, l.claim)
	p.takeSlots(l, granted, p.now)
	p.left -= granted * l.claimWeight()
	if payFrom != nil {
		payFrom.take(granted, p.now)
		p.paidFrom[l.claim] = payFrom
	}
	return fair.Served
}

func (p *planner) grantLive(l *lane, part int) fair.Answer {
	credit := &l.workspace.credit
	return p.grant(l, min(part, liveLaneSlots, credit.tokens(p.now)), credit)
}

func (p *planner) serveSuspects() {
	if p.now.Before(p.nextSuspectsTurn) {
		if !p.lines[suspects].IsEmpty() {
			p.againBy(p.nextSuspectsTurn)
		}
		return
	}
	p.left = suspectSlots
	p.serve(suspects, func(l *lane, part int) fair.Answer { return p.grant(l, part, nil) })
	if p.left < suspectSlots {
		p.nextSuspectsTurn = p.now.Add(turnInterval)
	}
}

// serveBacklog gives untried lanes' first requests up to half of a claim, and more if the healthy ones leave it.
func (p *planner) serveBacklog() {
	size := claimSlots
	if p.presence.Anyone(p.now) {
		// Waiting for a good part of the burst keeps claims from dwindling to one delivery each.
		size = min(size, p.pace.tokens(p.now))
		if enough := p.pace.size / 2; size < enough {
			p.waitForPace(enough)
			return
		}
	}
	grant := func(l *lane, part int) fair.Answer {
		if p.keepsPace(l, p.now) {
			return p.grant(l, part, &p.pace)
		}
		return p.grant(l, part, nil)
	}
	p.left = size / 2
	p.serve(untriedBacklog, grant)
	p.left += size - size/2
	p.serve(healthyBacklog, grant)
	p.serve(untriedBacklog, grant)
}

func (p *planner) waitForPace(tokens int) {
	if !p.lines[healthyBacklog].IsEmpty() || !p.lines[untriedBacklog].IsEmpty() {
		p.againBy(p.pace.hasAt(tokens))
	}
}

// fits lets a claim of the plan take one more delivery, if there are bytes for its body and time to send it.
func (s *scheduler) fits(p *plan, claim *lease.Claim, event domain.Key, size int, now time.Time) bool {
	if size <= smallBody {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	l, body := s.lanes[claim.Lane.Endpoint], bodySize{event, size}
	if !s.hasBytes(l, body) {
		l.wanted = body
		return false
	}
	if payFrom, cost := p.paidFrom[claim], extraCost(size); payFrom != nil && cost > 0 {
		if p.hasLargeBody && payFrom.tokens(now) < -payFrom.size/2 {
			return false
		}
		p.hasLargeBody = true
		payFrom.take(cost, now)
	}
	s.holdBody(l, body)
	l.claimBodies = append(l.claimBodies, event)
	return true
}

// claimed exchanges what was set aside for what the claims got. A claim that failed has no jobs, and More set.
func (s *scheduler) claimed(p *plan, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, claim := range p.claims {
		l := s.lanes[claim.Lane.Endpoint]
		var requests []*domain.Job
		for i := range claim.Jobs {
			if !claim.Jobs[i].IsFollower() {
				requests = append(requests, &claim.Jobs[i])
			}
		}
		unused := claim.Room - len(requests)
		s.takeSlots(l, -unused, now)
		if payFrom := p.paidFrom[claim]; payFrom != nil {
			payFrom.give(unused, now)
		}
		for _, job := range requests {
			s.noteSettings(l, job.Endpoint)
			s.holdBody(l, bodyOf(job))
			s.keepBody(&job.Event)
			l.keepSpacing(job, now)
		}
		for _, event := range l.claimBodies {
			s.releaseBody(l, event, now)
		}
		l.claim, l.claimBodies, l.floors = nil, nil, claim.Floors
		l.leftNothing = !claim.More && l.wanted.size == 0
		l.backlog = l.backlog || !l.leftNothing
		l.waitUntil(claim.NotBefore)
		l.noteBatching(claim, now)
		s.enqueue(l, now)
	}
}

// hasWaiting reports which plans have lanes waiting for them.
func (s *scheduler) hasWaiting() (live, backlog bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	waits := func(kind lineKind) bool { return !s.lines[kind].IsEmpty() }
	return waits(healthyLive) || waits(untriedLive),
		waits(healthyBacklog) || waits(untriedBacklog) || waits(suspects) || len(s.delayed) > 0
}
