package main

import (
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
)

// The names of work that is counted, besides the ways of publishing and the errands.
const (
	refusedPublishes = "Publishes refused or cut off, and repeated"
	retryAfters      = "Answers with Retry-After"
	refusedTokens    = "OAuth2 tokens refused as too old"
	bulkRecoveries   = "Recoveries across workspaces"
	labelledEvents   = "Events with a tag and a header"
	withStoredKey    = "Events published with a stored key"
	readBack         = "Events read back"
	readBackSealed   = "Events of the first release read back once sealed"
)

// figures sum up a run.
type figures struct {
	settings
	nodes int
	took  time.Duration

	acknowledged, unaudited int
	// done counts work by its name, and succeeded the deliveries to each role.
	done       map[string]int
	succeeded  [roles]int
	deliveries map[history.Status]int
	// repeats are arrivals after the receiver had taken that delivery,
	// and exhausted the deliveries that used every attempt.
	requests, repeats, exhausted     int
	rotations, moves, outages, mails int
	mostAtOnce                       int
	// heals holds, for each kind of fault, the time that each took to heal.
	heals map[string][]time.Duration
}

// figures needs the ledger's lock.
func (r *run) figures() figures {
	f := figures{
		settings: r.settings, nodes: len(r.nodes), took: time.Since(r.started), mails: r.ledger.Mails,
		acknowledged: r.ledger.acknowledged, done: maps.Clone(r.ledger.done),
		deliveries: map[history.Status]int{}, heals: map[string][]time.Duration{},
	}
	for _, event := range r.ledger.Events {
		if event.Unaudited {
			f.unaudited++
		}
		for _, d := range event.Deliveries {
			f.deliveries[d.Status]++
			if d.Status == history.Succeeded {
				f.succeeded[endpoint(d.Endpoint).role()]++
			}
			f.requests += int(d.Arrivals)
			f.repeats += max(int(d.Taken)-1, 0)
			if d.Attempts == history.MaxAttempts {
				f.exhausted++
			}
		}
	}
	for _, e := range r.ledger.Endpoints {
		f.rotations, f.moves, f.outages = f.rotations+len(e.Rotations), f.moves+len(e.Moves), f.outages+len(e.Outages)
		f.mostAtOnce = max(f.mostAtOnce, e.MostAtOnce)
	}
	for _, fault := range r.ledger.Faults {
		f.heals[fault.Name] = append(f.heals[fault.Name], fault.HealedIn)
	}
	return f
}

func (f figures) print(out io.Writer) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	row := func(name, format string, args ...any) { fmt.Fprintf(table, name+"\t"+format+"\n", args...) }
	row("\nRun", "%s, nodes %d, seed %d, cores %d, %s",
		f.Database, f.nodes, f.Seed, runtime.NumCPU(), f.took.Round(time.Second))
	row("Events acknowledged", "%d", f.acknowledged)
	row("Deleted by retention before the audit", "%d", f.unaudited)
	row("Deliveries", "%d succeeded, %d failed, %d skipped, %d pending",
		f.deliveries[history.Succeeded], f.deliveries[history.Failed],
		f.deliveries[history.Skipped], f.deliveries[history.Pending])
	row("Deliveries that used six attempts", "%d", f.exhausted)
	for as, count := range f.succeeded {
		row("Succeeded at "+roleTraits[as].name+" endpoints", "%d", count)
	}
	row("Most requests at once at a limited endpoint", "%d, of %d", f.mostAtOnce, concurrencyLimit)
	row("Arrivals", "%d, of which %d were taken again", f.requests, f.repeats)
	for _, work := range slices.Sorted(maps.Keys(f.done)) {
		row(work, "%d", f.done[work])
	}
	row("Changes", "%d rotations, %d URL changes, %d disables with recovery, %d emails",
		f.rotations, f.moves, f.outages, f.mails)
	row("The runner's memory", "%d MiB", memory.Sys>>20)
	for _, name := range slices.Sorted(maps.Keys(f.heals)) {
		if slowest := slices.Max(f.heals[name]); slowest > 0 {
			row("Fault: "+name, "%d, healed within %.1fs", len(f.heals[name]), slowest.Seconds())
		} else {
			row("Fault: "+name, "%d", len(f.heals[name]))
		}
	}
}

func printVerdict(out io.Writer, verdict history.Verdict, finished bool) {
	fmt.Fprintln(out)
	if !finished {
		fmt.Fprintln(out, "The run was cut short, so unfinished work shows below as a broken rule.")
	}
	for _, rule := range history.Rules {
		breach, broken := verdict[rule]
		if !broken {
			fmt.Fprintf(out, "held    %s\n", rule)
			continue
		}
		fmt.Fprintf(out, "BROKEN  %s (%d times)\n", rule, breach.Count)
		for _, example := range breach.Examples {
			fmt.Fprintf(out, "          %s\n", example)
		}
	}
}
