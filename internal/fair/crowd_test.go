package fair

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestACrowdIsSeenWhileItWaitsAndForAWhileAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var crowd Crowd
		for range crowdSize - 1 {
			crowd.Join()
		}
		crowd.Leave()
		crowd.Join()
		if crowd.SeenWithin(time.Hour) {
			t.Error("too few made a crowd")
		}
		crowd.Join()
		time.Sleep(time.Hour)
		if !crowd.SeenWithin(0) {
			t.Error("a crowd that a slow commit holds up was overlooked")
		}
		crowd.Leave()
		time.Sleep(time.Second)
		if crowd.SeenWithin(time.Second) || !crowd.SeenWithin(2*time.Second) {
			t.Error("a crowd was not dated by its end")
		}
	})
}
