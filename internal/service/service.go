// Package service holds the use cases, written once for the API and the dashboard.
//
// Each takes the principal that it acts for, and checks it before anything else.
// A refusal that may be shown to the caller is, or wraps, a *domain.Error.
package service

import (
	"context"
	"net/url"
	"time"

	"github.com/zapyflow/zapyflow/internal/activity"
	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/backlog"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/expression"
	"github.com/zapyflow/zapyflow/internal/fair"
	"github.com/zapyflow/zapyflow/internal/store"
)

// Settings are what this installation promises and allows.
type Settings struct {
	// PublicURL has no trailing slash. Its path is the prefix of every link.
	PublicURL      *url.URL
	BrandName      string
	HeaderPrefix   string
	Schedule       domain.Schedule
	AttemptTimeout time.Duration
	DisableAfter   int
	DisableGrace   time.Duration
	MaxEventBytes  int
	MaxEndpoints   int
	MaxInFlight    int
	// Retention is 0 when history is kept for ever.
	Retention time.Duration
	// DestinationTypes are those that an endpoint can be given.
	DestinationTypes []domain.DestinationType
}

// Signer writes the headers that we set on a message.
type Signer interface {
	Headers(endpoint *domain.Endpoint, message domain.Message) []domain.Header
}

// Egress knows whether this node's own way out works.
type Egress interface {
	Outage() domain.Outage
}

// Publisher stores events.
type Publisher interface {
	Publish(ctx context.Context, workspace string, events []domain.Event) ([]domain.Event, error)
	CatchUp(ctx context.Context, workspace string) error
	CheckSchema(ctx context.Context, event domain.Event) error
	NoteNewRateLimit(workspace string)
	PublishUnlimited(ctx context.Context, workspace string, events []domain.Event) error
	Reject(ctx context.Context, events []domain.RejectedEvent) error
}

// Options are the parts that a Service works with.
type Options struct {
	Settings    Settings
	Store       *store.Store
	Keys        *auth.Keys
	Signer      Signer
	Egress      Egress
	Publisher   Publisher
	Totals      *activity.Totals
	Expressions *expression.Processor
	// Staff is whom single sign-on lets in.
	Staff domain.Staff
	// OnChange hears that there may be new work for dispatch and maintenance.
	OnChange func()
	// OnRateLimited hears of each call that is past one of the portal's limits.
	OnRateLimited func(domain.Limit)
	// Capacity says who holds this node's resources.
	Capacity func() fair.Capacity

	Destinations Destinations
	Pulls        Pulls
}

// maxTestSends bounds the test sends under way, which no lane accounts for.
const maxTestSends = 128

// maxSearches bounds the workspaces that are searching, or resting after a slow search.
const maxSearches = 1024

// leastSessions lets one workspace have two, and leaves one for a newcomer.
const leastSessions = 3

// Service is safe for concurrent use.
type Service struct {
	settings  Settings
	store     *store.Store
	keys      *auth.Keys
	signer    Signer
	egress    Egress
	staff     domain.Staff
	publisher Publisher
	totals    *activity.Totals
	backlog   *backlog.Counter
	onChange  func()
	capacity  func() fair.Capacity
	// sessions keeps one workspace's calls from taking all of the database's connections, and any from taking
	// those that publishing and sending need.
	sessions  *fair.Pool
	testSends *fair.Pool
	searches  *fair.Pool
	testKeys  *domain.KeySource

	expressions *expression.Processor

	destinations Destinations
	pulls        Pulls

	portalUse     fair.Rates[portalAllowance]
	onRateLimited func(domain.Limit)
}

// New returns a Service.
func New(o Options) *Service {
	return &Service{
		settings:  o.Settings,
		store:     o.Store,
		keys:      o.Keys,
		signer:    o.Signer,
		egress:    o.Egress,
		staff:     o.Staff,
		publisher: o.Publisher,
		totals:    o.Totals,
		backlog:   backlog.NewCounter(o.Store),
		onChange:  o.OnChange,
		capacity:  o.Capacity,
		sessions:  fair.NewPool(max(o.Store.Connections()/3, leastSessions)),
		testSends: fair.NewPool(maxTestSends),
		searches:  fair.NewCappedPool(maxSearches, 1),
		testKeys:  domain.NewKeySource(0),

		expressions: o.Expressions,

		destinations: o.Destinations,
		pulls:        o.Pulls,

		onRateLimited: o.OnRateLimited,
	}
}

// Settings returns the installation's settings.
func (s *Service) Settings() Settings { return s.settings }

// Now is the service's clock, in UTC.
func (s *Service) Now() time.Time { return s.store.Now().UTC() }
