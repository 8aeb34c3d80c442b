package heap

import "testing"

func TestRoomForGarbageFollowsWhatACollectionCosts(t *testing.T) {
	const mebibyte = 1 << 20
	for name, c := range map[string]struct {
		live, scanned uint64
		want          int
	}{
		"before the first collection": {0, 0, mostPercent},
		"small events":                {16, 6, 200},
		"thousands of connections":    {80, 20, 100},
		"those, near the bound":       {128, 40, 50},
		"large bodies":                {200, 20, leastPercent},
		"many endpoints":              {200, 180, 90},
	} {
		if got := busyPercent(c.live*mebibyte, c.scanned*mebibyte); got != c.want {
			t.Errorf("%s: %d%%, want %d%%", name, got, c.want)
		}
	}
}
