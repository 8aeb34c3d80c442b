package webhook

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zapyflow/zapyflow/internal/egress"
)

// poolRig plays requests on connections that only count themselves, in synctest's time.
type poolRig struct {
	*pool
	identity *idleConnections
	origins  []egress.Origin
	open     atomic.Int64
}

type countedConn struct {
	net.Conn
	open *atomic.Int64
}

func (c countedConn) Close() error {
	c.open.Add(-1)
	return nil
}

func withPool(t *testing.T, most int, test func(*testing.T, *poolRig)) {
	p := &poolRig{pool: newPool(most)}
	p.identity = p.forIdentity()
	dialer := egress.NewDialer(egress.Options{Guard: loopbackGuard("")})
	for port := range 200 {
		route, err := dialer.Route(t.Context(), fmt.Sprint("http://127.0.0.1:", port+1))
		if err != nil {
			t.Fatal(err)
		}
		p.origins = append(p.origins, route.Origin())
	}
	synctest.Test(t, func(t *testing.T) { test(t, p) })
}

func (p *poolRig) connect(receiver int) *connection {
	if conn := p.identity.take(p.origins[receiver]); conn != nil {
		return conn
	}
	p.open.Add(1)
	return &connection{Conn: countedConn{open: &p.open}, owner: p.identity, origin: p.origins[receiver]}
}

// send makes one request to each receiver, and counts those that found a connection.
func (p *poolRig) send(from, to int) (reused int) {
	for receiver := from; receiver < to; receiver++ {
		conn := p.connect(receiver)
		if conn.reused {
			reused++
		}
		conn.release()
	}
	return reused
}

func (p *poolRig) wantOpen(t *testing.T, want int64) {
	t.Helper()
	synctest.Wait()
	if got := p.open.Load(); got != want {
		t.Errorf("%d connections are open, want %d", got, want)
	}
}

func TestFullPoolStillServesReceiversThatTakeTurns(t *testing.T) {
	withPool(t, 64, func(t *testing.T, p *poolRig) {
		p.send(0, 190)
		for range 3 {
			if reused := p.send(0, 190); reused != p.mostResidents {
				t.Errorf("%d requests found a connection, want %d", reused, p.mostResidents)
			}
			p.wantOpen(t, 64)
		}
		// A receiver that becomes busy gets a place, and keeps it through a round of all the others.
		if reused := p.send(199, 200) + p.send(199, 200) + p.send(100, 190) + p.send(199, 200); reused != 2 {
			t.Errorf("the busy receiver reused %d connections", reused)
		}
		p.wantOpen(t, 64)
		p.closeIdle()
		p.wantOpen(t, 0)
		if p.residentCount != 0 || len(p.identity.byOrigin) != 0 {
			t.Errorf("%d residents and %d origins are left", p.residentCount, len(p.identity.byOrigin))
		}
	})
}

func TestSmallestPoolKeepsOneConnection(t *testing.T) {
	withPool(t, 1, func(t *testing.T, p *poolRig) {
		if reused := p.send(0, 3) + p.send(2, 3) + p.send(2, 3); reused != 2 {
			t.Errorf("%d requests found a connection", reused)
		}
		p.wantOpen(t, 1)
	})
}

func TestIdleConnectionsRunOut(t *testing.T) {
	withPool(t, 8, func(t *testing.T, p *poolRig) {
		for range 2 {
			p.send(0, 8)
			time.Sleep(idleTimeout - time.Second)
			p.wantOpen(t, 8)
			p.send(0, 1)
			inUse := p.connect(1)
			time.Sleep(time.Second)
			p.wantOpen(t, 2)
			time.Sleep(idleTimeout)
			p.wantOpen(t, 1)
			inUse.discard()
		}
	})
}

func TestWaitForAConnectionEndsWithItsContext(t *testing.T) {
	withPool(t, 8, func(t *testing.T, p *poolRig) {
		conn := p.connect(0)
		time.AfterFunc(time.Second, conn.release)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		first, second := p.identity.await(ctx, p.origins[0]), p.identity.await(ctx, p.origins[0])
		if first != conn || second != nil || len(p.identity.waiting) != 0 {
			t.Errorf("got %v and %v, and %d still wait", first, second, len(p.identity.waiting))
		}
	})
}

func TestIdentityClosesOnlyItsOwnConnections(t *testing.T) {
	withPool(t, 8, func(t *testing.T, p *poolRig) {
		p.send(0, 2)
		p.identity = p.forIdentity()
		if reused := p.send(0, 3); reused != 0 {
			t.Errorf("%d connections of another identity were used", reused)
		}
		p.identity.closeAll()
		p.wantOpen(t, 2)
	})
}
