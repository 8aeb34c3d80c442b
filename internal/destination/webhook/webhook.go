// Package webhook is the destination that POSTs each message, signed, to its endpoint's URL.
package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/egress"
	"github.com/zapyflow/zapyflow/internal/tracing"
)

const maxDetailLength = 512

// Options configure a Destination.
type Options struct {
	Dialer *egress.Dialer
	// Timeout runs from the DNS look-up to the last byte read. An endpoint may have its own.
	Timeout                 time.Duration
	HeaderPrefix, UserAgent string
	// IdleConnections is how many are kept, for all endpoints together. 0 gives a modest number.
	IdleConnections int
	// OnToken, unless nil, hears of each request for an OAuth2 token.
	OnToken func(granted bool)
	// Tracer is nil when traces are off.
	Tracer *tracing.Tracer
}

// Destination sends webhooks. It is safe for concurrent use.
type Destination struct {
	Signer
	timeouts timeouts
	clients  *clients
	tokens   *perEndpoint[*tokenSource]
	onToken  func(granted bool)
	// now tells when a token is due for renewal.
	now func() time.Time
}

// New returns a Destination, which must be closed.
func New(options Options) *Destination {
	if options.OnToken == nil {
		options.OnToken = func(bool) {}
	}
	signer := NewSigner(options.HeaderPrefix, options.UserAgent)
	signer.tracer = options.Tracer
	return &Destination{
		Signer:   signer,
		timeouts: timeouts{usual: cmp.Or(options.Timeout, domain.DefaultAttemptTimeout)},
		clients:  newClients(options.Dialer, options.IdleConnections),
		tokens:   newPerEndpoint(mostTokens, tokenIdle, func(*tokenSource) {}),
		onToken:  options.OnToken,
		now:      time.Now,
	}
}

// Close drops the idle connections and the tokens.
func (d *Destination) Close() {
	d.clients.closeIdle()
	d.tokens.clear()
}

// Send makes one request for each message, in turn, or one for all if the endpoint takes batches.
// An error means that the fault was ours, and that none of the attempts counts.
func (d *Destination) Send(
	ctx context.Context, endpoint *domain.Endpoint, messages []domain.Message,
) ([]domain.Outcome, error) {
	if endpoint.Batch.IsOn() {
		return d.sendBatch(ctx, endpoint, messages)
	}
	outcomes := make([]domain.Outcome, len(messages))
	for i, message := range messages {
		outcome, err := d.send(ctx, endpoint, message)
		if err != nil {
			return nil, fmt.Errorf("sending a webhook: %w", err)
		}
		outcomes[i] = outcome
	}
	return outcomes, nil
}

func (d *Destination) send(
	ctx context.Context, endpoint *domain.Endpoint, message domain.Message,
) (domain.Outcome, error) {
	started := time.Now()
	attemptCtx, cancel := context.WithTimeout(ctx, d.timeouts.start(endpoint, started))
	defer cancel()

	via, err := d.clients.of(endpoint)
	if err != nil {
		return domain.Outcome{}, err
	}
	x := &exchange{client: via, endpoint: endpoint}
	var outcome domain.Outcome
	var header http.Header
	var response *http.Response
	var unanswered error
	x.route, err = via.dialer.AllowingHTTP(endpoint.AllowHTTP).Route(attemptCtx, endpoint.URL)
	if err == nil {
		sent := request{endpoint.WorkspaceID, d.requestHeader(endpoint, message), message.Body}
		response, err = d.post(attemptCtx, x, sent)
	}
	broken, isBroken := errors.AsType[*brokenResponse](err)
	noToken, lacksToken := errors.AsType[*tokenError](err)
	switch {
	case err == nil:
		outcome, header = readResponse(response), response.Header
	case isBroken:
		outcome, header = broken.outcome()
	case ctx.Err() != nil:
		return outcome, context.Cause(ctx)
	case egress.IsShortage(err):
		// Idle connections are the descriptors that we can give back.
		d.clients.closeIdle()
		return outcome, err
	case lacksToken:
		var wasAnswered bool
		if outcome, wasAnswered = noToken.outcome(); !wasAnswered {
			x.route, unanswered = noToken.route, noToken.cause
		}
	default:
		outcome.Reason, outcome.Detail = egress.Classify(err, attemptCtx.Err() != nil)
		outcome.Overloaded = outcome.Reason == domain.ReasonTimeout
		unanswered = err
	}
	x.explain(&outcome)
	outcome.Detail = domain.Printable(outcome.Detail, maxDetailLength)
	outcome.Duration = time.Since(started)
	if unanswered != nil {
		return outcome, via.dialer.OwnFault(x.route, unanswered, started)
	}
	if outcome.Reason == domain.ReasonRateLimited {
		outcome.RetryAfter = RetryAfter(header.Get("Retry-After"), message.At.Add(outcome.Duration))
	}
	return outcome, nil
}
