package egress

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/webhook"
)

type headerNames struct{ event, eventID, deliveryID, attempt, timestamp, signature string }

func newHeaderNames(prefix string) headerNames {
	return headerNames{
		prefix + "-Event", prefix + "-Event-Id", prefix + "-Delivery-Id",
		prefix + "-Attempt", prefix + "-Timestamp", prefix + "-Signature",
	}
}

// Headers returns the headers that we set on a message. The endpoint's custom
// headers are left out, as their values are never shown.
func (s *Sender) Headers(message domain.Message) []domain.Header {
	timestamp := strconv.FormatInt(message.At.Unix(), 10)
	signatures := make([]string, len(message.Secrets))
	for i, secret := range message.Secrets {
		signatures[i] = webhook.Sign(secret, message.At, message.Body)
	}
	headers := []domain.Header{
		{Name: "Content-Type", Value: "application/json"},
		{Name: "User-Agent", Value: s.userAgent},
		{Name: s.names.event, Value: message.Event},
		{Name: s.names.eventID, Value: message.EventID},
		{Name: s.names.deliveryID, Value: message.DeliveryID},
		{Name: s.names.attempt, Value: strconv.Itoa(message.Attempt)},
		{Name: s.names.timestamp, Value: timestamp},
		{Name: s.names.signature, Value: strings.Join(signatures, ",")},
	}
	if message.StandardWebhooks {
		headers = append(headers,
			domain.Header{Name: "webhook-id", Value: message.EventID},
			domain.Header{Name: "webhook-timestamp", Value: timestamp},
			domain.Header{Name: "webhook-signature", Value: standardSignatures(message, timestamp)},
		)
	}
	return headers
}

// standardSignatures skips an older secret that cannot serve the scheme.
func standardSignatures(message domain.Message, timestamp string) string {
	var signatures []string
	for _, secret := range message.Secrets {
		if key, fits := domain.StandardKey(secret); fits {
			mac := hmac.New(sha256.New, key)
			mac.Write([]byte(message.EventID + "." + timestamp + "."))
			mac.Write(message.Body)
			signatures = append(signatures, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		}
	}
	return strings.Join(signatures, " ")
}

// requestHeader fills the map directly, because Header.Set would change the letter case.
func (s *Sender) requestHeader(message domain.Message) http.Header {
	own := s.Headers(message)
	header := make(http.Header, len(own)+len(message.Headers))
	values := make([]string, len(own))
	for i, field := range own {
		values[i] = field.Value
		header[field.Name] = values[i : i+1 : i+1]
	}
	for name, value := range message.Headers {
		// Saving refuses a clash, but the header prefix may have changed since.
		if !slices.ContainsFunc(own, func(field domain.Header) bool { return strings.EqualFold(field.Name, name) }) {
			header[name] = []string{value}
		}
	}
	return header
}
