package receiver

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// Status answers with a status, and with headers given as name, value, name, value.
func Status(status int, headers ...string) Answer {
	return func(_ context.Context, w http.ResponseWriter, _ Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
	}
}

// Sequence gives each answer once, and the last one from then on.
func Sequence(answers ...Answer) Answer {
	var given atomic.Int64
	return func(ctx context.Context, w http.ResponseWriter, r Request) {
		answers[min(int(given.Add(1)), len(answers))-1](ctx, w, r)
	}
}

// Drop closes the connection without an answer.
func Drop(context.Context, http.ResponseWriter, Request) { panic(http.ErrAbortHandler) }

// Hang never answers.
func Hang(ctx context.Context, w http.ResponseWriter, r Request) {
	<-ctx.Done()
	Drop(ctx, w, r)
}

// Slow answers after a delay.
func Slow(delay time.Duration, then Answer) Answer {
	return func(ctx context.Context, w http.ResponseWriter, r Request) {
		after(time.After(delay), then)(ctx, w, r)
	}
}

// Gate holds every request until open is called, and none from then on.
func Gate(then Answer) (answer Answer, open func()) {
	opened := make(chan struct{})
	return after(opened, then), sync.OnceFunc(func() { close(opened) })
}

func after[T any](signal <-chan T, then Answer) Answer {
	return func(ctx context.Context, w http.ResponseWriter, r Request) {
		select {
		case <-signal:
			then(ctx, w, r)
		case <-ctx.Done():
			Drop(ctx, w, r)
		}
	}
}
