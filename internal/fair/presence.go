package fair

import (
	"maps"
	"sync"
	"time"
)

// activeFor is how long after a small publish its workspace counts as active.
const activeFor = 2 * time.Second

// Presence knows whether anyone would feel it if one workspace's bulk work took the whole processor or the
// whole database. It is safe for concurrent use, and the zero value has seen nobody.
type Presence struct {
	// PullCrowd counts the small publishes that go to pull endpoints.
	PullCrowd Crowd

	mu sync.Mutex
	// latest and previous are of two different workspaces.
	latest, previous sighting
	// flooding holds when each workspace last published more than anyone could send at once.
	flooding map[string]time.Time
	commits  commitTimes

	makeTurns sync.Once
	turns     *Pool
}

type sighting struct {
	workspace string
	at        time.Time
}

// NoteSmallPublish notes work whose latency someone is likely to watch.
func (p *Presence) NoteSmallPublish(workspace string, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now.Sub(p.flooding[workspace]) < activeFor {
		return
	}
	if p.latest.workspace != workspace {
		p.previous = p.latest
	}
	p.latest = sighting{workspace, now}
}

// NoteFlood notes a workspace whose small publishes add up to bulk work. It waits for its own backlog,
// and would gain nothing if the node held back for it.
func (p *Presence) NoteFlood(workspace string, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.flooding == nil {
		p.flooding = map[string]time.Time{}
	}
	if _, known := p.flooding[workspace]; !known {
		maps.DeleteFunc(p.flooding, func(_ string, at time.Time) bool { return now.Sub(at) >= activeFor })
	}
	p.flooding[workspace] = now
	switch workspace {
	case p.latest.workspace:
		p.latest, p.previous = p.previous, sighting{}
	case p.previous.workspace:
		p.previous = sighting{}
	}
}

// AnyoneBut reports whether a workspace with another id than this one is active.
func (p *Presence) AnyoneBut(workspace string, now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	other := p.latest
	if other.workspace == workspace {
		other = p.previous
	}
	return now.Sub(other.at) < activeFor
}

// Anyone reports whether any workspace is active.
func (p *Presence) Anyone(now time.Time) bool { return p.AnyoneBut("", now) }
