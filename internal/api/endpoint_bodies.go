package api

import "github.com/zapyflow/zapyflow/internal/domain"

// EndpointSettings are the fields that POST, PUT and PATCH share.
type EndpointSettings struct {
	Description      setting[string]             `json:"description,omitzero" doc:"At most 1,024 characters."`
	EventTypes       setting[[]string]           `json:"event_types,omitzero" example:"[\"order.*\"]" doc:"Event names, or prefixes such as order.*, which match at any depth. Empty or * means all."`
	Secret           string                      `json:"secret,omitzero" doc:"Your own signing secret: 16 to 256 printable ASCII characters. It replaces the present one at once."`
	Headers          setting[map[string]*string] `json:"headers,omitzero" doc:"Up to 20 custom headers. The value *** keeps the present one, and null removes it. Values are dropped when the URL's host changes."`
	MaxConcurrency   setting[int]                `json:"max_concurrency,omitzero" doc:"Requests at once, across all nodes: 1 to 10,000. Null or 0 means the default."`
	RateLimit        setting[int]                `json:"rate_limit,omitzero" doc:"Requests a second, across all nodes: 1 to 100,000. Null or 0 means no limit."`
	Ordered          setting[bool]               `json:"ordered,omitzero" doc:"Deliveries that share an ordering key go one at a time. It applies to those queued from now on."`
	StandardWebhooks setting[bool]               `json:"standard_webhooks,omitzero" doc:"Also send webhook-id, webhook-timestamp and webhook-signature."`
}

func (s *EndpointSettings) change(url *string) domain.EndpointChange {
	return domain.EndpointChange{
		URL: url, Description: s.Description.change(), EventTypes: s.EventTypes.change(), Secret: s.Secret,
		Headers: s.Headers.value, ReplaceHeaders: s.Headers.given && s.Headers.value == nil,
		MaxConcurrency: s.MaxConcurrency.change(), RateLimit: s.RateLimit.change(),
		Ordered: s.Ordered.change(), StandardWebhooks: s.StandardWebhooks.change(),
	}
}

type createEndpointRequest struct {
	URL string `json:"url" example:"https://example.com/webhooks" doc:"A public https URL of at most 2,048 characters."`
	EndpointSettings
}

type putEndpointRequest struct {
	URL    string `json:"url" example:"https://example.com/webhooks" doc:"A public https URL. The host of a disabled endpoint need not resolve."`
	Status string `json:"status,omitzero" doc:"enabled or disabled. Left out, the status stays as it is."`
	EndpointSettings
}

type updateEndpointRequest struct {
	URL setting[string] `json:"url,omitzero" nullable:"false" doc:"A public https URL. Queued deliveries go to the new one."`
	EndpointSettings
}

// EndpointFields are what every answer says of an endpoint.
type EndpointFields struct {
	ID                  string                 `json:"id"`
	Workspace           string                 `json:"workspace"`
	URL                 string                 `json:"url"`
	Description         string                 `json:"description"`
	Status              domain.EndpointStatus  `json:"status" enum:"enabled,disabled"`
	DisabledReason      *domain.DisabledReason `json:"disabled_reason" doc:"gone, consecutive_failures or manual; null while enabled."`
	DisabledAt          *instant               `json:"disabled_at" nullable:"true"`
	ConsecutiveFailures int                    `json:"consecutive_failures" doc:"Failed deliveries since the last success."`
	EventTypes          []string               `json:"event_types" nullable:"false" doc:"Empty means all."`
	Headers             map[string]string      `json:"headers" doc:"The custom headers. Each value reads ***."`
	MaxConcurrency      *int                   `json:"max_concurrency" doc:"Requests at once, or null for the default."`
	RateLimit           *int                   `json:"rate_limit" doc:"Requests a second, or null for no limit."`
	Ordered             bool                   `json:"ordered"`
	StandardWebhooks    bool                   `json:"standard_webhooks"`
	Recovery            *recovery              `json:"recovery" doc:"The latest recovery, or null."`
	CreatedAt           instant                `json:"created_at"`
	UpdatedAt           instant                `json:"updated_at"`
}

type endpoint EndpointFields

type endpointWithSecret struct {
	EndpointFields
	Secret string `json:"secret" doc:"The signing secret."`
}

type recovery struct {
	_      struct{}              `nullable:"true"`
	Status domain.RecoveryStatus `json:"status" enum:"running,done,cancelled" doc:"cancelled means that the endpoint was disabled meanwhile."`
	Queued int                   `json:"queued" doc:"Deliveries queued so far."`
	Since  instant               `json:"since"`
	Until  *instant              `json:"until" nullable:"true"`
}

func viewEndpoint(e domain.Endpoint) endpoint {
	view := endpoint{
		ID: e.ID, Workspace: e.WorkspaceID, URL: e.URL, Description: e.Description,
		Status: e.Status(), DisabledReason: nullIfZero(e.DisabledReason), DisabledAt: instantOrNull(e.DisabledAt),
		ConsecutiveFailures: e.ConsecutiveFailures, EventTypes: e.EventTypes, Headers: map[string]string{},
		MaxConcurrency: nullIfZero(e.MaxConcurrency), RateLimit: nullIfZero(e.RateLimit),
		Ordered: e.Ordered, StandardWebhooks: e.StandardWebhooks, CreatedAt: instant(e.CreatedAt), UpdatedAt: instant(e.UpdatedAt),
	}
	for name := range e.Headers {
		view.Headers[name] = domain.HiddenValue
	}
	if r := e.Recovery; r != nil {
		view.Recovery = &recovery{Status: r.Status, Queued: r.Queued, Since: instant(r.Since), Until: instantOrNull(r.Until)}
	}
	return view
}

func viewEndpointWithSecret(e domain.Endpoint) endpointWithSecret {
	return endpointWithSecret{EndpointFields: EndpointFields(viewEndpoint(e)), Secret: e.Secrets[0].Value}
}
