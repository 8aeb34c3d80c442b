package fair

import (
	"maps"
	"sync"
	"time"
)

const (
	// crowdSize is how many publishes, waiting for their commits at once, show that the database sets their pace.
	crowdSize = 16
	// crowdMemory spans the moments in which those publishers are between two requests.
	crowdMemory = time.Second
)

// Crowd counts publishes that wait for the database. It is safe for concurrent use, and the zero value is empty.
type Crowd struct {
	mu      sync.Mutex
	total   int
	waiting map[string]int
	// These say when the count last fell below the crowdSize: of publishes, of workspaces, and of each one's own.
	totalFellAt, workspacesFellAt time.Time
	ownFellAt                     map[string]time.Time
}

// Join must be followed by Leave.
func (c *Crowd) Join(workspace string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == nil {
		c.waiting, c.ownFellAt = map[string]int{}, map[string]time.Time{}
	}
	c.total++
	c.waiting[workspace]++
}

// Leave ends a wait.
func (c *Crowd) Leave(workspace string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.total == crowdSize {
		c.totalFellAt = time.Now()
	}
	if c.waiting[workspace] == crowdSize {
		maps.DeleteFunc(c.ownFellAt, func(_ string, at time.Time) bool { return time.Since(at) >= crowdMemory })
		c.ownFellAt[workspace] = time.Now()
	}
	c.total--
	if c.waiting[workspace]--; c.waiting[workspace] == 0 {
		if len(c.waiting) == crowdSize {
			c.workspacesFellAt = time.Now()
		}
		delete(c.waiting, workspace)
	}
}

// SeenWithin reports whether there is a crowd, or was one that short a time ago, whoever made it.
func (c *Crowd) SeenWithin(span time.Duration) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total >= crowdSize || time.Since(c.totalFellAt) < span
}

// Includes reports whether there has just been a crowd of the workspace's own, or one of many workspaces.
// So a few others cannot make it true, however much they publish.
func (c *Crowd) Includes(workspace string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.waiting) >= crowdSize || time.Since(c.workspacesFellAt) < crowdMemory ||
		c.waiting[workspace] >= crowdSize || time.Since(c.ownFellAt[workspace]) < crowdMemory
}
