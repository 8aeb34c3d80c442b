package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/brokertest"
	"github.com/zapyflow/zapyflow/internal/testkit/dnstest"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
	"github.com/zapyflow/zapyflow/internal/testkit/proxytest"
	"github.com/zapyflow/zapyflow/internal/testkit/smtptest"
	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
)

const (
	attemptTimeout = 2 * time.Second
	lease          = attemptTimeout + domain.LeaseGrace
	retrySchedule  = "100ms,200ms,500ms,2s,4s"
	postgresNodes  = 3
)

// cluster is the service and everything that it depends on, all on loopback.
type cluster struct {
	nodes []*node.Node
	// shunned, if set, is a silent node that gets no new requests.
	shunned atomic.Pointer[node.Node]
	dns     *dnstest.Server
	proxy   *proxytest.Proxy
	mail    *smtptest.Server
	ca      *tlstest.CA
	// queue is one NATS stream, with a subject for the source and others for the destinations.
	queue *brokertest.Queue
	// postgres is nil on SQLite. Each node reaches it through its own link, and the application through the last.
	postgres    *pgtest.Server
	links       []*pgtest.Proxy
	application *pgxpool.Pool
	// standby runs only from shortly before a failover.
	standby *pgtest.Server

	// encryptionKey is the one that the database is under now.
	encryptionKey string

	closers []func()
}

// start writes each node's log into logDir. Call close even if it fails.
func (c *cluster) start(chosen settings, logDir string) (err error) {
	c.encryptionKey = node.EncryptionKey
	if c.dns, err = dnstest.Start(); err != nil {
		return fmt.Errorf("starting the DNS server: %w", err)
	}
	c.closers = append(c.closers, c.dns.Close)
	if c.proxy, err = proxytest.Start(proxytest.Options{}); err != nil {
		return fmt.Errorf("starting the egress proxy: %w", err)
	}
	c.closers = append(c.closers, c.proxy.Close)
	if c.mail, err = smtptest.Start(smtptest.Options{}); err != nil {
		return fmt.Errorf("starting the mail server: %w", err)
	}
	c.closers = append(c.closers, c.mail.Close)
	if c.ca, err = tlstest.Start(); err != nil {
		return fmt.Errorf("making the certificate authority: %w", err)
	}
	c.closers = append(c.closers, c.ca.Close)
	if c.queue, err = brokertest.StartNATS(nil); err != nil {
		return fmt.Errorf("starting the broker: %w", err)
	}
	c.closers = append(c.closers, c.queue.Close)

	args := []string{
		"--dev", "--dns-server", c.dns.Addr(), "--ca-file", c.ca.File(),
		"--smtp-url", c.mail.URL(), "--mail-from", "hooks@sender.test",
		"--attempt-timeout", attemptTimeout.String(), "--retry-schedule", retrySchedule,
		"--retention", chosen.Retention.String(),
	}
	var binary string
	if !chosen.Upgrade {
		args = append(args, c.modernArgs()...)
	} else if binary, err = node.FirstRelease(); err != nil {
		return err
	}
	if chosen.Database == sqlite {
		return c.addNode(binary, args, logDir)
	}
	if c.postgres, err = pgtest.Start(pgtest.Options{Durable: true}); err != nil {
		return fmt.Errorf("starting PostgreSQL: %w", err)
	}
	c.own(c.postgres)
	for range postgresNodes + 1 {
		link, err := pgtest.StartProxy(c.postgres.URL())
		if err != nil {
			return err
		}
		c.own(link)
		c.links = append(c.links, link)
	}
	for _, link := range c.links[:postgresNodes] {
		if err := c.addNode(binary, slices.Concat(args, []string{"--database-url", link.URL()}), logDir); err != nil {
			return err
		}
	}
	if c.application, err = pgxpool.New(context.Background(), c.links[postgresNodes].URL()); err != nil {
		return fmt.Errorf("connecting the application: %w", err)
	}
	c.closers = append(c.closers, c.application.Close)
	return nil
}

// modernArgs are the flags that the first release lacks. It could not leave the plain receiver out of the proxy.
func (c *cluster) modernArgs() []string {
	return []string{
		"--proxy-url", c.proxy.URL().String(), "--no-proxy", "127.0.0.1/32",
		"--destination-types", "http,pull,nats", "--source", c.queue.Source + "?subject=" + brokertest.NATSSubject,
	}
}

func (c *cluster) addNode(binary string, args []string, logDir string) error {
	log, err := os.Create(filepath.Join(logDir, fmt.Sprintf("node-%d.log", len(c.nodes)+1)))
	if err != nil {
		return fmt.Errorf("making a node's log: %w", err)
	}
	c.own(log)
	// Hiding the file makes the log pass through a pipe, which a limit on file size does not touch.
	started, err := node.Start(node.Options{Binary: binary, Args: args, Logs: struct{ io.Writer }{log}})
	if err != nil {
		return err
	}
	c.own(started)
	c.nodes = append(c.nodes, started)
	return nil
}

func (c *cluster) own(part io.Closer) { c.closers = append(c.closers, func() { part.Close() }) }

func (c *cluster) close() {
	for _, closer := range slices.Backward(c.closers) {
		closer()
	}
}

// eachNode joins the errors of doing something to every node.
func (c *cluster) eachNode(do func(*node.Node) error) (err error) {
	for _, n := range c.nodes {
		err = errors.Join(err, do(n))
	}
	return err
}

// allNodes is eachNode, with all of them at once.
func (c *cluster) allNodes(do func(*node.Node) error) error {
	var group errgroup.Group
	for _, n := range c.nodes {
		group.Go(func() error { return do(n) })
	}
	return group.Wait()
}

// command runs one of the binary's commands on the nodes' database.
func (c *cluster) command(name string, keys ...string) error {
	first := c.nodes[0].Options
	command := exec.Command(first.Binary, name)
	command.Dir, command.Env = first.Dir, []string{keysVariable(keys...)}
	if c.postgres != nil {
		command.Args = append(command.Args, "--database-url", c.postgres.URL())
	}
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("running %s: %w\n%s", name, err, out)
	}
	return nil
}

// distinctMails leaves out repeats, which a crash between sending and recording allows.
func (c *cluster) distinctMails() int {
	ids := map[string]bool{}
	for _, message := range c.mail.Messages() {
		ids[message.Header.Get("Message-Id")] = true
	}
	return len(ids)
}
