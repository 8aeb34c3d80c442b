package main

import (
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

// instance is a zapyflow with a store of its own. In a measurement that has failed it may have only its client.
type instance struct {
	*client.Client
	node *node.Node
	// others are further nodes on the same PostgreSQL.
	others   []*node.Node
	postgres *pgtest.Server
	// proxy stands between the node and PostgreSQL, if it was asked for.
	proxy *child
	// connections are the benchmark's own to PostgreSQL.
	connections []*pgx.Conn
}

type instanceOptions struct {
	// delayingProxy allows setDatabaseDelay on PostgreSQL.
	delayingProxy bool
	// noReceiver leaves out the flags that let zapyflow reach the receiver.
	noReceiver bool
	// args are further flags for serve.
	args []string
}

// start runs zapyflow with default settings, but for what lets it reach the receiver.
func (m *measurement) start() *instance { return m.startWith(instanceOptions{}) }

func (m *measurement) startWith(options instanceOptions) *instance {
	in := &instance{Client: client.New("", "")}
	m.instances = append(m.instances, in)
	o := node.Options{Binary: m.binary, Env: m.Env, Args: []string{
		"--allow-http",
		"--allow-cidr=127.0.0.1/32",
		"--dns-server=" + m.hosts.dns.Addr(),
		"--ca-file=" + m.hosts.ca.File(),
	}}
	if options.noReceiver {
		o.Args = nil
	}
	o.Args = append(o.Args, options.args...)
	if m.Logs {
		o.Logs = m.progress
	}
	if m.db == postgres && m.ok(nil) {
		url, err := in.startPostgres(options)
		m.ok(err)
		o.Args = append(o.Args, "--database-url="+url)
	}
	if !m.ok(nil) {
		return in
	}
	started, err := node.Start(o)
	in.node = started
	if m.ok(err) {
		in.Client = started.Client
	}
	return in
}

// addNode returns the URLs of all of the instance's nodes.
func (m *measurement) addNode(in *instance) (urls []string) {
	if !m.ok(nil) {
		return nil
	}
	options := in.node.Options
	options.Dir = ""
	if added, err := node.Start(options); m.ok(err) {
		in.others = append(in.others, added)
	}
	for _, other := range in.others {
		urls = append(urls, other.URL())
	}
	return append(urls, in.URL())
}

// connect returns nil if the measurement has failed. The connection lasts as long as the database.
func (m *measurement) connect(in *instance) *pgx.Conn {
	if !m.ok(nil) {
		return nil
	}
	conn, err := pgx.Connect(m.ctx, in.postgres.URL())
	if err != nil {
		m.ok(fmt.Errorf("connect to PostgreSQL: %w", err))
		return nil
	}
	in.connections = append(in.connections, conn)
	return conn
}

// begin starts a transaction on a connection of its own.
func (m *measurement) begin(in *instance) pgx.Tx {
	conn := m.connect(in)
	if conn == nil {
		return nil
	}
	tx, err := conn.Begin(m.ctx)
	m.ok(err)
	return tx
}

// leaveTransactionOpen keeps PostgreSQL from removing any row from now on.
func (m *measurement) leaveTransactionOpen(in *instance) {
	if tx := m.begin(in); m.ok(nil) {
		_, err := tx.Exec(m.ctx, `SELECT pg_current_xact_id()`)
		m.ok(err)
	}
}

// startPostgres returns the URL that zapyflow should use.
func (in *instance) startPostgres(options instanceOptions) (url string, err error) {
	if in.postgres, err = pgtest.Start(pgtest.Options{Durable: true}); err != nil {
		return "", fmt.Errorf("start PostgreSQL: %w", err)
	}
	if !options.delayingProxy {
		return in.postgres.URL(), nil
	}
	if in.proxy, err = startChild(delayRole); err != nil {
		return "", err
	}
	return ask[string](in.proxy, in.postgres.URL())
}

// terminate lets the process finish what it has begun, and write a profile if it was built to.
func (m *measurement) terminate(in *instance) {
	if err := m.receiver.releaseDuring(in.node.Terminate); err != nil {
		m.ok(fmt.Errorf("stop zapyflow: %w", err))
	}
}

// stop ends the instance and deletes its store. A second call does nothing.
func (m *measurement) stop(in *instance) {
	if in.node != nil && m.ok(nil) {
		m.terminate(in)
	}
	m.kill(in)
}

// kill is stop without letting the process finish anything.
func (m *measurement) kill(in *instance) {
	if in.node != nil && !m.ok(in.node.Close()) {
		logs := in.node.Logs()
		fmt.Fprint(m.progress, logs[max(0, len(logs)-2000):])
	}
	for _, other := range in.others {
		m.ok(other.Close())
	}
	in.proxy.stop()
	for _, conn := range in.connections {
		conn.Close(m.ctx)
	}
	if in.postgres != nil {
		m.ok(in.postgres.Close())
	}
	*in = instance{Client: in.Client}
}

// memoryKind is a line of /proc/PID/status.
type memoryKind string

const (
	resident     memoryKind = "VmRSS"
	peakResident memoryKind = "VmHWM"
)

// memory is that of the zapyflow process alone, in MiB.
func (m *measurement) memory(in *instance, kind memoryKind) float64 {
	if !m.ok(nil) {
		return 0
	}
	size, err := procMebibytes(fmt.Sprintf("/proc/%d/status", in.node.PID()), string(kind))
	m.ok(err)
	return size
}

// diskBytes includes SQLite's write-ahead log but not PostgreSQL's, whose size follows its settings.
func (m *measurement) diskBytes(in *instance) (size int64) {
	if !m.ok(nil) {
		return 0
	}
	if in.postgres != nil {
		if conn := m.connect(in); conn != nil {
			m.ok(conn.QueryRow(m.ctx, "SELECT pg_database_size(current_database())").Scan(&size))
		}
		return size
	}
	m.ok(filepath.Walk(in.node.Options.Dir, func(_ string, file fs.FileInfo, err error) error {
		if err == nil && file.Mode().IsRegular() {
			size += file.Size()
		}
		return err
	}))
	return size
}
