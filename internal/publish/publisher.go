// Package publish accepts events, from the API and from the SQL outbox, and commits them in groups.
//
// An event is routed and sealed in its caller's goroutine, on a snapshot of its workspace. The commit checks that the
// snapshot is still current, stores the event with its deliveries, and hands to dispatch those that can leave at once.
package publish

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/expression"
	"github.com/zapyflow/zapyflow/internal/periodic"
	"github.com/zapyflow/zapyflow/internal/route"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/runs"
)

// Handoff is how deliveries reach dispatch without being read back from the queue.
type Handoff interface {
	// Reserve asks for room to send one delivery at once.
	Reserve(endpoint *domain.Endpoint, event *domain.Event) bool
	// Start hands over, after the commit, the jobs that room was reserved for.
	Start(jobs []domain.Job)
	// Cancel gives that room back after a failed commit.
	Cancel(jobs []domain.Job)
	// Wake is a hint that deliveries wait in these lanes.
	Wake(lanes []domain.Lane)
}

// PullHandoff is Handoff for the endpoints whose receivers fetch their deliveries.
type PullHandoff interface {
	// Reserve also returns the length of lease that the puller has asked for.
	Reserve(endpoint *domain.Endpoint, version domain.SettingsVersion, event *domain.Event) (time.Duration, bool)
	Start(jobs []domain.Job)
	Cancel(jobs []domain.Job)
	Wake(lanes []domain.Lane)
}

// Options are the parts and settings of a Publisher.
type Options struct {
	Store       *store.Store
	Handoff     Handoff
	Pullers     PullHandoff
	Expressions *expression.Processor
	// Lease is how long this node owns a delivery that it hands over.
	Lease time.Duration
	// OnFanOut hears that a commit has left deliveries to be made.
	OnFanOut func()
	// OnBacklog hears of lanes that a broadcast has given deliveries, which nobody is waiting for.
	OnBacklog func([]domain.Lane)
	// Accepted hears how many new events each commit stored.
	Accepted func(count int)
	// Validate says whether events are checked against their schemas, and OnViolation hears of each that fails.
	Validate    domain.Validation
	OnViolation func()
	Log         *slog.Logger
	// OnRateLimited hears of each publish that is past its workspace's limit.
	OnRateLimited func(domain.Limit)
}

// Publisher needs Run.
type Publisher struct {
	options   Options
	store     *store.Store
	snapshots *snapshotCache
	router    route.Router
	schemas   schemaCache
	lastState stateCache
	names     runs.Tracker
	waiting   [commitKinds]*waitingLine
	outbox    *outbox
	limits    rateLimits
}

// New returns a Publisher.
func New(options Options) *Publisher {
	p := &Publisher{
		options:   options,
		store:     options.Store,
		snapshots: newSnapshotCache(options.Store),
		schemas:   schemaCache{loading: make(chan struct{}, 1)},
		waiting:   newWaitingLines(),
	}
	p.router = route.Router{
		Expressions: options.Expressions,
		NewID:       func() string { return p.store.NewKey().ID(domain.EventPrefix) },
		Now:         time.Now,
	}
	p.outbox = newOutbox(p)
	return p
}

// Run commits what is published until ctx ends. No timer delays a lone publish, and groups grow with the load.
func (p *Publisher) Run(ctx context.Context) {
	var committers sync.WaitGroup
	for kind := range commitKinds {
		committers.Go(func() { p.commitInTurn(ctx, kind) })
	}
	committers.Wait()
}

// maxRest bounds the rest after a bulk commit.
const maxRest = 250 * time.Millisecond

func (p *Publisher) commitInTurn(ctx context.Context, kind commitKind) {
	data := p.store
	if kind == commitBulk {
		data = data.InBulk()
	}
	for rows := groupRows; ; {
		group := p.waiting[kind].take(ctx, rows)
		if group == nil {
			return
		}
		startedAt := time.Now()
		// A transaction that was cut short might still commit, and leave leases behind.
		p.commit(context.WithoutCancel(ctx), data, group)
		// On SQLite a small commit is slow because it waits for one of bulk, which a longer rest would not shorten.
		if kind == commitQuick && p.store.IsRemote() {
			p.store.Presence.NoteSmallCommit(time.Since(startedAt))
		}
		givesWay := kind == commitBulk && p.store.Presence.AnyoneBut(group[0].workspace, startedAt)
		for _, sub := range group {
			close(sub.answered)
		}
		rows = groupRows
		if givesWay {
			// Holding back the next answer slows the publishers, whose batches cost time to read as well.
			rows = sharedGroupRows
			periodic.Pause(ctx, min(p.store.Presence.Stretch(time.Since(startedAt)), maxRest), nil)
		}
	}
}

// Publish stores all of the events or none, and returns once they are durable.
// An event that repeats an earlier one is answered with the earlier one.
func (p *Publisher) Publish(ctx context.Context, workspace string, events []domain.Event) ([]domain.Event, error) {
	return p.publish(ctx, request{workspace: workspace, events: events, isUncharged: true})
}

// PublishUnlimited is Publish outside the workspace's limits on its rate and on unfinished fan-outs.
func (p *Publisher) PublishUnlimited(ctx context.Context, workspace string, events []domain.Event) error {
	_, err := p.publish(ctx, request{workspace: workspace, events: events, isShared: true})
	return err
}

func (p *Publisher) publish(ctx context.Context, r request) ([]domain.Event, error) {
	if !domain.IsWorkspaceID(r.workspace) {
		return nil, domain.NotFound("workspace", r.workspace)
	}
	return p.submit(ctx, r)
}

// checkedTries is how often a publish is routed again because its workspace changed on the way to the commit.
// The snapshot after that is younger than the publish, so it is used whatever has happened since.
const checkedTries = 2

func (p *Publisher) submit(ctx context.Context, r request) ([]domain.Event, error) {
	ctx, cancel := context.WithTimeout(ctx, store.OperationTimeout)
	defer cancel()
	for outdatedTries := 0; ; {
		if err := p.checkRate(ctx, &r); err != nil {
			return nil, err
		}
		sub, err := p.prepare(ctx, r)
		if err != nil {
			return nil, err
		}
		sub.unchecked = outdatedTries >= checkedTries
		if err := p.awaitOutbox(ctx, sub); err != nil {
			return nil, err
		}
		if err := p.awaitCommit(ctx, sub); err != nil {
			return nil, store.Failure("waiting to publish", err)
		}
		switch {
		case errors.Is(sub.err, errOutdated):
			sub.snapshot.outdated.Store(true)
			outdatedTries++
		case errors.Is(sub.err, errOutboxFirst):
			r.foundOutbox = true
		default:
			// The commit has also started the deliveries. Letting them run before the
			// answer is written saves them the wait for another thread to wake.
			runtime.Gosched()
			return sub.accepted, sub.err
		}
	}
}

func (p *Publisher) awaitCommit(ctx context.Context, sub *submission) error {
	kind := sub.kind()
	if kind == commitQuick && sub.isPulled() {
		p.store.Presence.PullCrowd.Join(sub.workspace)
		defer p.store.Presence.PullCrowd.Leave(sub.workspace)
	}
	return p.waiting[kind].await(ctx, sub)
}

// prepare routes and seals the events. It waits and works here, and not in a commit, to hold up nobody else.
func (p *Publisher) prepare(ctx context.Context, r request) (*submission, error) {
	snapshot, err := p.snapshots.get(ctx, r.workspace)
	if r.fromOutbox() && domain.IsKind(err, domain.KindNotFound) {
		sub := newSubmission(r, nil, route.Plan{})
		return sub, p.seal(sub)
	}
	if err != nil {
		return nil, err
	}
	plan, err := p.router.Plan(ctx, snapshot.Endpoints, r.events)
	if err != nil {
		return nil, err
	}
	sub := newSubmission(r, snapshot, plan)
	if err := p.checkSchemas(ctx, sub); err != nil {
		return nil, err
	}
	if err := p.seal(sub); err != nil {
		return nil, err
	}
	if !sub.isLarge() {
		p.store.Presence.NoteSmallPublish(r.workspace, time.Now())
	}
	return sub, nil
}
