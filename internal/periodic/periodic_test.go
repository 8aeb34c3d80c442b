package periodic

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const (
	every    = 10 * time.Second
	atLatest = time.Minute
)

var errOutage = errors.New("no database")

// step is what each step of a task does.
type step struct {
	takes time.Duration
	more  bool
	err   error
}

// run runs a task for some steps on a simulated clock. It returns the pauses between them, and the log.
func run(t *testing.T, steps int, each step, wake bool) (pauses []time.Duration, log string) {
	var logged strings.Builder
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		task := Task{Doing: "tidy up", Every: every, AtLatest: atLatest, Wake: NewSignal()}
		if wake {
			task.Wake.Send()
			task.Wake.Send()
		}
		var ended time.Time
		task.Step = func(context.Context) (bool, error) {
			if !ended.IsZero() {
				pauses = append(pauses, time.Since(ended))
			}
			time.Sleep(each.takes)
			ended = time.Now()
			if len(pauses) == steps-1 {
				stop()
				return false, ctx.Err()
			}
			return each.more, each.err
		}
		task.Run(ctx, slog.New(slog.NewTextHandler(&logged, nil)))
	})
	return pauses, logged.String()
}

func TestPausesBetweenSteps(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		step step
		wake bool
		want []time.Duration
	}{
		"idle":                       {step{}, false, []time.Duration{every, every}},
		"idle and slow":              {step{takes: s}, false, []time.Duration{20 * s, 20 * s}},
		"idle and very slow":         {step{takes: time.Hour}, false, []time.Duration{atLatest, atLatest}},
		"two signals wake it once":   {step{}, true, []time.Duration{leastRest, every}},
		"busy half of the time":      {step{takes: s, more: true}, true, []time.Duration{s, s}},
		"busy and very slow":         {step{takes: time.Hour, more: true}, false, []time.Duration{every, every}},
		"a failure is never hurried": {step{more: true, err: errOutage}, true, []time.Duration{every, every}},
	} {
		if got, _ := run(t, 3, c.step, c.wake); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestOutageIsLoggedOnceAMinute(t *testing.T) {
	const line = `msg="cannot tidy up; trying again" error="no database"`
	for steps, want := range map[int]int{2: 1, 7: 1, 12: 2} {
		_, log := run(t, steps, step{err: errOutage}, false)
		if strings.Count(log, line) != want {
			t.Errorf("in %d steps, want %d lines:\n%s", steps, want, log)
		}
	}
}

func TestStoppingIsNoFailure(t *testing.T) {
	if _, log := run(t, 1, step{}, false); log != "" {
		t.Errorf("logged %s", log)
	}
}
