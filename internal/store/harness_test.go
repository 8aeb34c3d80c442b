package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

const acme = "acme"

var (
	ctx        = context.Background()
	everything = domain.Window{Before: math.MaxInt64, Limit: 100_000}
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
	pgbouncer = backend{"pgbouncer", func(t testing.TB) string { return pgtest.NewBouncer(t, pgtest.Database(t)).URL() }}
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

// node is a Store with a running Publisher, and a test's shorthand for driving it.
// The shorthand works on one workspace, and fails the test on any error.
type node struct {
	*Store
	tester
	*clock
	address   string
	workspace string
	publisher *Publisher
	sender    *recordingSender
}

func newNode(t tester, address string) *node {
	first := &node{tester: t, clock: &clock{}, address: address, workspace: acme}
	first.micros.Store(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC).UnixMicro())
	ring, _ := keyring.Parse([]string{firstKey})
	n := first.start(Options{Keyring: ring, Now: first.now, Schedule: domain.DefaultSchedule, DisableAfter: domain.DefaultDisableAfter, Lease: time.Hour})
	return n.in(acme)
}

func (n *node) open(options Options) (*Store, error) {
	db, err := connect(n.address)
	if err != nil {
		return nil, err
	}
	s, err := Open(ctx, db, options)
	if err == nil {
		n.Cleanup(func() { s.Close() })
	}
	return s, err
}

func (n node) start(options Options) *node {
	n.Helper()
	var err error
	n.Store, err = n.open(options)
	n.ok(err)
	n.sender = &recordingSender{}
	n.publisher = n.NewPublisher(n.sender, n.sender)
	running, stop := context.WithCancel(ctx)
	n.Cleanup(stop)
	go n.publisher.Run(running)
	return &n
}

// peer opens another node on the same database and clock.
func (n *node) peer(changes ...func(*Options)) *node {
	n.Helper()
	options := n.options
	for _, change := range changes {
		change(&options)
	}
	return n.start(options)
}

// in returns the same node working on another workspace, which it creates.
func (n node) in(workspace string) *node {
	n.Helper()
	n.workspace = workspace
	if workspace != domain.OperatorWorkspace {
		_, _, err := n.PutWorkspace(ctx, domain.Workspace{ID: workspace, OwnerEmail: "owner@example.com", Locale: domain.English})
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
	if refusal, ok := err.(*domain.Error); !ok || refusal.Code != code { //nolint:errorlint // a refusal must arrive unwrapped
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

// recordingSender takes as many jobs straight from a publish as it has room for.
type recordingSender struct {
	mu       sync.Mutex
	room     int
	started  []Job
	woken    []Lane
	accepted int
	rejected []domain.RejectedEvent
}

func (r *recordingSender) with(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (r *recordingSender) Reserve(*domain.Endpoint, int) (granted bool) {
	r.with(func() {
		if granted = r.room > 0; granted {
			r.room--
		}
	})
	return granted
}

func (r *recordingSender) Start(jobs []Job) {
	r.with(func() { r.started = append(r.started, jobs...) })
}
func (r *recordingSender) Cancel(jobs []Job)  { r.with(func() { r.room += len(jobs) }) }
func (r *recordingSender) Wake(lanes []Lane)  { r.with(func() { r.woken = append(r.woken, lanes...) }) }
func (r *recordingSender) Accepted(count int) { r.with(func() { r.accepted += count }) }
func (r *recordingSender) Rejected(event domain.RejectedEvent) {
	r.with(func() { r.rejected = append(r.rejected, event) })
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
