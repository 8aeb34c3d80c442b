package publish

import (
	"context"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/schema"
)

const (
	// drainBytes bounds one chunk of a workspace's events in the outbox.
	drainBytes = 1 << 20
	// drainChunks bounds the chunks that are in memory at once.
	drainChunks = 16
	// listRows is many chunks' worth, since each listing may have to read past all the rows deleted so far.
	listRows = 10 * schema.ChunkRows
	// Up to shortBacklog events go in chunks that are small publishes. As bulk they would wait their turn among all
	// large work, while more gathered behind them, and a workspace that had once fallen behind would stay there.
	shortBacklog                    = 256
	smallChunkRows, smallChunkBytes = 16, 256 << 10
)

// outbox feeds the group commit with what was committed through SQL, each workspace's events in their order.
// Rows are deleted as they are stored, so any number of nodes and goroutines may drain one workspace.
type outbox struct {
	publisher *Publisher
	store     *store.Store
	chunks    chan struct{}

	mu       sync.Mutex
	catchUps map[string]*catchUp
}

// catchUp lets the callers that wait for one workspace share the work.
type catchUp struct {
	callers int
	running chan struct{}
	// completeAsOf is when the latest pass that succeeded began. It needs running.
	completeAsOf time.Time
}

func newOutbox(p *Publisher) *outbox {
	return &outbox{
		publisher: p,
		store:     p.store,
		chunks:    make(chan struct{}, drainChunks),
		catchUps:  map[string]*catchUp{},
	}
}

// DrainOutbox accepts everything that had been committed to the outbox when it was called.
func (p *Publisher) DrainOutbox(ctx context.Context) error {
	workspaces, err := p.outbox.workspaces(ctx)
	for i := 0; err == nil && i < len(workspaces); i++ {
		_, err = p.outbox.catchUp(ctx, workspaces[i])
	}
	return err
}

// CatchUp accepts what a workspace had committed to the outbox when it was called.
func (p *Publisher) CatchUp(ctx context.Context, workspace string) error {
	ctx, cancel := context.WithTimeout(ctx, store.OperationTimeout)
	defer cancel()
	_, err := p.outbox.catchUp(ctx, workspace)
	return err
}

// catchUp accepts what a workspace had committed when it was called, and returns how many events it read.
func (o *outbox) catchUp(ctx context.Context, workspace string) (count int, err error) {
	calledAt := time.Now()
	shared, leave := o.join(workspace)
	defer leave()
	if err := acquire(ctx, shared.running); err != nil {
		return 0, err
	}
	defer func() { <-shared.running }()
	if shared.completeAsOf.After(calledAt) {
		return 0, nil
	}
	startedAt := time.Now()
	if count, err = o.drain(ctx, workspace); err == nil {
		shared.completeAsOf = startedAt
	}
	return count, err
}

func (o *outbox) join(workspace string) (shared *catchUp, leave func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	shared = o.catchUps[workspace]
	if shared == nil {
		shared = &catchUp{running: make(chan struct{}, 1)}
		o.catchUps[workspace] = shared
	}
	shared.callers++
	return shared, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		shared.callers--
		if shared.callers == 0 {
			delete(o.catchUps, workspace)
		}
	}
}

func acquire(ctx context.Context, places chan struct{}) error {
	select {
	case places <- struct{}{}:
		return nil
	case <-ctx.Done():
		return store.Failure("waiting for events published through SQL", ctx.Err())
	}
}

// drain makes one pass. Each listing starts from the first key, and shows a transaction whole or not at all.
// Going on from the last key would let the later events of one that commits meanwhile overtake its earlier ones.
func (o *outbox) drain(ctx context.Context, workspace string) (count int, err error) {
	wanted := queue.OutboxRange{WorkspaceID: workspace, Limit: listRows}
	err = o.store.Read(ctx, "looking into the outbox", func(q *store.Session) error {
		wanted.UpTo = queue.NewestInOutbox(q, workspace)
		return nil
	})
	for more := wanted.UpTo > 0; err == nil && more; {
		var chunks [][]queue.OutboxRow
		chunks, more, err = o.listChunks(ctx, wanted)
		for i := 0; err == nil && i < len(chunks); i++ {
			var read int
			read, err = o.drainChunk(ctx, chunks[i])
			count += read
		}
	}
	return count, err
}

// listChunks returns rows without their bodies, and whether the range may hold more.
func (o *outbox) listChunks(
	ctx context.Context, wanted queue.OutboxRange,
) (chunks [][]queue.OutboxRow, more bool, err error) {
	rows, err := store.Get(ctx, o.store.Read, "listing the outbox", func(q *store.Session) ([]queue.OutboxRow, error) {
		return queue.ListOutbox(q, []queue.OutboxRange{wanted}, 0), nil
	})
	return chunksOf(rows), len(rows) == wanted.Limit, err
}

func chunksOf(rows []queue.OutboxRow) (chunks [][]queue.OutboxRow) {
	most, bytes := schema.ChunkRows, drainBytes
	if len(rows) <= shortBacklog {
		most, bytes = smallChunkRows, smallChunkBytes
	}
	for len(rows) > 0 {
		chunk := rowsWithin(rows[:min(len(rows), most)], bytes)
		chunks = append(chunks, chunk)
		rows = rows[len(chunk):]
	}
	return chunks
}

func (o *outbox) drainChunk(ctx context.Context, listed []queue.OutboxRow) (count int, err error) {
	if err := acquire(ctx, o.chunks); err != nil {
		return 0, err
	}
	defer func() { <-o.chunks }()
	rows, err := store.Get(ctx, o.store.Read, "reading the outbox", func(q *store.Session) ([]queue.OutboxRow, error) {
		return queue.ReadOutbox(q, listed), nil
	})
	if len(rows) == 0 {
		return 0, err
	}
	return len(rows), o.submit(ctx, rows)
}

// rowsWithin returns the first rows, up to the one that uses the bytes up.
func rowsWithin(rows []queue.OutboxRow, bytes int) []queue.OutboxRow {
	count := 0
	for ; count < len(rows) && bytes > 0; count++ {
		bytes -= rows[count].Size
	}
	return rows[:count]
}

func (o *outbox) submit(ctx context.Context, rows []queue.OutboxRow) error {
	_, err := o.publisher.submit(ctx, requestOf(rows))
	return err
}

// requestOf takes rows of one workspace.
func requestOf(rows []queue.OutboxRow) request {
	r := request{workspace: rows[0].WorkspaceID}
	for _, row := range rows {
		r.events = append(r.events, row.Event)
		r.outboxKeys = append(r.outboxKeys, row.Key)
	}
	return r
}
