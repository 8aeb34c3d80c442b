package threads

import (
	"testing"
	"time"
)

func TestThreadsAreAddedOnlyWhileTheNodeIsCrowded(t *testing.T) {
	c, start := count{usual: 2}, time.Unix(1000, 0)
	for _, look := range []struct {
		after   time.Duration
		waiting uint64
		want    int
	}{
		{0, crowd - 1, 2},
		{time.Second, crowd, crowdedThreads},
		{crowdedFor, 0, crowdedThreads},
		{crowdedFor + time.Second, 0, 2},
	} {
		if got := c.wanted(look.waiting, start.Add(look.after)); got != look.want {
			t.Errorf("after %v with %d waiting: %d threads, want %d", look.after, look.waiting, got, look.want)
		}
	}
}
