package config

import (
	"cmp"
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// These are for receivers with real certificate chains, and include the garbage collector's slack.
	idleConnectionBytes = 32 << 10
	tlsSessionBytes     = 16 << 10
	// Idle connections may take this part of the memory, and TLS sessions as much again.
	poolsMemoryDivisor = 8
	// mostThroughProxy leaves ports free: all connections to a proxy draw on the same 28,000 or so.
	mostThroughProxy = 8192
)

// Pools holds the flags for what is kept between deliveries. Each is 0 unless given.
type Pools struct {
	MaxIdleConnections int `type:"count" placeholder:"N" help:"Connections to receivers kept open between deliveries. By default as many as the limits on open files and memory allow."`
	MaxTLSSessions     int `name:"max-tls-sessions" type:"count" placeholder:"N" help:"Hosts whose TLS session is kept, to shorten the next handshake. By default as many as memory allows."`
}

// machine is what this process may use.
type machine struct{ openFiles, memoryBytes uint64 }

// SizedPools fills in from this machine's limits what was not given.
func (s Serve) SizedPools() Pools { return s.poolsOn(machine{openFileLimit(), memoryLimit()}) }

func (s Serve) poolsOn(m machine) Pools {
	files, budget := int(min(m.openFiles, math.MaxInt32)), m.memoryBytes/poolsMemoryDivisor
	// The last quarter is for callers, the database, DNS and brokers. Under a
	// limit too low for --max-in-flight, a node without any pool would only fare worse.
	byFiles := max((files-s.MaxInFlight)/4*3, files/8)
	connections := min(byFiles, int(budget/idleConnectionBytes))
	if s.ProxyURL != nil {
		connections = min(connections, mostThroughProxy)
	}
	return Pools{
		MaxIdleConnections: cmp.Or(s.MaxIdleConnections, connections, 1),
		MaxTLSSessions:     cmp.Or(s.MaxTLSSessions, int(budget/tlsSessionBytes), 1),
	}
}

// memoryLimit is the least of the machine's memory, its container's and GOMEMLIMIT.
func memoryLimit() uint64 {
	const ifUnknown = 1 << 30
	limit, err := memlimit.FromSystem()
	if err != nil {
		limit = ifUnknown
	}
	if contained, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, contained)
	}
	return min(limit, uint64(debug.SetMemoryLimit(-1)))
}
