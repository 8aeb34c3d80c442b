package webhook

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// tokenTransport takes the OAuth2 library's requests for one token the way that webhooks go:
// past the guard, through the proxy and with the endpoint's TLS settings.
type tokenTransport struct {
	client    *client
	endpoint  *domain.Endpoint
	userAgent string
	token     *token
	// failed ends the library's search for the place of the client's secret, when that was not the trouble.
	failed error
}

func (t *tokenTransport) RoundTrip(asked *http.Request) (response *http.Response, err error) {
	defer asked.Body.Close()
	if t.failed == nil {
		response, t.failed = t.post(asked)
	}
	return response, t.failed
}

func (t *tokenTransport) post(asked *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(asked.Body)
	if err != nil {
		return nil, fmt.Errorf("writing the request for a token: %w", err)
	}
	route, err := t.client.dialer.Route(asked.Context(), t.endpoint.Auth.TokenURL)
	if err != nil {
		return nil, err
	}
	t.token.route.Store(&route)
	header := []domain.Header{{Name: "User-Agent", Value: t.userAgent}, {Name: "Accept", Value: "application/json"}}
	for name := range asked.Header {
		header = appendNew(header, name, asked.Header.Get(name))
	}
	response, err := t.client.post(asked.Context(), route, request{t.endpoint.WorkspaceID, header, body})
	if _, isBroken := errors.AsType[*brokenResponse](err); isBroken {
		return nil, badTokenAnswer(domain.DetailNoToken)
	}
	if err != nil {
		return nil, err
	}
	// As errors, redirects are not followed, which would hand the secret to a host that nobody chose.
	reason := domain.ReasonForStatus(response.StatusCode)
	if reason != domain.ReasonSuccess && reason != domain.ReasonClientError {
		response.Body.Close()
		return nil, answeredWith(response.StatusCode, "", "")
	}
	return response, nil
}
