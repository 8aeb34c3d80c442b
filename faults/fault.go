package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

// outage is how long a fault lasts, unless it has to outlast a lease.
const outage = 1500 * time.Millisecond

type fault struct {
	name string
	// inject returns once the fault is lifted. victim is a node's place.
	inject func(victim int) error
	// outside faults touch neither nodes nor database, and overlap the next fault.
	outside bool
}

func (r *run) faultKinds() []fault {
	kinds := []fault{
		{name: "kill -9", inject: func(victim int) error { return r.nodes[victim].Restart() }},
		{name: "SIGTERM", inject: r.terminate},
		{name: "frozen past the lease", inject: func(victim int) error {
			return hold(lease+time.Second, r.nodes[victim].Freeze, r.nodes[victim].Resume)
		}},
		{name: "full disk", inject: r.fillDisk},
		{name: "no file descriptors", inject: func(victim int) error { return holdLimit(openFiles, r.nodes[victim].PID()) }},
		{name: "DNS down", outside: true, inject: func(int) error {
			r.dns.SetDown(true)
			time.Sleep(outage)
			r.dns.SetDown(false)
			return nil
		}},
		{name: "mail server down", outside: true, inject: func(int) error { return hold(3*outage, always(r.mail.Down), r.mail.Up) }},
	}
	if r.postgres == nil {
		return kinds
	}
	return append(kinds,
		fault{name: "PostgreSQL restarted", inject: func(int) error { return hold(outage/3, always(r.postgres.Stop), r.postgres.Resume) }},
		fault{name: "PostgreSQL crashed", inject: func(int) error { return hold(0, always(r.postgres.Crash), r.postgres.Resume) }},
		fault{name: "connections cut", inject: func(int) error { return pgtest.CutConnections(r.postgres.URL()) }},
		fault{name: "silent proxy", inject: func(victim int) error {
			return hold(lease+time.Second, always(r.links[victim].Silence), always(r.links[victim].Resume))
		}},
	)
}

// deal draws faults as from a deck that is shuffled whenever it runs out.
func deal(kinds []fault, count int, random *rand.Rand) (dealt []fault) {
	for len(dealt) < count {
		for _, i := range random.Perm(len(kinds)) {
			dealt = append(dealt, kinds[i])
		}
	}
	return dealt[:count]
}

func hold(length time.Duration, begin, end func() error) error {
	if err := begin(); err != nil {
		return err
	}
	time.Sleep(length)
	return end()
}

func always(do func()) func() error {
	return func() error {
		do()
		return nil
	}
}

func (r *run) terminate(victim int) error {
	if err := r.nodes[victim].Terminate(); err != nil {
		r.ledger.surprise("node %d did not stop cleanly on SIGTERM: %v", victim+1, err)
	}
	return r.nodes[victim].Restart()
}

func holdLimit(resource, pid int) error {
	restore, err := exhaust(resource, pid)
	if err != nil {
		return err
	}
	time.Sleep(outage)
	return restore()
}

// fillDisk fails every write of whichever processes hold the data.
func (r *run) fillDisk(victim int) error {
	if r.postgres == nil {
		return holdLimit(fileSize, r.nodes[victim].PID())
	}
	pids, err := r.postgresProcesses()
	if err != nil {
		return err
	}
	for _, pid := range pids {
		if _, err := exhaust(fileSize, pid); err != nil && !errors.Is(err, errProcessGone) {
			return err
		}
	}
	// PostgreSQL stops when it cannot write its log, and is started again once there is room. Our nodes are not.
	time.Sleep(outage)
	r.postgres.Crash()
	return r.postgres.Resume()
}

// postgresProcesses lists the postmaster first, so that new backends inherit its limit.
func (c *cluster) postgresProcesses() ([]int, error) {
	text, err := os.ReadFile(filepath.Join(c.postgres.Dir(), "postmaster.pid"))
	if err != nil {
		return nil, err
	}
	firstLine, _, _ := strings.Cut(string(text), "\n")
	postmaster, err := strconv.Atoi(firstLine)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, c.postgres.URL())
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, `SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()`) // AppendRows reports the error
	return pgx.AppendRows([]int{postmaster}, rows, pgx.RowTo[int])
}

// checkAlive comes before each fault, whose restart would hide a crash.
func (r *run) checkAlive() error {
	return r.eachNode(func(n *node.Node) error {
		if !n.Running() {
			return errors.Join(errors.New("a node exited by itself"), n.Wait())
		}
		return nil
	})
}
