package pull

import (
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/fair"
	"github.com/zapyflow/zapyflow/internal/periodic"
)

const (
	// longestGathering is as long as dispatch gathers the results of its requests.
	longestGathering = 100 * time.Millisecond
	// lull is how long without a crowd of publishers ends a gathering, and lullPoll how often that is looked for.
	lull     = 10 * time.Millisecond
	lullPoll = 5 * time.Millisecond
)

// gathering is a wait that all who join it leave together, so that they share their transactions afterwards.
type gathering struct {
	crowd *fair.Crowd

	mu sync.Mutex
	// ended is nil between two waits.
	ended chan struct{}
}

// join returns a channel that is closed when publishers no longer crowd the database, or after longestGathering.
func (g *gathering) join() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ended == nil {
		g.ended = make(chan struct{})
		go g.last()
	}
	return g.ended
}

func (g *gathering) last() {
	end := time.Now().Add(longestGathering)
	for now := time.Now(); now.Before(end) && g.crowd.SeenWithin(lull); now = time.Now() {
		time.Sleep(min(lullPoll, end.Sub(now)))
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	close(g.ended)
	g.ended = nil
}

// gather holds an acknowledgement back while publishers crowd the database and its lane fills. A puller that asks
// again at once would get one message at a time, and cost more than the publishes do.
func (h *Hub) gather(endpoint domain.Key) {
	var gathered periodic.Signal
	h.waiting.with(endpoint, func(l *lane) {
		if l.gainsByGathering() {
			l.gathered.Clear()
			gathered = l.gathered
		}
	})
	if gathered != nil {
		select {
		case <-gathered:
		case <-h.gathering.join():
		}
	}
}
