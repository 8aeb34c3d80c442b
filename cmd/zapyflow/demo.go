package main

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/cli/demo"
)

type demoCommand struct {
	Listen string `type:"address" noenv:"" default:"127.0.0.1:0" help:"The dashboard's address; port 0 takes any."`

	Duration time.Duration `type:"duration" noenv:"" default:"0" help:"Stop after this long; 0 runs until Ctrl-C."`

	DatabaseURL string `type:"database-url" noenv:"" placeholder:"URL" help:"A PostgreSQL database without a zapyflow schema, in place of SQLite."`
}

func (demoCommand) Help() string {
	return `Starts an instance in a temporary folder, with three receivers on loopback: one healthy, one flaky and
one gone. It publishes sample events and prints each attempt. It reads no ZAPYFLOW_ variable, and
removes its data at the end. With --database-url it makes the schema zapyflow there and drops it at
the end; a database that already has that schema is refused.

Example:

	zapyflow demo`
}

func (c *demoCommand) Run(ctx context.Context, term console) error {
	return demo.Run(ctx, demo.Options{
		Listen:   c.Listen,
		Duration: c.Duration,
		Version:  currentVersion(),
		Out:      term.out,
		Logs:     term.err,

		DatabaseURL: c.DatabaseURL,
	})
}
