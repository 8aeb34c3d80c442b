package pull

import (
	"context"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
)

// Acknowledge gives the outcome to the messages whose leases still run, and returns how many those were.
func (h *Hub) Acknowledge(
	ctx context.Context, puller domain.Puller, receipts []domain.Receipt, outcome domain.Outcome,
) (count int, err error) {
	endpoint := puller.Endpoint
	var tests []domain.Key
	for _, receipt := range receipts {
		if receipt.Test != 0 {
			tests = append(tests, receipt.Test)
		}
	}
	if len(tests) > 0 {
		err = h.write(ctx, endpoint.WorkspaceID, "acknowledging a test", func(tx *store.Session) {
			count = queue.AnswerPullTests(tx, endpoint.Key, tests, outcome)
		})
	}
	if err != nil || len(tests) == len(receipts) {
		return count, err
	}
	ack := h.acknowledgeLatestAnswer(endpoint, receipts, outcome)
	if ack == nil {
		ack = h.acknowledgeAny(ctx, endpoint, receipts, outcome)
	}
	err = ack.err
	if err == nil && ack.ended < len(receipts)-len(tests) {
		// A lease that is gone may have been ended by a commit that no standby has confirmed. Recording waits
		// for the standby only if it writes something.
		err = h.write(ctx, endpoint.WorkspaceID, "confirming an acknowledgement", func(*store.Session) {})
	}
	return count + ack.ended, err
}

// acknowledgeLatestAnswer needs no read. It returns nil unless the receipts are those of an answer that this node has
// just given, from a lane without a backlog.
func (h *Hub) acknowledgeLatestAnswer(
	endpoint *domain.Endpoint, receipts []domain.Receipt, outcome domain.Outcome,
) *acknowledgement {
	var leases []queue.PullLease
	h.waiting.with(endpoint.Key, func(l *lane) {
		if l.isOpen && len(receipts) <= liveRows {
			leases = l.takeAnswer(receipts, h.Clock())
		}
	})
	if len(leases) == 0 {
		return nil
	}
	ack := &acknowledgement{results: h.Leaser.ResultsOf(leases, endpoint, outcome)}
	if outcome.Reason == domain.ReasonSuccess {
		h.gather(endpoint.Key)
	}
	h.acknowledgements.Do(endpoint.WorkspaceKey, ack)
	return ack
}

func (h *Hub) acknowledgeAny(
	ctx context.Context, endpoint *domain.Endpoint, receipts []domain.Receipt, outcome domain.Outcome,
) *acknowledgement {
	ack := &acknowledgement{}
	ack.err = h.inTurn(ctx, endpoint.WorkspaceID, len(receipts), func(ctx context.Context, leaser *lease.Leaser) error {
		ack.results, ack.err = leaser.Acknowledged(ctx, endpoint, receipts, outcome)
		if len(ack.results) > smallRows {
			h.recordAcknowledgements(leaser, []*acknowledgement{ack})
		}
		return ack.err
	})
	if ack.err == nil && len(ack.results) > 0 && len(ack.results) <= smallRows {
		h.acknowledgements.Do(endpoint.WorkspaceKey, ack)
	}
	return ack
}

// TimeOut ends a chunk of the leases that have run out at the endpoints.
func (h *Hub) TimeOut(ctx context.Context, endpoints []domain.Key) error {
	recorded, err := h.Leaser.InBulk().TimeOut(ctx, endpoints)
	h.Metrics.Pull.Lapsed.Add(float64(len(recorded.Attempted)))
	h.report(ctx, recorded)
	return err
}

func (h *Hub) report(ctx context.Context, recorded lease.Recorded) {
	h.Dispatch.Report(recorded)
	var unblocked []domain.Lane
	for _, result := range recorded.Attempted {
		h.Metrics.PullAttempted(&result.Attempt)
		if endpoint := result.Job.Endpoint; result.Job.BlocksLane() || endpoint.IsSlowed(h.store.Now()) {
			unblocked = append(unblocked, endpoint.Lane())
		}
	}
	h.Wake(unblocked)
	h.makeSpans(ctx, recorded.Attempted)
}
