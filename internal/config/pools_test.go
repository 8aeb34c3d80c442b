package config

import (
	"math"
	"runtime/debug"
	"testing"
)

func TestPoolsFollowTheMachine(t *testing.T) {
	const mib, gib = 1 << 20, 1 << 30
	for name, c := range map[string]struct {
		machine machine
		flags   []string
		want    Pools
	}{
		"short of files":    {machine{20_000, 16 * gib}, nil, Pools{11_928, 131_072}},
		"short of memory":   {machine{math.MaxUint64, 256 * mib}, nil, Pools{1024, 2048}},
		"very few files":    {machine{1024, gib}, nil, Pools{128, 8192}},
		"next to nothing":   {machine{4, 1}, nil, Pools{1, 1}},
		"more under way":    {machine{20_000, 16 * gib}, []string{"--max-in-flight=12000"}, Pools{6000, 131_072}},
		"ports for a proxy": {machine{65_536, 16 * gib}, []string{"--proxy-url=http://p:3128"}, Pools{8192, 131_072}},
		"given": {
			machine{1024, gib}, []string{"--max-idle-connections=50000", "--max-tls-sessions=7"}, Pools{50_000, 7},
		},
	} {
		if got := parse(t, c.flags...).poolsOn(c.machine); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestPoolsHeedTheRuntimesMemoryLimit(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(128 << 20))
	if got := parse(t).SizedPools(); got.MaxTLSSessions != 1024 || got.MaxIdleConnections > 512 {
		t.Errorf("got %+v", got)
	}
}
