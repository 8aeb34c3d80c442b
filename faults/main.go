// Command faults injects faults into the real binary under load, keeps a ledger
// of what was acknowledged and received, and checks it. It runs on Linux.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type database string

const (
	sqlite   database = "sqlite"
	postgres database = "postgres"
)

type settings struct {
	Database  database      `enum:"sqlite,postgres" default:"sqlite" help:"sqlite for one node, or postgres for three."`
	Seed      uint64        `default:"1" help:"Fixes the order of faults, the events and the receivers' answers."`
	Events    int           `default:"20000" help:"Events to publish."`
	Faults    int           `default:"20" help:"Faults to inject. Every kind comes up once before any is repeated."`
	Upgrade   bool          `help:"Start on the first release, and upgrade to this one after a quarter of the faults."`
	Retention time.Duration `default:"45s" help:"The nodes' retention, short so that it is at work during the run."`
}

// Validate is called by kong.
func (s settings) Validate() error {
	switch {
	case s.Faults < 1:
		return errors.New("--faults must be at least 1")
	case s.Upgrade && s.Faults < 4:
		return errors.New("--upgrade needs at least 4 faults")
	case s.Events < s.Faults || s.Events > 20_000_000:
		return errors.New("--events must be between --faults and 20000000")
	case s.Retention < 15*time.Second || s.Retention > time.Minute:
		return errors.New("--retention must be between 15s and 1m")
	}
	return nil
}

func main() {
	var chosen settings
	command := kong.Parse(&chosen, kong.Name("faults"),
		kong.Description("Check that zapyflow loses nothing under faults."))
	// The ledger is large and stays, so each collection is costly and finds little.
	debug.SetGCPercent(300)
	// Stopping in good order leaves no data folder behind.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	_, err := play(ctx, chosen, os.Stdout)
	stop()
	command.FatalIfErrorf(err)
}
