package pull

import (
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/periodic"
	"github.com/zapyflow/zapyflow/internal/store/queue"
)

const (
	// patience is how long after an answer its puller may still be on its way back.
	patience = 250 * time.Millisecond
	// briskPace is the time for each message below which a wait would make a lane's answers much larger.
	briskPace = longestGathering / 3
	// A lane keeps at most keptAnswers. A claim fills only claimedAnswers of them, or what is published meanwhile
	// would find no room.
	keptAnswers    = 6
	claimedAnswers = 3
	// longestKept, with the wait for a sweep, is within domain.LatestStart.
	longestKept = time.Second
	// leastKeptLease makes the time that a delivery is kept a small part of its lease.
	leastKeptLease = 10 * domain.LatestStart
	// enoughForAnswer is how many messages make the cost of an answer and its acknowledgement small.
	enoughForAnswer = 32
)

// leaseTerms are what a kept delivery is leased on. Only a pull with the same may have it.
type leaseTerms struct {
	version domain.SettingsVersion
	lease   time.Duration
}

type keptJob struct {
	domain.Job
	since time.Time
}

// lane is an endpoint that is being pulled on this node. Its methods do no I/O, and need the waitingRoom's lock.
type lane struct {
	pullers int
	// wake wakes one puller at a time. That one wakes the next as it leaves, so however many wait,
	// a delivery costs two looks at the queue.
	wake periodic.Signal
	// alarm is nil until a rate limit or a hold has put a claim off.
	alarm *time.Timer
	// latest is the puller that came last.
	latest domain.Puller
	// hasQueued says that the queue has gained deliveries since it was last looked at.
	hasQueued bool

	// isOpen lets publishes hand deliveries over. It is false while the queue has a backlog, which goes first.
	isOpen     bool
	terms      leaseTerms
	answerSize int
	// reserved counts the deliveries whose commit is under way, and kept holds those that await a pull.
	reserved int
	kept     []keptJob

	leftAt, answeredAt time.Time
	// expectsReturn lets the lane keep deliveries from one pull to the next.
	expectsReturn bool
	// hasReturned says that a puller has come while the lane was remembered from another pull.
	hasReturned bool
	// isBrisk says that the latest answer filled at the briskPace.
	isBrisk bool
	// answer holds the leases of the latest answer, if its puller is expected, until they are acknowledged.
	answer []queue.PullLease
	// gathered is sent when there is enough for an answer, or no reason to wait for more.
	gathered periodic.Signal
}

func newLane() *lane { return &lane{wake: periodic.NewSignal(), gathered: periodic.NewSignal()} }

// offer notes what a pull asks for, and reports whether that is what the lane's deliveries are leased on.
func (l *lane) offer(on leaseTerms, answerSize int) bool {
	if l.terms != on {
		l.close()
		if l.count() > 0 {
			return false
		}
	}
	l.terms, l.answerSize = on, answerSize
	return true
}

func (l *lane) close() {
	l.isOpen = false
	l.gathered.Send()
}

func (l *lane) count() int { return l.reserved + len(l.kept) }

func (l *lane) isAttended(now time.Time) bool {
	return l.pullers > 0 || l.expectsReturn && now.Sub(l.answeredAt) < patience
}

// isStale reports whether what is kept has waited for too much of its lease, such as for a puller that is slow.
func (l *lane) isStale(now time.Time) bool {
	return len(l.kept) > 0 && now.Sub(l.kept[0].since) >= min(l.terms.lease/4, longestKept)
}

func (l *lane) isDeserted(now time.Time) bool { return len(l.kept) > 0 && !l.isAttended(now) }

// hasRoom reports whether a publish that was routed on that version may hand over one more delivery.
func (l *lane) hasRoom(version domain.SettingsVersion, now time.Time) bool {
	most := l.answerSize
	if l.expectsReturn {
		most *= keptAnswers
	}
	return l.isOpen && l.count() < most && l.terms.version == version && l.isAttended(now)
}

// roomAhead is how many deliveries a claim may take for the pulls that will follow. Without them, a puller
// that has fallen behind would spend too long on each answer ever to catch up.
func (l *lane) roomAhead() int {
	if !l.expectsReturn {
		return 0
	}
	return max(claimedAnswers*l.answerSize-l.count(), 0)
}

func (l *lane) keep(job domain.Job, now time.Time) {
	l.kept = append(l.kept, keptJob{job, now})
	l.wake.Send()
	if l.hasEnough() {
		l.gathered.Send()
	}
}

func (l *lane) hasEnough() bool { return len(l.kept) >= min(l.answerSize, enoughForAnswer) }

// take returns up to an answer of the kept jobs, for as long as their sizes fit.
func (l *lane) take(fits func(size int) bool) []domain.Job {
	count := 0
	for count < min(len(l.kept), l.answerSize) && fits(l.kept[count].Event.Size) {
		count++
	}
	return l.remove(count)
}

// giveUp closes the lane, and returns what it has kept.
func (l *lane) giveUp() []domain.Job {
	l.close()
	return l.remove(len(l.kept))
}

func (l *lane) remove(count int) []domain.Job {
	jobs := make([]domain.Job, count)
	for i := range jobs {
		jobs[i] = l.kept[i].Job
	}
	l.kept = slices.Delete(l.kept, 0, count)
	return jobs
}

func (l *lane) join(puller domain.Puller, now time.Time) {
	if l.pullers == 0 {
		// This pull is about to look, and a wake-up from before would have it look twice.
		l.wake.Clear()
	}
	l.hasReturned = now.Sub(l.leftAt) < patience
	l.pullers++
	l.latest = puller
	l.gathered.Send()
}

// leave notes the end of a pull that got those jobs. Unless mayReturn, nothing is kept for the next.
func (l *lane) leave(jobs []domain.Job, mayReturn bool, now time.Time) {
	l.pullers--
	l.leftAt, l.answer = now, nil
	l.expectsReturn = mayReturn && len(jobs) > 0 && l.hasReturned
	if l.expectsReturn {
		l.isBrisk = now.Sub(l.answeredAt) < time.Duration(len(jobs))*briskPace
		l.answeredAt = now
		for i := range jobs {
			l.answer = append(l.answer, lease.HeldFor(&jobs[i]))
		}
	}
	if !l.isAttended(now) {
		l.close()
	}
}

// takeAnswer returns the leases of the latest answer, if the receipts are exactly theirs and come soon after it.
func (l *lane) takeAnswer(receipts []domain.Receipt, now time.Time) (leases []queue.PullLease) {
	isFor := func(receipt domain.Receipt, held queue.PullLease) bool {
		return receipt == domain.Receipt{Delivery: held.Delivery, Lease: held.Token}
	}
	if now.Sub(l.answeredAt) < patience && slices.EqualFunc(receipts, l.answer, isFor) {
		leases, l.answer = l.answer, nil
	}
	return leases
}

// gainsByGathering reports whether the next pull would get few messages if it came now, and many a little later.
func (l *lane) gainsByGathering() bool {
	return l.isOpen && l.isBrisk && l.pullers == 0 && !l.hasEnough()
}

func (l *lane) isForgotten(now time.Time) bool {
	return l.pullers == 0 && l.count() == 0 && now.Sub(l.leftAt) > patience
}
