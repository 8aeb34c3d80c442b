package main

import (
	"context"
	"os"

	"github.com/zapyflow/zapyflow/internal/config"
	"github.com/zapyflow/zapyflow/internal/heap"
	"github.com/zapyflow/zapyflow/internal/server"
	"github.com/zapyflow/zapyflow/internal/threads"
)

type serveCommand struct{ config.Serve }

func (serveCommand) Help() string {
	return `With no flags it makes a SQLite database and its keys in ./zapyflow-data, and prints the API key.
SIGTERM or Ctrl-C lets the requests under way finish.

Examples:

	zapyflow serve --dev
	zapyflow serve --listen :8080 --public-url https://webhooks.example.com --own-hosts example.com`
}

func (c *serveCommand) Run(ctx context.Context, term console) error {
	options := server.Options{
		Config: c.Serve, Version: currentVersion(), Getenv: os.Getenv, Stdout: term.out, Logs: term.err,
	}
	started := make(chan struct{})
	if os.Getenv("GOGC") == "" {
		go heap.Tune(ctx, started)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		go threads.Tune(ctx)
	}
	running, err := server.Start(ctx, options)
	if err != nil {
		if ctx.Err() != nil {
			// Being told to stop while starting is no failure.
			return nil
		}
		return err
	}
	close(started)
	<-ctx.Done()
	return running.Stop()
}
