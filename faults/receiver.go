package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
)

// reply is a status, or one of these.
type reply int

const (
	drop reply = iota
	hang
	// askToWait is a 429 with Retry-After.
	askToWait
)

// hostOf names a workspace's receiver. No two share a domain or a range, so together they can show an outage.
func hostOf(workspace int) string { return "hooks." + workspaceID(workspace) + ".test" }

func (r *run) startReceivers() (err error) {
	if r.plain, err = receiver.Start(receiver.Options{Answer: r.receive, Forget: true}); err != nil {
		return err
	}
	r.own(r.plain)
	guard := receiver.Options{Answer: r.receiveGuarded, Forget: true, TLS: r.ca.Mutual("127.0.0.1")}
	if r.mutual, err = receiver.Start(guard); err != nil {
		return err
	}
	r.own(r.mutual)
	for workspace := range workspaces {
		host, ip := hostOf(workspace), fmt.Sprintf("127.0.%d.1", workspace+1)
		options := receiver.Options{Answer: r.receive, Forget: true, IP: ip, TLS: tlstest.Config(r.ca.Good(host))}
		if r.secure[workspace], err = receiver.Start(options); err != nil {
			return err
		}
		r.own(r.secure[workspace])
		r.dns.Set(host, ip)
	}
	return nil
}

func parseURI(uri string) (to endpoint, moves int, ok bool) {
	first, second, _ := strings.Cut(strings.TrimPrefix(uri, "/"), "/")
	place, placeErr := strconv.Atoi(first)
	moves, movesErr := strconv.Atoi(second)
	return endpoint(place), moves, placeErr == nil && movesErr == nil && place >= 0 && place < workspaces*roles
}

func (r *run) receive(ctx context.Context, w http.ResponseWriter, request receiver.Request) {
	if r.hangingUp.Load() {
		w.Header().Set("Connection", "close")
	}
	if to, _, ok := parseURI(request.URI); ok && to.role() == limited {
		r.measureCrowd(ctx, to, request)
	}
	switch answer := r.record(request); answer {
	case drop:
		receiver.Drop(ctx, w, request)
	case hang:
		receiver.Hang(ctx, w, request)
	case askToWait:
		r.ledger.count(retryAfters, 1)
		receiver.Status(http.StatusTooManyRequests, "Retry-After", "1")(ctx, w, request)
	default:
		w.WriteHeader(int(answer))
	}
}

// holdsOneIn keeps holds rarer than hangs. Each slows its lane for seconds, so frequent ones would never end.
const holdsOneIn = 6

var retriedReplies = []reply{
	http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable,
	http.StatusRequestTimeout, http.StatusTooEarly, http.StatusTooManyRequests, drop,
}

func (r *run) answer(as role, number, nth, attempt int) reply {
	if !roleTraits[as].flaky {
		return http.StatusOK
	}
	// Failed deliveries are kept to a few a second at any load, so that they never add up to a disable.
	if rare := r.dice(number, throwRare) % uint64(max(50, r.eventsPerFault()/10)); nth == 0 {
		switch {
		case rare == 0:
			return http.StatusInternalServerError
		case rare == 1:
			return []reply{http.StatusBadRequest, http.StatusFound}[number%2]
		case rare == 2 && attempt == 1:
			return hang
		case rare == 3 && attempt == 1 && r.dice(number, throwHold)%holdsOneIn == 0:
			return askToWait
		}
	}
	return nineInTen(r.dice(number, throwAttempt+attempt))
}

func nineInTen(luck uint64) reply {
	if luck%10 == 0 {
		return retriedReplies[luck/10%uint64(len(retriedReplies))]
	}
	return http.StatusOK
}
