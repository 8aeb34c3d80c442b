package fair

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestLargeWorkTakesTurnsOnlyBesideAnotherWorkspace(t *testing.T) {
	const workers = 1000
	for name, c := range map[string]struct {
		active string
		bytes  int
		waits  bool
	}{
		"alone":               {"busy", turnBytes, false},
		"small, with another": {"quiet", turnBytes - 1, false},
		"large, with another": {"quiet", turnBytes, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			var p Presence
			p.NoteSmallPublish(c.active, time.Now())
			working := make(chan func(), workers)
			for range workers {
				go func() { working <- p.TakeTurn("busy", c.bytes) }()
			}
			synctest.Wait()
			if waits := len(working) < workers; waits != c.waits {
				t.Errorf("%s: %d of %d work at once", name, len(working), workers)
			}
			// The bubble fails if a newcomer finds no turn, or if any worker never gets one.
			p.TakeTurn("newcomer", turnBytes)()
			for range workers {
				(<-working)()
			}
		})
	}
}
