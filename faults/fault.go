package main

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

// outage is how long a fault lasts, unless it has to outlast a lease.
const outage = 1500 * time.Millisecond

type fault struct {
	name string
	// prepare, if set, runs before the events that the fault is to meet are released.
	prepare func() error
	// inject returns once the fault is lifted. victim is a node's place.
	inject func(victim int) error
	// outside is set if it touches neither nodes nor database. It then overlaps the next faults, but not itself.
	outside *sync.Mutex
	// modern faults wait for a finished upgrade: the first release promised nothing about them.
	modern bool
	// extra is how many more times it is in each deck after the first. It goes to those that are over quickly.
	extra int
}

func (r *run) faultKinds() []fault {
	kinds := []fault{
		{name: "kill -9", extra: 11, inject: func(victim int) error { return r.nodes[victim].Restart() }},
		{name: "SIGTERM", extra: 5, inject: r.terminate},
		{name: "frozen past the lease", inject: func(victim int) error {
			return r.outlastLease(victim, r.nodes[victim].Freeze, r.nodes[victim].Resume)
		}},
		{name: "encryption key replaced", modern: true, inject: r.rekey},
		{name: "full disk", extra: 2, inject: r.fillDisk},
		{name: "no file descriptors", extra: 3, inject: r.useUpDescriptors},
		r.egressFault("DNS down", outage, r.dns.SetDown),
		r.egressFault("DNS silent", 2*attemptTimeout, r.dns.SetSilent),
		r.egressFault("uplink down", outage, func(down bool) { r.proxy.SetUplink(!down) }),
		{name: "egress proxy away", modern: true, inject: func(int) error {
			return r.holdEgress(outage, always(r.proxy.Close), r.proxy.Reopen)
		}},
		{name: "mail server down", outside: new(sync.Mutex), inject: func(int) error {
			return hold(3*outage, always(r.mail.Down), r.mail.Up)
		}},
		{name: "broker killed", modern: true, extra: 2, outside: new(sync.Mutex), inject: func(int) error {
			return hold(outage/3, always(r.nats().Kill), r.nats().Start)
		}},
	}
	if r.postgres == nil {
		return kinds
	}
	return append(kinds,
		fault{name: "PostgreSQL restarted", inject: func(int) error {
			return hold(outage/3, always(r.postgres.Stop), r.postgres.Resume)
		}},
		fault{name: "PostgreSQL crashed", extra: 2, inject: func(int) error {
			return hold(0, always(r.postgres.Crash), r.postgres.Resume)
		}},
		fault{name: "failover", modern: true, prepare: r.addStandby, inject: func(int) error { return r.failOver() }},
		fault{name: "connections cut", extra: 4, inject: func(int) error {
			return pgtest.CutConnections(r.postgres.URL())
		}},
		fault{name: "silent proxy", inject: func(victim int) error {
			return r.outlastLease(victim, always(r.links[victim].Silence), always(r.links[victim].Resume))
		}},
	)
}

// deal draws faults as from a deck that is shuffled whenever it runs out.
func deal(kinds []fault, count int, random *rand.Rand) (dealt []fault) {
	laterDeck := slices.Clone(kinds)
	for _, kind := range kinds {
		laterDeck = append(laterDeck, slices.Repeat([]fault{kind}, kind.extra)...)
	}
	for deck := kinds; len(dealt) < count; deck = laterDeck {
		for _, i := range random.Perm(len(deck)) {
			dealt = append(dealt, deck[i])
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

// outlastLease lets some requests meet the silent node, and then keeps the load going on the others.
func (r *run) outlastLease(victim int, begin, end func() error) error {
	const unnoticed = 300 * time.Millisecond
	defer r.shunned.Store(nil)
	if err := begin(); err != nil {
		return err
	}
	time.Sleep(unnoticed)
	return hold(lease+time.Second-unnoticed, always(func() { r.shunned.Store(r.nodes[victim]) }), end)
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

// useUpDescriptors also has the receivers hang up, or the node would get by on the connections that it has.
func (r *run) useUpDescriptors(victim int) error {
	r.hangingUp.Store(true)
	defer r.hangingUp.Store(false)
	return holdLimit(openFiles, r.nodes[victim].PID())
}

// fillDisk fails every write to SQLite's files. PostgreSQL is made read-only, which
// needs no privileges; where a full disk stops it instead, that is its crash.
func (r *run) fillDisk(victim int) error {
	if r.postgres == nil {
		return holdLimit(fileSize, r.nodes[victim].PID())
	}
	readOnly := func(setting string) func() error {
		return func() error { return r.postgres.Set("default_transaction_read_only", setting) }
	}
	return hold(outage, readOnly("on"), readOnly("off"))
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
