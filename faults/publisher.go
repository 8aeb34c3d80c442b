package main

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

const (
	publishers = 8
	// Each publisher has its own ordering keys, so the order of each key is known.
	keysPerPublisher = 8
	labelledOneIn    = 10
)

// submission is the events from first on, as they stand in the ledger.
type submission struct {
	way   *way
	first int
	plans []plan
	keys  []uint16
}

// publish goes on until every event is acknowledged. Half of its requests hold a single event.
func (r *run) publish(ctx context.Context, publisher int) error {
	random := rand.New(rand.NewPCG(r.Seed, uint64(publisher)+1))
	api := impatientClient(r.nodes[0].Key)
	defer api.HTTP.CloseIdleConnections()
	for {
		size := 1 + random.IntN(2)*random.IntN(r.largestBatch())
		if err := r.pace.WaitN(ctx, size); err != nil {
			return err
		}
		workspace := random.IntN(workspaces)
		next := r.submit(publisher, workspace, size)
		if next.first == r.Events {
			return nil
		}
		if len(next.plans) == 0 {
			pause(ctx, 50*time.Millisecond)
			continue
		}
		batch := make([]client.Publication, len(next.plans))
		for i, p := range next.plans {
			batch[i] = r.publication(next.first+i, p, next.keys[i])
		}
		err := r.persist(ctx, func(node *client.Client) error {
			api.SetURL(node.URL())
			err := next.way.send(ctx, api.Workspace(workspaceID(workspace)), batch)
			if err != nil {
				r.ledger.count(refusedPublishes, 1)
			}
			return err
		})
		if err != nil {
			return err
		}
		r.acknowledge(next)
	}
}

func (r *run) largestBatch() int { return min(1+r.eventsPerFault()/50, 200) }

// room is how many events may be submitted now, and needs the ledger's lock.
// Waiting for the backlog and the audit keeps memory and disk bounded, and the audit ahead of retention.
func (r *run) room() int {
	l := r.ledger
	backlog := max(r.eventsPerFault(), 2000)
	// The load goes on while the nodes hold back what they send, which leaves the processor free for it.
	if time.Now().Unix() < r.slowUntil.Load() {
		backlog *= 5
	}
	if l.unseen > backlog || time.Since(l.auditedTo) > r.Retention*2/3 {
		return 0
	}
	return int(r.released.Load()) - len(l.Events)
}

// chooseWay needs the ledger's lock.
func (r *run) chooseWay(first int, modern bool) *way {
	for _, w := range r.ways {
		if first >= w.next && (modern || !w.modern) && first+w.size <= r.Events {
			w.next = first + w.every
			return w
		}
	}
	return r.usualWay()
}

// submit enters the next events into the ledger, as far as there is room.
func (r *run) submit(publisher, workspace, size int) (next submission) {
	l, modern := r.ledger, r.isModern()
	l.update(func(now history.Tick) {
		next.first = len(l.Events)
		if size = min(size, r.room(), r.Events-next.first); size <= 0 {
			return
		}
		w, at := r.chooseWay(next.first, modern), time.Now().UnixMilli()
		for number := next.first; number < next.first+cmp.Or(w.size, size); number++ {
			p := plan{
				route:       route{cmp.Or(w.kind, r.kind(number, modern)), uint8(workspace), number%2 == 0},
				submittedMS: at, deferred: w.deferred,
				labelled: modern && r.dice(number, throwLabel)%labelledOneIn == 0,
			}
			key := uint16((w.keys*publishers+publisher)*keysPerPublisher + number%keysPerPublisher)
			l.add(history.Event{Submitted: now, OrderingKey: key, Redeliverable: w.redelivers}, p)
			next.way, next.plans, next.keys = w, append(next.plans, p), append(next.keys, key)
		}
	})
	return next
}

func (r *run) acknowledge(sent submission) {
	l := r.ledger
	l.update(func(history.Tick) {
		got := time.Now()
		for i, p := range sent.plans {
			l.Events[sent.first+i].Acknowledged = true
			l.receipts = append(l.receipts, receipt{sent.first + i, got, p.submitted()})
			if p.labelled {
				l.done[labelledEvents]++
			}
		}
		l.acknowledged += len(sent.plans)
		l.done[sent.way.name] += len(sent.plans)
	})
}
