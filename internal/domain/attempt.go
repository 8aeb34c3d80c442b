package domain

import "time"

// MaxExcerptBytes is how much of a response the log keeps.
const MaxExcerptBytes = 4 << 10

// Reason names how an attempt ended. The one value feeds the log, the metrics
// and the explanation in the portal.
type Reason string

const (
	ReasonSuccess          Reason = "success"
	ReasonRedirect         Reason = "redirect"
	ReasonGone             Reason = "gone"
	ReasonRateLimited      Reason = "rate_limited"
	ReasonTryLater         Reason = "try_later" // 408 and 425
	ReasonClientError      Reason = "client_error"
	ReasonServerError      Reason = "server_error"
	ReasonUnexpectedStatus Reason = "unexpected_status"
	ReasonTimeout          Reason = "timeout"
	ReasonConnection       Reason = "connection_error"
	ReasonDNS              Reason = "dns_error"
	ReasonTLS              Reason = "tls_error"
	ReasonCertExpired      Reason = "certificate_expired"
	ReasonCertInvalid      Reason = "certificate_invalid" // untrusted, or for another name
	ReasonProxy            Reason = "proxy_error"
	ReasonURLRefused       Reason = "url_refused"
)

// Reasons lists every Reason.
var Reasons = []Reason{
	ReasonSuccess, ReasonRedirect, ReasonGone, ReasonRateLimited, ReasonTryLater, ReasonClientError,
	ReasonServerError, ReasonUnexpectedStatus, ReasonTimeout, ReasonConnection, ReasonDNS, ReasonTLS,
	ReasonCertExpired, ReasonCertInvalid, ReasonProxy, ReasonURLRefused,
}

// ReasonForStatus is the published response table.
func ReasonForStatus(status int) Reason {
	switch {
	case status >= 200 && status <= 299:
		return ReasonSuccess
	case status >= 300 && status <= 399:
		return ReasonRedirect
	case status == 410:
		return ReasonGone
	case status == 429:
		return ReasonRateLimited
	case status == 408 || status == 425:
		return ReasonTryLater
	case status >= 400 && status <= 499:
		return ReasonClientError
	case status >= 500 && status <= 599:
		return ReasonServerError
	default:
		return ReasonUnexpectedStatus
	}
}

// Retryable reports whether an attempt that ended this way earns another.
func (r Reason) Retryable() bool {
	switch r {
	case ReasonSuccess, ReasonRedirect, ReasonGone, ReasonClientError, ReasonUnexpectedStatus, ReasonURLRefused:
		return false
	default:
		return true
	}
}

// Message is everything that one attempt sends.
type Message struct {
	URL        string
	Event      string
	EventID    string
	DeliveryID string
	Attempt    int
	// At is the attempt's start, and so its signed timestamp.
	At   time.Time
	Body []byte
	// Secrets are those live at At, newest first.
	Secrets          []string
	Headers          map[string]string
	StandardWebhooks bool
}

// Header is one request header, in the letter case that is sent.
type Header struct{ Name, Value string }

// Attempt is one request and what came of it.
type Attempt struct {
	Number    int
	StartedAt time.Time
	Duration  time.Duration
	// StatusCode is 0 when no status arrived.
	StatusCode int
	Reason     Reason
	// Detail is a redirect's Location, a refusal's cause or the network's
	// error. It is clean, short UTF-8 without the endpoint's path or query.
	Detail  string
	Excerpt []byte
	// RetryAfter is the response's header of that name. It is not stored.
	RetryAfter string
}
