package fair

import "time"

// A rest as long as the work is enough for one kind of bulk work on a fast machine. With many kinds at once, small
// commits show what is really left, be it of the processor, the database or its disk.
const (
	// tolerableDelay is how much longer than their best small commits may take. Each further one adds a rest.
	tolerableDelay = 4 * time.Millisecond
	maxStretch     = 10
	// delaySamples is about how many commits the average remembers, and bestSamples how many the best does.
	delaySamples, bestSamples = 8, 1024
)

// commitTimes follows how long small commits take.
type commitTimes struct{ best, delay time.Duration }

// NoteSmallCommit takes the time that a commit of small publishes took.
func (p *Presence) NoteSmallCommit(took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := &p.commits
	if c.best == 0 || took < c.best {
		c.best = took
	}
	// Each sample is bounded, so that one stall is soon forgotten.
	delay := min(took-c.best, 2*maxStretch*tolerableDelay)
	c.best += delay / bestSamples
	c.delay += (delay - c.delay) / delaySamples
}

// Stretch lengthens a rest of bulk work while small commits are slower than usual.
func (p *Presence) Stretch(rest time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Duration(float64(rest) * min(max(float64(p.commits.delay)/float64(tolerableDelay), 1), maxStretch))
}
