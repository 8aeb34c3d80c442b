package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	neighbourTime = 5 * time.Second
	calmTime      = 1500 * time.Millisecond
	// lateAfter is how long the quiet workspace waits after its last event was due. The neighbours go on meanwhile.
	lateAfter = 2 * time.Second
)

// neighbour is one way in which another workspace uses much of something shared.
type neighbour struct {
	name string
	// prepare does what is not measured, and returns what runs beside the quiet workspace.
	prepare      func(*neighbourRun) []activity
	postgresOnly bool
	// isFurther leaves it out of the case "eight".
	isFurther bool
	// quietEventSize replaces standardSize.
	quietEventSize int
	databaseDelay  time.Duration
	// alsoMeasure adds figures to the case in which this neighbour is the only one.
	alsoMeasure func(*neighbourRun, neighbour)
}

// activity runs until it is done or ctx ends.
type activity func(ctx context.Context) error

// neighbourRun is one run of one case, on an instance of its own.
type neighbourRun struct {
	*measurement
	*instance
	name string
	// refusals counts those that the neighbours got.
	refusals atomic.Int64
}

func neighbourScenarios() []scenario {
	all := []scenario{neighbourScenario("calm")}
	for _, n := range neighbours {
		all = append(all, neighbourScenario(n.name, n))
	}
	eight := slices.DeleteFunc(slices.Clone(neighbours), func(n neighbour) bool { return n.isFurther })
	return append(all, neighbourScenario("eight", eight...), neighbourScenario("all", neighbours...))
}

func neighbourScenario(name string, chosen ...neighbour) scenario {
	return scenario{name: "neighbours/" + name, measure: func(m *measurement) {
		possible := slices.DeleteFunc(slices.Clone(chosen), func(n neighbour) bool {
			return n.postgresOnly && m.db != postgres
		})
		if len(possible) == 0 && len(chosen) > 0 {
			return
		}
		for range m.runs {
			(&neighbourRun{measurement: m, name: name}).measureBeside(possible)
			if len(possible) == 1 && possible[0].alsoMeasure != nil {
				possible[0].alsoMeasure(&neighbourRun{measurement: m, name: name}, possible[0])
			}
		}
	}}
}

func (r *neighbourRun) measureBeside(chosen []neighbour) {
	eventSize := standardSize
	var delay time.Duration
	for _, n := range chosen {
		eventSize = cmp.Or(n.quietEventSize, eventSize)
		delay = cmp.Or(n.databaseDelay, delay)
	}
	r.instance = r.startWith(instanceOptions{delayingProxy: delay > 0})
	// A neighbour's backlog can take minutes to send, and nothing here needs it.
	defer r.kill(r.instance)
	quiet := r.startQuietWorkspace(eventSize)
	defer quiet.stop()

	r.setDatabaseDelay(r.instance, delay)
	r.runQuiet(quiet, calmTime/5, r.stallLimit) // opens connections and fills caches
	calm := r.runQuiet(quiet, calmTime, r.stallLimit)
	if slices.ContainsFunc(calm, func(s streamResult) bool { return s.Late > 0 }) {
		r.ok(errors.New("an event of the quiet workspace never arrived, with no neighbour at work"))
	}

	r.setDatabaseDelay(r.instance, 0)
	var activities []activity
	for _, n := range chosen {
		if r.ok(nil) {
			activities = append(activities, n.prepare(r)...)
		}
	}
	r.setDatabaseDelay(r.instance, delay)

	r.refusals.Store(0)
	receivedBefore := r.receiver.received.Load()
	var beside []streamResult
	took := r.during(activities, func() { beside = r.runQuiet(quiet, neighbourTime, lateAfter) })
	if !r.ok(nil) {
		return
	}
	for i, result := range beside {
		r.recordStream(result, calm[i])
	}
	r.recordCase("Peak memory", mebibytes, atMost(400), r.memory(r.instance, peakResident))
	r.recordCase("Neighbours delivered", perSecond, goal{},
		float64(r.receiver.received.Load()-receivedBefore)/took.Seconds())
	r.recordCase("Neighbours refused", count, goal{}, float64(r.refusals.Load()))
}

// during runs the activities for as long as measure takes, and returns that time.
func (r *neighbourRun) during(activities []activity, measure func()) time.Duration {
	ctx, stop := context.WithCancel(r.ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	for _, act := range activities {
		running.Go(func() {
			if err := act(ctx); ctx.Err() == nil {
				r.ok(err)
			}
		})
	}
	began := time.Now()
	measure()
	return time.Since(began)
}

func (r *neighbourRun) startQuietWorkspace(eventSize int) *child {
	if !r.ok(nil) {
		return nil
	}
	setUp := quietSetUp{URL: r.URL(), EventSize: eventSize}
	if r.postgres != nil {
		setUp.DatabaseURL = r.postgres.URL()
	}
	quiet, err := startChild(quietRole)
	if r.ok(err) {
		_, err = ask[[]stream](quiet, setUp)
		r.ok(err)
	}
	return quiet
}

func (r *neighbourRun) runQuiet(quiet *child, length, grace time.Duration) []streamResult {
	if !r.ok(nil) {
		return nil
	}
	events := r.scaled(int(length.Seconds() * quietRate))
	results, err := ask[[]streamResult](quiet, quietRun{Events: events, Grace: grace})
	r.ok(err)
	return results
}

func (r *neighbourRun) recordStream(beside, calm streamResult) {
	record := func(name string, u unit, must goal, value float64) {
		line := gridLine{"The quiet workspace", r.name + ": " + string(beside.Stream)}
		r.record(figure{name: name, line: line, unit: u, must: must}, value)
	}
	record("Refused", count, atMost(0), float64(beside.Refusals))
	record("Late", count, atMost(0), float64(beside.Late))
	record("Median", milliseconds, atMost(50), inMilliseconds(beside.Median))
	record("95th percentile", milliseconds, atMost(500), inMilliseconds(beside.P95))
	record("Median ÷ calm", count, atMost(3), beside.Median.Seconds()/calm.Median.Seconds())
}

func (r *neighbourRun) recordCase(name string, u unit, must goal, value float64) {
	r.record(figure{name: name, line: gridLine{"Neighbours", r.name}, unit: u, must: must}, value)
}
