// Package threads lets a crowded node on a small machine run Go code on more threads than it has cores. While every
// thread is at work, the runtime looks at the network only every 10 ms, and a small publish waits for that at each of
// its steps. The kernel serves a thread that wakes at once. On a calm node, spare threads only add hand-overs.
package threads

import (
	"context"
	"runtime"
	"runtime/metrics"
	"time"
)

const (
	lookInterval = 250 * time.Millisecond
	// A node is crowded for crowdedFor after crowd goroutines have been seen waiting for a thread.
	crowd      = 8
	crowdedFor = 10 * time.Second
	// crowdedThreads leaves two threads beside the turns for large work.
	crowdedThreads = 4
)

// Tune follows the load of the whole process until ctx ends. It leaves a container's limit alone, since more
// threads would use up its quota early and then all wait.
func Tune(ctx context.Context) {
	usual := runtime.GOMAXPROCS(0)
	if usual >= crowdedThreads || usual < runtime.NumCPU() {
		return
	}
	waiting := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	looks := time.NewTicker(lookInterval)
	defer looks.Stop()
	c := count{usual: usual}
	for present := usual; ; {
		select {
		case now := <-looks.C:
			metrics.Read(waiting)
			// Each change stops the world for a moment.
			if wanted := c.wanted(waiting[0].Value.Uint64(), now); wanted != present {
				present = wanted
				runtime.GOMAXPROCS(present)
			}
		case <-ctx.Done():
			return
		}
	}
}

// count decides how many threads to have.
type count struct {
	usual        int
	crowdedUntil time.Time
}

func (c *count) wanted(waiting uint64, now time.Time) int {
	if waiting >= crowd {
		c.crowdedUntil = now.Add(crowdedFor)
	}
	if now.Before(c.crowdedUntil) {
		return crowdedThreads
	}
	return c.usual
}
