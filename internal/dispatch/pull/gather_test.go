package pull

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/fair"
)

func TestAnAcknowledgementWaitsOnlyWhileThatMakesTheNextAnswerLarger(t *testing.T) {
	const soon = 32 * time.Millisecond
	puller := domain.Puller{Endpoint: &domain.Endpoint{Key: 1}}
	job := domain.Job{Endpoint: puller.Endpoint}
	fill := func(count int) func(*lane, *fair.Crowd) {
		return func(l *lane, _ *fair.Crowd) {
			for range count {
				l.keep(job, time.Now())
			}
		}
	}
	for name, c := range map[string]struct {
		// pace is the time between the lane's two answers, of one message each.
		pace      time.Duration
		meanwhile func(*lane, *fair.Crowd)
		want      time.Duration
	}{
		"a few arrive":     {time.Millisecond, fill(enoughForAnswer - 1), longestGathering},
		"enough arrive":    {time.Millisecond, fill(enoughForAnswer), soon},
		"a backlog begins": {time.Millisecond, func(l *lane, _ *fair.Crowd) { l.close() }, soon},
		"a pull comes":     {time.Millisecond, func(l *lane, _ *fair.Crowd) { l.join(puller, time.Now()) }, soon},
		"the crowd ends":   {time.Millisecond, func(_ *lane, c *fair.Crowd) { c.Leave("acme") }, 45 * time.Millisecond},
		"a quiet lane":     {briskPace, fill(0), 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			crowd := &fair.Crowd{}
			for !crowd.SeenWithin(0) {
				crowd.Join("acme")
			}
			l := newLane()
			l.offer(leaseTerms{lease: domain.DefaultPullLease}, domain.DefaultPullMax)
			for range 3 {
				time.Sleep(c.pace)
				l.join(puller, time.Now())
				l.isOpen = true
				l.leave([]domain.Job{job}, true, time.Now())
			}
			h := &Hub{waiting: waitingRoom{lanes: map[domain.Key]*lane{1: l}}, gathering: gathering{crowd: crowd}}
			time.AfterFunc(soon, func() { h.waiting.with(1, func(l *lane) { c.meanwhile(l, crowd) }) })

			startedAt := time.Now()
			h.gather(1)
			if waited := time.Since(startedAt); waited != c.want {
				t.Errorf("%s: it waited for %s, want %s", name, waited, c.want)
			}
			time.Sleep(longestGathering)
		})
	}
}
