package webhook

import (
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/egress"
)

// exchange is one attempt's dealings with a receiver, and with its token server.
type exchange struct {
	client   *client
	endpoint *domain.Endpoint
	route    egress.Route
	// secrets are what an answer might repeat, and the log must not.
	secrets []string
}

// post sends the request with the endpoint's credentials. A token that is refused is renewed once.
func (d *Destination) post(ctx context.Context, x *exchange, sent request) (*http.Response, error) {
	auth := x.endpoint.Auth
	if auth == nil {
		return x.client.post(ctx, x.route, sent)
	}
	if auth.Type == domain.AuthBasic {
		return x.client.post(ctx, x.route, sent.authorized("Basic "+x.basic(auth.Username, auth.Password)))
	}
	// A token server's error may quote the request too.
	x.basic(auth.ClientID, auth.ClientSecret)
	var refused *token
	for {
		token, err := d.token(ctx, x, refused)
		if err != nil {
			return nil, err
		}
		x.secrets = append(x.secrets, token.value)
		response, err := x.client.post(ctx, x.route, sent.authorized("Bearer "+token.value))
		if err != nil || response.StatusCode != http.StatusUnauthorized || refused != nil {
			return response, err
		}
		response.Body.Close()
		refused = token
	}
}

// basic encodes a pair for Basic authentication, and notes its secrets.
func (x *exchange) basic(username, password string) string {
	encoded := base64.StdEncoding.EncodeToString([]byte(username + ":" + password))
	secret := password
	if secret == "" {
		secret = username
	}
	x.secrets = append(x.secrets, strings.TrimRight(encoded, "="), secret)
	return encoded
}

// authorized takes the place of an event's own Authorization.
func (r request) authorized(value string) request {
	const name = "Authorization"
	r.header = slices.DeleteFunc(slices.Clone(r.header), func(field domain.Header) bool { return isNamed(field, name) })
	r.header = append(r.header, domain.Header{Name: name, Value: value})
	return r
}

// explain gives a refusal of the credentials its own reason, and takes them out of what will be logged.
func (x *exchange) explain(outcome *domain.Outcome) {
	if x.endpoint.Auth == nil {
		return
	}
	if outcome.StatusCode == http.StatusUnauthorized {
		outcome.Reason = domain.ReasonCredentialsRefused
	}
	outcome.Detail = domain.HideSecrets(outcome.Detail, x.secrets)
	if len(outcome.Excerpt) > 0 {
		hidden := domain.HideSecrets(string(outcome.Excerpt), x.secrets)
		outcome.Excerpt = []byte(hidden[:min(len(hidden), domain.MaxExcerptBytes)])
	}
}
