package api

import "github.com/zapyflow/zapyflow/internal/domain"

// EndpointSettings are the fields that POST, PUT and PATCH share. Like every
// embedded part of a body it is exported, as the document would leave it out otherwise.
type EndpointSettings struct {
	Description      setting[string]             `json:"description,omitzero"`
	EventTypes       setting[[]string]           `json:"event_types,omitzero" example:"[\"order.*\"]"`
	Secret           string                      `json:"secret,omitzero"`
	Headers          setting[map[string]*string] `json:"headers,omitzero"`
	MaxConcurrency   setting[int]                `json:"max_concurrency,omitzero"`
	RateLimit        setting[int]                `json:"rate_limit,omitzero"`
	Ordered          setting[bool]               `json:"ordered,omitzero"`
	StandardWebhooks setting[bool]               `json:"standard_webhooks,omitzero"`
	RetrySchedule    setting[[]string]           `json:"retry_schedule,omitzero"`
	TimeoutSeconds   setting[int]                `json:"timeout_seconds,omitzero"`
	Filter           setting[string]             `json:"filter,omitzero"`
	Transform        setting[string]             `json:"transform,omitzero"`
	Encoding         setting[string]             `json:"encoding,omitzero"`
	Type             setting[string]             `json:"type,omitzero"`
	Config           setting[destinationConfig]  `json:"config,omitzero"`
	Auth             setting[endpointAuth]       `json:"auth,omitzero"`
	TLS              setting[endpointTLS]        `json:"tls,omitzero"`
	LegacySignature  setting[legacySignature]    `json:"legacy_signature,omitzero"`
	AllowWeakSecret  setting[bool]               `json:"allow_weak_secret,omitzero"`
	AllowHTTP        setting[bool]               `json:"allow_http,omitzero"`
	Batch            setting[endpointBatch]      `json:"batch,omitzero"`
}

const (
	keptDoc         = " Left out, it stays as it is, in a PUT too."
	operatorOnlyDoc = " For the operator only." + keptDoc
	droppedDoc      = " Null removes it, and so does a new host or port in the URL." + keptDoc
)

func (EndpointSettings) docs() docs {
	return docs{
		"type": "How the endpoint gets its deliveries: one of the installation's --destination-types. " +
			"Null means http." + keptDoc,
		"config": "The settings of its type, as a whole. The value *** keeps a credential. " +
			"Credentials are dropped when the URL's host or port changes." + keptDoc,
		"description": "At most 1,024 characters.",
		"event_types": "Event names, or prefixes such as order.*, which match at any depth. " +
			"Empty or * means all.",
		"secret": "Your own signing secret: 16 to 256 printable ASCII characters. " +
			"It replaces the present one at once.",
		"headers": "Up to 20 custom headers. The value *** keeps the present one, and null removes it. " +
			"Values are dropped when the URL's host changes.",
		"max_concurrency": "Requests at once, across all nodes: 1 to 10,000. Null or 0 means the default.",
		"rate_limit":      "Requests a second, across all nodes: 1 to 100,000. Null or 0 means no limit.",
		"ordered": "Deliveries that share an ordering key go one at a time. " +
			"It applies to those queued from now on.",
		"standard_webhooks": "Also send webhook-id, webhook-timestamp and webhook-signature.",
		"retry_schedule": "Up to 20 delays between attempts, such as 10s or 1m; an empty list means no retries. " +
			"Null means the installation's." + operatorOnlyDoc,
		"timeout_seconds": "How long the receiver has to answer: 1 to 60. Null means the installation's." +
			operatorOnlyDoc,
		"filter": "A CEL condition over event, id, tags and body. False, or a missing field, makes no delivery. " +
			"Null removes it." + keptDoc,
		"transform": "A CEL expression over the same names, whose value is sent as JSON. Null removes it." + keptDoc,
		"encoding":  "json, or form for application/x-www-form-urlencoded. Null means json." + keptDoc,
		"auth":      "Basic or OAuth2 credentials. A user:password@ in the URL is moved here." + droppedDoc,
		"tls":       "A client certificate, a private authority, or both." + droppedDoc,

		"legacy_signature":  "One more signature, for receivers of an earlier sender. Null removes it." + keptDoc,
		"allow_weak_secret": "Lets secret be any 1 to 256 bytes of UTF-8, kept as they are." + operatorOnlyDoc,
		"allow_http":        "Allows an http URL, until its host or port changes." + operatorOnlyDoc,
		"batch":             "Send several events in each request. Not with the encoding form. Null ends it." + keptDoc,
	}
}

func (s *EndpointSettings) change(url *string) domain.EndpointChange {
	return domain.EndpointChange{
		URL: url, Description: s.Description.change(), EventTypes: s.EventTypes.change(), Secret: s.Secret,
		Headers: s.Headers.value, ReplaceHeaders: s.Headers.given && s.Headers.value == nil,
		MaxConcurrency: s.MaxConcurrency.change(), RateLimit: s.RateLimit.change(),
		Ordered: s.Ordered.change(), StandardWebhooks: s.StandardWebhooks.change(),
		RetrySchedule: s.RetrySchedule.added(), TimeoutSeconds: s.TimeoutSeconds.added(),
		DestinationChange: s.destinationChange(),
		LegacyChange:      s.legacyChange(),
		ExpressionsChange: domain.ExpressionsChange{
			Filter: s.Filter.added(), Transform: s.Transform.added(), Encoding: s.Encoding.added(),
		},
		Batch: addedAs(s.Batch, endpointBatch.toDomain),
		AccessChange: domain.AccessChange{
			Auth: addedAs(s.Auth, endpointAuth.toDomain), TLS: addedAs(s.TLS, endpointTLS.toDomain),
		},
	}
}

type createEndpointRequest struct {
	URL string `json:"url" example:"https://example.com/webhooks"`
	EndpointSettings
}

func (createEndpointRequest) docs() docs {
	return docs{
		"url": "A public https URL of at most 2,048 characters. Empty for the type pull.",
	}
}

type putEndpointRequest struct {
	URL    string `json:"url" example:"https://example.com/webhooks"`
	Status string `json:"status,omitzero"`
	EndpointSettings
}

func (putEndpointRequest) docs() docs {
	return docs{
		"url":    "A public https URL. The host of a disabled endpoint need not resolve. Empty for the type pull.",
		"status": "enabled or disabled. Left out, the status stays as it is.",
	}
}

type updateEndpointRequest struct {
	URL setting[string] `json:"url,omitzero" nullable:"false"`
	EndpointSettings
}

func (updateEndpointRequest) docs() docs {
	return docs{
		"url": "A public https URL. Queued deliveries go to the new one.",
	}
}

// EndpointFields are what every answer says of an endpoint.
type EndpointFields struct {
	versioned           `json:"-"`
	ID                  string                 `json:"id"`
	Workspace           string                 `json:"workspace"`
	Type                domain.DestinationType `json:"type"`
	URL                 string                 `json:"url"`
	Config              destinationConfig      `json:"config"`
	Description         string                 `json:"description"`
	Status              domain.EndpointStatus  `json:"status" enum:"enabled,disabled"`
	DisabledReason      *domain.DisabledReason `json:"disabled_reason"`
	DisabledAt          *instant               `json:"disabled_at" nullable:"true"`
	ConsecutiveFailures int                    `json:"consecutive_failures"`
	Health              domain.HealthState     `json:"health" enum:"idle,healthy,unstable,failing,disabled"`
	FailingSince        *instant               `json:"failing_since" nullable:"true"`
	LastFailure         *lastFailure           `json:"last_failure"`
	Pending             int                    `json:"pending"`
	EventTypes          []string               `json:"event_types" nullable:"false"`
	Headers             map[string]string      `json:"headers"`
	MaxConcurrency      *int                   `json:"max_concurrency"`
	ConcurrencyCap      *concurrencyCap        `json:"concurrency_cap"`
	RateLimit           *int                   `json:"rate_limit"`
	Ordered             bool                   `json:"ordered"`
	StandardWebhooks    bool                   `json:"standard_webhooks"`
	RetrySchedule       *[]string              `json:"retry_schedule"`
	TimeoutSeconds      *int                   `json:"timeout_seconds"`
	Filter              *string                `json:"filter"`
	Transform           *string                `json:"transform"`
	Encoding            domain.Encoding        `json:"encoding" enum:"json,form"`
	Auth                *endpointAuth          `json:"auth"`
	TLS                 *endpointTLS           `json:"tls"`
	Batch               *endpointBatch         `json:"batch"`
	ClientCertExpiresAt *instant               `json:"client_cert_expires_at" nullable:"true"`
	LegacySignature     *legacySignature       `json:"legacy_signature"`
	AllowWeakSecret     bool                   `json:"allow_weak_secret"`
	AllowHTTP           bool                   `json:"allow_http"`
	Recovery            *recovery              `json:"recovery"`
	CreatedAt           instant                `json:"created_at"`
	UpdatedAt           instant                `json:"updated_at"`
}

func (EndpointFields) docs() docs {
	return docs{
		"type":                 "How the endpoint gets its deliveries, such as http or pull.",
		"config":               "The settings of its type. Each credential reads ***.",
		"disabled_reason":      "gone, consecutive_failures or manual; null while enabled.",
		"consecutive_failures": "Failed deliveries since the last success.",
		"health": "By the latest attempts. failing: five in a row failed. " +
			"unstable: the last one failed, or the last ten hold two runs of failures. idle: none yet.",
		"failing_since":   "The start of the first failed attempt since the last success, or null.",
		"last_failure":    "The latest failed attempt, or null.",
		"pending":         "Deliveries that wait or are under way, counted up to 100,000.",
		"event_types":     "Empty means all.",
		"headers":         "The custom headers. Each value reads ***.",
		"max_concurrency": "Requests at once, or null for the default.",
		"concurrency_cap": "What keeps one node below max_concurrency, or null if nothing does.",
		"rate_limit":      "Requests a second, or null for no limit.",
		"retry_schedule":  "The endpoint's own delays between attempts, or null for the installation's.",
		"timeout_seconds": "The endpoint's own time to answer, or null for the installation's.",
		"filter":          "The CEL condition that an event must meet, or null.",
		"transform":       "The CEL expression that makes the body, or null to send the event's own bytes.",
		"recovery":        "The latest recovery, or null.",

		"auth":                   "The credentials for the receiver, or null.",
		"tls":                    "The endpoint's own client certificate and authority, or null.",
		"batch":                  "How events share requests, or null for one in each.",
		"legacy_signature":       "The signature that is sent beside ours, or null.",
		"allow_weak_secret":      "Whether the operator allows it a weak secret.",
		"allow_http":             "Whether the operator allows plain http for its present host.",
		"client_cert_expires_at": "When tls.client_cert expires, or null.",
	}
}

type endpoint struct{ EndpointFields }

type endpointWithSecret struct {
	EndpointFields
	Secret    string `json:"secret" doc:"The signing secret."`
	PullToken string `json:"pull_token,omitzero" doc:"Only for the type pull: the bearer of POST /v1/pull."`
}

type lastFailure struct {
	_          struct{}      `nullable:"true"`
	At         instant       `json:"at"`
	Reason     domain.Reason `json:"reason" doc:"As in an attempt."`
	StatusCode *int          `json:"status_code" doc:"Null if no status arrived."`
}

type concurrencyCap struct {
	_       struct{} `nullable:"true"`
	PerNode int      `json:"per_node" doc:"The most requests that one node has under way to the endpoint."`
	Detail  string   `json:"detail" doc:"The cause, for people."`
}

const capDetail = "one endpoint gets at most a quarter of each node's --max-in-flight"

type recovery struct {
	_        struct{}              `nullable:"true"`
	Status   domain.RecoveryStatus `json:"status" enum:"running,done,cancelled"`
	Queued   int                   `json:"queued"`
	Advanced int                   `json:"advanced"`
	Since    instant               `json:"since"`
	Until    *instant              `json:"until" nullable:"true"`
}

func (recovery) docs() docs {
	return docs{
		"status":   "cancelled means that the endpoint was disabled meanwhile, or that the operator cancelled.",
		"advanced": "Pending deliveries made due so far.",
		"queued":   "Deliveries queued so far.",
	}
}

func viewEndpoint(e domain.Endpoint) endpoint {
	view := EndpointFields{
		ID: e.ID, Workspace: e.WorkspaceID, URL: e.URL, Description: e.Description,
		Status: e.Status(), DisabledReason: nullIfZero(e.DisabledReason), DisabledAt: instantOrNull(e.DisabledAt),
		ConsecutiveFailures: e.ConsecutiveFailures, EventTypes: e.EventTypes, Headers: map[string]string{},
		MaxConcurrency: nullIfZero(e.MaxConcurrency), RateLimit: nullIfZero(e.RateLimit),
		Ordered: e.Ordered, StandardWebhooks: e.StandardWebhooks,
		Health: e.State(), FailingSince: instantOrNull(e.FailingSince), Pending: e.Pending,
		Filter: nullIfZero(e.Filter), Transform: nullIfZero(e.Transform), Encoding: e.Encoding.OrDefault(),
		CreatedAt: instant(e.CreatedAt), UpdatedAt: instant(e.UpdatedAt),
	}
	if f := e.LastFailure; f.Reason != "" {
		view.LastFailure = &lastFailure{At: instant(f.At), Reason: f.Reason, StatusCode: nullIfZero(f.StatusCode)}
	}
	if e.CappedAt > 0 {
		view.ConcurrencyCap = &concurrencyCap{PerNode: e.CappedAt, Detail: capDetail}
	}
	view.Type, view.Config = e.Type.OrDefault(), destinationConfig(e.Config.Hidden())
	view.Auth, view.TLS, view.ClientCertExpiresAt = viewAuth(e.Auth), viewTLS(e.TLS), instantOrNull(e.TLS.Expiry())
	view.Batch = viewBatch(e.Batch)
	view.LegacySignature = viewLegacySignature(e.LegacySignature)
	view.AllowWeakSecret, view.AllowHTTP = e.AllowWeakSecret, e.AllowHTTP
	view.tag = e.ETag()
	view.TimeoutSeconds = nullIfZero(e.TimeoutSeconds)
	if e.RetrySchedule != nil {
		view.RetrySchedule = new(e.RetrySchedule.Spell())
	}
	for name := range e.Headers {
		view.Headers[name] = domain.HiddenValue
	}
	if r := e.Recovery; r != nil {
		view.Recovery = &recovery{
			Status: r.Status, Queued: r.Queued, Advanced: r.Advanced,
			Since: instant(r.Since), Until: instantOrNull(r.Until),
		}
	}
	return endpoint{view}
}

func viewEndpointWithSecret(e domain.Endpoint) endpointWithSecret {
	return endpointWithSecret{
		EndpointFields: viewEndpoint(e).EndpointFields, Secret: e.Secrets[0].Value, PullToken: e.Secrets[0].PullToken,
	}
}
