package main

import (
	"context"
	"net/http"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

var pullTerms = client.PullTerms{WaitSeconds: 1, LeaseSeconds: int(attemptTimeout / time.Second)}

// pull is the receiver of a pull endpoint. It keeps its token until a rotation shuts that out.
func (r *run) pull(ctx, stop context.Context, e endpoint) error {
	api := impatientClient("")
	defer api.HTTP.CloseIdleConnections()
	// The pause lets messages gather, as a puller with work to do would.
	for ; stop.Err() == nil; pause(stop, r.cadence()/40) {
		if api.Key == "" {
			path := pathIn(e.workspace(), "/endpoints/"+e.id()+"/secret")
			secret, err := ask[client.Endpoint](ctx, r, http.MethodGet, path, nil)
			if err != nil {
				return err
			}
			api.Key = secret.PullToken
		}
		switch err := r.pullOnce(api, e); client.Status(err) {
		case 0, http.StatusServiceUnavailable:
		case http.StatusUnauthorized, http.StatusTooManyRequests:
			api.Key = ""
		default:
			r.ledger.surprise("%v", err)
		}
	}
	return nil
}

// pullOnce acknowledges at any node, and lets the lease run out where a receiver would give no answer.
func (r *run) pullOnce(api *client.Client, e endpoint) error {
	api.SetURL(r.anyNode().URL())
	messages, err := api.Pull(pullTerms)
	if err != nil {
		return err
	}
	answers := map[reply][]client.Pulled{}
	for _, message := range messages {
		request := receiver.Request{URI: uriOf(e, 0), Header: http.Header{}, Body: []byte(message.Body)}
		for name, value := range message.Headers {
			request.Header.Set(name, value)
		}
		if answer := r.record(request); answer >= http.StatusOK {
			answers[answer] = append(answers[answer], message)
		}
	}
	for status, answered := range answers {
		api.SetURL(r.anyNode().URL())
		if _, err := api.Acknowledge(int(status), answered...); err != nil {
			return err
		}
	}
	return nil
}
