package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/zapyflow/zapyflow/internal/testkit/brokertest"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

// load is a bounded amount of publishing.
type load struct {
	to                              *endpointSet
	events, size, batch, publishers int
	// perSecond, if set, offers events on a timetable, however slowly they are accepted.
	perSecond int
	// until, if set, ends a load on a timetable early.
	until <-chan struct{}
	// withIDs makes publishing again after a 503 safe, at the cost of ids chosen by the caller.
	withIDs bool
	// dense fills bodies with small objects, which cost the most to parse, in place of one string.
	dense bool
	// orders makes the bodies realistic JSON of orderSize.
	orders bool
	// withTags gives each event three.
	withTags bool
	// drawRoutes, if set, gives each event's route anew whenever the load is applied. Otherwise routes take turns.
	drawRoutes func() []int
	routes     []int
	// source, if set, takes the events in place of the API.
	source *brokertest.Queue
	// database, if set, takes them through SQL.
	database *pgxpool.Pool
	// nodes, if set, are the URLs that the publishers are spread over.
	nodes []string
	// asBacklog stores every event while sending is paused. The rate then counts from the end of the pause.
	asBacklog bool
}

func (l load) deliveries() int { return l.events * l.to.fanOut }

func (l load) route(event int) int {
	if l.drawRoutes != nil {
		return l.routes[event]
	}
	return event / l.batch % l.to.routes
}

// dueAt counts from the start of the load. Without a timetable, every event is due at once.
func (l load) dueAt(event int) time.Duration {
	if l.perSecond == 0 {
		return 0
	}
	return time.Duration(event) * time.Second / time.Duration(l.perSecond)
}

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
func (m *measurement) apply(l load) (o outcome) {
	ctx, hangUp := context.WithCancel(m.ctx)
	defer hangUp()
	m.loads++
	if l.drawRoutes != nil {
		l.routes = l.drawRoutes()
	}
	var refusals atomic.Int64
	publishers := make([]*publisher, l.publishers)
	for i := range publishers {
		publishers[i] = newPublisher(l, m.loads, &refusals)
		if len(l.nodes) > 0 {
			publishers[i].url = l.nodes[i%len(l.nodes)]
		}
		if !m.ok(publishers[i].dial(ctx)) {
			return o
		}
	}
	arrivals := newArrivalLog(l)
	m.receiver.arrivalLogs.Store(m.loads, arrivals)

	if l.asBacklog && m.ok(nil) {
		m.ok(l.to.sender.Pause())
	}
	offered := make(chan int, l.events/l.batch+1)
	var running sync.WaitGroup
	for _, p := range publishers {
		running.Go(func() {
			for first := range offered {
				if !m.ok(p.publish(ctx, first)) {
					return
				}
			}
		})
	}
	events := arrivals.offer(ctx, offered)
	running.Wait()
	o.rateWhilePublishing = float64(arrivals.arrived.Load()) / time.Since(arrivals.start).Seconds()
	o.refused = int(refusals.Load())
	for _, p := range publishers {
		o.publishWaits = append(o.publishWaits, p.waits...)
	}
	if l.to.behaviour == hanging {
		return o
	}

	var pausedFor time.Duration
	if l.asBacklog && m.ok(nil) {
		pausedFor = time.Since(arrivals.start)
		m.ok(l.to.sender.Unpause())
	}
	arrivals.expected = events * l.to.fanOut
	m.await(arrivals)
	m.arrivalLogs = append(m.arrivalLogs, arrivals)
	o.latencies, o.elapsed = arrivals.latencies()
	o.rate = float64(len(o.latencies)) / (o.elapsed - pausedFor).Seconds()
	return o
}

// offer hands out the first event of each request, and returns how many events that came to.
// An event's latency counts from here, so it includes any wait for a free publisher.
func (l *arrivalLog) offer(ctx context.Context, offered chan<- int) (events int) {
	defer close(offered)
	for first := 0; first < l.events && ctx.Err() == nil; first += l.batch {
		if l.perSecond > 0 {
			time.Sleep(l.dueAt(first) - time.Since(l.start))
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
func (m *measurement) await(arrivals *arrivalLog) {
	for seen := int64(0); seen < int64(arrivals.expected) && m.ok(nil); seen = arrivals.arrived.Load() {
		if !wait.Until(m.stallLimit, func() bool { return !m.ok(nil) || arrivals.arrived.Load() > seen }) {
			m.ok(fmt.Errorf("nothing arrived for %s: %w", m.stallLimit, arrivals.check()))
		}
		time.Sleep(5 * time.Millisecond)
	}
}
