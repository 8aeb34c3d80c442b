package main

import (
	"context"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

const (
	concurrencyLimit = 3
	// lingering makes requests overlap if they can.
	lingering = 5 * time.Millisecond
)

// crowd holds the requests under way at a limited endpoint. The ledger's lock guards it.
type crowd []context.Context

// measureCrowd leaves out requests whose sender has hung up or lost its lease: their places are rightly free again.
func (r *run) measureCrowd(ctx context.Context, at endpoint, request receiver.Request) {
	if time.Since(signedAt(request)) > attemptTimeout {
		return
	}
	present := &r.crowds[at.shop()]
	r.ledger.update(func(history.Tick) { *present = append(*present, ctx) })
	pause(ctx, lingering)
	r.ledger.update(func(history.Tick) {
		*present = slices.DeleteFunc(*present, func(other context.Context) bool { return other.Err() != nil })
		most := &r.ledger.Endpoints[at].MostAtOnce
		*most = max(*most, len(*present))
		*present = slices.DeleteFunc(*present, func(other context.Context) bool { return other == ctx })
	})
}
