package webhook

import (
	"container/list"
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/egress"
)

const (
	idleTimeout = 30 * time.Second
	// sweepInterval is the least time between two searches for connections past idleTimeout.
	sweepInterval = time.Second
)

// pool bounds the idle connections of all identities together.
//
// When more receivers take turns than it has room for, closing the least recently used connection would always close
// the one that is needed next. So most of the room is for residents, which a new connection joins only while there is
// a vacancy. Otherwise it waits among the newcomers, and replaces the longest idle resident once it is reused.
type pool struct {
	most, mostResidents int

	mu sync.Mutex
	// Both lists hold idle connections, the longest idle first.
	residents, newcomers list.List
	// residentCount includes those in use, which keep their place.
	residentCount int
	sweepIsDue    bool
}

func newPool(most int) *pool {
	const newcomersShare = 8
	return &pool{most: most, mostResidents: most - max(most/newcomersShare, 1)}
}

// idleConnections is one identity's part of a pool, whose lock guards it.
type idleConnections struct {
	pool *pool
	// byOrigin has the longest idle first.
	byOrigin map[egress.Origin][]*connection
	waiting  map[egress.Origin][]chan *connection
}

func (p *pool) forIdentity() *idleConnections {
	return &idleConnections{p, map[egress.Origin][]*connection{}, map[egress.Origin][]chan *connection{}}
}

// connection belongs to one request at a time, which ends its use with release or discard.
type connection struct {
	net.Conn
	owner  *idleConnections
	origin egress.Origin

	reused, resident bool
	idleSince        time.Time
	place            *list.Element
}

// take returns the connection that was used last, so that those which are not needed run out. It may return nil.
func (i *idleConnections) take(origin egress.Origin) *connection {
	i.pool.mu.Lock()
	defer i.pool.mu.Unlock()
	return i.takeLocked(origin)
}

func (i *idleConnections) takeLocked(origin egress.Origin) *connection {
	idle := i.byOrigin[origin]
	if len(idle) == 0 {
		return nil
	}
	conn := idle[len(idle)-1]
	i.pool.remove(conn)
	conn.reused = true
	return conn
}

// await is take, but waits for a connection to be released until ctx ends.
func (i *idleConnections) await(ctx context.Context, origin egress.Origin) *connection {
	handed := make(chan *connection, 1)
	i.pool.mu.Lock()
	if conn := i.takeLocked(origin); conn != nil {
		handed <- conn
	} else {
		i.waiting[origin] = append(i.waiting[origin], handed)
	}
	i.pool.mu.Unlock()
	stop := context.AfterFunc(ctx, func() {
		i.pool.mu.Lock()
		defer i.pool.mu.Unlock()
		if removeFrom(i.waiting, origin, handed) {
			close(handed)
		}
	})
	defer stop()
	return <-handed
}

// release offers the connection to the next request.
func (c *connection) release() {
	p := c.owner.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if waiting := c.owner.waiting[c.origin]; len(waiting) > 0 {
		c.reused = true
		waiting[0] <- c
		removeFrom(c.owner.waiting, c.origin, waiting[0])
		return
	}
	if !c.resident && c.reused && p.residentCount == p.mostResidents && p.residents.Len() > 0 {
		p.evict(longestIdle(&p.residents))
	}
	if !c.resident && p.residentCount < p.mostResidents {
		c.resident = true
		p.residentCount++
	}
	c.idleSince, c.place = time.Now(), p.listOf(c).PushBack(c)
	c.owner.byOrigin[c.origin] = append(c.owner.byOrigin[c.origin], c)
	if p.residents.Len()+p.newcomers.Len() > p.most {
		p.evict(longestIdle(&p.newcomers))
	}
	if !p.sweepIsDue {
		p.sweepIsDue = true
		time.AfterFunc(idleTimeout, p.sweep)
	}
}

// discard closes a connection that is in use.
func (c *connection) discard() {
	c.owner.pool.mu.Lock()
	defer c.owner.pool.mu.Unlock()
	c.owner.pool.close(c)
}

// interrupt ends any read or write. It may be called from any goroutine.
func (c *connection) interrupt() { egress.Socket(c.Conn).Close() }

func (p *pool) listOf(conn *connection) *list.List {
	if conn.resident {
		return &p.residents
	}
	return &p.newcomers
}

func longestIdle(idle *list.List) *connection { return idle.Front().Value.(*connection) }

func (p *pool) remove(conn *connection) {
	p.listOf(conn).Remove(conn.place)
	removeFrom(conn.owner.byOrigin, conn.origin, conn)
}

func (p *pool) evict(conn *connection) {
	p.remove(conn)
	p.close(conn)
}

func (p *pool) close(conn *connection) {
	if conn.resident {
		p.residentCount--
	}
	// Closing a TLS connection writes to it, and so may wait.
	go conn.Close()
}

func (p *pool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	next := idleTimeout
	for _, idle := range []*list.List{&p.residents, &p.newcomers} {
		for idle.Len() > 0 {
			conn := longestIdle(idle)
			if left := idleTimeout - time.Since(conn.idleSince); left > 0 {
				next = min(next, left)
				break
			}
			p.evict(conn)
		}
	}
	if p.sweepIsDue = p.residents.Len()+p.newcomers.Len() > 0; p.sweepIsDue {
		time.AfterFunc(max(next, sweepInterval), p.sweep)
	}
}

func (p *pool) closeIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, idle := range []*list.List{&p.residents, &p.newcomers} {
		for idle.Len() > 0 {
			p.evict(longestIdle(idle))
		}
	}
}

func (i *idleConnections) closeAll() {
	i.pool.mu.Lock()
	defer i.pool.mu.Unlock()
	for origin := range i.byOrigin {
		for len(i.byOrigin[origin]) > 0 {
			i.pool.evict(i.byOrigin[origin][0])
		}
	}
}

// removeFrom reports whether the item was there. It searches from the end, where a connection is taken.
func removeFrom[T comparable](all map[egress.Origin][]T, origin egress.Origin, item T) bool {
	items := all[origin]
	for at, found := range slices.Backward(items) {
		if found != item {
			continue
		}
		if len(items) == 1 {
			delete(all, origin)
		} else {
			all[origin] = slices.Delete(items, at, at+1)
		}
		return true
	}
	return false
}
