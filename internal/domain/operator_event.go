package domain

import "encoding/json"

// Names of the events in the operator's workspace.
const (
	EventEndpointDisabled = "endpoint.disabled"
	EventDeliveryFailed   = "delivery.failed"
	EventRejected         = "event.rejected"
)

// OperatorData is the data of an operator event. Each kind fills in its own fields.
type OperatorData struct {
	Workspace           string `json:"workspace"`
	EndpointID          string `json:"endpoint_id,omitempty"`
	DeliveryID          string `json:"delivery_id,omitempty"`
	EventID             string `json:"event_id,omitempty"`
	Event               string `json:"event,omitempty"`
	Reason              string `json:"reason"`
	StatusCode          int    `json:"status_code,omitempty"`
	AttemptCount        int    `json:"attempt_count,omitempty"`
	ConsecutiveFailures *int   `json:"consecutive_failures,omitempty"`
}

// OperatorEvent builds an event for the operator's workspace.
func OperatorEvent(name string, data OperatorData) Event {
	encoded, _ := json.Marshal(data) // strings and numbers always encode
	body := envelope(name, encoded)
	return Event{Name: name, Body: body, Size: len(body)}
}
