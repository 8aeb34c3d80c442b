package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

// instance is a zapyflow with a store of its own. In a trial that has failed it may have only its client.
type instance struct {
	*client.Client
	node     *node.Node
	postgres *pgtest.Server
}

// start runs zapyflow with default settings, but for what lets it reach the receiver.
func (t *trial) start() *instance {
	in := &instance{Client: client.New("", "")}
	t.instances = append(t.instances, in)
	o := node.Options{Binary: t.Binary, Env: t.Env, Args: []string{
		"--allow-http", "--allow-cidr=127.0.0.1/32", "--dns-server=" + t.names.dns.Addr(), "--ca-file=" + t.names.ca.File(),
	}}
	if t.Logs {
		o.Logs = t.progress
	}
	var err error
	if t.db == postgres && t.ok(nil) {
		if in.postgres, err = pgtest.Start(pgtest.Options{Durable: true}); t.ok(err) {
			o.Args = append(o.Args, "--database-url="+in.postgres.URL())
		}
	}
	if t.ok(nil) {
		if in.node, err = node.Start(o); t.ok(err) {
			in.Client = in.node.Client
		}
	}
	return in
}

// terminate lets the process finish what it has begun, and write a profile if it was built to.
func (t *trial) terminate(in *instance) {
	if err := t.receiver.releaseDuring(in.node.Terminate); err != nil {
		t.ok(fmt.Errorf("stop zapyflow: %w", err))
	}
}

// stop ends the instance and deletes its store. A second call does nothing.
func (t *trial) stop(in *instance) {
	if in.node != nil {
		if t.ok(nil) {
			t.terminate(in)
		}
		if logs := in.node.Logs(); !t.ok(in.node.Close()) {
			_, _ = io.WriteString(t.progress, logs[max(0, len(logs)-2000):])
		}
	}
	if in.postgres != nil {
		t.ok(in.postgres.Close())
	}
	in.node, in.postgres = nil, nil
}

// memoryKind is a line of /proc/PID/status.
type memoryKind string

const (
	resident     memoryKind = "VmRSS"
	peakResident memoryKind = "VmHWM"
)

// memory is that of the zapyflow process alone, in MiB.
func (t *trial) memory(in *instance, kind memoryKind) float64 {
	if !t.ok(nil) {
		return 0
	}
	size, err := procMebibytes(fmt.Sprintf("/proc/%d/status", in.node.PID()), string(kind))
	t.ok(err)
	return size
}

// diskBytes includes SQLite's write-ahead log but not PostgreSQL's, whose size follows its settings.
func (t *trial) diskBytes(in *instance) (size int64) {
	if !t.ok(nil) {
		return 0
	}
	if in.postgres != nil {
		if conn, err := pgx.Connect(t.ctx, in.postgres.URL()); t.ok(err) {
			t.ok(errors.Join(conn.QueryRow(t.ctx, "SELECT pg_database_size(current_database())").Scan(&size), conn.Close(t.ctx)))
		}
		return size
	}
	t.ok(filepath.Walk(in.node.Options.Dir, func(_ string, file fs.FileInfo, err error) error {
		if err == nil && file.Mode().IsRegular() {
			size += file.Size()
		}
		return err
	}))
	return size
}
