package fair

import (
	"runtime"
	"time"
)

// turnBytes is the least data for which it is worth taking a turn.
const turnBytes = 64 << 10

// TakeTurn waits for the workspace's turn at work on that many bytes, which must itself wait for nothing. The runtime
// serves goroutines alike, so dozens that work on large bodies would hold up each step of a small publish.
func (p *Presence) TakeTurn(workspace string, bytes int) (end func()) {
	if bytes < turnBytes || !p.AnyoneBut(workspace, time.Now()) {
		return func() {}
	}
	p.makeTurns.Do(func() { p.turns = NewProcessorTurns() })
	<-p.turns.Request(workspace, 1).Granted
	return func() { p.turns.GiveBack(workspace, 1) }
}

// NewProcessorTurns has a turn for half of the cores. Of the least, two turns, one workspace can take only one.
func NewProcessorTurns() *Pool { return NewPool(max(2, runtime.GOMAXPROCS(0)/2)) }
