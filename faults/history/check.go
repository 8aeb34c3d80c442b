package history

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// MaxAttempts is the published promise, written here again so that the product cannot move it.
const MaxAttempts = 6

// Rule is one promise.
type Rule string

const (
	Ends      Rule = "every acknowledged event ends as succeeded, failed or skipped for each subscriber"
	Routed    Rule = "an event is delivered only to its subscribers, and queued again only if it was missed"
	Intact    Rule = "the bytes, headers and signatures are right, and the same on every attempt"
	Current   Rule = "a rotation or a change of URL or transformation holds for every later publish"
	Truthful  Rule = "nothing is logged as succeeded that the receiver did not take"
	Attempts  Rule = "a delivery gets at most six attempts, and fails early only on a terminal answer"
	InOrder   Rule = "events of one ordering key arrive in order"
	Recovered Rule = "a recovery sends what was skipped"
	Blameless Rule = "our own faults use no attempt and disable nobody"
	Mailed    Rule = "each automatic disable sends one email"
	Erased    Rule = "nothing erased is sent or read afterwards"
	Withheld  Rule = "nothing is sent during a pause, in shadow, after a rollback or with a revoked key"
	Limited   Rule = "no endpoint gets more requests at once than its max_concurrency"
	Expires   Rule = "a workspace's own retention is applied, and never early"
	Heals     Rule = "the service heals without a restart"
	Expected  Rule = "the service gives no unexpected answer or exit"
)

// Rules lists every Rule.
var Rules = []Rule{
	Ends, Routed, Intact, Current, Truthful, Attempts, InOrder, Recovered, Blameless, Mailed,
	Erased, Withheld, Limited, Expires, Heals, Expected,
}

// Breach is how often a rule was broken, with the first few cases.
type Breach struct {
	Count    int
	Examples []string
}

// Verdict holds the rules that were broken.
type Verdict map[Rule]Breach

func (v Verdict) add(rule Rule, format string, args ...any) {
	breach := v[rule]
	if breach.Count++; len(breach.Examples) < 5 {
		breach.Examples = append(breach.Examples, fmt.Sprintf(format, args...))
	}
	v[rule] = breach
}

// Check judges a finished run.
func Check(h *History) Verdict {
	c := checker{History: h, Verdict: Verdict{}, chains: map[chain]link{}}
	for number := range h.Events {
		c.event(number, &h.Events[number])
	}
	gone := 0
	for _, endpoint := range h.Endpoints {
		if gone += endpoint.Gone; endpoint.Unprovoked > 0 {
			c.add(Blameless, "%s was disabled without cause %d times", endpoint.Name, endpoint.Unprovoked)
		}
		if endpoint.Limit > 0 && endpoint.MostAtOnce > endpoint.Limit {
			c.add(Limited, "%s had %d at once, of %d", endpoint.Name, endpoint.MostAtOnce, endpoint.Limit)
		}
	}
	if gone != h.Mails {
		c.add(Mailed, "%d disables led to %d emails", gone, h.Mails)
	}
	for i, erasure := range h.Erasures {
		sentLater := !erasure.DoneAt.IsZero() && erasure.LastSignedAt.After(erasure.DoneAt)
		if (erasure.Readable || sentLater) && !erasure.MayHaveExpired {
			c.add(Erased, "erasure %d was %+v", i+1, erasure)
		}
	}
	c.expiries()
	for _, stray := range h.Strays {
		c.add(Withheld, "%s", stray)
	}
	for i, fault := range h.Faults {
		if !fault.Healed {
			c.add(Heals, "it did not work again after fault %d, %s", i+1, fault.Name)
		}
	}
	for _, surprise := range h.Surprises {
		c.add(Expected, "%s", surprise)
	}
	return c.Verdict
}

type checker struct {
	*History
	Verdict
	// chains holds, for each ordering key, the event so far that was taken last.
	chains map[chain]link
}

type chain struct {
	endpoint int
	key      uint16
}

type link struct {
	event int
	taken Tick
}

// expiries lets faults delay any deletion, but not all of them until the installation's own retention steps in.
func (c checker) expiries() {
	deleted, prompt := 0, 0
	for i, e := range c.Expiries {
		early := func(at time.Time, period time.Duration) bool {
			return !at.IsZero() && (e.TakenAt.IsZero() || at.Sub(e.TakenAt) < period)
		}
		if early(e.ErasedAt, e.BodyPeriod) || early(e.DeletedAt, e.LogPeriod) {
			c.add(Expires, "event %d went early: %+v", i+1, e)
		}
		if !e.DeletedAt.IsZero() {
			deleted++
			if e.DeletedAt.Sub(e.TakenAt) < c.Retention {
				prompt++
			}
		}
	}
	if deleted > 0 && prompt == 0 {
		c.add(Expires, "all %d events stayed for as long as any other workspace's", deleted)
	}
}

func (c checker) event(number int, event *Event) {
	if event.Misread {
		c.add(Intact, "event %d did not read back as it was published", number)
	}
	for _, delivery := range event.Deliveries {
		c.delivery(number, event, delivery)
	}
	for _, subscriber := range event.Subscribers {
		endpoint, all := &c.Endpoints[subscriber], sumUp(event, subscriber)
		if event.Acknowledged && !event.Unaudited {
			c.ending(number, endpoint, all)
		}
		if event.Acknowledged && event.Unaudited && endpoint.Steady && all.firstTaken == 0 {
			c.add(Ends, "event %d never reached %s", number, endpoint.Name)
		}
		forgotten := event.Redeliverable && time.Duration(all.successSeconds+1)*time.Second > c.Retention
		if all.succeeded > 1 && !forgotten {
			c.add(Routed, "event %d succeeded in %d deliveries to %s", number, all.succeeded, endpoint.Name)
		}
		if endpoint.Ordered {
			c.order(number, event, subscriber, all)
		}
	}
}

func (c checker) delivery(number int, event *Event, d Delivery) {
	endpoint := &c.Endpoints[d.Endpoint]
	arrived, taken := d.Arrivals > 0, d.Taken > 0
	if endpoint.ByEvent {
		taken = sumUp(event, int(d.Endpoint)).firstTaken != 0
	}
	for _, test := range []struct {
		rule   Rule
		broken bool
		how    string
	}{
		{Routed, !slices.Contains(event.Subscribers, int(d.Endpoint)), "went to an endpoint that does not subscribe"},
		{Intact, d.WrongBody, "had another body or event name"},
		{Intact, d.OldestShape != d.NewestShape, "changed its body between attempts"},
		{Intact, d.WrongHeader, "lacked a header, or had a wrong one"},
		{Intact, d.WrongSignature, "had a wrong signature"},
		{Current, arrived && int(d.Secret) < countBefore(endpoint.Rotations, event.Submitted),
			"lacked the newest secret"},
		{Current, arrived && int(d.URL) < countBefore(endpoint.Moves, event.Submitted), "had old settings"},
		{Truthful, d.Status == Succeeded && !taken, "was never answered 2xx"},
		{Attempts, max(d.Attempts, d.HighestAttempt) > MaxAttempts, "had too many attempts"},
		{Attempts, d.Status == Failed && d.Attempts < MaxAttempts && !d.Rejected, "was given up early"},
		{Blameless, endpoint.TakesAll && (d.Blamed || d.Status == Failed),
			"was held against a receiver that takes everything"},
		{Blameless, endpoint.Steady && d.Status == Skipped, "was skipped, though nobody disabled it"},
		{Withheld, arrived && withinOneHold(endpoint.Holds, event.Submitted, d.FirstArrival), "left during a pause"},
	} {
		if test.broken {
			c.add(test.rule, "event %d to %s %s: %+v", number, endpoint.Name, test.how, d)
		}
	}
}

func countBefore(acknowledged []Tick, moment Tick) int {
	count, _ := slices.BinarySearch(acknowledged, moment)
	return count
}

func withinOneHold(holds []Hold, submitted, arrived Tick) bool {
	return slices.ContainsFunc(holds, func(hold Hold) bool { return hold.From < submitted && arrived < hold.Until })
}

// total sums up the deliveries of one event to one endpoint.
type total struct {
	pending, succeeded, failed, skipped int
	firstArrival, firstTaken            Tick
	// successSeconds lie between the creation of the first that succeeded and that of the last.
	successSeconds uint32
	unpulled       bool
}

func sumUp(event *Event, endpoint int) (all total) {
	var oldest, newest uint32 = math.MaxUint32, 0
	for _, d := range event.Deliveries {
		if int(d.Endpoint) != endpoint {
			continue
		}
		switch d.Status {
		case Pending:
			all.pending++
		case Succeeded:
			all.succeeded++
			oldest, newest = min(oldest, d.CreatedSecond), max(newest, d.CreatedSecond)
			all.successSeconds = newest - oldest
		case Failed:
			all.failed++
		case Skipped:
			all.skipped++
			all.unpulled = all.unpulled || d.Unpulled
		}
		all.firstArrival = earliest(all.firstArrival, d.FirstArrival)
		all.firstTaken = earliest(all.firstTaken, d.FirstTaken)
	}
	return all
}

func earliest(a, b Tick) Tick {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

func (c checker) ending(number int, endpoint *Endpoint, all total) {
	switch {
	case all.pending > 0:
		c.add(Ends, "event %d to %s never ended", number, endpoint.Name)
	case all.succeeded+all.failed > 0:
	case all.skipped == 0:
		c.add(Ends, "event %d to %s is not in the log", number, endpoint.Name)
	case all.firstTaken == 0 && !all.unpulled && !c.outlastedRetention(endpoint):
		c.add(Recovered, "event %d to %s stayed skipped", number, endpoint.Name)
	}
}

// outlastedRetention reports whether skipped events may rightly have been deleted before they could be recovered.
func (c checker) outlastedRetention(endpoint *Endpoint) bool {
	return slices.ContainsFunc(endpoint.Outages, func(outage time.Duration) bool { return outage > c.Retention })
}

// order compares first arrivals, because a repeat from a node that has lost its lease may come at any time.
func (c checker) order(number int, event *Event, endpoint int, all total) {
	in := chain{endpoint, event.OrderingKey}
	ahead := c.chains[in]
	if c.Endpoints[endpoint].Batched {
		// A batch that is refused holds later events too.
		all.firstArrival = all.firstTaken
	}
	if all.firstArrival != 0 && all.firstArrival < ahead.taken {
		c.add(InOrder, "event %d reached %s before event %d was taken: %+v, and %+v", number,
			c.Endpoints[endpoint].Name, ahead.event, all, sumUp(&c.Events[ahead.event], endpoint))
	}
	// An event that failed or went unpulled has let the others past, even if it was recovered later.
	if all.failed == 0 && !all.unpulled && !event.Unaudited && all.firstTaken > ahead.taken {
		c.chains[in] = link{number, all.firstTaken}
	}
}
