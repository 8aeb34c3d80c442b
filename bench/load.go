package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

// load is a bounded amount of publishing.
type load struct {
	to                              *audience
	events, size, batch, publishers int
	// perSecond, if set, offers events on a timetable, however slowly they are accepted.
	perSecond int
	// until, if set, ends a load on a timetable early.
	until <-chan struct{}
	// withIDs makes publishing again after a 503 safe, at the cost of ids chosen by the caller.
	withIDs bool
}

func (l load) deliveries() int     { return l.events * l.to.fanOut }
func (l load) route(event int) int { return event / l.batch % l.to.routes }

// outcome is what one load measured.
type outcome struct {
	// elapsed runs from the first publish to the last arrival.
	elapsed time.Duration
	// Both rates are deliveries a second: overall, and up to when the last publish was accepted.
	rate, rateWhilePublishing float64
	latencies, publishWaits   []time.Duration
	refused                   int
}

// apply publishes the load and, unless its endpoints hang, waits for all of it to arrive.
func (t *trial) apply(l load) (o outcome) {
	ctx, hangUp := context.WithCancel(t.ctx)
	defer hangUp()
	t.loads++
	publishers := make([]*publisher, l.publishers)
	for i := range publishers {
		publishers[i] = newPublisher(l, t.loads)
		if !t.ok(publishers[i].dial(ctx)) {
			return o
		}
	}
	book := newLedger(l)
	t.receiver.ledgers.Store(t.loads, book)

	offered := make(chan int, l.events/l.batch+1)
	var running sync.WaitGroup
	for _, p := range publishers {
		running.Go(func() {
			for first := range offered {
				if !t.ok(p.publish(ctx, first)) {
					return
				}
			}
		})
	}
	events := book.offer(ctx, offered)
	running.Wait()
	o.rateWhilePublishing = float64(book.arrived.Load()) / time.Since(book.start).Seconds()
	for _, p := range publishers {
		o.publishWaits, o.refused = append(o.publishWaits, p.waits...), o.refused+p.refused
	}
	if l.to.manner == hanging {
		return o
	}

	book.expected = events * l.to.fanOut
	t.await(book)
	t.books = append(t.books, book)
	o.latencies, o.elapsed = book.latencies()
	o.rate = float64(len(o.latencies)) / o.elapsed.Seconds()
	return o
}

// offer hands out the first event of each request, and returns how many events that came to.
// An event's latency counts from here, so it includes any wait for a free publisher.
func (l *ledger) offer(ctx context.Context, offered chan<- int) (events int) {
	defer close(offered)
	for first := 0; first < l.events && ctx.Err() == nil; first += l.batch {
		if l.perSecond > 0 {
			time.Sleep(time.Duration(first)*time.Second/time.Duration(l.perSecond) - time.Since(l.start))
			l.offeredAt[first] = time.Since(l.start)
		}
		select {
		case <-l.until:
			return first
		default:
			offered <- first
		}
	}
	return l.events
}

// await gives up when nothing has arrived for too long.
func (t *trial) await(book *ledger) {
	for seen := int64(0); seen < int64(book.expected) && t.ok(nil); seen = book.arrived.Load() {
		if !wait.Until(t.patience, func() bool { return !t.ok(nil) || book.arrived.Load() > seen }) {
			t.ok(fmt.Errorf("nothing arrived for %s: %w", t.patience, book.check()))
		}
		time.Sleep(5 * time.Millisecond)
	}
}
