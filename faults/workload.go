package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

// kind is a place in eventKinds.
type kind uint8

// The first kind is the commonest, and the next two have ways of publishing of their own.
const (
	plainKind kind = iota
	fanOutKind
	broadcastKind
)

// eventKinds each have a share of every 1,000 events. The costly ones are few, so that a long run stays quick.
var eventKinds = []struct {
	name        string
	share       int
	subscribers []role
}{
	plainKind: {"order.created", 740, []role{steady}},
	fanOutKind: {"price.changed", 0, []role{
		steady, flaky, ordered, limited, shaped, batched, pulled, guarded, brokered,
	}},
	// NATS would drop all but one workspace's copy of a broadcast, since they share an id.
	broadcastKind: {"terms.updated", 0, []role{steady, ordered, filtered, pulled}},

	{"payment.captured", 100, []role{flaky}},
	{"stock.changed", 20, []role{ordered}},
	{"invoice.issued", 20, []role{named}},
	{"user.deleted", 30, []role{leaving}},
	{"refund.created", 30, []role{steady, flaky, leaving}},
	{"report.ready", 5, []role{limited}},
	{"cart.changed", 10, []role{steady, filtered}},
	{"review.posted", 5, []role{shaped}},
	{"page.viewed", 20, []role{batched}},
	{"label.printed", 10, []role{pulled}},
	{"payout.sent", 5, []role{guarded}},
	{"parcel.scanned", 5, []role{brokered}},
}

// Events outside the ledger. A probe shows that a node delivers; a farewell is answered 410.
const (
	probeEvent    = "probe"
	farewellEvent = "farewell"
)

// route decides who gets an event.
type route struct {
	kind kind
	// workspace does not count for a broadcast.
	workspace uint8
	// even is what the filtered endpoints ask for.
	even bool
}

// subscribers are places in the history's endpoints.
func (r route) subscribers() (places []int) {
	for workspace := range workspaces {
		for _, as := range eventKinds[r.kind].subscribers {
			if (workspace == int(r.workspace) || r.kind == broadcastKind) && (as != filtered || r.even) {
				places = append(places, int(endpointAt(workspace, as)))
			}
		}
	}
	return places
}

// workload derives all that it can about an event from its number, so that the ledger need keep no bodies.
type workload struct{ seed uint64 }

// Each question about a number has a throw of its own. Attempts count on from the last.
const (
	throwKind = iota
	throwPadding
	throwLabel
	throwRare
	throwHold
	throwBatch
	throwErasure
	throwAttempt
)

func (w workload) dice(number, throw int) uint64 {
	return rand.NewPCG(w.seed+uint64(throw)<<32, uint64(number)*0x9e3779b97f4a7c15).Uint64()
}

// kind leaves out, unless modern is set, those that need an endpoint which the first release cannot have.
func (w workload) kind(number int, modern bool) (drawn kind) {
	for left := int(w.dice(number, throwKind) % 1000); left >= eventKinds[drawn].share; drawn++ {
		left -= eventKinds[drawn].share
	}
	for _, as := range eventKinds[drawn].subscribers {
		if roleTraits[as].modern && !modern {
			return plainKind
		}
	}
	return drawn
}

// padding makes one body in a thousand span many pages, unless it is past the broker's limit for a message.
func (w workload) padding(number int, p plan) string {
	length := w.dice(number, throwPadding) % 400
	if number%1000 == 999 && p.kind == plainKind && !p.deferred {
		length *= 200
	}
	return strings.Repeat(string(rune('a'+number%26)), int(length))
}

// body is JSON that any parsing and printing would change.
func (w workload) body(number int, p plan) string {
	return `{"z":` + strconv.Itoa(number) +
		`, "a":9007199254740993,"a":1.10,"e":1E400,"h":"<b>&\u0000 Conceição 🇧🇷","p":"` + w.padding(number, p) + `"}`
}

const labelHeader = "X-Customer"

// label is both the event's tag and the value of its header, or empty.
func label(number int, p plan) string {
	if !p.labelled {
		return ""
	}
	return "customer:" + strconv.Itoa(number)
}

func (w workload) publication(number int, p plan, key uint16) client.Publication {
	event := client.Publication{
		ID: eventID(number), Event: eventKinds[p.kind].name, OrderingKey: strconv.Itoa(int(key)),
		Payload: w.body(number, p),
	}
	if text := label(number, p); text != "" {
		event.Tags, event.Headers = []string{text}, map[string]string{labelHeader: text}
	}
	return event
}

// transformation changes with each move of its endpoint, so that a body which is made twice differs.
func transformation(shape int) string {
	return fmt.Sprintf(`{'shape': %d, 'tags': tags, 'whose': id, 'words': body.p, 'z': body.z}`, shape)
}

// transformed is what that transformation must make.
func (w workload) transformed(number int, p plan, shape int) string {
	tags := label(number, p)
	if tags != "" {
		tags = strconv.Quote(tags)
	}
	return fmt.Sprintf(`{"shape":%d,"tags":[%s],"whose":%q,"words":%q,"z":%d}`,
		shape, tags, eventID(number), w.padding(number, p), number)
}

func (w workload) secret(e endpoint, rotations int) string {
	return fmt.Sprintf("whsec_faults_%d_%d_%d", w.seed, e, rotations)
}

func eventID(number int) string { return "e" + strconv.Itoa(number) }

func eventNumber(id string) (int, bool) {
	digits, prefixed := strings.CutPrefix(id, "e")
	number, err := strconv.Atoi(digits)
	return number, prefixed && err == nil && number >= 0
}

const forbiddenPrefix = "never-"

// forbidden is an event that must not be sent, for the reason that its id gives.
func forbidden(reason string) client.Publication {
	id := fmt.Sprint(forbiddenPrefix, reason, "-", rand.Uint32())
	return client.Publication{ID: id, Event: eventKinds[plainKind].name, Payload: "{}"}
}
