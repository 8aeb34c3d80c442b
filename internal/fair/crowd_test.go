package fair

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

func TestACrowdIsSeenWhileItWaitsAndForAWhileAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var crowd Crowd
		for range crowdSize - 1 {
			crowd.Join("acme")
		}
		crowd.Leave("acme")
		crowd.Join("acme")
		if crowd.SeenWithin(time.Hour) {
			t.Error("too few made a crowd")
		}
		crowd.Join("acme")
		time.Sleep(time.Hour)
		if !crowd.SeenWithin(0) {
			t.Error("a crowd that a slow commit holds up was overlooked")
		}
		crowd.Leave("acme")
		time.Sleep(time.Second)
		if crowd.SeenWithin(time.Second) || !crowd.SeenWithin(2*time.Second) {
			t.Error("a crowd was not dated by its end")
		}
	})
}

func TestOnlyItsOwnPublishersOrManyWorkspacesPutAWorkspaceInACrowd(t *testing.T) {
	for name, c := range map[string]struct {
		workspaces, each int
		asking           string
		want             bool
	}{
		"its own":           {1, crowdSize, "0", true},
		"too few of those":  {1, crowdSize - 1, "0", false},
		"some noisy others": {crowdSize - 1, 100, "quiet", false},
		"many others":       {crowdSize, 1, "quiet", true},
	} {
		synctest.Test(t, func(t *testing.T) {
			var crowd Crowd
			for _, change := range []func(string){crowd.Join, crowd.Leave} {
				time.Sleep(time.Hour)
				for i := range c.workspaces * c.each {
					change(strconv.Itoa(i % c.workspaces))
				}
				if got := crowd.Includes(c.asking); got != c.want {
					t.Errorf("%s: got %t", name, got)
				}
			}
			time.Sleep(crowdMemory)
			if crowd.Includes(c.asking) {
				t.Errorf("%s: the crowd was never forgotten", name)
			}
		})
	}
}
