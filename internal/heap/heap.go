// Package heap sets how much garbage may gather between collections. One GOGC would not do: a node's live heap is
// a few megabytes, which a busy one would collect fifty times a second, until large bodies make it a hundred.
package heap

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	lookInterval = 250 * time.Millisecond
	// A node is busy for busyFor after it has allocated busyBytes between two looks.
	busyBytes = 512 << 10
	busyFor   = 10 * time.Second
	// busyRoom is the garbage that a busy node may hold, however little is live.
	busyRoom = 32 << 20
	// Until the heap comes to cheapHeap, each byte to scan earns roomPerScanned of garbage, and beyond it one.
	cheapHeap      = 192 << 20
	roomPerScanned = 4
	// The upper bound limits what a sudden rise of the live heap can cost before the next look.
	leastPercent, mostPercent = 30, 400
	idlePercent               = 15
)

// Tune keeps the heap of the whole process small until started is closed, since what a start leaves scattered
// cannot be given back. Then it follows the load. It returns when ctx ends.
func Tune(ctx context.Context, started <-chan struct{}) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"},
	}
	present := idlePercent
	defer debug.SetGCPercent(debug.SetGCPercent(present))
	select {
	case <-started:
	case <-ctx.Done():
	}
	debug.FreeOSMemory()
	metrics.Read(samples)

	looks := time.NewTicker(lookInterval)
	defer looks.Stop()
	for busyUntil := time.Now(); ; {
		select {
		case <-looks.C:
		case <-ctx.Done():
			return
		}
		allocatedBefore := samples[0].Value.Uint64()
		metrics.Read(samples)
		if samples[0].Value.Uint64()-allocatedBefore > busyBytes {
			busyUntil = time.Now().Add(busyFor)
		}
		wanted := idlePercent
		if time.Now().Before(busyUntil) {
			wanted = busyPercent(samples[1].Value.Uint64(), samples[2].Value.Uint64())
		}
		// Each change stops the world for a moment.
		if wanted != present {
			present = wanted
			debug.SetGCPercent(present)
		}
	}
}

// busyPercent gives room in step with what a collection costs, which is what it must scan. Bodies hold no pointers.
func busyPercent(live, scanned uint64) int {
	const step = 10
	ample := min(roomPerScanned*scanned, cheapHeap-min(live, cheapHeap))
	percent := 100 * max(busyRoom, scanned, ample) / max(live, 1)
	return int(min(max(percent/step*step, leastPercent), mostPercent))
}
