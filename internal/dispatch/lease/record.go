package lease

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/payload"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/history"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// FaultDelay keeps a delivery that we could not send from being tried in a tight loop.
const FaultDelay = time.Second

// ErrShort is the Fault of a job whose lease was slow to commit. That has taken long enough to need no FaultDelay.
var ErrShort = errors.New("too little of the lease was left to send")

// ErrUnused is the Fault of a job that was leased for a puller who did not take it. It needs no FaultDelay either.
var ErrUnused = errors.New("no puller took the delivery that was kept for it")

const maxDamagedDelay = time.Minute

// Recorded is what a batch of results changed.
type Recorded struct {
	// Attempted holds the results whose attempts were logged, and Failed those that ended their delivery in failure.
	Attempted, Failed []*domain.Result
	// Disabled holds the endpoints that the results switched off.
	Disabled []domain.Endpoint
	// MovedOn holds the ordered endpoints at which the next delivery of some chain may now leave.
	MovedOn []domain.Key
	// Successors holds those next deliveries that room was reserved for, and that are leased already.
	// They still need LoadEvents.
	Successors []domain.Job
}

// Record writes results, in their order. One whose lease has passed to another
// holder changes nothing, so it is safe to record a batch twice.
func (l *Leaser) Record(ctx context.Context, results []*domain.Result) (Recorded, error) {
	return l.RecordAndMoveOn(ctx, results, nil)
}

// RecordAndMoveOn is Record for a node that can send the next deliveries of ordered endpoints itself.
func (l *Leaser) RecordAndMoveOn(ctx context.Context, results []*domain.Result, room Room) (Recorded, error) {
	texts := l.sealTexts(results)
	var t recordTx
	err := l.Store.WriteUnconfirmed(ctx, "recording results", func(tx *store.Session) error {
		t.giveRoomBack()
		t = recordTx{Leaser: l, tx: tx, room: room, now: l.Store.Now(), changed: settings.LockedLanes{}}
		leases := t.lock(results)
		history.FillInFailedBefore(tx, results)
		for i, result := range results {
			if bringsSharedTexts(result) && texts[i].Shared != 0 && areIntact(result.Shared.Answered, leases) {
				history.InsertSharedResponse(tx, texts[i])
			}
			if held := leases[result.Job.Delivery]; held.Token == result.Job.LeaseToken {
				delete(leases, result.Job.Delivery)
				t.apply(result, texts[i], held.Erased)
			}
		}
		t.write()
		return nil
	})
	if err != nil {
		t.giveRoomBack()
		return Recorded{}, err
	}
	return t.recorded, nil
}

func (t *recordTx) giveRoomBack() {
	if len(t.recorded.Successors) > 0 {
		t.room.Cancel(t.recorded.Successors)
	}
}

// sealTexts comes before the transaction, which would hold up SQLite's one writer meanwhile.
func (l *Leaser) sealTexts(results []*domain.Result) []payload.StoredAttempt {
	texts := make([]payload.StoredAttempt, len(results))
	for i, result := range results {
		switch {
		case !payload.HasPrivateText(&result.Attempt):
			texts[i].Detail = result.Attempt.Detail
		case i > 0 && result.Shared != nil && result.Shared == results[i-1].Shared:
			texts[i] = texts[i-1]
		default:
			texts[i] = l.sealTextsOf(result)
		}
	}
	return texts
}

func (l *Leaser) sealTextsOf(result *domain.Result) payload.StoredAttempt {
	key, err := l.Store.Payloads.Unwrap(result.Job.Endpoint.DataKey)
	switch {
	case err != nil:
		// Without the key, whose failure has been reported, the attempt is logged without them.
		return payload.StoredAttempt{}
	case result.Shared != nil:
		return key.SealSharedResponse(result.Shared.Key, &result.Attempt)
	}
	return key.SealAttempt(result.Job.Delivery, &result.Attempt)
}

func bringsSharedTexts(result *domain.Result) bool {
	return result.OpensSharedResponse() && payload.HasPrivateText(&result.Attempt)
}

// areIntact reports whether the leases are all still held, and none of their events has been erased.
func areIntact(receipts []domain.Receipt, leases map[domain.Key]queue.Held) bool {
	return !slices.ContainsFunc(receipts, func(receipt domain.Receipt) bool {
		return leases[receipt.Delivery] != queue.Held{Token: receipt.Lease}
	})
}

type recordTx struct {
	*Leaser
	tx  *store.Session
	now time.Time
	// room may be nil.
	room       Room
	successors successors
	// changed holds those of the locked endpoints whose health has changed.
	locked, changed settings.LockedLanes

	recorded Recorded
	attempts history.NewAttempts
	retries  queue.Retries
	endings  queue.Endings
	// unsent holds the deliveries of erased events that end without an attempt.
	unsent queue.Endings
	news   domain.OperatorEvents
	// outdated holds the workspaces whose events every node must stop handing to an endpoint.
	outdated []domain.Key
}

// lock returns the present lease of each delivery. A plain success locks its endpoint only to change its health.
func (t *recordTx) lock(results []*domain.Result) (leases map[domain.Key]queue.Held) {
	deliveries := make([]domain.Key, len(results))
	var always, ifFailing []domain.Key
	for i, result := range results {
		deliveries[i] = result.Job.Delivery
		if bringsSharedTexts(result) {
			for _, answered := range result.Shared.Answered {
				deliveries = append(deliveries, answered.Delivery)
			}
		}
		if result.Attempt.Reason == domain.ReasonSuccess && result.Job.Chain == "" {
			ifFailing = append(ifFailing, result.Job.Endpoint.Key)
		} else {
			always = append(always, result.Job.Endpoint.Key)
		}
	}
	locks := []func(){
		func() { t.locked = settings.LockLanesForResults(t.tx, always, ifFailing) },
		func() { leases = queue.LockLeases(t.tx, deliveries) },
	}
	t.tx.Together(append(locks, t.successors.reads(t, results)...)...)
	return leases
}

func (t *recordTx) apply(result *domain.Result, texts payload.StoredAttempt, erased bool) {
	job, attempt := &result.Job, &result.Attempt
	chain := queue.Chain{Endpoint: job.Endpoint.Key, Name: job.Chain}
	switch {
	case job.Fault != nil && erased:
		t.unsent.Add(job.Delivery, domain.Skipped, chain)
		return
	case job.IsDamaged():
		t.setAside(job)
		return
	case errors.Is(job.Fault, ErrShort) || errors.Is(job.Fault, ErrUnused):
		t.retries.WithoutAttempt(job.Delivery, job.Attempt, t.now)
		return
	case job.Fault != nil:
		t.retries.WithoutAttempt(job.Delivery, job.Attempt, t.now.Add(FaultDelay))
		return
	case erased:
		texts = payload.StoredAttempt{Detail: attempt.DetailAfterErasure()}
	}
	t.attempts.Add(job, attempt, texts)
	t.recorded.Attempted = append(t.recorded.Attempted, result)

	verdict := t.judge(result)
	if erased && verdict.Status == domain.Pending {
		verdict.Status = domain.Skipped
	}
	switch {
	case verdict.Status == domain.Pending:
		t.retries.AfterAttempt(job.Delivery, attempt.Number, verdict.NextAttemptAt)
	case t.successors.follow(job.Delivery, chain):
		t.endings.Add(job.Delivery, verdict.Status, queue.Chain{})
	default:
		t.endings.Add(job.Delivery, verdict.Status, chain)
	}
	if verdict.Status == domain.Failed {
		t.recorded.Failed = append(t.recorded.Failed, result)
		t.news.AddFailed(job, attempt)
	}
	if verdict.Disables {
		disabled := *job.Endpoint
		disabled.Health = verdict.Health
		t.recorded.Disabled = append(t.recorded.Disabled, disabled)
		t.news.AddDisabled(&disabled)
		t.Store.Audit(t.tx, auth.System().Actor(), domain.ActionEndpointDisabled, disabled.Target(),
			domain.StatusChange(domain.Enabled, domain.Disabled),
			domain.NewDetail("disabled_reason", string(disabled.DisabledReason)))
		t.Store.QueueNotice(t.tx, domain.NewNotice(t.Store.NewKey(), &disabled, attempt))
	}
}

// setAside keeps a delivery with a damaged payload pending, in case its row is restored, where it holds up no other.
// It waits longer as it ages, and the rest of its chain goes on, as after a failure.
func (t *recordTx) setAside(job *domain.Job) {
	delay := min(max(t.now.Sub(job.Delivery.Time())/4, FaultDelay), maxDamagedDelay)
	t.retries.WithoutAttempt(job.Delivery, job.Attempt, t.now.Add(delay))
	if job.Chain != "" {
		t.endings.LeaveChain(t.tx, job.Delivery, queue.Chain{Endpoint: job.Endpoint.Key, Name: job.Chain})
	}
}

// judge keeps the health that the verdict gives, for the results that follow.
func (t *recordTx) judge(result *domain.Result) domain.Verdict {
	endpoint := result.Job.Endpoint
	lane := t.locked[endpoint.Key]
	if lane == nil {
		// A success has nothing to change at an endpoint without failures.
		return t.Policy.Judge(result, endpoint.Health, rand.Float64(), t.now)
	}
	verdict := t.Policy.Judge(result, lane.Health, rand.Float64(), t.now)
	if !lane.WarnedAt.IsZero() && verdict.Health.WarnedAt.IsZero() {
		t.news.AddRecovered(endpoint)
	}
	if verdict.Disables || !verdict.Health.HeldUntil.Equal(lane.HeldUntil) {
		t.outdated = append(t.outdated, endpoint.WorkspaceKey)
	}
	if verdict.Health != lane.Health {
		lane.Health = verdict.Health
		t.changed[endpoint.Key] = lane
	}
	return verdict
}

func (t *recordTx) write() {
	t.attempts.Write(t.tx)
	t.retries.Write(t.tx, t.now)
	for chain := range t.endings.Write(t.tx, 1, t.now) {
		t.recorded.MovedOn = append(t.recorded.MovedOn, chain.Endpoint)
	}
	t.unsent.Write(t.tx, 0, t.now)
	t.successors.write(t)
	queue.Announce(t.tx, t.news)
	for key, lane := range t.changed {
		settings.SaveHealth(t.tx, key, lane.Health)
	}
	var endpoints []domain.Key
	for _, disabled := range t.recorded.Disabled {
		endpoints = append(endpoints, disabled.Key)
	}
	queue.CancelRecoveries(t.tx, endpoints...)
	settings.RaiseVersions(t.tx, t.outdated...)
}
