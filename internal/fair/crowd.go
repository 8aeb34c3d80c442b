package fair

import (
	"sync"
	"time"
)

// crowdSize is how many small publishes, waiting for their commits at once, show that the database sets their pace.
const crowdSize = 16

// Crowd counts the small publishes that wait for the database. It is safe for concurrent use.
type Crowd struct {
	mu      sync.Mutex
	waiting int
	// thinnedAt is when they last fell below the crowdSize.
	thinnedAt time.Time
}

// Join must be followed by Leave.
func (c *Crowd) Join() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting++
}

// Leave ends a wait.
func (c *Crowd) Leave() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == crowdSize {
		c.thinnedAt = time.Now()
	}
	c.waiting--
}

// SeenWithin reports whether there is a crowd, or was one that short a time ago.
func (c *Crowd) SeenWithin(span time.Duration) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.waiting >= crowdSize || time.Since(c.thinnedAt) < span
}
