// Package examples_test runs every example receiver as its reader would.
package examples_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/vectors"
	"github.com/zapyflow/zapyflow/webhook"
)

var secret = vectors.All()[0].Secret

// signed is the part of a request that a receiver judges.
type signed struct {
	timestamp, signature, body string
}

func sign(secret string, age time.Duration, body string) signed {
	at := time.Now().Add(-age)
	return signed{strconv.FormatInt(at.Unix(), 10), webhook.Sign(secret, at, []byte(body)), body}
}

// checkVerdicts holds every receiver to the same answers.
func checkVerdicts(t *testing.T, accepts func(signed) bool) {
	t.Helper()
	good := sign(secret, 0, "{\"b\": 1,\r\n \"a\": \"%s \\n\"}\n")
	foreign := sign("whsec_another_secret", 0, good.body)
	for name, request := range map[string]signed{
		"spacing and a final newline": good,
		"first in a rotation list":    {good.timestamp, good.signature + "," + foreign.signature, good.body},
		"last in a rotation list":     {good.timestamp, foreign.signature + ", " + good.signature, good.body},
		"after a malformed entry":     {good.timestamp, "v1=zz,v2=00," + good.signature, good.body},
		"three minutes old":           sign(secret, 3*time.Minute, good.body),
		"the largest body":            sign(secret, 0, `"`+strings.Repeat("é", webhook.DefaultMaxBodyBytes/2-1)+`"`),
	} {
		if !accepts(request) {
			t.Errorf("refused: %s", name)
		}
	}
	for name, request := range map[string]signed{
		"another secret":         foreign,
		"a changed body":         {good.timestamp, good.signature, strings.TrimSpace(good.body)},
		"a stale timestamp":      sign(secret, 301*time.Second, good.body),
		"a future timestamp":     sign(secret, -10*time.Minute, good.body),
		"a word as timestamp":    {"now", good.signature, good.body},
		"an endless timestamp":   {strings.Repeat("9", 400), good.signature, good.body},
		"no signature":           {good.timestamp, "", good.body},
		"a short signature":      {good.timestamp, good.signature[:35], good.body},
		"a signature of non-hex": {good.timestamp, "v1=" + strings.Repeat("z", 64), good.body},
		"a signature past ASCII": {good.timestamp, "v1=" + strings.Repeat("é", 32), good.body},
		"nothing at all":         {},
	} {
		if accepts(request) {
			t.Errorf("accepted: %s", name)
		}
	}
}

// deliverVectors has the real binary send each vector's body to url, and then
// each again during a rotation, while the receiver knows only the older secret.
func deliverVectors(t *testing.T, url string) (client.Workspace, []client.Event) {
	t.Helper()
	workspace := node.New(t, node.Options{Args: []string{"--dev"}}).Workspace("examples")
	if err := workspace.Put(client.Owner{}); err != nil {
		t.Fatal(err)
	}
	endpoint, err := workspace.CreateEndpoint(client.Settings{URL: url, Secret: secret})
	if err != nil {
		t.Fatal(err)
	}
	var events []client.Event
	publishAll := func() {
		for _, vector := range vectors.All() {
			event, err := workspace.Publish(client.Publication{Event: "vector.sent", Payload: vector.Body})
			if err != nil {
				t.Fatal(err)
			}
			events = append(events, event)
		}
	}
	publishAll()
	if _, err := workspace.Rotate(endpoint.ID, time.Hour); err != nil {
		t.Fatal(err)
	}
	publishAll()
	return workspace, events
}
