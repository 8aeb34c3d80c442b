package publish

import (
	"errors"
	"slices"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/payload"
	"github.com/zapyflow/zapyflow/internal/route"
)

// bytesPerRow is how many bytes of body cost the database about as much as one more row.
const bytesPerRow = 4 << 10

// errOutdated is a commit's answer to a submission whose workspace has changed since its snapshot.
var errOutdated = errors.New("the workspace has changed")

// request is some events of one workspace. They are stored all or not at all, unless they come from the outbox.
// Those were committed already, so each is accepted or rejected by itself.
type request struct {
	workspace string
	events    []domain.Event
	// outboxKeys holds each event's row there, or is nil.
	outboxKeys []int64
	// isShared says that other workspaces' events wait behind these, as in a broadcast or a source.
	isShared bool
	// isUncharged says that the workspace's rate limit applies, and has yet to count the events.
	isUncharged bool
	// foundOutbox says that a commit has answered errOutboxFirst.
	foundOutbox bool
}

func (r *request) fromOutbox() bool { return r.outboxKeys != nil }

// submission is a request that has been routed.
type submission struct {
	request
	// snapshot is nil for events in the outbox whose workspace is gone.
	snapshot   *cachedSnapshot
	plan       route.Plan
	violations violations
	// dataKey has sealed the events, for the ids that they will have. rejections are some as they would be kept.
	dataKey    payload.DataKey
	ids        []string
	rejections map[int]domain.Event
	// unchecked lets the snapshot be outdated. The endpoints are then locked, and nothing is handed over.
	unchecked bool
	// looksIntoOutbox leaves it to the commit to see that no event published through SQL is overtaken.
	looksIntoOutbox bool
	// rows is about how much there is to write for it, deliveries included.
	rows, deliveries, bodyBytes int
	// taken says that it has left its waitingLine, whose lock guards this.
	taken bool

	// accepted or err is the answer, valid once answered is closed.
	accepted []domain.Event
	err      error
	answered chan struct{}
}

func newSubmission(r request, snapshot *cachedSnapshot, plan route.Plan) *submission {
	sub := &submission{request: r, snapshot: snapshot, plan: plan, answered: make(chan struct{})}
	for i := range r.events {
		bytes := r.events[i].Size + len(plan.Note(i).Routing.FilterErrors)
		for name, value := range r.events[i].Headers {
			bytes += len(name) + len(value)
		}
		sub.bodyBytes += r.events[i].Size
		sub.rows += 1 + len(r.events[i].Tags) + bytes/bytesPerRow
	}
	for _, to := range plan.Routes {
		sub.deliveries += to.Events.Count()
	}
	sub.rows += sub.deliveries
	return sub
}

func (s *submission) isLarge() bool { return s.rows > smallRows }

func (s *submission) isOrdered() bool {
	return slices.ContainsFunc(s.plan.Routes, func(to route.Route) bool { return to.Endpoint.Ordered })
}

func (s *submission) isPulled() bool {
	return slices.ContainsFunc(s.plan.Routes, func(to route.Route) bool { return to.Endpoint.IsPulled() })
}

// mustLock holds for an ordered endpoint, whose positions are given out under its lock, and for a disabled one,
// so that a delivery is never stored as skipped behind the back of a recovery that has just started.
func (s *submission) mustLock(to route.Route) bool {
	return s.unchecked || to.Endpoint.Ordered || to.Endpoint.Status() == domain.Disabled
}

func (s *submission) kind() commitKind {
	switch {
	case s.isLarge():
		return commitBulk
	case s.fromOutbox():
		return commitOutbox
	case !s.snapshot.isSettled() || slices.ContainsFunc(s.plan.Routes, s.mustLock):
		return commitLocking
	}
	return commitQuick
}
