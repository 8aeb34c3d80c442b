package main

import (
	"bytes"
	"io"
	"net/http"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

// measureBatchedDeliveries also sends a backlog, since publishing costs both sides alike and more than batches do.
func measureBatchedDeliveries(m *measurement) {
	in := m.start()
	single := m.createEndpoints(in.Client, endpointSet{name: "single", origin: m.hosts.origin})
	batched := m.createEndpoints(in.Client, endpointSet{
		name: "batched", origin: m.hosts.origin, behaviour: batching,
		batch: &client.Batch{MaxEvents: 100, MaxWaitMS: 100},
	})
	events := m.scaled(4 * standardDeliveries)
	subject, baseline := bulk(batched, events), bulk(single, events)
	const name = "100 events in each HTTPS request, "
	m.compareRates(figure{name: name + "while they are published", baseline: "one in each"}, subject, baseline)
	subject.asBacklog, baseline.asBacklog = true, true
	m.compareRates(figure{name: name + "from a backlog", baseline: "one in each", must: atLeast(2)}, subject, baseline)
}

// readBatch finds the events by their stamps. Like readEvent it parses no JSON, which would take the sender's cores.
func (r *receiver) readBatch(request *http.Request, endpoint int) error {
	body := make([]byte, request.ContentLength)
	if _, err := io.ReadFull(request.Body, body); err != nil {
		return err
	}
	for _, entry := range bytes.Split(body, []byte(`"body":`))[1:] {
		// A load's body is one flat object.
		r.arrive(entry, endpoint, bytes.IndexByte(entry, '}')+1)
	}
	return nil
}
