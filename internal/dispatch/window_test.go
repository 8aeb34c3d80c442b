package dispatch

import (
	"testing"
	"time"
)

const slowAnswer = 300 * time.Millisecond

// serveAtOnce runs a receiver that takes slowAnswer for up to that many requests, and queues the rest.
func (s *simulation) serveAtOnce(r *receiver, requests int, length time.Duration) {
	for range length / tick {
		r.takes = max(slowAnswer, slowAnswer*time.Duration(s.lanes[r.endpoint.Key].window.size)/time.Duration(requests))
		s.run(tick)
	}
}

func TestWindowGrowsWhileAnswersStayAsFastAndNarrowsWhenTheySlow(t *testing.T) {
	s := simulate(testSlots)
	r := s.add(1, slowAnswer)
	s.publish(r, 100_000)
	if s.serveAtOnce(r, testSlots, 10*time.Second); r.peak != testSlots/4 {
		t.Errorf("a receiver that keeps up had %d at once, want %d", r.peak, testSlots/4)
	}

	const capacity = 200
	s.serveAtOnce(r, capacity, 15*time.Second)
	if size := s.lanes[r.endpoint.Key].window.size; size < capacity || size > capacity*3/2 {
		t.Errorf("a receiver that serves %d at once has a window of %d", capacity, size)
	}
}

func TestWindowStaysNearItsUsualSizeForAReceiverThatOnlyQueues(t *testing.T) {
	s := simulate(testSlots)
	r := s.add(1, slowAnswer)
	s.publish(r, 10_000)
	if s.serveAtOnce(r, firstWindow, time.Minute); r.peak < usualWindow || r.peak > usualWindow*3/2 {
		t.Errorf("it had %d at once", r.peak)
	}
}

func TestWindowMakesRoomForARateLimitHoweverSlowTheAnswers(t *testing.T) {
	s := simulate(testSlots)
	r := s.add(1, slowAnswer)
	r.endpoint.RateLimit = 1000
	s.publish(r, 10_000)
	if s.serveAtOnce(r, usualWindow, 20*time.Second); r.peak != testSlots/4 {
		t.Errorf("it had %d at once, want %d", r.peak, testSlots/4)
	}
}
