package dispatch

import (
	"cmp"
	"time"
)

// Sizes of a window.
const (
	firstWindow = 16
	leastWindow = 4
	// usualWindow is what any receiver that answers gets, however slow it is.
	usualWindow = 64
)

const (
	// answersPerStep keeps a window past its sure size from changing by more than a quarter in one round of requests.
	answersPerStep = 4
	// averagedAnswers is about how many of the latest answers make up an average.
	averagedAnswers = 32
)

// limits are what an endpoint says that it can take.
type limits struct {
	maxConcurrency int
	hasRateLimit   bool
}

// window is how many requests a lane may have under way. Up to its sure size, every success widens it. Past that
// it widens only while answers come as fast as they did there, and narrows when they come later.
type window struct {
	size, sure, ceiling int
	cutAt               time.Time

	// recent is the average time of an answer, and usual what that was at the sure size.
	recent, usual time.Duration
	// lead counts the answers that speak for widening, less those that speak for narrowing.
	lead int
}

// newWindow takes the most that the node gives one lane.
func newWindow(own limits, most int) window {
	ceiling := min(cmp.Or(own.maxConcurrency, most), most)
	w := window{size: min(cmp.Or(own.maxConcurrency, firstWindow), ceiling), sure: ceiling, ceiling: ceiling}
	if own == (limits{}) {
		w.sure = min(usualWindow, ceiling)
	}
	return w
}

// noteSuccess takes how many requests are under way, and whether more are waiting.
// A window that is not being used has proved nothing.
func (w *window) noteSuccess(took time.Duration, underWay int, moreWait bool) {
	w.recent += (took - cmp.Or(w.recent, took)) / averagedAnswers
	w.recent = cmp.Or(w.recent, took)
	if w.size <= w.sure {
		w.usual = w.recent
	}
	isInUse := 2*underWay >= w.size
	switch {
	case w.size < w.sure && (isInUse || moreWait):
		w.size++
	case w.size > w.sure && 2*w.recent > 3*w.usual:
		w.lead--
	case isInUse && 4*w.recent <= 5*w.usual:
		w.lead++
	}
	w.size = min(w.size+w.lead/answersPerStep, w.ceiling)
	w.lead %= answersPerStep
}

// noteOverload counts requests that were under way together, and so fail together, as one signal.
func (w *window) noteOverload(startedAt, now time.Time) {
	if startedAt.After(w.cutAt) {
		w.size = min(max(w.size/2, leastWindow), w.size)
		w.cutAt = now
	}
}
