package lease

import (
	"maps"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/history"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// maxReadAhead is the largest body that is read while its endpoint is locked.
const maxReadAhead = 16 << 10

// Room is how a recording asks whether this node can send a delivery at once.
type Room interface {
	Reserve(endpoint *domain.Endpoint, event *domain.Event) bool
	// Cancel gives the room back after a failed commit.
	Cancel(jobs []domain.Job)
}

// successors lets the transaction that records a success lease the next delivery of its chain. A claim would take
// five more round trips, and hold the endpoint's lock for four, while publishes to that endpoint wait.
type successors struct {
	// starts holds the first two deliveries of each chain in which one has succeeded.
	starts     map[queue.Chain][]queue.Due
	state      settings.State
	unfinished map[domain.Key]queue.Unfinished
	endpoints  map[domain.Key]*domain.Endpoint
	// events holds those of the successors that are small, which saves their round trip after the commit.
	events map[domain.Key]domain.Event

	// waiting holds the successors of the results applied so far.
	waiting []queue.Due
}

// reads returns the steps that learn all that leasing needs. They must follow the step that locks the endpoints.
func (s *successors) reads(t *recordTx, results []*domain.Result) []func() {
	wanted := map[queue.Chain]int{}
	endpoints := map[domain.Key]time.Time{}
	for _, result := range results {
		job := &result.Job
		if result.Attempt.Reason == domain.ReasonSuccess && job.Chain != "" && job.Endpoint.IsOnlyOrdered() {
			wanted[queue.Chain{Endpoint: job.Endpoint.Key, Name: job.Chain}] = 2
			endpoints[job.Endpoint.Key] = time.Time{}
		}
	}
	if t.room == nil || len(wanted) == 0 {
		return nil
	}
	keys := slices.Collect(maps.Keys(endpoints))
	s.endpoints = map[domain.Key]*domain.Endpoint{}
	return []func(){
		func() { s.starts = queue.LockChainStarts(t.tx, wanted) },
		func() { s.events = history.SecondInChains(t.tx, maps.Keys(wanted), maxReadAhead) },
		func() { s.state = settings.ReadState(t.tx) },
		func() { s.unfinished = queue.ReadUnfinished(t.tx, endpoints) },
		func() {
			for _, endpoint := range t.Store.Endpoints.ByKeys(t.tx, keys) {
				s.endpoints[endpoint.Key] = endpoint
			}
		},
	}
}

// follow takes over the moving on of a delivery's chain, if that delivery is its head and the only one under way.
func (s *successors) follow(delivery domain.Key, chain queue.Chain) (follows bool) {
	start := s.starts[chain]
	if len(start) == 0 || start[0].Key != delivery {
		return false
	}
	underWay := 0
	for _, name := range s.unfinished[chain.Endpoint].UnderWay {
		if name == chain.Name {
			underWay++
		}
	}
	if underWay > 1 {
		return false
	}
	s.waiting = append(s.waiting, start[1:]...)
	return true
}

// write leases the successors that may leave at once, and leaves the others to claims.
// It comes after all results have been judged, since one of them may have stopped the endpoint.
func (s *successors) write(t *recordTx) {
	if len(s.waiting) == 0 {
		return
	}
	usual := queue.Lease{Token: t.Store.NewKey(), Ends: s.state.Clock.Now.Add(t.Length)}
	leased := map[queue.Lease][]domain.Key{}
	var left []domain.Key
	for _, due := range s.waiting {
		endpoint := s.endpoints[due.Endpoint]
		if !s.mayLeave(t, due) || !t.room.Reserve(endpoint, &domain.Event{Key: due.Event, Size: due.Size}) {
			left = append(left, due.Key)
			t.recorded.MovedOn = append(t.recorded.MovedOn, due.Endpoint)
			continue
		}
		lease := usual.For(endpoint, s.state.Clock.Now)
		leased[lease] = append(leased[lease], due.Key)
		job := newJob(endpoint, due, lease, s.state.Clock)
		if event, isRead := s.events[due.Event]; isRead {
			job.Event = event
		}
		t.recorded.Successors = append(t.recorded.Successors, job)
	}
	for lease, deliveries := range leased {
		queue.TakeLease(t.tx, deliveries, lease)
	}
	queue.Unpark(t.tx, left)
}

// mayLeave holds only for the plain case. Whatever else there is to decide, a claim decides.
func (s *successors) mayLeave(t *recordTx, due queue.Due) bool {
	endpoint, lane, unfinished := s.endpoints[due.Endpoint], t.locked[due.Endpoint], s.unfinished[due.Endpoint]
	if endpoint == nil || lane == nil {
		return false
	}
	isUntried := due.Attempts == 0 && due.Stage != schema.StageRetry && !due.Erased
	isSending := !s.state.Paused && endpoint.Sending == domain.SendingOn &&
		lane.Status() == domain.Enabled && due.DisableEpoch == lane.DisableEpoch && !lane.IsSlowed(t.now)
	mayBeOvertaken := unfinished.Recovering || unfinished.AwaitsFanOut(due)
	return isUntried && isSending && !mayBeOvertaken && endpoint.IsOnlyOrdered() && !endpoint.IsPulled()
}
