package lease

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyASlowLookIsPutOff(t *testing.T) {
	for takes, want := range map[time.Duration]time.Duration{
		slowLook:               slowLook,
		100 * time.Millisecond: 2 * time.Second,
		2 * time.Second:        maxScanRest,
	} {
		synctest.Test(t, func(t *testing.T) {
			var next time.Time
			var starts []time.Time
			for len(starts) < 2 {
				unlessPutOff(&next, func() { starts = append(starts, time.Now()); time.Sleep(takes) })
				if time.Now().Before(next) {
					time.Sleep(time.Millisecond)
				}
			}
			if got := starts[1].Sub(starts[0]); got != want {
				t.Errorf("looks of %s start %s apart, want %s", takes, got, want)
			}
		})
	}
}
