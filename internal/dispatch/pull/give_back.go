package pull

import (
	"context"
	"slices"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
)

// asFaults returns the results that give the jobs back at no cost in attempts.
func asFaults(jobs []domain.Job, cause error) []*domain.Result {
	results := make([]*domain.Result, len(jobs))
	for i, job := range jobs {
		job.Fault, job.Event.Body = cause, nil
		results[i] = &domain.Result{Job: job}
	}
	return results
}

// record is giveBack in the workspace's turn.
func (p *pull) record(ctx context.Context, results []*domain.Result) {
	if len(results) == 0 {
		return
	}
	write := func(ctx context.Context, leaser *lease.Leaser) error { return p.giveBack(ctx, leaser, results) }
	if err := p.inTurn(context.WithoutCancel(ctx), p.Endpoint.WorkspaceID, len(results), write); err != nil {
		p.Log.Error("cannot give back deliveries that were not pulled; their leases will run out", "error", err)
	}
}

// giveBack records the results of jobs that no puller got. Some of those are due again at once.
func (h *Hub) giveBack(ctx context.Context, leaser *lease.Leaser, results []*domain.Result) error {
	recorded, err := leaser.Record(ctx, results)
	h.Dispatch.Report(recorded)
	lanes := make([]domain.Lane, len(results))
	for i, result := range results {
		lanes[i] = result.Job.Endpoint.Lane()
	}
	h.Wake(slices.Compact(lanes))
	return err
}
