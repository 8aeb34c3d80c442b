package main

import "strings"

// The standard load.
const (
	standardPublishers = 64
	standardEndpoints  = 100
	standardSize       = 1 << 10
	// standardDeliveries takes a second or two to send.
	standardDeliveries = 12_800
)

type scenario struct {
	name    string
	measure func(*measurement)
	store   *storeKind
}

// scenarios run in this order. Those that share a store stand together, with any that changes it last.
var scenarios = append([]scenario{
	{"single", measureSingle, nil},
	{"batch", measureBatch, nil},
	{"fanout", measureFanOut, nil},
	{"filter", measureFilter, nil},
	{"latency", measureLatency, nil},
	{"keys", measureKeys, nil},
	{"sql", measureSQL, nil},
	{"distant", measureDistantReceiver, nil},
	{"ordered/key", measureOrderedKey, nil},
	{"ordered/endpoints", measureOrderedEndpoints, nil},
	{"open-transaction", measureOpenTransaction, nil},
	{"nodes", measureNodes, nil},
	{"storm", measureStorm, nil},
	{"idle", measureIdle, nil},
	{"https", measureHTTPS, nil},
	{"tenants", measureTenants, nil},
	{"brokers/destination", measureNATSDestination, nil},
	{"brokers/source", measureSource, nil},
	{"pull/rate", measurePull, nil},
	{"pull/one", measurePullAtOneEndpoint, nil},
	{"pull/wake-up", measurePullWakeUp, nil},
	{"pull/idle", measureIdlePullers, nil},
	{"oauth2", measureOAuth2, nil},
	{"mtls", measureMutualTLS, nil},
	{"batched", measureBatchedDeliveries, nil},
	{"endpoints", measureManyEndpoints, nil},
	{"import", measureImport, nil},
	{"large", measureLargeEvents, nil},
	{"orders", measureOrders, nil},
	{"compression", measureCompression, nil},
	{"burst", measureBurst, nil},
	{"overload", measureOverload, nil},
	{"tags", measureTags, nil},
	{"search", measureSearch, nil},
	{"portal/operator", measureOperatorPages, nil},
	{"disk", measureDisk, &history},
	{"portal", measurePortal, &history},
	{"history", measureHistory, &history},
	{"retention", measureRetention, &history},
	{"tenfold/disk", measureDisk, &longHistory},
	{"tenfold/portal", measurePortal, &longHistory},
	{"tenfold/history", measureHistory, &longHistory},
	{"tenfold/startup", measureStartUp, &longHistory},
	{"backlog", measureBacklog, &backlog},
	{"startup", measureStartUp, &backlog},
	{"recover", measureRecovery, &backlog},
}, neighbourScenarios()...)

// family is the name that chooses this scenario together with its fellows: "neighbours" for "neighbours/calm".
func (s scenario) family() string {
	family, _, _ := strings.Cut(s.name, "/")
	return family
}

func groupByStore(chosen []scenario) (groups [][]scenario) {
	for i, s := range chosen {
		if i == 0 || s.store == nil || s.store != chosen[i-1].store {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], s)
	}
	return groups
}

// standard is the standard load, for callers to vary.
func (m *measurement) standard(to *endpointSet) load {
	events := m.scaled(standardDeliveries / to.fanOut)
	return load{to: to, events: events, size: standardSize, batch: 1, publishers: standardPublishers}
}

// bulk fills a store quickly.
func bulk(to *endpointSet, events int) load {
	return load{to: to, events: events, size: standardSize, batch: 100, publishers: 16}
}

// steady offers single events at a fixed rate.
func (m *measurement) steady(to *endpointSet, perSecond, seconds int) load {
	l := m.standard(to)
	l.events = m.scaled(perSecond * seconds)
	l.perSecond = perSecond
	return l
}

// warm runs a short form of the load unmeasured, which opens connections and fills caches.
func (m *measurement) warm(l load) load {
	short := l
	short.events = max(1, l.events/4)
	m.apply(short)
	return l
}
