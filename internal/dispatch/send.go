package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/expression"
)

var errFrozen = errors.New("this process stood still during the request")

// Start sends jobs that room was reserved for.
func (d *Dispatcher) Start(jobs []domain.Job) {
	d.requests.Add(len(jobs))
	for i := range jobs {
		go d.deliver(&domain.Result{Job: jobs[i]})
		// A request that hangs must not keep its neighbours' bodies in memory.
		jobs[i].Event.Body = nil
	}
}

func (d *Dispatcher) deliver(result *domain.Result) {
	defer d.requests.Done()
	job := &result.Job
	if !job.NotBefore.IsZero() {
		time.Sleep(time.Until(job.NotBefore))
	}
	startedAt := time.Now()
	switch {
	case job.Fault != nil:
	case job.IsShaped || job.NeedsShaping():
		result.Attempt, job.Fault = d.attemptShaped(job)
	default:
		result.Attempt, job.Fault = d.attempt(job, nil, startedAt)
	}
	job.Event.Body = nil
	d.Observe(result)
	d.lanes.answered(result, startedAt, time.Now())
	d.recorderFor(result).add(result)
	d.wakeClaimers()
}

func (d *Dispatcher) attemptShaped(job *domain.Job) (attempt domain.Attempt, fault error) {
	err := d.shaper.withBody(job, func(shaped *domain.ShapedBody) {
		attempt, fault = d.attempt(job, shaped, time.Now())
	})
	if err != nil {
		return d.unshaped(job, err)
	}
	return attempt, fault
}

// unshaped tells an expression's failure, which is an attempt, from a fault of ours.
func (d *Dispatcher) unshaped(job *domain.Job, err error) (attempt domain.Attempt, fault error) {
	if failure, ok := errors.AsType[*domain.ExpressionError](err); ok {
		return domain.Attempt{Number: job.Attempt, StartedAt: d.Now(), Outcome: failure.Outcome()}, nil
	}
	return domain.Attempt{}, err
}

// attempt returns an error for a fault of ours, which uses up no attempt. shaped is nil for the event's own body.
func (d *Dispatcher) attempt(job *domain.Job, shaped *domain.ShapedBody, startedAt time.Time) (domain.Attempt, error) {
	messages := []domain.Message{domain.NewMessage(job.Event, job.Delivery, job.Attempt, time.Time{})}
	if shaped != nil {
		messages[0].Shape(*shaped)
	}
	outcomes, err := d.send(job, messages, startedAt)
	if err != nil {
		return domain.Attempt{}, err
	}
	return domain.Attempt{Number: job.Attempt, StartedAt: messages[0].At, Outcome: outcomes[0]}, nil
}

// send dates the messages of one request, and sends them under the job's lease.
func (d *Dispatcher) send(job *domain.Job, messages []domain.Message, startedAt time.Time) ([]domain.Outcome, error) {
	if !job.FitsLease(startedAt, d.AttemptTimeout) {
		return nil, lease.ErrShort
	}
	now := d.Now()
	for i := range messages {
		messages[i].At = now
	}
	d.Metrics.InFlight.Inc()
	outcomes, err := d.Destination.Send(context.Background(), job.Endpoint, messages)
	d.Metrics.InFlight.Dec()
	if err == nil && !outcomes[0].WasAnswered() && d.freezes.since(startedAt) {
		err = errFrozen
	}
	return outcomes, err
}

// Observe counts and logs how a job ended.
func (d *Dispatcher) Observe(result *domain.Result) {
	job, attempt := &result.Job, &result.Attempt
	if errors.Is(job.Fault, expression.ErrBusy) || errors.Is(job.Fault, lease.ErrEventGone) ||
		errors.Is(job.Fault, errLeftForNextBatch) {
		// A wait for a workspace's own expressions or batches, or an erased event, is nothing to alarm the operator.
		return
	}
	if job.Fault != nil {
		d.Metrics.OwnFaults.Inc()
		d.faultLog.Do(func() {
			d.Log.Error("cannot send; the delivery will be tried again at no cost", "error", job.Fault)
		})
		return
	}
	d.Metrics.Attempted(attempt, job.Delivery.Time())
	d.Tracer.Attempted(result)
	if attempt.Reason != domain.ReasonSuccess {
		d.Log.Debug("attempt failed", describe(result)...)
	}
}

// describe leaves out the attempt's detail and excerpt, which a receiver controls.
func describe(result *domain.Result) []any {
	job := &result.Job
	return []any{
		"workspace", job.Endpoint.WorkspaceID, "endpoint", job.Endpoint.ID,
		"delivery", job.Delivery.ID(domain.DeliveryPrefix), "attempt", job.Attempt,
		"reason", result.Attempt.Reason, "status_code", result.Attempt.StatusCode,
	}
}
