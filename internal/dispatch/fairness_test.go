package dispatch

import (
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/seeded"
)

const quietWorkspace = 999_999

// publishQuietly publishes 50 events a second, and returns the longest that any waited to be sent.
func (s *simulation) publishQuietly(r *receiver, length time.Duration) (longest time.Duration) {
	var waitingSince []time.Time
	for i := range length / tick {
		if i%2 == 0 {
			s.presence.NoteSmallPublish(r.endpoint.WorkspaceID, s.now)
			s.publish(r, 1)
			waitingSince = append(waitingSince, s.now)
		}
		s.claimAll()
		waitingSince = waitingSince[len(waitingSince)-len(r.queued):]
		s.run(tick)
		if len(waitingSince) > 0 {
			longest = max(longest, s.now.Sub(waitingSince[0]))
		}
	}
	return longest
}

func TestSharedBodyIsChargedOnce(t *testing.T) {
	s := simulate(testSlots)
	crowd := s.addHealthy(100, 1, 2*time.Second, 1<<20)
	s.fanOut(crowd, 10)
	s.run(tick)
	_, bytes := s.usage()
	if started(crowd) != 1000 || bytes.Held["1"] != 10<<20 {
		t.Errorf("%d requests hold %d bytes, want 1000 and ten bodies", started(crowd), bytes.Held["1"])
	}
}

func TestWorkspaceAloneUsesNearlyEverythingAndStillDelaysNoNewcomer(t *testing.T) {
	for _, c := range []struct{ endpoints, events, size int }{{100, 500, 1024}, {1, 500, 1 << 20}} {
		s := simulate(testSlots)
		quiet := s.addHealthy(1, quietWorkspace, 5*tick, 20_000)[0]
		crowd := s.addHealthy(100, 1, 2*time.Second, c.size)
		for group := range slices.Chunk(crowd, c.endpoints) {
			s.fanOut(group, c.events)
		}
		s.run(5 * time.Second)
		if used := max(s.slots.all*100/testSlots, s.bytes.all*100/byteBudget); used < 85 {
			t.Errorf("bodies of %d bytes: a workspace that is alone uses %d%%", c.size, used)
		}
		if waited := s.publishQuietly(quiet, 5*time.Second); waited > 0 {
			t.Errorf("bodies of %d bytes: the quiet workspace waited %v", c.size, waited)
		}
	}
}

func TestBusyWorkspacesEndUpWithEvenSharesWhateverTheirEndpoints(t *testing.T) {
	s := simulate(256)
	many, few := s.addHealthy(50, 1, time.Second, 1024), s.addHealthy(4, 2, time.Second, 1024)
	s.fanOut(many, 200)
	s.run(2 * time.Second)
	s.fanOut(few, 2000)
	s.run(5*time.Second + 5*tick)
	slots, _ := s.usage()
	if first, second := slots.Held["1"], slots.Held["2"]; first > second*5/4 || second > first*5/4 {
		t.Errorf("50 endpoints hold %d slots, and 4 hold %d", first, second)
	}
	for _, r := range many {
		if r.started < started(many)/len(many)/2 {
			t.Errorf("one endpoint got %d of its workspace's %d requests", r.started, started(many))
		}
	}
}

func TestLaneRefusedForBytesKeepsItsPlace(t *testing.T) {
	s := simulate(testSlots)
	for workspace := range 8 {
		s.publish(s.addHealthy(1, 1+workspace, time.Second, byteBudget/8)[0], 1000)
	}
	late := s.addHealthy(1, quietWorkspace, tick, byteBudget/8)[0]
	if s.publish(late, 1) != 0 {
		t.Fatal("there were bytes to spare")
	}
	// The others may have joined the line first, but only once.
	s.run(2*time.Second + tick)
	if late.started != 1 {
		t.Error("the bytes that came free went to those who had them before")
	}
}

func TestLiveWorkWaitsBehindNoBacklog(t *testing.T) {
	s := simulate(testSlots)
	quiet := s.addHealthy(1, quietWorkspace, tick, 1024)[0]
	for workspace := range 40_000 {
		s.findBacklog(s.add(1+workspace, tick), 1)
	}
	s.findBacklog(quiet, 1)
	s.publish(quiet, 1)
	s.claimOnce(true)
	if quiet.started != 2 || len(s.requests) != 2 {
		t.Errorf("the live claim took %d deliveries, %d of them the quiet workspace's", len(s.requests), quiet.started)
	}
}

func TestBacklogKeepsAPaceOnlyBesideAnotherActiveWorkspace(t *testing.T) {
	const paced = testCores * (pacePerCore + paceBurstPerCore)
	for _, c := range []struct {
		active      int
		takes       time.Duration
		least, most int
	}{
		{active: 1, takes: 2 * tick, least: 10 * paced, most: math.MaxInt},
		{active: quietWorkspace, takes: 2 * tick, least: paced * 9 / 10, most: paced},
	} {
		s := simulate(testSlots)
		crowd := s.addHealthy(100, 1, c.takes, 1024)
		for _, r := range crowd {
			s.findBacklog(r, 2000)
		}
		s.presence.NoteSmallPublish(strconv.Itoa(c.active), s.now)
		s.run(time.Second)
		if total := started(crowd); total < c.least || total > c.most {
			t.Errorf("with workspace %d active, %d requests started in a second", c.active, total)
		}
	}
}

func TestPromptAnswerMakesItsStartFree(t *testing.T) {
	s := simulate(testSlots)
	r := s.addHealthy(1, 1, 0, 1024)[0]
	s.presence.NoteSmallPublish(strconv.Itoa(quietWorkspace), s.now)
	s.findBacklog(r, firstWindow)
	s.claimAll()
	spent := s.pace.size - s.pace.tokens(s.now)
	for _, q := range s.requests {
		s.answered(q.result, s.now, s.now)
	}
	if left := s.pace.tokens(s.now); spent != firstWindow || left != s.pace.size {
		t.Errorf("the starts cost %d, and %d of %d are left after their answers", spent, left, s.pace.size)
	}
}

func TestUnrecordedResultsStopOnlyTheirOwnWorkspace(t *testing.T) {
	s := simulate(testSlots)
	busy, quiet := s.addHealthy(1, 1, 0, 1024)[0], s.addHealthy(1, quietWorkspace, 0, 1024)[0]
	for busy.started < 2*testSlots && s.publish(busy, 1) == 1 {
		s.answered(s.requests[0].result, s.now, s.now)
		s.requests = nil
	}
	if busy.started > testSlots || s.publish(quiet, 1) != 1 {
		t.Errorf("with %d results unrecorded, the quiet workspace started %d", busy.started, quiet.started)
	}
}

var (
	anySize   = rapid.SampledFrom([]int{10, 100_000, 1 << 20, domain.MaxBatchBytes})
	anyReason = rapid.SampledFrom([]domain.Reason{domain.ReasonSuccess, domain.ReasonTimeout, domain.ReasonServerError})
)

// addAnyWorkspaces adds workspaces whose receivers answer within slowest.
func (s *simulation) addAnyWorkspaces(t *rapid.T, most, events int, slowest time.Duration) {
	for workspace := range rapid.IntRange(1, most).Draw(t, "workspaces") {
		size := anySize.Draw(t, "size")
		var receivers []*receiver
		for range rapid.IntRange(1, 6).Draw(t, "endpoints") {
			r := s.add(1+workspace, tick*time.Duration(rapid.IntRange(1, int(slowest/tick)).Draw(t, "ticks")))
			r.size = size
			r.endpoint.MaxConcurrency = rapid.SampledFrom([]int{0, 1, 1000}).Draw(t, "max_concurrency")
			r.fail(anyReason.Draw(t, "reason"))
			receivers = append(receivers, r)
		}
		s.fanOut(receivers, rapid.IntRange(1, events).Draw(t, "events"))
		s.run(tick)
	}
}

// Whatever the others do, and however long they go on, a workspace waits for at most one request of each to end.
func TestNoMixOfOtherWorkspacesStarvesOne(t *testing.T) {
	const slowest, others = 10 * tick, 12
	seeded.Rapid(t, 60)
	rapid.Check(t, func(t *rapid.T) {
		s := simulate(rapid.SampledFrom([]int{1, 2, 7, 64, 4096}).Draw(t, "slots"))
		victim := s.add(quietWorkspace, tick)
		victim.size = anySize.Draw(t, "size")
		victim.fail(anyReason.Draw(t, "reason"))
		s.addAnyWorkspaces(t, others, 100, slowest)
		isLive, isActive := rapid.Bool().Draw(t, "live"), rapid.Bool().Draw(t, "active")
		for sent := range failuresToSuspect + 2 {
			if isLive {
				s.publish(victim, 1)
			} else {
				s.findBacklog(victim, 1)
			}
			for giveUpAt := s.now.Add((others + 1) * (slowest + 10*turnInterval)); victim.started == sent; s.run(tick) {
				if isActive {
					s.presence.NoteSmallPublish(strconv.Itoa(quietWorkspace), s.now)
				}
				for _, r := range s.receivers[1:] {
					s.publish(r, max(2-len(r.queued), 0))
				}
				if s.now.After(giveUpAt) {
					t.Fatalf("delivery %d still waits, in line %d", sent+1, s.lanes[victim.endpoint.Key].line)
				}
			}
		}
	})
}

func TestSlotThatIsOwedIsNotLostToALaneThatCannotUseIt(t *testing.T) {
	s := simulate(2)
	busy := []*receiver{s.addHealthy(1, 1, tick, 10)[0], s.addHealthy(1, 2, tick, 10)[0]}
	failing := []*receiver{s.add(1, tick), s.add(quietWorkspace, tick)}
	for _, r := range failing {
		r.fail(domain.ReasonTimeout)
		s.publish(r, 1)
		s.run(turnInterval)
	}
	for round := range 100 {
		for _, r := range busy {
			s.publish(r, 2)
		}
		s.run(tick)
		if round == 0 {
			s.findBacklog(failing[0], 1)
			s.findBacklog(failing[1], 1)
		}
	}
	if failing[1].started != 2 {
		t.Error("a workspace that holds nothing got no slot")
	}
}

func TestAnyMixKeepsTheBudgetsAndEndsEmpty(t *testing.T) {
	seeded.Rapid(t, 100)
	rapid.Check(t, func(t *rapid.T) {
		slots := rapid.SampledFrom([]int{1, 2, 7, 64, 4096}).Draw(t, "slots")
		s := simulate(slots)
		s.addAnyWorkspaces(t, 4, 40, 8*tick)
		hasWork := func(r *receiver) bool { return len(r.queued)+r.underWay > 0 }
		for giveUpAt := s.now.Add(5 * time.Minute); slices.ContainsFunc(s.receivers, hasWork); s.run(tick) {
			s.claimAll()
			if len(s.requests) > slots || s.bytes.all > byteBudget+domain.MaxBatchBytes {
				t.Fatalf("%d requests hold %d bytes", len(s.requests), s.bytes.all)
			}
			if s.now.After(giveUpAt) {
				t.Fatal("a lane was starved")
			}
		}
		s.run(time.Second)
		s.forgetIdle(s.now.Add(laneMemory + tick))
		held := []holding{s.slots.holding, s.bytes.holding, s.unrecorded.holding}
		if !slices.Equal(held, make([]holding, 3)) || len(s.lanes)+len(s.workspaces)+len(s.bodies)+len(s.busy) > 0 {
			t.Fatalf("left over: %+v, %d lanes and %d bodies", held, len(s.lanes), len(s.bodies))
		}
	})
}

// Credit comes back within every claim. A lane that went back to the live line for it would get nothing else.
func TestWorkspaceThatIsOutOfCreditGoesOnAsBacklog(t *testing.T) {
	s := simulate(testSlots)
	crowd := s.addHealthy(100, 1, time.Minute, 1024)
	for _, r := range crowd {
		s.findBacklog(r, 10)
	}
	s.fanOut(crowd, 1)
	for range 10 {
		s.claimOnce(true)
		s.now = s.now.Add(tick)
		s.claimOnce(false)
	}
	if total := started(crowd); total != 1100 {
		t.Errorf("ten claims of each kind started %d of 1100 requests", total)
	}
}

func TestLaneThatHasCaughtUpGoesBackToTheHandOver(t *testing.T) {
	s := simulate(testSlots)
	r := s.addHealthy(1, 1, 0, 1024)[0]
	s.findBacklog(r, 2*firstWindow)
	if s.run(tick); s.publish(r, 1) != 0 {
		t.Error("a new delivery passed a backlog")
	}
	s.run(10 * tick)
	// One more has been queued, as happens during every claim while events keep coming.
	s.wake([]domain.Lane{r.endpoint.Lane()}, true, s.now)
	if s.publish(r, 1) != 1 {
		t.Error("a new delivery was queued, so the lane would never stop claiming")
	}
}
