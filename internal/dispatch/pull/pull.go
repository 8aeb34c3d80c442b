package pull

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
)

// overtime lets a pull that does not wait get past the rows that a claim only parks or skips.
const overtime = time.Second

var (
	errStopping = domain.Errorf(domain.KindUnavailable, domain.CodeUnavailable,
		"this node is shutting down; pull again")
	errTooManyPulls = domain.RateLimited(5*time.Second, "too many of this workspace's pulls are waiting")

	errPullerGone = errors.New("the puller went away before it had the answer")
)

// pull is one request.
type pull struct {
	*Hub
	domain.Puller
	terms  domain.PullTerms
	memory answerMemory

	// jobs are those of the messages, unless the message is a test.
	jobs     []domain.Job
	messages []domain.Pulled
}

// Pull waits until there are messages or the wait is over, and calls answer once, unless it returns an error.
// Deliveries that answer fails to pass on go back to the queue, at no cost in attempts.
func (h *Hub) Pull(
	ctx context.Context, puller domain.Puller, terms domain.PullTerms, answer func([]domain.Pulled) error,
) error {
	if h.stopped.Err() != nil {
		return errStopping
	}
	endpoint := puller.Endpoint
	if !h.pulls.TryTake(endpoint.WorkspaceID, 1) {
		return errTooManyPulls
	}
	defer h.pulls.GiveBack(endpoint.WorkspaceID, 1)

	p := &pull{Hub: h, Puller: puller, terms: terms}
	p.memory.pool, p.memory.workspace = h.memory, endpoint.WorkspaceID
	defer p.memory.giveBack()
	if err := p.await(ctx); err != nil {
		return err
	}
	if ctx.Err() != nil || answer(p.messages) != nil {
		p.record(ctx, asFaults(p.jobs, errPullerGone))
		return nil
	}
	h.Metrics.Pull.Deliveries.Add(float64(len(p.jobs)))
	return nil
}

// await joins the lane before it first looks, so that it misses no wake-up. It asks nothing while it waits.
func (p *pull) await(ctx context.Context) error {
	wake, wasEmpty := p.waiting.join(p.Puller, p.Clock())
	defer p.leave()
	if wasEmpty {
		p.sweepNow.Send()
	}
	p.Metrics.Pull.Waiting.Inc()
	defer p.Metrics.Pull.Waiting.Dec()
	waiting, cancel := context.WithTimeout(ctx, p.terms.Wait)
	defer cancel()
	defer context.AfterFunc(p.stopped, cancel)()

	lastLook := time.Now().Add(p.terms.Wait + overtime)
	for {
		lookAgain, err := p.look(ctx)
		if err != nil || len(p.messages) > 0 {
			wake.Send()
			return err
		}
		if p.memory.startAgain(waiting) != nil || ctx.Err() != nil || p.stopped.Err() != nil {
			wake.Send()
			return nil
		}
		if lookAgain && time.Now().Before(lastLook) {
			continue
		}
		p.memory.giveBack()
		select {
		case <-wake:
		case <-waiting.Done():
			return nil
		}
	}
}

// look takes what is there: what the lane has kept, and what is in the queue.
func (p *pull) look(ctx context.Context) (lookAgain bool, err error) {
	jobs, toClaim := p.takeKept(ctx)
	if toClaim > 0 {
		var claimed []domain.Job
		claimed, lookAgain, err = p.lookAtQueue(ctx, toClaim)
		// The older leases go first, or they would run short while newer ones pass.
		jobs = append(jobs, claimed...)
	}
	if err != nil || len(p.messages) > 0 {
		// The answer is an error or a test.
		p.record(ctx, asFaults(jobs, lease.ErrUnused))
		return false, err
	}
	count := min(len(jobs), p.terms.Max)
	p.keepAhead(ctx, jobs[count:])
	slices.SortFunc(jobs[:count], func(a, b domain.Job) int { return cmp.Compare(a.Delivery, b.Delivery) })
	p.prepare(ctx, jobs[:count])
	return lookAgain, nil
}

// lookAtQueue begins with a read, so that an empty lane costs no transaction.
func (p *pull) lookAtQueue(ctx context.Context, room int) (jobs []domain.Job, lookAgain bool, err error) {
	var found queue.Pullable
	err = p.read(ctx, p.Endpoint.WorkspaceID, "looking for deliveries to pull", func(q *store.Session) {
		found = queue.CountPullable(q, p.Endpoint.Key, p.store.Now(), smallRows+1)
	})
	switch {
	case err != nil:
		return nil, false, err
	case found.HasTest:
		return nil, found.Deliveries > 0, p.takeTest(ctx)
	case found.Deliveries > 0:
		return p.claim(ctx, room, min(found.Deliveries, room))
	}
	p.noteBacklog(false)
	return nil, false, nil
}

func (p *pull) claim(ctx context.Context, room, expected int) (jobs []domain.Job, lookAgain bool, err error) {
	claim := &lease.Claim{
		Lane: p.Endpoint.Lane(), Room: room, Puller: &lease.ForPuller{Token: p.Token, Length: p.terms.Lease},
	}
	wanted := &wantedClaim{claim: claim, fits: p.memory.fits}
	if expected <= smallRows {
		p.claims.Do(p.Endpoint.WorkspaceKey, wanted)
	} else {
		err = p.inTurn(ctx, p.Endpoint.WorkspaceID, expected, func(_ context.Context, leaser *lease.Leaser) error {
			runClaims(leaser, []*wantedClaim{wanted})
			return nil
		})
	}
	if err := cmp.Or(err, wanted.err); err != nil {
		return nil, false, err
	}
	if claim.Puller.IsRefused {
		return nil, false, domain.ErrWrongPullToken
	}
	p.noteBacklog(claim.More)
	if claim.More && claim.NotBefore.After(time.Now()) {
		p.waiting.wakeAt(p.Endpoint.Key, claim.NotBefore)
		return claim.Jobs, false, nil
	}
	return claim.Jobs, claim.More, nil
}

func (p *pull) takeTest(ctx context.Context) error {
	var refusal error
	var test domain.Key
	var message domain.Message
	present := domain.Puller{Token: p.Token}
	err := p.write(ctx, p.Endpoint.WorkspaceID, "pulling a test", func(tx *store.Session) {
		present.Endpoint, present.Version = p.store.Endpoints.FindWithVersion(tx, p.Endpoint.Key)
		if refusal = p.checkToken(present); refusal == nil {
			test, message = queue.TakePullTest(tx, p.Endpoint.Key)
		}
	})
	if err != nil {
		return err
	}
	if refusal == nil && test != 0 {
		message.Attempt, message.At = 1, p.store.Now()
		p.messages = []domain.Pulled{
			{Receipt: domain.Receipt{Test: test}, Message: message, Sent: p.Sign(present.Endpoint, message)},
		}
	}
	return refusal
}
