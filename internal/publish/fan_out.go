package publish

import (
	"cmp"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/route"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

const (
	// MaxInlineDeliveries is the most that a publish makes in its own transaction. A larger one stores its
	// events and a fan-out for each endpoint, and maintenance then makes the deliveries in chunks.
	MaxInlineDeliveries = 1000
	// MaxUnmadeDeliveries is how far those chunks may fall behind before a workspace's next large publish is refused.
	MaxUnmadeDeliveries = 200_000
)

var errFanOutBehind = domain.Errorf(domain.KindUnavailable, domain.CodeUnavailable,
	"this workspace's earlier batches are still being fanned out; "+
		"nothing of this request was stored, so send it again shortly")

// fansOutLater is false while the upgrade is unfinished, since the previous release would let later events overtake.
func (t *publishTx) fansOutLater(sub *submission) bool {
	return sub.deliveries > MaxInlineDeliveries && !t.state.UpgradeUnfinished
}

// refuseIfBehind returns the submissions that may go on.
func (t *publishTx) refuseIfBehind(group []*submission) (admitted []*submission) {
	for _, sub := range group {
		mayRefuse := t.fansOutLater(sub) && !sub.isShared
		if mayRefuse && queue.CountUnmade(t.tx, sub.snapshot.Workspace) > MaxUnmadeDeliveries {
			sub.err = errFanOutBehind
		} else {
			admitted = append(admitted, sub)
		}
	}
	return admitted
}

// addFanOut notes which of the new events an endpoint is to get. Event i of the submission has the key first.Plus(i).
func (t *publishTx) addFanOut(to route.Route, isNew route.Selection, first domain.Key) {
	selection := to.Events.And(isNew)
	f := queue.FanOut{
		Key:        t.store.NewKey(),
		Lane:       to.Endpoint.Lane(),
		FirstEvent: first,
		NextEvent:  first,
		Selection:  selection,
		Remaining:  selection.Count(),
		InShadow:   to.Endpoint.Sending == domain.SendingShadow,
	}
	if f.Remaining == 0 {
		return
	}
	locked := t.locked[to.Endpoint.Key]
	health := cmp.Or(locked, &settings.LockedLane{Health: to.Endpoint.Health}).Health
	f.DisableEpoch = health.DisableEpoch
	if health.Status() == domain.Disabled {
		// The deliveries are then skipped, even if the endpoint is enabled before they are made.
		f.DisableEpoch--
	}
	if to.Endpoint.Ordered && locked != nil {
		f.NextPosition = max(first, locked.LastPosition+1)
		locked.LastPosition = f.NextPosition + domain.Key(f.Remaining-1)
	}
	t.fanOuts = append(t.fanOuts, f)
}
