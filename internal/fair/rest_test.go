package fair

import (
	"testing"
	"time"
)

func TestRestsStretchWhileSmallCommitsAreSlowerThanUsual(t *testing.T) {
	const rest = time.Second
	// A database that is far away is slow at its best, which is no reason to rest.
	for _, usual := range []time.Duration{time.Millisecond, 40 * time.Millisecond} {
		var p Presence
		restAfter := func(commits int, took time.Duration) time.Duration {
			for range commits {
				p.NoteSmallCommit(took)
			}
			return p.Stretch(rest)
		}
		if got := restAfter(50, usual); got != rest {
			t.Errorf("commits of %v as usual: a rest of %v", usual, got)
		}
		if got := restAfter(50, usual+3*tolerableDelay); got < 2*rest || got > 3*rest {
			t.Errorf("commits slower than %v: a rest of %v, want nearly 3 s", usual, got)
		}
		if got := restAfter(50, time.Minute); got != maxStretch*rest {
			t.Errorf("stalled commits: a rest of %v, want the longest", got)
		}
		if got := restAfter(50, usual); got != rest {
			t.Errorf("commits of %v again: a rest of %v", usual, got)
		}
		if got := restAfter(5*bestSamples, usual+3*tolerableDelay); got != rest {
			t.Errorf("commits that stay slower than %v for good: a rest of %v", usual, got)
		}
	}
}
