package dispatch

import (
	"context"
	"log/slog"
	"time"
)

// retryPause follows a failure of the database.
const retryPause = 250 * time.Millisecond

// chore is background work that is done a step at a time.
type chore struct {
	doing string
	// The pause between steps is every, and grows to atLatest when steps are slow.
	every, atLatest time.Duration
	wake            signal
	// step reports whether calling it again at once would do more.
	step func(context.Context) (more bool, err error)
}

// repeat spends at most half its time working, and far less while there is nothing to do.
func (c chore) repeat(ctx context.Context, log *slog.Logger) {
	trouble := troubleLog{log: log, doing: c.doing}
	for {
		started := time.Now()
		more, err := c.step(ctx)
		if ctx.Err() != nil {
			return
		}
		switch took := time.Since(started); {
		case trouble.note(err):
			pause(ctx, c.every, nil)
		case more:
			pause(ctx, min(took, c.every), nil)
		default:
			pause(ctx, min(max(20*took, c.every), c.atLatest), c.wake)
		}
	}
}

// pause ends early if ctx ends or wake is signalled.
func pause(ctx context.Context, length time.Duration, wake signal) {
	select {
	case <-time.After(length):
	case <-wake:
	case <-ctx.Done():
	}
}

// troubleLog reports an outage when it starts and then once a minute, instead of at every try.
type troubleLog struct {
	log      *slog.Logger
	doing    string
	loggedAt time.Time
}

// note reports whether there was an error.
func (t *troubleLog) note(err error) bool {
	if err != nil && time.Since(t.loggedAt) > time.Minute {
		t.loggedAt = time.Now()
		t.log.Error("cannot "+t.doing+"; trying again", "error", err)
	}
	return err != nil
}
