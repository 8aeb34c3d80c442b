package integration

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/dispatch/pull"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// recordingHandoff takes as many jobs straight from a publish as it has room for.
type recordingHandoff struct {
	mu       sync.Mutex
	room     int
	started  []domain.Job
	woken    []domain.Lane
	accepted int
}

func (r *recordingHandoff) with(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (r *recordingHandoff) Reserve(*domain.Endpoint, *domain.Event) (granted bool) {
	r.with(func() {
		granted = r.room > 0
		r.room = max(r.room-1, 0)
	})
	return granted
}

func (r *recordingHandoff) Start(jobs []domain.Job) {
	r.with(func() { r.started = append(r.started, jobs...) })
}

func (r *recordingHandoff) Wake(lanes []domain.Lane) {
	r.with(func() { r.woken = append(r.woken, lanes...) })
}

func (r *recordingHandoff) Cancel(jobs []domain.Job) { r.with(func() { r.room += len(jobs) }) }
func (r *recordingHandoff) Accepted(count int)       { r.with(func() { r.accepted += count }) }

// noDispatch serves pull endpoints that have no transformation.
type noDispatch struct{ pull.Dispatch }

func (noDispatch) Observe(*domain.Result) {}
func (noDispatch) Report(lease.Recorded)  {}

// lockedBuffer takes a node's log.
type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) count(text string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Count(b.text.String(), text)
}

// watchedDB runs every session through a test's own function, once it has one. Reads then run in a transaction.
type watchedDB struct {
	sqldb.DB
	watch atomic.Pointer[watchFunc]
}

type watchFunc func(s *sqldb.Session, work func())

func (w *watchedDB) watchWith(watch watchFunc) { w.watch.Store(&watch) }

func (w *watchedDB) watched(work func(*sqldb.Session) error) func(*sqldb.Session) error {
	watch := w.watch.Load()
	if watch == nil {
		return work
	}
	return func(s *sqldb.Session) (err error) {
		(*watch)(s, func() { err = work(s) })
		return err
	}
}

func (w *watchedDB) Read(ctx context.Context, work func(*sqldb.Session) error) error {
	if w.watch.Load() == nil {
		return w.DB.Read(ctx, work)
	}
	return w.WriteUnconfirmed(ctx, work)
}

func (w *watchedDB) Write(ctx context.Context, work func(*sqldb.Session) error) error {
	return w.DB.Write(ctx, w.watched(work))
}

func (w *watchedDB) WriteUnconfirmed(ctx context.Context, work func(*sqldb.Session) error) error {
	return w.DB.WriteUnconfirmed(ctx, w.watched(work))
}
