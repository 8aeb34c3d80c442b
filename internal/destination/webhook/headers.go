package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/tracing"
	"github.com/zapyflow/zapyflow/webhook"
)

// Signer writes the headers of a webhook, its signatures among them.
type Signer struct {
	userAgent string
	names     headerNames
	tracer    *tracing.Tracer
}

type headerNames struct{ event, eventID, deliveryID, attempt, timestamp, signature string }

// NewSigner returns a Signer whose own headers start with prefix.
func NewSigner(prefix, userAgent string) Signer {
	return Signer{userAgent: userAgent, names: headerNames{
		event:      prefix + "-Event",
		eventID:    prefix + "-Event-Id",
		deliveryID: prefix + "-Delivery-Id",
		attempt:    prefix + "-Attempt",
		timestamp:  prefix + "-Timestamp",
		signature:  prefix + "-Signature",
	}}
}

// Headers returns the headers that we set on a message. The endpoint's and the event's custom
// headers are left out, as their values are never shown.
func (s Signer) Headers(endpoint *domain.Endpoint, message domain.Message) []domain.Header {
	if endpoint.Type.IsBroker() {
		return s.SignedHeaders(endpoint, message)
	}
	const usualCount = 8
	headers := append(make([]domain.Header, 0, usualCount+len(endpoint.Headers)+len(message.Headers)),
		domain.Header{Name: "Content-Type", Value: message.Encoding.ContentType()},
		domain.Header{Name: "User-Agent", Value: s.userAgent},
	)
	return s.appendSigned(headers, endpoint, message)
}

// SignedHeaders returns what a message carries to every type of destination: our six headers and, if the endpoint
// asks for them, its legacy signature and the three of Standard Webhooks.
// With --forward-trace, the trace comes with them.
func (s Signer) SignedHeaders(endpoint *domain.Endpoint, message domain.Message) []domain.Header {
	return s.appendSigned(nil, endpoint, message)
}

func (s Signer) appendSigned(
	headers []domain.Header, endpoint *domain.Endpoint, message domain.Message,
) []domain.Header {
	timestamp := strconv.FormatInt(message.At.Unix(), 10)
	secrets := endpoint.Secrets.Live(message.At).Values()
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		signatures[i] = webhook.Sign(secret, message.At, message.Body)
	}
	headers = append(headers, []domain.Header{
		{Name: s.names.event, Value: message.Event},
		{Name: s.names.eventID, Value: message.EventID},
		{Name: s.names.deliveryID, Value: message.DeliveryID},
		{Name: s.names.attempt, Value: strconv.Itoa(message.Attempt)},
		{Name: s.names.timestamp, Value: timestamp},
		{Name: s.names.signature, Value: strings.Join(signatures, ",")},
	}...)
	if legacy := endpoint.LegacySignature; legacy.Scheme != "" {
		signature := legacySignature(legacy.Scheme, secrets, timestamp, message.Body)
		headers = append(headers, domain.Header{Name: legacy.Header, Value: signature})
	}
	if endpoint.StandardWebhooks {
		headers = append(headers,
			domain.Header{Name: "webhook-id", Value: standardID(message)},
			domain.Header{Name: "webhook-timestamp", Value: timestamp},
			domain.Header{Name: "webhook-signature", Value: standardSignatures(secrets, message, timestamp)},
		)
	}
	if trace := s.tracer.Forwarded(message); trace != "" {
		headers = append(headers, domain.Header{Name: domain.TraceHeader, Value: string(trace)})
	}
	return headers
}

var standardIDEscaper = strings.NewReplacer("%", "%25", ".", "%2E")

// standardID holds no dot, since dots part the id, the timestamp and the body in what the scheme signs.
func standardID(message domain.Message) string { return standardIDEscaper.Replace(message.EventID) }

// standardSignatures skips an older secret that cannot serve the scheme.
func standardSignatures(secrets []string, message domain.Message, timestamp string) string {
	var signatures []string
	for _, secret := range secrets {
		if key, fits := domain.StandardKey(secret); fits {
			mac := hmac.New(sha256.New, key)
			mac.Write([]byte(standardID(message) + "." + timestamp + "."))
			mac.Write(message.Body)
			signatures = append(signatures, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		}
	}
	return strings.Join(signatures, " ")
}

// requestHeader is Headers with the endpoint's and the event's own.
func (s Signer) requestHeader(endpoint *domain.Endpoint, message domain.Message) []domain.Header {
	header := s.Headers(endpoint, message)
	// Saving refuses a clash with ours, but the header prefix may have changed since.
	for name, value := range endpoint.Headers {
		header = appendNew(header, name, value)
	}
	for name, value := range message.Headers {
		header = appendNew(header, name, value)
	}
	return header
}

// appendNew leaves a name that is taken as it is.
func appendNew(header []domain.Header, name, value string) []domain.Header {
	if slices.ContainsFunc(header, func(field domain.Header) bool { return isNamed(field, name) }) {
		return header
	}
	return append(header, domain.Header{Name: name, Value: value})
}
