// Package integration tests an event's way through publish, the store, leases and maintenance, on both databases.
// Nothing is sent: a test plays the scheduler and the receivers, and moves the clock.
package integration

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/activity"
	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/dispatch/pull"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/expression"
	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/maintenance"
	"github.com/zapyflow/zapyflow/internal/metrics"
	"github.com/zapyflow/zapyflow/internal/publish"
	"github.com/zapyflow/zapyflow/internal/service"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

const acme = "acme"

var (
	ctx        = context.Background()
	everything = domain.Window{Before: math.MaxInt64, Limit: 100_000}
	admin      = auth.Admin()
	firstKey   = keyring.Generate()
)

// backend makes an empty database, and returns its path or URL.
type backend struct {
	name   string
	create func(t testing.TB) string
}

var (
	sqlite    = backend{"sqlite", func(t testing.TB) string { return filepath.Join(t.TempDir(), "a store?#.db") }}
	postgres  = backend{"postgres", pgtest.Database}
	pgbouncer = backend{"pgbouncer", func(t testing.TB) string {
		return pgtest.NewBouncer(t, pgtest.Database(t)).URL()
	}}
)

func connect(address string) (sqldb.DB, error) {
	if strings.HasPrefix(address, "postgres://") {
		return sqldb.OpenPostgres(ctx, address)
	}
	return sqldb.OpenSQLite(address)
}

func everywhere(t *testing.T, test func(*node)) { on(t, test, sqlite, postgres, pgbouncer) }

func on(t *testing.T, test func(*node), backends ...backend) {
	t.Parallel()
	for _, b := range backends {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			test(newNode(t, b.create(t)))
		})
	}
}

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// clock moves only when a test moves it.
type clock struct{ micros atomic.Int64 }

func (c *clock) now() time.Time          { return time.UnixMicro(c.micros.Load()).UTC() }
func (c *clock) advance(d time.Duration) { c.micros.Add(d.Microseconds()) }

// nodeFlags are a node's flags.
type nodeFlags struct {
	store.Options
	Policy       domain.Policy
	MaxEndpoints int
	Validate     domain.Validation
}

// node is the parts of one process with a running Publisher, and a test's shorthand for driving them.
// The shorthand works on one workspace, and fails the test on any error.
type node struct {
	*lease.Leaser
	*maintenance.Runner
	tester
	*clock
	address   string
	workspace string
	options   nodeFlags
	db        *watchedDB
	store     *store.Store
	publisher *publish.Publisher
	service   *service.Service
	totals    *activity.Totals
	handoff   *recordingHandoff
	pulls     *pull.Hub
	log       *lockedBuffer
}

func newNode(t tester, address string) *node {
	first := &node{tester: t, clock: &clock{}, address: address, workspace: acme}
	first.micros.Store(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC).UnixMicro())
	ring, _ := keyring.Parse([]string{firstKey})
	return first.start(nodeFlags{
		Options:      store.Options{Keyring: ring, Now: first.now},
		Policy:       domain.Policy{Schedule: domain.DefaultSchedule, DisableAfter: domain.DefaultDisableAfter},
		MaxEndpoints: domain.DefaultMaxEndpoints,
	}).in(acme)
}

// open opens a further store, and no more of a node.
func (n node) open(options nodeFlags) (*node, error) {
	db, err := connect(n.address)
	if err != nil {
		return nil, err
	}
	n.options, n.db = options, &watchedDB{DB: db}
	n.store, err = store.Open(ctx, n.db, options.Options)
	if err == nil {
		n.Cleanup(func() { n.store.Close() })
	}
	return &n, err
}

func (n *node) start(options nodeFlags) *node {
	n.Helper()
	n = try(n.open(options)).must(n)
	n.handoff = &recordingHandoff{}
	n.log = &lockedBuffer{}
	n.totals = activity.New(n.store)
	log := slog.New(slog.NewTextHandler(n.log, nil))
	n.Leaser = &lease.Leaser{Store: n.store, Length: time.Hour, Policy: options.Policy}
	n.Runner = maintenance.New(maintenance.Options{Store: n.store, Guard: anyURL{}, Totals: n.totals, Log: log})
	expressions := expression.NewProcessor(n.store.Presence)
	n.pulls = pull.New(pull.Options{
		Leaser: n.Leaser, Dispatch: noDispatch{}, Metrics: metrics.New(n.store, n.now), Log: log, Clock: n.now,
		Sign: func(*domain.Endpoint, domain.Message) map[string]string { return nil },
	})
	n.publisher = publish.New(publish.Options{
		Expressions: expressions,
		Store:       n.store, Handoff: n.handoff, Lease: time.Hour, Accepted: n.handoff.Accepted, Log: log,
		OnFanOut: func() {}, Pullers: n.pulls, OnRateLimited: func(domain.Limit) {},
		Validate: options.Validate, OnViolation: func() {}, OnBacklog: func([]domain.Lane) {},
	})
	n.service = service.New(service.Options{
		Store: n.store, Destinations: anyURL{}, Publisher: n.publisher, Totals: n.totals, OnChange: func() {},
		Expressions: expressions, Keys: auth.NewKeys(nil, nil, n.store),
		Settings: service.Settings{
			HeaderPrefix: "X-ZapyFlow", MaxEndpoints: options.MaxEndpoints, MaxEventBytes: domain.DefaultMaxEventBytes,
			DestinationTypes: domain.DestinationTypes,
		},
	})
	running, stop := context.WithCancel(ctx)
	n.Cleanup(stop)
	go n.publisher.Run(running)
	return n
}

// anyURL stands in for the destinations, since these tests call no URL.
type anyURL struct{ service.Destinations }

func (anyURL) CheckURL(_ context.Context, at domain.Location) (string, error) {
	return at.URL, nil
}

func (anyURL) CheckSettings(*domain.Endpoint) error { return nil }

// peer opens another node on the same database and clock.
func (n *node) peer(changes ...func(*nodeFlags)) *node {
	n.Helper()
	options := n.options
	for _, change := range changes {
		change(&options)
	}
	return n.start(options)
}

// peerAhead opens another node, whose clock is ahead.
func (n *node) peerAhead(by time.Duration) *node {
	n.Helper()
	return n.peer(func(o *nodeFlags) {
		o.Now = func() time.Time { return n.now().Add(by) }
	})
}

// in returns the same node working on another workspace, which it creates.
func (n node) in(workspace string) *node {
	n.Helper()
	n.workspace = workspace
	if workspace != domain.OperatorWorkspace {
		input := domain.WorkspaceInput{OwnerEmail: "owner@example.com"}
		_, _, err := n.service.PutWorkspace(ctx, admin, workspace, input)
		n.ok(err)
	}
	return &n
}

func (n *node) ok(err error) {
	n.Helper()
	if err != nil {
		n.Fatalf("unexpected error: %v", err)
	}
}

func (n *node) refused(err error, code domain.Code) {
	n.Helper()
	refusal, ok := err.(*domain.Error) //nolint:errorlint // a refusal must arrive unwrapped
	if !ok || refusal.Code != code {
		n.Fatalf("got error %v, want the code %s", err, code)
	}
}

func equal[T any](n *node, what string, got, want T) {
	n.Helper()
	if !reflect.DeepEqual(got, want) {
		n.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// outcome lets a call with two results be checked in one expression: try(f()).must(n).
type outcome[T any] struct {
	value T
	err   error
}

func try[T any](value T, err error) outcome[T] { return outcome[T]{value, err} }

func (o outcome[T]) must(n *node) T {
	n.Helper()
	n.ok(o.err)
	return o.value
}

func (n *node) eventually(what string, holds func() bool) {
	n.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			n.Fatalf("gave up waiting until %s", what)
		}
	}
}

// together runs work on several goroutines, and fails the test on the first error.
func (n *node) together(count int, work func(i int) error) {
	n.Helper()
	errs := make([]error, count)
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { errs[i] = work(i) })
	}
	group.Wait()
	n.ok(cmp.Or(errs...))
}

// count runs a query for what the store's methods do not show.
func (n *node) count(query string, args ...any) (count int) {
	n.Helper()
	n.ok(n.db.Read(ctx, func(q *sqldb.Session) error {
		q.Get(query, args...).Scan(&count)
		return nil
	}))
	return count
}

func (n *node) rows(table string) int {
	n.Helper()
	return n.count(`SELECT count(*) FROM zapyflow.` + table)
}

func (n *node) exec(statement string, args ...any) {
	n.Helper()
	n.ok(n.db.Write(ctx, func(tx *sqldb.Session) error {
		tx.Exec(statement, args...)
		return nil
	}))
}

func each[T, U any](items []T, part func(T) U) []U {
	parts := make([]U, len(items))
	for i, item := range items {
		parts[i] = part(item)
	}
	return parts
}

func words[T any](items []T, word func(T) string) string { return strings.Join(each(items, word), " ") }

func numbered(prefix string, count int) []string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = fmt.Sprintf("%s%04d", prefix, i)
	}
	return ids
}

func oldestFirst[T any](list domain.List[T]) []T {
	slices.Reverse(list.Items)
	return list.Items
}

func (n *node) ScanQueue(ctx context.Context) (lease.Scan, error) {
	return (&lease.Scanner{Store: n.store}).ScanQueue(ctx)
}
