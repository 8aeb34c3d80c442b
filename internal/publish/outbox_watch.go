package publish

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/zapyflow/zapyflow/internal/periodic"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

const (
	// The whole outbox is searched for workspaces every searchInterval. One that was found
	// is polled every pollInterval, until it has had nothing for pollTime.
	searchInterval = 200 * time.Millisecond
	pollInterval   = 10 * time.Millisecond
	pollTime       = 2 * time.Second

	// One query polls up to pollWorkspaces, for pollRows each. A workspace with more is then drained by itself.
	pollWorkspaces = 500
	pollRows       = 16
	// So is one that has had manyRows, until it has had none for manyRowsMemory. While any transaction stays open,
	// PostgreSQL keeps deleted rows in the index, and reading past them would slow the shared query.
	manyRows       = 5000
	manyRowsMemory = 10 * time.Minute
)

// outboxWatch notices events in the outbox. No workspace's drain waits for another's.
type outboxWatch struct {
	*outbox
	found      periodic.Signal
	drains     sync.WaitGroup
	failureLog rate.Sometimes

	mu      sync.Mutex
	watched map[string]*watchedWorkspace
	// polledBytes counts the bodies that polls have read and that are not stored yet.
	polledBytes int
}

type watchedWorkspace struct {
	rows     int
	seenAt   time.Time
	draining bool
}

// WatchOutbox accepts what is published through SQL, and operator events, until ctx ends. It needs Run.
func (p *Publisher) WatchOutbox(ctx context.Context) {
	w := &outboxWatch{
		outbox:     p.outbox,
		found:      periodic.NewSignal(),
		failureLog: rate.Sometimes{Interval: time.Minute},
		watched:    map[string]*watchedWorkspace{},
	}
	var tasks sync.WaitGroup
	for _, task := range []periodic.Task{
		{Doing: "search the outbox", Every: searchInterval, AtLatest: 2 * searchInterval, Step: w.search},
		{Doing: "poll the outbox", Every: pollInterval, AtLatest: pollInterval, Step: w.poll},
	} {
		tasks.Go(func() { task.Run(ctx, p.options.Log) })
	}
	tasks.Wait()
	w.drains.Wait()
}

// workspaces also keeps the state fresh, so that a publish on a quiet node can still expect it.
func (o *outbox) workspaces(ctx context.Context) ([]string, error) {
	return store.Get(ctx, o.store.Read, "searching the outbox", func(q *store.Session) ([]string, error) {
		o.publisher.lastState.noteFrom(q, settings.ReadState(q))
		return queue.OutboxWorkspaces(q), nil
	})
}

func (w *outboxWatch) search(ctx context.Context) (more bool, err error) {
	workspaces, err := w.workspaces(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, workspace := range workspaces {
		if w.watched[workspace] == nil {
			w.watched[workspace] = &watchedWorkspace{}
		}
		w.watched[workspace].seenAt = time.Now()
		w.found.Send()
	}
	return false, err
}

func (w *outboxWatch) poll(ctx context.Context) (more bool, err error) {
	ranges, bytes, active := w.plan(ctx)
	if !active {
		periodic.Pause(ctx, manyRowsMemory, w.found)
		return false, nil
	}
	if len(ranges) == 0 {
		return false, nil
	}
	rows, err := store.Get(ctx, w.store.Read, "polling the outbox", func(q *store.Session) ([]queue.OutboxRow, error) {
		// Small events come with the list, which saves a round trip.
		rows := rowsWithin(queue.ListOutbox(q, ranges, bytes/len(ranges)/pollRows), bytes)
		if slices.ContainsFunc(rows, func(row queue.OutboxRow) bool { return row.Event.Body == nil }) {
			rows = queue.ReadOutbox(q, rows)
		}
		return rows, nil
	})
	if err != nil {
		periodic.Pause(ctx, searchInterval, nil)
		return false, err
	}
	byWorkspace := map[string][]queue.OutboxRow{}
	for _, row := range rows {
		byWorkspace[row.WorkspaceID] = append(byWorkspace[row.WorkspaceID], row)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for workspace, polled := range byWorkspace {
		w.startDrain(ctx, workspace, polled)
	}
	return false, nil
}

// plan starts the drains that go by themselves, and says what the shared query is to read.
// Walking the map in its random order gives every workspace the same chance.
func (w *outboxWatch) plan(ctx context.Context) (ranges []queue.OutboxRange, bytes int, active bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for workspace, watched := range w.watched {
		quietFor := time.Since(watched.seenAt)
		active = active || watched.draining || quietFor < pollTime
		switch {
		case watched.draining:
		case quietFor >= pollTime:
			if watched.rows < manyRows || quietFor > manyRowsMemory {
				delete(w.watched, workspace)
			}
		case watched.rows >= manyRows:
			w.startDrain(ctx, workspace, nil)
		case len(ranges) < pollWorkspaces:
			ranges = append(ranges, queue.OutboxRange{WorkspaceID: workspace, UpTo: math.MaxInt64, Limit: pollRows})
		}
	}
	return ranges, min(drainBytes, 2*schema.ChunkBytes-w.polledBytes), active
}

// startDrain stores the rows that a poll found, and goes on alone if there may be more. It needs mu.
func (w *outboxWatch) startDrain(ctx context.Context, workspace string, polled []queue.OutboxRow) {
	watched := w.watched[workspace]
	watched.draining = true
	bytes := 0
	for _, row := range polled {
		bytes += row.Size
	}
	w.polledBytes += bytes
	w.drains.Go(func() {
		var err error
		count := len(polled)
		if count > 0 {
			err = w.submit(ctx, polled)
		}
		w.mu.Lock()
		w.polledBytes -= bytes
		w.mu.Unlock()
		if err == nil && (count == 0 || count == pollRows) {
			count, err = w.drainAlone(ctx, workspace, count)
		}
		if err != nil {
			w.logFailure(ctx, err)
			periodic.Pause(ctx, searchInterval, nil)
		}
		w.endDrain(watched, count)
	})
}

func (w *outboxWatch) drainAlone(ctx context.Context, workspace string, soFar int) (count int, err error) {
	startedAt := time.Now()
	count, err = w.catchUp(ctx, workspace)
	if count == 0 {
		// Finding nothing is slow only when there are deleted rows to read past.
		periodic.Pause(ctx, min(10*time.Since(startedAt), 2*searchInterval), nil)
	}
	return soFar + count, err
}

func (w *outboxWatch) endDrain(watched *watchedWorkspace, count int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	watched.draining = false
	watched.rows += count
	if count > 0 {
		watched.seenAt = time.Now()
	}
}

func (w *outboxWatch) logFailure(ctx context.Context, err error) {
	if ctx.Err() == nil && !errors.Is(err, errFanOutBehind) {
		w.failureLog.Do(func() { w.publisher.options.Log.Error("cannot drain the outbox; trying again", "error", err) })
	}
}
