package domain

import (
	"slices"
	"strings"
	"time"
)

// EndpointStatus says whether an endpoint is sent to.
type EndpointStatus string

const (
	Enabled  EndpointStatus = "enabled"
	Disabled EndpointStatus = "disabled"
)

// ParseEndpointStatus takes a status in any letter case. Empty stays empty.
func ParseEndpointStatus(text string) (EndpointStatus, error) {
	return parseChoice("status", text, Enabled, Disabled)
}

func parseChoice[T ~string](field, text string, choices ...T) (T, error) {
	choice := T(strings.ToLower(strings.TrimSpace(text)))
	if choice != "" && !slices.Contains(choices, choice) {
		return "", Invalid(field, "must be one of %q", choices)
	}
	return choice, nil
}

// DisabledReason says why an endpoint is off. It is empty while it is on.
type DisabledReason string

const (
	DisabledGone     DisabledReason = "gone"
	DisabledFailures DisabledReason = "consecutive_failures"
	DisabledManually DisabledReason = "manual"
)

// Endpoint is a URL that receives a workspace's events.
type Endpoint struct {
	Key          Key
	WorkspaceKey Key
	WorkspaceID  string
	ID           string
	URL          string
	Description  string
	EventTypes   []string
	Type         DestinationType
	Controls
	Timing
	Expressions
	Legacy
	// DataKey is the workspace's. It seals transformed bodies, and what attempts leave in the log.
	DataKey WrappedKey
	// Sending is the workspace's.
	Sending          Sending
	StandardWebhooks bool
	Credentials
	// Unreadable, if set, says why this node cannot decrypt the Credentials.
	Unreadable error
	// HasWeakSecret is filled in for showing, also where the secrets are hidden.
	HasWeakSecret bool
	// CappedAt is filled in for showing. It is this node's EndpointCap if MaxConcurrency is above that, and else 0.
	CappedAt int
	Health
	// Pending counts its deliveries that wait or are under way, up to MaxPendingCount.
	Pending int
	// Recovery is the latest one, or nil.
	Recovery  *Recovery
	CreatedAt time.Time
	UpdatedAt time.Time
}

// Credentials are the parts of an endpoint that are encrypted at rest.
// The field names are part of the stored format.
type Credentials struct {
	Secrets Secrets           `json:"secrets"`
	Headers map[string]string `json:"headers,omitempty"`
	Config  DestinationConfig `json:"config,omitzero"`
	// Auth and TLS are nil unless the receiver needs them.
	Auth *Auth `json:"auth,omitempty"`
	TLS  *TLS  `json:"tls,omitempty"`
}

// Controls are an endpoint's promises that all nodes must keep together.
type Controls struct {
	// MaxConcurrency and RateLimit are 0 when unset.
	MaxConcurrency int
	RateLimit      int
	Ordered        bool
	Batch          Batching
}

// HasControls reports whether any is set.
func (c Controls) HasControls() bool { return c != Controls{} }

// IsOnlyOrdered reports whether a delivery may leave as soon as nothing of its key is ahead of it.
func (c Controls) IsOnlyOrdered() bool { return c == Controls{Ordered: true} }

// Lane names the endpoint's place in the queue.
func (e *Endpoint) Lane() Lane { return Lane{Endpoint: e.Key, Workspace: e.WorkspaceKey} }

// ChainFor names the deliveries that go one at a time with an event's, or is empty if the endpoint is not ordered.
func (e *Endpoint) ChainFor(event *Event) string {
	if !e.Ordered {
		return ""
	}
	return "#" + event.OrderingKey
}

// Wants reports whether the endpoint subscribes to an event name.
func (e *Endpoint) Wants(event string) bool {
	for _, pattern := range e.EventTypes {
		prefix, wildcard := strings.CutSuffix(pattern, "*")
		if pattern == event || wildcard && strings.HasPrefix(event, prefix) {
			return true
		}
	}
	return len(e.EventTypes) == 0
}

// RecoveryStatus says how far a recovery has got.
type RecoveryStatus string

const (
	RecoveryRunning RecoveryStatus = "running"
	RecoveryDone    RecoveryStatus = "done"
	// RecoveryCancelled means that the endpoint was disabled meanwhile, or that the operator cancelled.
	RecoveryCancelled RecoveryStatus = "cancelled"
)

// Recovery queues again the events of a span that an endpoint missed.
type Recovery struct {
	Span
	Status RecoveryStatus
	Queued int
	// Advanced counts the pending deliveries that it made due.
	Advanced  int
	StartedAt time.Time
}
