package main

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
	measure func(*trial)
	state   *stateKind
}

// scenarios run in this order. Those that share a state stand together, with any that changes it last.
var scenarios = []scenario{
	{"single", measureSingle, nil},
	{"batch", measureBatch, nil},
	{"fanout", measureFanOut, nil},
	{"latency", measureLatency, nil},
	{"storm", measureStorm, nil},
	{"idle", measureIdle, nil},
	{"https", measureHTTPS, nil},
	{"endpoints", measureManyEndpoints, nil},
	{"large", measureLargeEvents, nil},
	{"burst", measureBurst, nil},
	{"overload", measureOverload, nil},
	{"disk", measureDisk, &history},
	{"portal", measurePortal, &history},
	{"history", measureHistory, &history},
	{"backlog", measureBacklog, &backlog},
	{"startup", measureStartUp, &backlog},
	{"recover", measureRecovery, &backlog},
}

func groupByState(chosen []scenario) (groups [][]scenario) {
	for i, s := range chosen {
		if i == 0 || s.state == nil || s.state != chosen[i-1].state {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], s)
	}
	return groups
}

// standard is the standard load, for callers to vary.
func (t *trial) standard(to *audience) load {
	return load{to: to, events: t.scaled(standardDeliveries / to.fanOut), size: standardSize, batch: 1, publishers: standardPublishers}
}

// bulk fills a store quickly.
func bulk(to *audience, events int) load {
	return load{to: to, events: events, size: standardSize, batch: 100, publishers: 16}
}

// steady offers single events at a fixed rate.
func (t *trial) steady(to *audience, perSecond, seconds int) load {
	l := t.standard(to)
	l.events, l.perSecond = t.scaled(perSecond*seconds), perSecond
	return l
}

// warm runs a short form of the load unmeasured, which opens connections and fills caches.
func (t *trial) warm(l load) load {
	short := l
	short.events = max(1, l.events/4)
	t.apply(short)
	return l
}
