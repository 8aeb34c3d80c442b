package api

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
)

const idempotencyHeader = "Idempotency-Key"

// receipt and batchReceipt describe, for the OpenAPI document, what appendReceipt writes.
type receipt struct {
	ID        string  `json:"id" doc:"The event's id: yours, or one that starts with evt_."`
	Event     string  `json:"event" doc:"The event's name."`
	CreatedAt instant `json:"created_at" doc:"When the event was first accepted."`
}

type batchReceipt struct {
	Data []receipt `json:"data" nullable:"false" doc:"In the order of the request."`
}

const receiptBytes = 128

// These two routes are the hot path, so they read and write JSON without reflection.
func (a *api) addPublishing() {
	one := route{
		pattern: "POST " + eventsPath, id: "publishEvent", tag: tagPublishing, summary: "Publish an event",
		status: http.StatusAccepted, needs: auth.Publish,
		description: "Queues a delivery to each endpoint that subscribes to the event. " +
			"The same id with the same name, body, ordering key, tags and headers answers with the first event " +
			"and sends nothing; with anything else, 409. After a 503, send the event again with the same id.",
	}
	describeRoute[publishRequest, receipt](a, one, jsonType, idempotencyParameter(), traceParameter())
	a.serve(one, func(c *call) error {
		return a.publish(c, eventLimit(a.service.Settings().MaxEventBytes), a.storeOne)
	})

	batch := route{
		pattern: "POST " + eventsPath + "/batch", id: "publishBatch", tag: tagPublishing, summary: "Publish a batch",
		status: http.StatusAccepted, needs: auth.Publish,
		description: "Stores all of the events, in order, or none. An error names the event at fault by its index. " +
			"At most 1,000 events and 16 MiB.",
	}
	describeRoute[batchRequest, batchReceipt](a, batch, jsonType, traceParameter())
	a.serve(batch, func(c *call) error { return a.publish(c, batchLimit, a.storeBatch) })
}

func idempotencyParameter() *huma.Param {
	return &huma.Param{
		Name: idempotencyHeader, In: "header",
		Description: "Another way to give id. Quotes around it are not part of it.",
		Schema:      &huma.Schema{Type: huma.TypeString},
	}
}

// publish holds a share of the budget from a body's first byte until its events are stored.
func (a *api) publish(c *call, limit bodyLimit, store func(c *call, body []byte) (receipts []byte, err error)) error {
	memory := share{budget: a.publishBudget, workspace: c.workspace}
	defer memory.release()
	body, err := readBody(c.w, c.r, limit, &memory)
	if err != nil {
		return err
	}
	receipts, err := store(c, body)
	if err != nil {
		return err
	}
	memory.release() // before the answer, which a client may be slow to read
	send(c.w, http.StatusAccepted, jsonType, receipts)
	return nil
}

// decodeOne reads a single event, whose id may be in a header.
func (a *api) decodeOne(c *call, body []byte) (domain.Publication, error) {
	defer a.service.TakeTurn(c.workspace, len(body))()
	publication, err := decodePublication(body)
	if err == nil {
		publication.ID, err = idempotentID(c.r.Header, publication.ID)
	}
	publication.Trace = a.tracer.ParentOf(c.r.Header)
	return publication, err
}

func (a *api) storeOne(c *call, body []byte) ([]byte, error) {
	publication, err := a.decodeOne(c, body)
	if err != nil {
		return nil, err
	}
	events, err := a.service.Publish(c.ctx, c.by, c.workspace, publication)
	if err != nil {
		return nil, withoutIndex(err)
	}
	return appendReceipt(make([]byte, 0, receiptBytes), events[0]), nil
}

func (a *api) decodeMany(c *call, body []byte) ([]domain.Publication, error) {
	defer a.service.TakeTurn(c.workspace, len(body))()
	return decodeBatch(body)
}

func (a *api) storeBatch(c *call, body []byte) ([]byte, error) {
	batch, err := a.decodeMany(c, body)
	if err != nil {
		return nil, err
	}
	lacksID := func(p domain.Publication) bool { return p.ID == "" }
	if c.r.Header.Get(idempotencyHeader) != "" && slices.ContainsFunc(batch, lacksID) {
		return nil, domain.Invalid(idempotencyHeader, "does not cover a batch; give each event its own id")
	}
	trace := a.tracer.ParentOf(c.r.Header)
	for i := range batch {
		batch[i].Trace = trace
	}
	events, err := a.service.Publish(c.ctx, c.by, c.workspace, batch...)
	if err != nil {
		return nil, err
	}
	receipts := append(make([]byte, 0, receiptBytes*len(events)), `{"data":[`...)
	for _, event := range events {
		receipts = append(appendReceipt(receipts, event), ',')
	}
	return append(receipts[:len(receipts)-1], "]}"...), nil
}

func idempotentID(headers http.Header, id string) (string, error) {
	key := headers.Get(idempotencyHeader)
	if key == "" {
		return id, nil
	}
	if key == id {
		return id, nil
	}
	key, err := domain.CleanEventID(idempotencyHeader, unquoted(key))
	if err == nil && id != "" && id != key {
		err = domain.Invalid("id", "differs from the %s header; give one of them", idempotencyHeader)
	}
	return key, err
}

var quotedPairs = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// unquoted reads a key both as the header's IETF draft writes it, in quotes, and as most clients do, without.
func unquoted(key string) string {
	rest, opens := strings.CutPrefix(key, `"`)
	inner, closes := strings.CutSuffix(rest, `"`)
	if opens && closes {
		return quotedPairs.Replace(inner)
	}
	return key
}

func withoutIndex(err error) error {
	if refusal, ok := errors.AsType[*domain.Error](err); ok && refusal.Index != nil {
		plain := *refusal
		plain.Index = nil
		return &plain
	}
	return err
}

// appendReceipt escapes only the id: event names hold nothing that JSON escapes.
func appendReceipt(dst []byte, event domain.Event) []byte {
	dst, _ = jsontext.AppendQuote(append(dst, `{"id":`...), event.ID) // it refuses only what is not UTF-8
	dst = append(append(dst, `,"event":"`...), event.Name...)
	dst = event.CreatedAt.UTC().AppendFormat(append(dst, `","created_at":"`...), timeLayout)
	return append(dst, `"}`...)
}
