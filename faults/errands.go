package main

import (
	"context"
	"fmt"
	"time"
)

// errand is modern work that is done over and over beside the load.
type errand struct {
	// name is the report's.
	name string
	// setUp may be nil.
	setUp func(context.Context) error
	// do gets the count of its earlier turns.
	do func(ctx context.Context, turn int) error
}

func (r *run) errands() []errand {
	return []errand{
		{"Erasures of events that were being sent", r.setUpErasures, r.erase},
		{"Events followed through their workspace's retention", r.setUpExpiries, r.expire},
		{"Pauses of a workspace", nil, r.holdSending},
		{"Events published in shadow", r.setUpShadow, r.shadow},
		{"Stored keys made", nil, r.replaceKey},
		{"Samples read back", nil, r.sample},
	}
}

// cadence is the time between two turns of an errand. A node holds its bulk work back for 2 s after a quiet
// workspace's publish, so in a long run the errands start together, and seldom.
func (s settings) cadence() time.Duration {
	return min(max(time.Duration(s.eventsPerFault())*time.Millisecond, 2*time.Second), 10*time.Second)
}

// repeat takes at least one turn.
func (r *run) repeat(ctx, stop context.Context, e errand) (err error) {
	if e.setUp != nil {
		err = e.setUp(ctx)
	}
	for turn := 0; err == nil && (turn == 0 || stop.Err() == nil); turn++ {
		if err = e.do(ctx, turn); err == nil {
			r.ledger.count(e.name, 1)
			pause(stop, r.cadence()-time.Since(r.started)%r.cadence())
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", e.name, err)
	}
	return nil
}
