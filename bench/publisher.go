package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

// stampTemplate starts every body. Its fixed width lets the receiver tell load and event without parsing JSON.
const stampTemplate = `{"load":"00000","n":"00000000","pad":"`

const (
	loadDigitsEnd  = len(`{"load":"00000`)
	eventDigitsEnd = len(`{"load":"00000","n":"00000000`)
)

// newPayload has an empty stamp.
func newPayload(size int) []byte {
	pad := bytes.Repeat([]byte("x"), size-len(stampTemplate)-len(`"}`))
	return fmt.Appendf(nil, `%s%s"}`, stampTemplate, pad)
}

func (l load) payload() []byte {
	if !l.dense {
		return newPayload(l.size)
	}
	const start, object, end = stampTemplate + `","items":[`, `{"":0},`, `{}]}`
	objects := bytes.Repeat([]byte(object), (l.size-len(start)-len(end))/len(object))
	return fmt.Appendf(nil, "%s%s%s", start, objects, end)
}

func writeStamp(body []byte, load, event int) {
	writeDigits(body[:loadDigitsEnd], load)
	writeDigits(body[:eventDigitsEnd], event)
}

// writeDigits overwrites the end of field.
func writeDigits(field []byte, value int) {
	digits := strconv.Itoa(value)
	copy(field[len(field)-len(digits):], digits)
}

func readStamp(body []byte) (load, event int) {
	load, _ = strconv.Atoi(string(body[len(`{"load":"`):loadDigitsEnd]))
	event, _ = strconv.Atoi(string(body[len(`{"load":"00000","n":"`):eventDigitsEnd]))
	return load, event
}

// publisher is one client on one connection.
type publisher struct {
	load
	connection
	number        int
	payload, body []byte
	// waits holds how long each request took to be accepted.
	waits []time.Duration
	// refusals is shared with the load's other publishers.
	refusals *atomic.Int64
}

func newPublisher(l load, number int, refusals *atomic.Int64) *publisher {
	return &publisher{
		load:       l,
		connection: connection{url: l.to.sender.URL(), key: l.to.sender.Key},
		number:     number,
		payload:    l.payload(),
		refusals:   refusals,
	}
}

// publish sends the request that starts with the given event until it is accepted.
func (p *publisher) publish(ctx context.Context, first int) error {
	if p.source != nil {
		return p.putOnSource(first)
	}
	if p.database != nil {
		return p.publishInSQL(ctx, first)
	}
	path := p.compose(first)
	began := time.Now()
	for {
		response, detail, err := p.post(path, p.body)
		if err != nil {
			return fmt.Errorf("publish to %q: %w", p.to.name, err)
		}
		if response.StatusCode == http.StatusAccepted {
			p.waits = append(p.waits, time.Since(began))
			return nil
		}
		pause, refused := retryAfter(response.StatusCode, response.Header)
		if !refused {
			return fmt.Errorf("publish to %q: %s: %s", p.to.name, response.Status, detail)
		}
		p.refusals.Add(1)
		// The server may close a connection that is idle for long, or whose request it did not read.
		p.conn.Close()
		sleep(ctx, pause)
		if err := p.dial(ctx); err != nil {
			return err
		}
	}
}

// compose fills in the body, and returns the path.
func (p *publisher) compose(first int) string {
	route := "/events"
	if p.batch == 1 {
		p.body = p.appendEvent(p.body[:0], first)
	} else {
		route = "/events/batch"
		p.body = append(p.body[:0], `{"events":[`...)
		for event := first; event < min(first+p.batch, p.events); event++ {
			p.body = append(p.appendEvent(p.body, event), ',')
		}
		p.body = append(p.body[:len(p.body)-1], "]}"...)
	}
	return p.to.workspace(p.route(first)).Path(route)
}

func (p *publisher) appendEvent(body []byte, event int) []byte {
	body = append(append(body, `{"event":"`...), p.to.eventName(p.route(event))...)
	if p.withIDs {
		body = fmt.Appendf(body, `","id":"%05d-%08d`, p.number, event)
	}
	if p.orders {
		p.payload = orders()[event%len(orders())]
	}
	body = append(append(body, `","payload":`...), p.payload...)
	writeStamp(body[len(body)-len(p.payload):], p.number, event)
	if p.withTags {
		body = appendTags(body, p.number, event)
	}
	return append(body, '}')
}
