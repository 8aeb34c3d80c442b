package history

import (
	"maps"
	"slices"
	"testing"
	"time"
)

func taken(endpoint uint8, at Tick) Delivery {
	return Delivery{
		Endpoint: endpoint, Status: Succeeded, Attempts: 1, HighestAttempt: 1,
		Arrivals: 1, Taken: 1, FirstArrival: at, FirstTaken: at,
	}
}

// sound has a steady and an ordered endpoint, and two events of one key that both took.
func sound() *History {
	return &History{
		Retention: time.Minute,
		Endpoints: []Endpoint{
			{Name: "steady", TakesAll: true, Steady: true, Limit: 3, MostAtOnce: 3},
			{Name: "ordered", Ordered: true, Gone: 1},
		},
		Events: []Event{
			{
				Subscribers: []int{0, 1}, Acknowledged: true, Submitted: 10,
				Deliveries: []Delivery{taken(0, 11), taken(1, 12)},
			},
			{
				Subscribers: []int{0, 1}, Acknowledged: true, Submitted: 20,
				Deliveries: []Delivery{taken(0, 21), taken(1, 22)},
			},
		},
		Faults: []Fault{{Name: "kill -9", Healed: true}},
		Mails:  1,
	}
}

// A change gets the history, its first event and that event's two deliveries.
type change func(h *History, first *Event, steady, ordered *Delivery)

// expiry has periods of 2 and 4 s, and times in seconds. Zero means never.
func expiry(takenAt, erasedAt, deletedAt int64) change {
	at := func(second int64) (t time.Time) {
		if second > 0 {
			t = time.Unix(second, 0)
		}
		return t
	}
	return func(h *History, _ *Event, _, _ *Delivery) {
		h.Expiries = []Expiry{{2 * time.Second, 4 * time.Second, at(takenAt), at(erasedAt), at(deletedAt)}}
	}
}

// storedAgain has a broker's event succeed a second time, that many seconds later.
func storedAgain(seconds uint32) change {
	return func(_ *History, e *Event, _, _ *Delivery) {
		again := taken(0, 13)
		again.CreatedSecond = seconds
		e.Redeliverable, e.Deliveries = true, append(e.Deliveries, again)
	}
}

func brokenBy(apply change) []Rule {
	h := sound()
	first := &h.Events[0]
	apply(h, first, &first.Deliveries[0], &first.Deliveries[1])
	return slices.Collect(maps.Keys(Check(h)))
}

func TestBrokenHistoriesAreCaught(t *testing.T) {
	cases := map[Rule]map[string]change{
		Erased: {
			"sent afterwards": func(h *History, _ *Event, _, _ *Delivery) {
				h.Erasures = []Erasure{{DoneAt: time.Unix(10, 0), LastSignedAt: time.Unix(11, 0)}}
			},
			"still readable": func(h *History, _ *Event, _, _ *Delivery) { h.Erasures = []Erasure{{Readable: true}} },
		},
		Withheld: {
			"a stray": func(h *History, _ *Event, _, _ *Delivery) { h.Strays = []string{"rolled back"} },
			"paused":  func(h *History, _ *Event, _, _ *Delivery) { h.Endpoints[0].Holds = []Hold{{5, 15}} },
		},
		Limited: {"one too many": func(h *History, _ *Event, _, _ *Delivery) { h.Endpoints[0].MostAtOnce = 4 }},
		Expires: {
			"erased early":         expiry(10, 11, 14),
			"deleted early":        expiry(10, 12, 13),
			"erased while pending": expiry(0, 12, 0),
			"periods ignored":      expiry(10, 0, 70),
		},
		Ends: {
			"neither audited nor received": func(_ *History, e *Event, _, _ *Delivery) {
				e.Unaudited, e.Deliveries = true, nil
			},
			"lost":                    func(_ *History, e *Event, _, _ *Delivery) { e.Deliveries = nil },
			"lost for one subscriber": func(_ *History, e *Event, _, _ *Delivery) { e.Deliveries = e.Deliveries[:1] },
			"stuck":                   func(_ *History, _ *Event, d, _ *Delivery) { d.Status = Pending },
			"sent but not logged":     func(_ *History, _ *Event, d, _ *Delivery) { d.Status = Unlogged },
		},
		Routed: {
			"not subscribed":                 func(_ *History, e *Event, _, _ *Delivery) { e.Subscribers = []int{1} },
			"stored again while it was kept": storedAgain(30),
			"stored twice": func(_ *History, e *Event, _, _ *Delivery) {
				e.Deliveries = append(e.Deliveries, taken(0, 13))
			},
		},
		Intact: {
			"body":             func(_ *History, _ *Event, d, _ *Delivery) { d.WrongBody = true },
			"signature":        func(_ *History, _ *Event, d, _ *Delivery) { d.WrongSignature = true },
			"header":           func(_ *History, _ *Event, d, _ *Delivery) { d.WrongHeader = true },
			"transformed anew": func(_ *History, _ *Event, d, _ *Delivery) { d.NewestShape = 1 },
			"read back":        func(_ *History, e *Event, _, _ *Delivery) { e.Misread = true },
		},
		Current: {
			"old secret": func(h *History, _ *Event, _, _ *Delivery) { h.Endpoints[0].Rotations = []Tick{15} },
			"old URL":    func(h *History, _ *Event, _, _ *Delivery) { h.Endpoints[0].Moves = []Tick{15} },
		},
		Truthful: {
			"never taken": func(_ *History, _ *Event, d, _ *Delivery) { d.Taken, d.FirstTaken = 0, 0 },
			"not in the stream": func(h *History, _ *Event, d, _ *Delivery) {
				h.Endpoints[0].ByEvent, *d = true, Delivery{Status: Succeeded}
			},
		},
		Attempts: {
			"seven logged":   func(_ *History, _ *Event, _, d *Delivery) { d.Attempts = 7 },
			"seven received": func(_ *History, _ *Event, _, d *Delivery) { d.HighestAttempt = 7 },
			"given up":       func(_ *History, _ *Event, _, d *Delivery) { d.Status, d.Attempts = Failed, 5 },
		},
		InOrder: {
			"swapped":              func(_ *History, _ *Event, _, d *Delivery) { *d = taken(1, 30) },
			"overtaken in a retry": func(_ *History, _ *Event, _, d *Delivery) { d.FirstTaken = 30 },
			"swapped in a batch": func(h *History, _ *Event, _, d *Delivery) {
				h.Endpoints[1].Batched, d.FirstTaken = true, 23
			},
			"overtaken in recovery": func(_ *History, e *Event, s, _ *Delivery) {
				e.Deliveries = []Delivery{*s, {Endpoint: 1, Status: Skipped}, taken(1, 30)}
			},
		},
		Recovered: {"left out": func(_ *History, _ *Event, _, d *Delivery) {
			*d = Delivery{Endpoint: 1, Status: Skipped}
		}},
		Blameless: {
			"attempt used by our outage": func(h *History, _ *Event, d, _ *Delivery) {
				h.Endpoints[d.Endpoint].Steady, d.Blamed = false, true
			},
			"skipped":      func(_ *History, _ *Event, d, _ *Delivery) { d.Status = Skipped },
			"attempt used": func(_ *History, _ *Event, d, _ *Delivery) { d.Blamed = true },
			"failed":       func(_ *History, _ *Event, d, _ *Delivery) { d.Status, d.Attempts = Failed, 6 },
			"disabled":     func(h *History, _ *Event, _, _ *Delivery) { h.Endpoints[0].Unprovoked = 1 },
		},
		Mailed: {
			"none": func(h *History, _ *Event, _, _ *Delivery) { h.Mails = 0 },
			"two":  func(h *History, _ *Event, _, _ *Delivery) { h.Mails = 2 },
		},
		Heals:    {"still down": func(h *History, _ *Event, _, _ *Delivery) { h.Faults[0].Healed = false }},
		Expected: {"a 500": func(h *History, _ *Event, _, _ *Delivery) { h.Surprises = []string{"500"} }},
	}
	for _, rule := range Rules {
		if len(cases[rule]) == 0 {
			t.Errorf("no history breaks %q", rule)
		}
		for name, apply := range cases[rule] {
			if got := brokenBy(apply); !slices.Equal(got, []Rule{rule}) {
				t.Errorf("%s breaks %q, want only %q", name, got, rule)
			}
		}
	}
}

func TestWhatThePromisesAllowPasses(t *testing.T) {
	for name, apply := range map[string]change{
		"nothing amiss": func(*History, *Event, *Delivery, *Delivery) {},
		"a repeat":      func(_ *History, _ *Event, _, d *Delivery) { d.Arrivals, d.Taken = 2, 2 },
		"unacknowledged": func(_ *History, e *Event, _, _ *Delivery) {
			e.Acknowledged, e.Deliveries = false, nil
		},
		"expired before reading": func(_ *History, e *Event, d, _ *Delivery) {
			d.Status = Unlogged
			e.Unaudited, e.Deliveries = true, e.Deliveries[:1]
		},
		"expired in time":              expiry(10, 12, 14),
		"stored again after retention": storedAgain(61),
		"under way at a pause, or waiting for its end": func(h *History, _ *Event, _, _ *Delivery) {
			h.Endpoints[1].Holds = []Hold{{11, 21}}
		},
		"taken under no delivery's id": func(h *History, e *Event, d, _ *Delivery) {
			h.Endpoints[0].ByEvent, d.Status = true, Unlogged
			e.Deliveries = append(e.Deliveries, Delivery{Status: Succeeded})
		},
		"a refused batch, then a taken one": func(h *History, _ *Event, _, d *Delivery) {
			h.Endpoints[1].Batched, d.FirstTaken, h.Events[1].Deliveries[1].FirstTaken = true, 30, 31
		},
		"a later rotation": func(h *History, _ *Event, _, _ *Delivery) { h.Endpoints[0].Rotations = []Tick{25} },
		"another key":      func(_ *History, e *Event, _, d *Delivery) { e.OrderingKey, *d = 1, taken(1, 30) },
		"rejected, then recovered late": func(_ *History, e *Event, _, d *Delivery) {
			*d = Delivery{Endpoint: 1, Status: Failed, Attempts: 1, Arrivals: 1, FirstArrival: 12, Rejected: true}
			e.Deliveries = append(e.Deliveries, taken(1, 30))
		},
		"unpulled": func(_ *History, _ *Event, _, d *Delivery) {
			*d = Delivery{Endpoint: 1, Status: Skipped, Unpulled: true}
		},
		"unpulled, then recovered late": func(_ *History, e *Event, _, d *Delivery) {
			*d = Delivery{Endpoint: 1, Status: Skipped, Unpulled: true}
			e.Deliveries = append(e.Deliveries, taken(1, 30))
		},
		"published anew after an erasure that outlasted the retention": func(h *History, _ *Event, _, _ *Delivery) {
			h.Erasures = []Erasure{{Readable: true, MayHaveExpired: true}}
		},
		"skipped for longer than it is kept": func(h *History, _ *Event, _, d *Delivery) {
			*d, h.Endpoints[1].Outages = Delivery{Endpoint: 1, Status: Skipped}, []time.Duration{time.Hour}
		},
	} {
		if got := brokenBy(apply); len(got) > 0 {
			t.Errorf("%s breaks %q", name, got)
		}
	}
}
