package domain

import (
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"strings"
	"time"
)

// Defaults and limits of a pull.
const (
	DefaultPullMax   = 100
	MaxPullMax       = 1000
	DefaultPullWait  = 20 * time.Second
	MaxPullWait      = time.Minute
	DefaultPullLease = 30 * time.Second
	MaxPullLease     = 10 * time.Minute
)

// Details of a pull endpoint's ReasonTimeout. They are stored, so their words must not change.
const (
	DetailLeaseRanOut = "it was pulled, but not acknowledged in time"
	DetailNotPulled   = "nothing pulled it in time"
)

const pullTokenPrefix = "pull_"

// ErrWrongPullToken does not tell an endpoint that is gone from a token that is wrong.
var ErrWrongPullToken = Errorf(KindUnauthorized, CodeUnauthorized,
	"this is not a live pull token; send the one that is shown with the endpoint's secret, "+
		"in the header Authorization: Bearer <token>")

// IsPulled reports whether the endpoint's receiver fetches its deliveries, so that nothing is sent to it.
func (e *Endpoint) IsPulled() bool { return e.Type == TypePull }

// LeaseRanOut reports whether a puller took the message, and did not acknowledge it.
func (o Outcome) LeaseRanOut() bool {
	return o.Reason == ReasonTimeout && o.Detail == DetailLeaseRanOut
}

// WasNotPulled reports whether no puller took a test.
func (o Outcome) WasNotPulled() bool { return o.Reason == ReasonTimeout && o.Detail == DetailNotPulled }

// IsForPull reports whether the notice concerns a pull endpoint, the only kind without a host.
func (n Notice) IsForPull() bool { return n.EndpointHost == "" }

// SettlePullTokens gives a pull endpoint's newest secret a token, and takes all tokens from any other endpoint.
// A token is random, since a secret of the caller's own may be easy to guess.
func (e *Endpoint) SettlePullTokens() {
	for i := range e.Secrets {
		switch secret := &e.Secrets[i]; {
		case !e.IsPulled():
			secret.PullToken = ""
		case i == 0 && secret.PullToken == "":
			secret.PullToken = e.Key.ID(pullTokenPrefix) + "_" + rand.Text()
		}
	}
}

// PullToken is the newest one. It is empty unless the endpoint is pulled.
func (e *Endpoint) PullToken() string {
	if len(e.Secrets) == 0 {
		return ""
	}
	return e.Secrets[0].PullToken
}

// PullTokenEndpoint returns the key of the endpoint that a token claims to be for.
func PullTokenEndpoint(token string) (Key, bool) {
	return ParseID(pullTokenPrefix, token[:max(strings.LastIndexByte(token, '_'), 0)])
}

// TakesPullToken reports whether the token is that of a secret which still signs.
func (e *Endpoint) TakesPullToken(token string, now time.Time) bool {
	return e.IsPulled() && slices.ContainsFunc(e.Secrets.Live(now), func(secret Secret) bool {
		return secret.PullToken != "" && subtle.ConstantTimeCompare([]byte(secret.PullToken), []byte(token)) == 1
	})
}

// Puller is a caller whose Token was live when its Endpoint was read.
type Puller struct {
	Endpoint *Endpoint
	Token    string
	// Version is that of the Endpoint.
	Version SettingsVersion
}

// SettingsVersion is the same for as long as nothing changes about what a workspace's endpoints may be sent.
type SettingsVersion struct {
	Workspace, Installation int64
	Paused                  bool
}

// PullTerms are what a puller asks for.
type PullTerms struct {
	Max         int
	Wait, Lease time.Duration
}

// Pulled is one message in the answer to a pull.
type Pulled struct {
	Receipt Receipt
	Message
	// Sent are the headers that a request would carry, but for those that describe HTTP's own.
	Sent map[string]string
}

// Receipt names one lease of one delivery, or else a test.
type Receipt struct{ Delivery, Lease, Test Key }

const (
	receiptPrefix     = "rcp_"
	testReceiptPrefix = "rcp_test_"
)

func (r Receipt) String() string {
	if r.Test != 0 {
		return r.Test.ID(testReceiptPrefix)
	}
	return r.Delivery.ID(receiptPrefix) + r.Lease.ID("_")
}

// ParseReceipt is the inverse of Receipt.String.
func ParseReceipt(text string) (Receipt, bool) {
	text = strings.TrimSpace(text)
	if test, ok := ParseID(testReceiptPrefix, text); ok {
		return Receipt{Test: test}, true
	}
	split := max(strings.LastIndexByte(text, '_'), 0)
	delivery, hasDelivery := ParseID(receiptPrefix, text[:split])
	lease, hasLease := ParseID("_", text[split:])
	return Receipt{Delivery: delivery, Lease: lease}, hasDelivery && hasLease
}

// Acknowledgement is a puller's answer to some messages, as it gave it. Nil stands for a default.
type Acknowledgement struct {
	Receipts          []string
	StatusCode        *int
	RetryAfterSeconds *int64
	Response          string
}

// Read checks the acknowledgement, and judges it as a receiver's response is judged.
func (a Acknowledgement) Read() ([]Receipt, Outcome, error) {
	if len(a.Receipts) > MaxPullMax {
		return nil, Outcome{}, Invalid("receipts", "may have at most %d entries", MaxPullMax)
	}
	if a.Receipts == nil {
		return nil, Outcome{}, Invalid("receipts", "is required: list the receipt of each message")
	}
	receipts := make([]Receipt, len(a.Receipts))
	for i, text := range a.Receipts {
		var ok bool
		if receipts[i], ok = ParseReceipt(text); !ok {
			return nil, Outcome{}, Invalid("receipts", "holds %.60q, which is not the receipt of a message", text)
		}
	}
	outcome, err := a.outcome()
	return receipts, outcome, err
}

func (a Acknowledgement) outcome() (Outcome, error) {
	status := 200
	set(&status, a.StatusCode)
	if status < 100 || status > 999 {
		return Outcome{}, Invalid("status_code", "must be an HTTP status, such as 200 or 503")
	}
	outcome := Outcome{Reason: ReasonForStatus(status), StatusCode: status}
	if a.Response != "" {
		outcome.Excerpt = []byte(a.Response[:min(len(a.Response), MaxExcerptBytes)])
	}
	if a.RetryAfterSeconds != nil && outcome.Reason == ReasonRateLimited {
		seconds := min(max(*a.RetryAfterSeconds, int64(MinRetryAfter.Seconds())), int64(MaxRetryAfter.Seconds()))
		outcome.RetryAfter = time.Duration(seconds) * time.Second
	}
	return outcome, nil
}
