package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/service"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

// arrival is one event as it reached an endpoint, by whatever means.
type arrival struct {
	to               endpoint
	id, name, body   string
	deliveryID       string
	attempt          int
	moves, rotations int
	signed           bool
	// label is nil where an event's own headers are not sent.
	label *string
}

// record enters a request, a pulled message or a stream's into the ledger, before its answer is given.
func (r *run) record(request receiver.Request) reply {
	name := request.Header.Get("X-ZapyFlow-Event")
	if strings.HasPrefix(request.EventID(), forbiddenPrefix) {
		r.ledger.stray("%s was sent", request.EventID())
		return http.StatusOK
	}
	switch name {
	case probeEvent:
		r.probes.Store(request.EventID(), true)
		return http.StatusOK
	case service.DefaultTestEvent:
		return http.StatusOK
	case personalEvent:
		return r.recordPersonal(request)
	case briefEvent:
		return r.recordBrief(request)
	case farewellEvent:
		if _, meant := r.farewells.Load(request.EventID()); meant {
			return http.StatusGone
		}
		return http.StatusOK
	}
	to, moves, known := parseURI(request.URI)
	if !known {
		r.ledger.surprise("event %q arrived at %q", request.EventID(), request.URI)
		return http.StatusNotFound
	}
	a := arrival{to: to, moves: moves}
	a.rotations, a.signed = r.signer(request, to)
	if to.role() == batched {
		return r.recordBatch(a, request.Body)
	}
	a.id, a.name, a.body, a.attempt = request.EventID(), name, string(request.Body), request.Attempt()
	if to.role() != brokered {
		a.deliveryID, a.label = request.DeliveryID(), new(request.Header.Get(labelHeader))
	}
	return r.enter(a, func(number, nth int) reply { return r.answer(to.role(), number, nth, a.attempt) })
}

func (r *run) recordBatch(a arrival, body []byte) reply {
	var batch struct {
		Events []struct {
			ID, Event string
			Body      json.RawMessage
		}
	}
	if err := json.Unmarshal(body, &batch); err != nil || len(batch.Events) == 0 {
		r.ledger.surprise("%s got %.200q for a batch", a.to.id(), body)
	}
	answer := nineInTen(r.dice(int(r.batches.Add(1)), throwBatch))
	for _, entry := range batch.Events {
		a.id, a.name, a.body = entry.ID, entry.Event, string(entry.Body)
		r.enter(a, func(int, int) reply { return answer })
	}
	return answer
}

// enter calls decide under the ledger's lock. nth is 0 for the event's first delivery to that endpoint.
func (r *run) enter(a arrival, decide func(number, nth int) reply) (answer reply) {
	var p plan
	number, known := eventNumber(a.id)
	if known {
		p, known = r.ledger.plan(number)
	}
	if !known {
		r.ledger.surprise("event %q reached %s, but was never published", a.id, a.to.id())
		return http.StatusNotFound
	}
	want, shape := r.body(number, p), uint16(0)
	if a.to.role() == shaped {
		_, _ = fmt.Sscanf(a.body, `{"shape":%d`, &shape) // without one, the body is not what is wanted
		want, a.moves = r.transformed(number, p, int(shape)), min(a.moves, int(shape))
	}
	r.ledger.noteDelivery(number, a.to, a.deliveryID, func(d *history.Delivery, nth int, now history.Tick) {
		if noted := &r.ledger.plans[number]; !noted.seen {
			noted.seen = true
			r.ledger.unseen--
		}
		if d.Arrivals++; d.Arrivals == 1 {
			d.FirstArrival, d.Secret, d.URL, d.OldestShape = now, uint16(a.rotations), uint16(a.moves), shape
		}
		d.Secret, d.URL = min(d.Secret, uint16(a.rotations)), min(d.URL, uint16(a.moves))
		d.OldestShape, d.NewestShape = min(d.OldestShape, shape), max(d.NewestShape, shape)
		d.HighestAttempt = max(d.HighestAttempt, uint8(min(a.attempt, 255)))
		d.WrongBody = d.WrongBody || a.body != want || a.name != eventKinds[p.kind].name
		d.WrongHeader = d.WrongHeader || a.label != nil && *a.label != label(number, p)
		d.WrongSignature = d.WrongSignature || !a.signed
		switch answer = decide(number, nth); answer {
		case http.StatusOK:
			if d.Taken++; d.Taken == 1 {
				d.FirstTaken = now
			}
		case http.StatusBadRequest, http.StatusFound:
			d.Rejected = true
		}
	})
	return answer
}

// signer finds the newest secret in a signature list, which must go on with the ones before it.
func (r *run) signer(request receiver.Request, to endpoint) (rotations int, ok bool) {
	secrets := make([]string, strings.Count(request.Header.Get("X-ZapyFlow-Signature"), ",")+1)
	for newest := int(r.rotationsBegun[to].Load()); newest >= len(secrets)-1; newest-- {
		for i := range secrets {
			secrets[i] = r.secret(to, newest-i)
		}
		if request.SignedBy(secrets...) {
			return newest, true
		}
	}
	return 0, false
}

// signedAt is rounded down to the second, and zero if the request does not say.
func signedAt(request receiver.Request) time.Time {
	seconds, err := strconv.ParseInt(request.Header.Get("X-ZapyFlow-Timestamp"), 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}
