package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

const (
	tokenPath = "/token/"
	// tokenLife is far shorter than a node is told, so that it meets a 401, and longer than any attempt.
	tokenLife = 3 * attemptTimeout
)

// receiveGuarded is both the token server and the receiver. Its listener has checked the client's certificate.
// A token spells when it was granted.
func (r *run) receiveGuarded(ctx context.Context, w http.ResponseWriter, request receiver.Request) {
	if strings.HasPrefix(request.URI, tokenPath) {
		id, secret, _ := (&http.Request{Header: request.Header}).BasicAuth()
		if id != receiver.ClientID || secret != receiver.ClientSecret {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		grantedAt := time.Now()
		// An endpoint's first is too old at once, since in a short run few tokens live to be.
		if _, again := r.granted.LoadOrStore(request.URI, true); !again {
			grantedAt = grantedAt.Add(-tokenLife)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"%d","token_type":"bearer","expires_in":3600}`, grantedAt.UnixMilli())
		return
	}
	var granted int64
	if _, err := fmt.Sscanf(request.Header.Get("Authorization"), "Bearer %d", &granted); err != nil {
		r.ledger.surprise("event %q arrived without a token", request.EventID())
	}
	if time.Since(time.UnixMilli(granted)) > tokenLife {
		r.ledger.count(refusedTokens, 1)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	r.receive(ctx, w, request)
}
