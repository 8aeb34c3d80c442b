package dispatch

import (
	"slices"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
)

func TestHealthyLaneNeverWaitsInAStorm(t *testing.T) {
	s := simulate(testSlots)
	good := s.add(1, tick)
	s.publish(good, 1)
	s.run(tick)
	hanging := s.addHanging(1000, 0, 1024)
	for range 50 {
		if sent := s.publish(good, 8); sent != 8 {
			t.Fatalf("only %d of 8 went at once", sent)
		}
		s.run(500 * time.Millisecond)
		if len(s.requests) > testSlots/4 {
			t.Fatalf("hanging receivers hold %d slots", len(s.requests))
		}
	}
	for _, r := range hanging {
		if r.started < 2 {
			t.Fatalf("a hanging receiver got %d requests in two and a half timeouts", r.started)
		}
	}
}

func TestUntriedLaneGoesAheadOfSuspects(t *testing.T) {
	for _, size := range []int{1024, 1 << 20} {
		s := simulate(testSlots)
		s.addHanging(20, 0, size)
		s.addHanging(1100, 0, 1024)
		s.run(time.Second)
		newcomer := s.add(1, tick)
		newcomer.size = size
		if sent := s.publish(newcomer, 30); sent != 1 {
			t.Errorf("size %d: %d requests went at once, want only the first", size, sent)
		}
		if s.run(10 * tick); newcomer.started != 30 {
			t.Errorf("size %d: %d of 30 were sent after the first answer", size, newcomer.started)
		}
	}
}

func TestSuspectsTakeTurnsByWorkspace(t *testing.T) {
	s := simulate(64)
	crowd, loner := s.addHanging(40, 1, 1024), s.addHanging(1, 2, 1024)[0]
	loner.endpoint.MaxConcurrency = 16
	s.run(10 * testTimeout)
	crowdExtra := 0
	for _, r := range crowd {
		crowdExtra += r.started - 1
	}
	// The loner's window shrinks to 4 of the 16 slots. In turn by endpoint it would get a fortieth.
	if loner.started < crowdExtra/4 {
		t.Errorf("the workspace with one endpoint got %d requests, the one with 40 got %d", loner.started, crowdExtra)
	}
}

func TestWindowGrowsToItsCeiling(t *testing.T) {
	for limit, peak := range map[int]int{3: 3, 200: 200, domain.MaxConcurrencyLimit: testSlots / 4} {
		s := simulate(testSlots)
		r := s.add(1, time.Second)
		r.endpoint.MaxConcurrency = limit
		s.publish(r, 5000)
		if s.run(5 * time.Second); r.peak != peak {
			t.Errorf("max_concurrency %d: %d at once, want %d", limit, r.peak, peak)
		}
	}
}

func TestBurstToANewSlowReceiverTakesFiveRounds(t *testing.T) {
	s := simulate(testSlots)
	r := s.add(1, time.Second)
	s.publish(r, 200)
	if s.run(4*time.Second + 2*tick); r.started != 200 {
		t.Errorf("%d of 200 were sent", r.started)
	}
}

func TestWindowHalvesOncePerRoundOfOverload(t *testing.T) {
	start := time.Unix(1e9, 0)
	for _, c := range []struct {
		status int
		reason domain.Reason
		want   []int
	}{
		{429, domain.ReasonRateLimited, []int{32, 16, 8, 4, 4}},
		{503, domain.ReasonServerError, []int{32, 16, 8, 4, 4}},
		{0, domain.ReasonTimeout, []int{32, 16, 8, 4, 4}},
		{500, domain.ReasonServerError, []int{64, 64, 64, 64, 64}},
	} {
		l := lane{window: window{size: usualWindow}}
		var windows []int
		for round := range c.want {
			began := start.Add(time.Duration(round) * time.Second)
			for range l.window.size {
				l.learn(&domain.Outcome{Reason: c.reason, Overloaded: c.status != 500}, began, began.Add(tick))
			}
			windows = append(windows, l.window.size)
		}
		if !slices.Equal(windows, c.want) {
			t.Errorf("%s %d: windows %v, want %v", c.reason, c.status, windows, c.want)
		}
	}
}

func TestReceiversThatAllStallLeaveRoomForOthers(t *testing.T) {
	s := simulate(testSlots)
	for i := range 301 {
		s.publish(s.add(i, tick), 1)
	}
	s.run(tick)
	good := s.receivers[0]
	for _, r := range s.receivers[1:] {
		r.hang()
		s.findBacklog(r, 100)
	}
	for range 30 {
		if s.run(time.Second); s.publish(good, 1) != 1 {
			t.Fatalf("the healthy lane waits, with %d requests under way", len(s.requests))
		}
	}
	if len(s.requests) > testSlots/4+1 {
		t.Errorf("%d slots are still held after three timeouts", len(s.requests))
	}
}

func TestOneLaneCannotTakeTheByteBudget(t *testing.T) {
	s := simulate(testSlots)
	greedy, newcomer := s.add(1, tick), s.add(2, tick)
	greedy.size, newcomer.size = 1<<20, 1<<20
	s.publish(greedy, 5000)
	s.run(time.Second)
	greedy.hang()
	if s.run(testTimeout / 2); s.publish(newcomer, 1) != 1 {
		t.Errorf("a new endpoint waits while a hanging one holds %d MiB", s.bytes.all>>20)
	}
}

func TestOwnFaultsCostALaneNoStanding(t *testing.T) {
	s := simulate(testSlots)
	r := s.add(1, tick)
	s.publish(r, 1)
	s.run(tick)
	r.outcome = domain.Outcome{}
	s.publish(r, 2*failuresToSuspect)
	for _, q := range s.requests {
		q.result.Job.Fault = lease.ErrShort
	}
	s.run(retryPause + tick)
	if sent := s.publish(r, 8); sent != 8 {
		t.Errorf("only %d of 8 went at once", sent)
	}
}

func TestRateLimitKeepsItsSpacingAfterASlowCommit(t *testing.T) {
	booked, endpoint := time.Unix(1e9, 0), &domain.Endpoint{Controls: domain.Controls{RateLimit: 10}}
	var l lane
	var after []time.Duration
	for _, slot := range []time.Duration{0, 100e6, 2000e6, 5000e6} {
		job := domain.Job{Endpoint: endpoint, NotBefore: booked.Add(slot)}
		l.keepSpacing(&job, booked.Add(2*time.Second))
		after = append(after, job.NotBefore.Sub(booked))
	}
	if want := []time.Duration{2000e6, 2100e6, 2200e6, 5000e6}; !slices.Equal(after, want) {
		t.Errorf("sent after %v, want %v", after, want)
	}
}

func TestNewURLForgetsThePast(t *testing.T) {
	s := simulate(testSlots)
	r := s.add(1, tick)
	r.fail(domain.ReasonConnection)
	s.publish(r, failuresToSuspect)
	s.run(time.Second)
	if s.publish(r, 1) != 0 {
		t.Fatal("a failing lane took the fast path")
	}
	s.run(time.Second)
	if r.endpoint.ReceiverVersion++; s.publish(r, 1) != 1 {
		t.Error("the endpoint is still a suspect")
	}
}

func TestRetryAfterLeavesTheHoldToTheStoreAndRestartsSlowly(t *testing.T) {
	s := simulate(testSlots)
	r := s.addHealthy(1, 1, tick, 1024)[0]
	r.outcome = domain.Outcome{Reason: domain.ReasonRateLimited, RetryAfter: time.Hour, Overloaded: true}
	s.publish(r, 1)
	s.run(tick)
	r.outcome = domain.Outcome{Reason: domain.ReasonSuccess}
	s.publish(r, 50)
	s.run(lease.HoldRecheck)
	during := r.started
	s.run(tick)
	if during != 1 || r.started != 2 {
		t.Errorf("%d requests before the store is asked again, and %d just after", during, r.started)
	}
}

type throttleFunc func(wanted int) int

func (f throttleFunc) Allow(wanted int) int { return f(wanted) }

func TestThrottleHoldsBackEveryWayOfStarting(t *testing.T) {
	s := simulate(testSlots)
	r := s.addHealthy(1, 1, tick, 1024)[0]
	allowance := 0
	s.throttle = throttleFunc(func(wanted int) int {
		allowed := min(wanted, allowance)
		allowance -= allowed
		return allowed
	})
	s.publish(r, 10)
	others := s.addHanging(2, 0, 1024)
	s.run(time.Second)
	allowance = 3
	s.run(time.Second)
	if total := r.started + started(others); total != 3 {
		t.Errorf("%d requests started on an allowance of 3", total)
	}
}
