package publish

import (
	"cmp"
	"slices"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// seal gives a submission's events their ids and stored forms. It runs before the commit, since there is one writer.
func (p *Publisher) seal(sub *submission) (err error) {
	// Another try, or another workspace of a broadcast, seals the same events under another key.
	sub.events = slices.Clone(sub.events)
	if sub.snapshot == nil {
		sub.dataKey = p.store.Payloads.Installation()
	} else if sub.dataKey, err = p.store.Payloads.Unwrap(sub.snapshot.DataKey); err != nil {
		return err
	}
	defer p.store.Presence.TakeTurn(sub.workspace, sub.bodyBytes)()
	sub.ids = make([]string, len(sub.events))
	for i := range sub.events {
		if sub.fromOutbox() && (sub.snapshot == nil || p.rejects() && sub.violations[i] != nil) {
			p.sealedRejection(sub, i)
		}
		if sub.snapshot == nil {
			continue
		}
		event, note := &sub.events[i], sub.plan.Note(i)
		if sub.ids[i] = cmp.Or(event.ID, note.ID); sub.ids[i] == "" {
			sub.ids[i] = p.router.NewID()
		}
		p.store.Payloads.SealEvent(sub.dataKey, sub.ids[i], event, note.Routing.FilterErrors)
	}
	return nil
}

// sealedRejection is an event from the outbox as it is kept if it cannot be accepted. Only an id conflict
// cannot be foreseen, and is sealed in the commit.
func (p *Publisher) sealedRejection(sub *submission, i int) domain.Event {
	event, found := sub.rejections[i]
	if !found {
		event = sub.events[i]
		event.Key = p.store.NewKey()
		sub.dataKey.SealRejected(&event)
		if sub.rejections == nil {
			sub.rejections = map[int]domain.Event{}
		}
		sub.rejections[i] = event
	}
	return event
}

// isUnsealedTooLate holds for a submission from before the upgrade was finished. Stored now, it would stay readable.
func (t *publishTx) isUnsealedTooLate(sub *submission) bool {
	return sub.snapshot != nil && sub.snapshot.DataKey.IsMissing() && !t.state.UpgradeUnfinished
}
