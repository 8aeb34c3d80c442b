package pull

import (
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/periodic"
)

// waitingRoom holds a lane for each endpoint that is being pulled on this node, or just was.
type waitingRoom struct {
	mu    sync.Mutex
	lanes map[domain.Key]*lane
}

// with calls use under the lock, if the endpoint has a lane.
func (w *waitingRoom) with(endpoint domain.Key, use func(*lane)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if l := w.lanes[endpoint]; l != nil {
		use(l)
	}
}

// join returns the signal that wakes the lane's pullers, and whether the room was empty.
func (w *waitingRoom) join(puller domain.Puller, now time.Time) (wake periodic.Signal, wasEmpty bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	wasEmpty = len(w.lanes) == 0
	l := w.lanes[puller.Endpoint.Key]
	if l == nil {
		l = newLane()
		w.lanes[puller.Endpoint.Key] = l
	}
	l.join(puller, now)
	return l.wake, wasEmpty
}

func (w *waitingRoom) wake(lanes []domain.Lane) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, name := range lanes {
		if l := w.lanes[name.Endpoint]; l != nil {
			l.hasQueued = true
			l.wake.Send()
		}
	}
}

func (w *waitingRoom) wakeAt(endpoint domain.Key, at time.Time) {
	w.with(endpoint, func(l *lane) {
		if l.alarm == nil {
			l.alarm = time.AfterFunc(time.Until(at), l.wake.Send)
		} else {
			l.alarm.Reset(time.Until(at))
		}
	})
}

// sweep returns the jobs that nobody has come for, and forgets the lanes that are not pulled any more.
func (w *waitingRoom) sweep(now time.Time) (unwanted []domain.Job) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for endpoint, l := range w.lanes {
		if l.isDeserted(now) || l.isStale(now) {
			unwanted = append(unwanted, l.giveUp()...)
		}
		if l.isForgotten(now) {
			delete(w.lanes, endpoint)
		}
	}
	return unwanted
}

func (w *waitingRoom) isEmpty() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.lanes) == 0
}
