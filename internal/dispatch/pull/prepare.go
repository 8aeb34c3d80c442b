package pull

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/expression"
)

// shapedAtOnce lets an answer's bodies share the transactions that store them.
const shapedAtOnce = 64

// prepare makes the claimed jobs into messages, and records those of which none can be made.
func (p *pull) prepare(ctx context.Context, jobs []domain.Job) {
	results := make([]domain.Result, len(jobs))
	messages := make([]domain.Message, len(jobs))
	var shaping errgroup.Group
	shaping.SetLimit(shapedAtOnce)
	for i, job := range jobs {
		results[i].Job = job
		messages[i] = domain.NewMessage(job.Event, job.Delivery, job.Attempt, job.LeaseToken.Time())
		if job.Fault == nil && (job.IsShaped || job.NeedsShaping()) {
			shaping.Go(func() error {
				p.shape(&results[i], &messages[i])
				return nil
			})
		}
	}
	_ = shaping.Wait() // each result holds its own failure

	// An erasure counts on nothing leaving later than LatestStart after its claim.
	leastLeft := max(p.terms.Lease/2, p.terms.Lease-domain.LatestStart)
	var unsent []*domain.Result
	for i := range results {
		result, job := &results[i], &results[i].Job
		if job.Fault == nil && result.Attempt.WasSent() && time.Until(job.LeaseEnds) < leastLeft {
			job.Fault = lease.ErrShort
		}
		if job.Fault != nil || !result.Attempt.WasSent() {
			p.Dispatch.Observe(result)
			unsent = append(unsent, result)
			continue
		}
		p.jobs = append(p.jobs, *job)
		p.messages = append(p.messages, domain.Pulled{
			Receipt: domain.Receipt{Delivery: job.Delivery, Lease: job.LeaseToken},
			Message: messages[i],
			Sent:    p.Sign(job.Endpoint, messages[i]),
		})
	}
	p.record(ctx, unsent)
}

// shape gives the message its delivery's own body, or else gives the result the reason why not.
func (p *pull) shape(result *domain.Result, message *domain.Message) {
	job := &result.Job
	var noMemory error
	err := p.Dispatch.Shape(job, func(shaped *domain.ShapedBody) {
		if p.memory.grow(max(costOf(len(shaped.Body))-costOf(job.Event.Size), 0)) {
			message.Shape(*shaped)
		} else {
			noMemory = expression.ErrBusy
		}
	})
	job.Event.Body = nil
	if failure, ok := errors.AsType[*domain.ExpressionError](err); ok {
		result.Attempt = domain.Attempt{Number: job.Attempt, StartedAt: message.At, Outcome: failure.Outcome()}
		return
	}
	job.Fault = cmp.Or(err, noMemory)
}
