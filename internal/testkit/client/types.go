package client

import (
	"encoding/json"
	"fmt"
	"time"
)

// Page is one page of a list.
type Page[Row any] struct {
	Data       []Row  `json:"data"`
	NextCursor string `json:"next_cursor"`
}

// Owner holds a workspace's settings.
type Owner struct {
	Name   string `json:"name,omitempty"`
	Email  string `json:"owner_email,omitempty"`
	Locale string `json:"locale,omitempty"`
}

// Settings are what a caller may set on an endpoint. Zero values are left out.
type Settings struct {
	URL              string            `json:"url,omitempty"`
	Description      string            `json:"description,omitempty"`
	Secret           string            `json:"secret,omitempty"`
	EventTypes       []string          `json:"event_types,omitempty"`
	Headers          map[string]string `json:"headers,omitempty"`
	MaxConcurrency   int               `json:"max_concurrency,omitempty"`
	RateLimit        int               `json:"rate_limit,omitempty"`
	Ordered          bool              `json:"ordered,omitempty"`
	StandardWebhooks bool              `json:"standard_webhooks,omitempty"`
	Filter           string            `json:"filter,omitempty"`
	Transform        string            `json:"transform,omitempty"`
	Type             string            `json:"type,omitempty"`
	Config           map[string]string `json:"config,omitempty"`
	Auth             *Auth             `json:"auth,omitempty"`
	TLS              *TLS              `json:"tls,omitempty"`
	Batch            *Batch            `json:"batch,omitempty"`
}

// Auth is an endpoint's OAuth2 client.
type Auth struct {
	Type         string `json:"type"`
	TokenURL     string `json:"token_url"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
}

// TLS is an endpoint's client certificate, as PEM.
type TLS struct {
	ClientCert string `json:"client_cert"`
	ClientKey  string `json:"client_key"`
}

// Batch says how an endpoint's events share requests.
type Batch struct {
	MaxEvents int `json:"max_events"`
	MaxWaitMS int `json:"max_wait_ms"`
}

// Endpoint has its Secret only when it has just been created.
type Endpoint struct {
	Settings
	ID                  string `json:"id"`
	Workspace           string `json:"workspace"`
	Status              string `json:"status"`
	PullToken           string `json:"pull_token"`
	DisabledReason      string `json:"disabled_reason"`
	ConsecutiveFailures int    `json:"consecutive_failures"`
	Recovery            struct {
		Status string `json:"status"`
		Queued int    `json:"queued"`
	} `json:"recovery"`
}

// Publication is an event to publish. Data or Payload is JSON, sent byte for byte.
type Publication struct {
	ID, Event, OrderingKey string
	Data, Payload          string
	Tags                   []string
	Headers                map[string]string
}

// JSON is the body of a single publish, and of a broadcast.
func (p Publication) JSON() []byte { return p.appendTo(nil) }

// appendTo avoids json.Marshal for the body, which it would compact and escape.
func (p Publication) appendTo(out []byte) []byte {
	head, _ := json.Marshal(struct { // strings always encode
		Event       string            `json:"event"`
		ID          string            `json:"id,omitempty"`
		OrderingKey string            `json:"ordering_key,omitempty"`
		Tags        []string          `json:"tags,omitempty"`
		Headers     map[string]string `json:"headers,omitempty"`
	}{p.Event, p.ID, p.OrderingKey, p.Tags, p.Headers})
	if p.Payload != "" {
		return fmt.Appendf(out, `%s,"payload":%s}`, head[:len(head)-1], p.Payload)
	}
	return fmt.Appendf(out, `%s,"data":%s}`, head[:len(head)-1], p.Data)
}

// Event is an accepted event.
type Event struct {
	ID        string    `json:"id"`
	Event     string    `json:"event"`
	CreatedAt time.Time `json:"created_at"`
}

// Delivery has its Attempts only when read by itself.
type Delivery struct {
	ID            string    `json:"id"`
	Workspace     string    `json:"workspace"`
	EventID       string    `json:"event_id"`
	EndpointID    string    `json:"endpoint_id"`
	Event         string    `json:"event"`
	Status        string    `json:"status"`
	AttemptCount  int       `json:"attempt_count"`
	NextAttemptAt time.Time `json:"next_attempt_at"`
	Attempts      []Attempt `json:"attempts"`
}

// Attempt has Success only as the answer to a test send.
type Attempt struct {
	Number          int       `json:"number"`
	StartedAt       time.Time `json:"started_at"`
	DurationMS      float64   `json:"duration_ms"`
	StatusCode      int       `json:"status_code"`
	Reason          string    `json:"reason"`
	Detail          string    `json:"detail"`
	ResponseExcerpt string    `json:"response_excerpt"`
	Success         bool      `json:"success"`
}
