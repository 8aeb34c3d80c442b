package dispatch

import (
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/fair"
)

// laneMemory is how long an idle lane keeps its state.
const laneMemory = 10 * time.Minute

// scheduler shares a node's slots, bytes and processor between workspaces, and each workspace's part between its
// lanes in turn. It does no I/O and reads no clock, so its rules can be tested exactly.
type scheduler struct {
	schedulerOptions

	mu                       sync.Mutex
	slots, bytes, unrecorded resource
	// followers counts the unrecorded results of batches, but for their leads.
	followers  resource
	workspaces map[domain.Key]*workspace
	lanes      map[domain.Key]*lane
	// busy holds the lanes that have slots.
	busy   map[domain.Key]*lane
	bodies map[domain.Key]*sharedBody

	lines   [lineKinds]fair.Queue[domain.Key, *lane]
	delayed delayedLanes
	// owed holds the lines that found no slot free, and byteLines the two that wait for bytes.
	// Both are in the order of their turns.
	owed, byteLines []lineKind
	// pace limits the starts that a workspace's own credit does not cover.
	pace                             bucket
	nextSuspectsTurn, nextStallCheck time.Time
}

type schedulerOptions struct {
	maxInFlight, cores int
	attemptTimeout     time.Duration
	presence           *fair.Presence
	throttle           Throttle
}

// workspace is what one workspace's lanes hold together.
type workspace struct {
	id                       string
	slots, bytes, unrecorded holding
	followers                holding
	// credit is for starts that keep no pace and wait behind no backlog.
	credit bucket
	// published runs empty in a flood.
	published bucket
	lanes     int
}

func newScheduler(options schedulerOptions) *scheduler {
	return &scheduler{
		schedulerOptions: options,
		slots:            resource{whole: options.maxInFlight},
		bytes:            resource{whole: byteBudget},
		unrecorded:       resource{whole: max(options.maxInFlight, 2*recordRows)},
		followers:        resource{whole: unrecordedFollowers},
		workspaces:       map[domain.Key]*workspace{},
		lanes:            map[domain.Key]*lane{},
		busy:             map[domain.Key]*lane{},
		bodies:           map[domain.Key]*sharedBody{},
		byteLines:        []lineKind{healthyWithoutBytes, suspectWithoutBytes},
		pace:             bucket{size: paceBurstPerCore * options.cores, perSecond: pacePerCore * options.cores},
	}
}

func (s *scheduler) lane(name domain.Lane) *lane {
	l := s.lanes[name.Endpoint]
	if l != nil {
		return l
	}
	w := s.workspaces[name.Workspace]
	if w == nil {
		w = &workspace{
			credit:    bucket{size: creditBurst, perSecond: creditPerSecond},
			published: bucket{size: floodBurst, perSecond: floodPerSecond},
		}
		s.workspaces[name.Workspace] = w
	}
	w.lanes++
	l = &lane{Lane: name, workspace: w}
	s.resetWindow(l)
	s.lanes[name.Endpoint] = l
	return l
}

// spareSlots is how many more requests a lane may start. Results that wait to be
// recorded count too: a crash repeats those requests, so their number must be bounded.
func (s *scheduler) spareSlots(l *lane) int {
	if s.unrecorded.spare(l.workspace.unrecorded, healthy, false) <= 0 {
		return 0
	}
	if l.batchSize > 0 && s.followers.spare(l.workspace.followers, healthy, false) <= 0 {
		return 0
	}
	return min(l.room(), s.freeSlotsFor(l.line), s.slots.spare(l.workspace.slots, l.state, l.slots == 0))
}

// freeSlotsFor leaves a slot for each line that has been owed one for longer.
// Otherwise, on a node that is full, whoever asks most often would get them all.
func (s *scheduler) freeSlotsFor(kind lineKind) int {
	free := s.slots.whole - s.slots.all
	for _, other := range s.owed {
		if other == kind {
			break
		}
		if !s.lines[other].IsEmpty() {
			free--
		}
	}
	return free
}

// takeSlots gives slots back for a negative count.
func (s *scheduler) takeSlots(l *lane, count int, now time.Time) {
	if l.slots == 0 {
		l.heardAt = now
		s.busy[l.Endpoint] = l
	}
	l.slots += count
	s.slots.add(&l.workspace.slots, count, l.state != healthy)
	if l.slots == 0 {
		delete(s.busy, l.Endpoint)
	}
}

func (s *scheduler) setState(l *lane, to receiverState) {
	s.slots.add(&l.workspace.slots, -l.slots, l.state != healthy)
	l.state = to
	s.slots.add(&l.workspace.slots, l.slots, l.state != healthy)
}

// noticeStall suspects a receiver that has stopped answering, well before its requests time out.
func (s *scheduler) noticeStall(l *lane, now time.Time) {
	if l.state == healthy && l.slots >= leastWindow && now.Sub(l.heardAt) > s.attemptTimeout/4 {
		s.setState(l, failing)
		s.enqueue(l, now)
	}
}

func (s *scheduler) resetWindow(l *lane) {
	l.window = newWindow(l.limits, domain.EndpointCap(s.slots.whole))
}

// noteSettings follows an endpoint's edits. After an enable or a new URL, the past says nothing of the receiver.
func (s *scheduler) noteSettings(l *lane, endpoint *domain.Endpoint) {
	l.workspace.id = endpoint.WorkspaceID
	if endpoint.ReceiverVersion > l.receiverVersion {
		l.receiverVersion, l.failures = endpoint.ReceiverVersion, 0
		l.notBefore = time.Time{}
		s.setState(l, untried)
		s.resetWindow(l)
	}
	if own := (limits{endpoint.MaxConcurrency, endpoint.RateLimit > 0}); own != l.limits {
		l.limits = own
		s.resetWindow(l)
	}
}

// reserve is the fast path: a slot for a delivery that is just being stored, unless others should go first.
func (s *scheduler) reserve(endpoint *domain.Endpoint, event *domain.Event, now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.lane(endpoint.Lane())
	s.noteSettings(l, endpoint)
	s.noticeStall(l, now)
	s.notePublished(l.workspace, now)
	body := bodySize{event.Key, event.Size}
	// Publish offers an ordered delivery only if nothing of its key is ahead. A lane that has caught up has only
	// deliveries that came during its last claim, and queueing behind those would keep it claiming for ever.
	// Either way, what waits keeps half of the window.
	mayPass := (endpoint.Ordered || l.isCaughtUp()) && 2*l.slots <= l.window.size
	if (l.backlog || l.claim != nil) && !mayPass || l.notBefore.After(now) || !l.goesAhead() {
		return false
	}
	if s.spareSlots(l) <= 0 || !s.hasBytes(l, body) || !s.mayStart(l, now) || s.throttle.Allow(1) == 0 {
		return false
	}
	s.chargeStart(l, 1+extraCost(event.Size), now)
	s.takeSlots(l, 1, now)
	s.holdBody(l, body)
	s.keepBody(event)
	s.enqueue(l, now)
	return true
}

// wake notes that the lanes may have due deliveries. live is for those that someone is waiting to see.
func (s *scheduler) wake(names []domain.Lane, live bool, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		l := s.lane(name)
		l.backlog = true
		l.live = l.live || live
		if live {
			l.gathering.hurry()
		} else {
			l.mayHaveOlder = true
		}
		s.enqueue(l, now)
	}
}

// answered takes in how a job's request ended. Its result is unrecorded from now on.
func (s *scheduler) answered(result *domain.Result, startedAt, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	job := &result.Job
	l := s.lanes[job.Endpoint.Key]
	s.unrecorded.add(&l.workspace.unrecorded, 1, false)
	s.followers.add(&l.workspace.followers, followersOf(job), false)
	if job.Fault != nil && !job.IsDamaged() {
		// Our own fault says nothing of the receiver, but is unlikely to be over at once.
		l.waitUntil(now.Add(retryPause))
	} else if job.Fault == nil && job.Endpoint.ReceiverVersion == l.receiverVersion && result.Attempt.WasSent() {
		s.setState(l, l.learn(&result.Attempt.Outcome, startedAt, now))
	}
	if job.Fault == nil && now.Sub(startedAt) < promptAnswer {
		s.pace.give(1+extraCost(bodyOf(job).size), now)
	}
	if !holdsSlot(result) {
		s.release(job, now)
	}
}

// holdsSlot reports whether a job keeps its slot until its result is recorded,
// because that result may change what the lane can send next. A batch does, as its results are many.
func holdsSlot(result *domain.Result) bool {
	return result.Attempt.Reason != domain.ReasonSuccess || result.Job.BlocksLane() || result.Job.Batch != nil
}

// recorded takes in results that have been written.
func (s *scheduler) recorded(results []*domain.Result, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, result := range results {
		if result.Job.IsFollower() {
			continue
		}
		l := s.lanes[result.Job.Endpoint.Key]
		s.unrecorded.add(&l.workspace.unrecorded, -1, false)
		s.followers.add(&l.workspace.followers, -followersOf(&result.Job), false)
		if result.Job.Endpoint.MaxConcurrency > 0 {
			l.backlog, l.live = true, true
		}
		if holdsSlot(result) {
			s.release(&result.Job, now)
		}
	}
}

// movedOn wakes ordered lanes whose jobs, which still hold their slots, have let another delivery through.
func (s *scheduler) movedOn(endpoints []domain.Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, endpoint := range endpoints {
		s.lanes[endpoint].backlog, s.lanes[endpoint].live = true, true
		s.lanes[endpoint].gathering.hurry()
	}
}

// cancel gives back what was reserved for jobs that were never stored.
func (s *scheduler) cancel(jobs []domain.Job, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range jobs {
		s.release(&jobs[i], now)
	}
}

func (s *scheduler) release(job *domain.Job, now time.Time) {
	l := s.lanes[job.Endpoint.Key]
	s.takeSlots(l, -1, now)
	s.releaseBody(l, bodyOf(job).event, now)
	s.enqueue(l, now)
}

func (s *scheduler) isIdle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.slots.all == 0
}

// forgetIdle keeps memory in step with the endpoints that have work.
func (s *scheduler) forgetIdle(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, l := range s.lanes {
		if l.slots > 0 || l.backlog || l.workspace.unrecorded.all > 0 || now.Sub(l.heardAt) <= laneMemory {
			continue
		}
		delete(s.lanes, key)
		l.workspace.lanes--
		if l.workspace.lanes == 0 {
			delete(s.workspaces, l.Workspace)
		}
	}
}

// usage says who holds the slots and the bytes.
func (s *scheduler) usage() (slots, bytes fair.Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	slots = fair.Usage{Size: s.slots.whole, Held: map[string]int{}}
	bytes = fair.Usage{Size: s.bytes.whole, Held: map[string]int{}}
	for _, l := range s.busy {
		// A workspace's id is known from its first job on.
		w := l.workspace
		if w.id != "" {
			slots.Held[w.id] = w.slots.all
		}
		if w.id != "" && w.bytes.all > 0 {
			bytes.Held[w.id] = w.bytes.all
		}
	}
	return slots, bytes
}
