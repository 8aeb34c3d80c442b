package lease

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// unnoticedLapse is far longer than a running node takes to find a lease that has ended. One that lay so long ended
// while no node could have taken its acknowledgement.
const unnoticedLapse = 10 * time.Second

var errNobodyListened = errors.New("a puller's lease ended while no node was running")

// ForPuller makes a Claim one of a pull endpoint, from which no other claim takes anything.
type ForPuller struct {
	Token string
	// Length is that of the leases.
	Length time.Duration
	// IsRefused answers that the token is no longer live.
	IsRefused bool
}

// leaseAt returns the lease on which the claim takes an endpoint's deliveries, if it may take any.
func (l *laneClaim) leaseAt(endpoint *domain.Endpoint, usual queue.Lease, now time.Time) (queue.Lease, bool) {
	if l.Puller == nil {
		return usual.For(endpoint, l.clock.Now), !endpoint.IsPulled()
	}
	l.Puller.IsRefused = !endpoint.TakesPullToken(l.Puller.Token, now)
	return queue.Lease{Token: usual.Token, Ends: l.clock.Now.Add(l.Puller.Length)}, !l.Puller.IsRefused
}

// Acknowledged returns a result with the outcome for each receipt whose lease still runs at the endpoint.
func (l *Leaser) Acknowledged(
	ctx context.Context, endpoint *domain.Endpoint, receipts []domain.Receipt, outcome domain.Outcome,
) ([]*domain.Result, error) {
	deliveries := make([]domain.Key, len(receipts))
	given := make(map[domain.Receipt]bool, len(receipts))
	for i, receipt := range receipts {
		if deliveries[i] = receipt.Delivery; receipt.Test == 0 {
			given[receipt] = true
		}
	}
	leases, err := store.Get(ctx, l.Store.Read, "reading a puller's leases",
		func(q *store.Session) ([]queue.PullLease, error) {
			return queue.PullLeases(q, endpoint.Key, deliveries), nil
		})
	leases = slices.DeleteFunc(leases, func(held queue.PullLease) bool {
		return held.Left < 0 || !given[domain.Receipt{Delivery: held.Delivery, Lease: held.Token}]
	})
	if len(leases) < len(given) {
		// The text may quote an event whose lease has ended, and erasing that event would not find it.
		outcome.Excerpt = nil
	}
	return l.ResultsOf(leases, endpoint, outcome), err
}

// HeldFor returns a pulled job's lease for ResultsOf, which needs neither the event's body nor the time left.
func HeldFor(job *domain.Job) queue.PullLease {
	return queue.PullLease{
		Delivery: job.Delivery, Token: job.LeaseToken, Endpoint: job.Endpoint.Key,
		Event:    domain.Event{Key: job.Event.Key, ID: job.Event.ID, Name: job.Event.Name},
		Attempts: job.Attempt - 1, Chain: job.Chain, DisableEpoch: job.DisableEpoch,
	}
}

// ResultsOf gives one outcome to leases that still run.
func (l *Leaser) ResultsOf(
	leases []queue.PullLease, endpoint *domain.Endpoint, outcome domain.Outcome,
) []*domain.Result {
	results := make([]*domain.Result, len(leases))
	for i, held := range leases {
		results[i] = l.resultOf(held, endpoint, outcome)
	}
	domain.ShareResponse(l.Store.NewKey(), results)
	return results
}

// TimeOut records a timeout for a chunk of the pull endpoints' leases that have run out.
func (l *Leaser) TimeOut(ctx context.Context, keys []domain.Key) (Recorded, error) {
	var leases []queue.PullLease
	endpoints := map[domain.Key]*domain.Endpoint{}
	err := l.Store.Read(ctx, "reading pullers' lapsed leases", func(q *store.Session) error {
		leases = queue.LapsedPullLeases(q, keys, settings.ReadState(q).Clock.Now)
		for _, endpoint := range l.Store.Endpoints.ByKeys(q, keys) {
			endpoints[endpoint.Key] = endpoint
		}
		return nil
	})
	leases = slices.DeleteFunc(leases, func(held queue.PullLease) bool { return endpoints[held.Endpoint] == nil })
	if err != nil || len(leases) == 0 {
		return Recorded{}, err
	}
	timeout := domain.Outcome{Reason: domain.ReasonTimeout, Detail: domain.DetailLeaseRanOut}
	results := make([]*domain.Result, len(leases))
	for i, held := range leases {
		results[i] = l.resultOf(held, endpoints[held.Endpoint], timeout)
		if held.Left < -unnoticedLapse {
			results[i].Job.Fault = errNobodyListened
		}
	}
	return l.Record(ctx, results)
}

// resultOf needs nothing from the node that gave the lease out, since a lease's token dates its attempt.
func (l *Leaser) resultOf(held queue.PullLease, endpoint *domain.Endpoint, outcome domain.Outcome) *domain.Result {
	if held.DisableEpoch < endpoint.DisableEpoch {
		// It was pulled before a disable, and says nothing of the endpoint since.
		earlier := *endpoint
		earlier.ReceiverVersion--
		endpoint = &earlier
	}
	startedAt := held.Token.Time()
	outcome.Duration = max(l.Store.Now().Sub(startedAt)+min(held.Left, 0), 0)
	return &domain.Result{
		Job: domain.Job{
			Endpoint: endpoint, Event: held.Event, Delivery: held.Delivery, Attempt: held.Attempts + 1,
			Chain: held.Chain, DisableEpoch: held.DisableEpoch, LeaseToken: held.Token,
		},
		Attempt: domain.Attempt{Number: held.Attempts + 1, StartedAt: startedAt, Outcome: outcome},
	}
}
