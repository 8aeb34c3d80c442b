package main

import (
	"fmt"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

func (c *cluster) addStandby() (err error) {
	if c.standby, err = pgtest.StartStandby(c.postgres); err != nil {
		return fmt.Errorf("starting a standby: %w", err)
	}
	c.own(c.standby)
	return nil
}

// failOver promotes a standby that lacks the primary's last commits, none of which may have been acknowledged.
func (r *run) failOver() error {
	// The log shows commits meanwhile that the failover will lose.
	r.auditing.Lock()
	defer r.auditing.Unlock()
	r.standby.Stop()
	const cuts = 5
	for range cuts {
		// A commit that is cut off while it waits becomes visible, and its publisher's repeat finds it.
		if err := pgtest.CutConnections(r.postgres.URL()); err != nil {
			return fmt.Errorf("cutting connections: %w", err)
		}
		time.Sleep(outage / cuts)
	}
	if err := r.postgres.Close(); err != nil {
		return fmt.Errorf("destroying the primary: %w", err)
	}
	if err := r.standby.Promote(); err != nil {
		return err
	}
	r.postgres, r.standby = r.standby, nil
	for _, link := range r.links {
		link.MoveTo(r.postgres)
	}
	return nil
}
