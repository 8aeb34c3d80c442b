package main

import (
	"errors"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/brokertest"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

func TestNothingIsLost(t *testing.T) {
	need.Time(t)
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		underEveryFault(t, postgres, 17)
	})
	// These two together take about as long.
	t.Run("others", func(t *testing.T) {
		t.Parallel()
		t.Run("sqlite", func(t *testing.T) { underEveryFault(t, sqlite, 12) })
		t.Run("upgrade", func(t *testing.T) {
			// The old nodes' last events must outlast the end of the upgrade, also on a busy machine.
			chosen := settings{Database: postgres, Upgrade: true, Events: 3000, Faults: 5, Retention: 45 * time.Second}
			got := mustHold(t, chosen)
			mustHave(t, map[string]bool{
				"every node upgraded":       len(got.heals["node upgraded"]) == postgresNodes,
				"sealed history read back":  got.done[readBackSealed] > 0,
				"modern work after the end": got.done[labelledEvents] > 0 && got.succeeded[pulled] > 0,
			})
		})
	})
}

func underEveryFault(t *testing.T, on database, kinds int) {
	// The retention is short enough for deletions to begin before the faults end.
	chosen := settings{Database: on, Events: 400 * kinds, Faults: kinds, Retention: 20 * time.Second}
	got := mustHold(t, chosen)
	happened := map[string]bool{
		"every kind of fault":    len(got.heals) == kinds,
		"a failed delivery":      got.deliveries[history.Failed] > 0,
		"a skipped delivery":     got.deliveries[history.Skipped] > 0,
		"a rotation and a move":  got.rotations > 0 && got.moves > 0,
		"a disable and its mail": got.mails > 0,
		"requests side by side":  got.mostAtOnce > 1,
	}
	for as, count := range got.succeeded {
		happened["a success at a "+roleTraits[as].name+" endpoint"] = count > 0
	}
	all := &run{settings: chosen}
	work := []string{refusedPublishes, refusedTokens, bulkRecoveries, labelledEvents, withStoredKey, readBack}
	for _, w := range all.specialWays() {
		work = append(work, w.name)
	}
	for _, e := range all.errands() {
		work = append(work, e.name)
	}
	for _, name := range append(work, retryAfters) {
		happened[name] = got.done[name] > 0
	}
	mustHave(t, happened)
}

func mustHold(t *testing.T, chosen settings) figures {
	chosen.Seed = 1
	got, err := play(t.Context(), chosen, t.Output())
	if errors.Is(err, pgtest.ErrMissing) || errors.Is(err, brokertest.ErrMissing) {
		need.Missing(t, "a program ("+err.Error()+")")
	}
	if err != nil {
		t.Fatal(err)
	}
	mustHave(t, map[string]bool{
		"every event published": got.acknowledged == chosen.Events,
		"most events audited":   got.unaudited < chosen.Events/2,
	})
	return got
}

// mustHave is there because a run in which nothing went wrong, or nothing was checked, proves nothing.
func mustHave(t *testing.T, happened map[string]bool) {
	t.Helper()
	for what, did := range happened {
		if !did {
			t.Errorf("the run lacked: %s", what)
		}
	}
}
