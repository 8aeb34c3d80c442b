package api

import (
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/service"
)

// PullPath and AcknowledgePath are the routes that NewForPullers serves.
const (
	PullPath        = "/v1/pull"
	AcknowledgePath = PullPath + "/ack"
)

const (
	tagPull         = "Pull"
	pullTokenScheme = "pullToken"
)

type pullRequest struct {
	Max          *int   `json:"max,omitzero" example:"100"`
	WaitSeconds  *int64 `json:"wait_seconds,omitzero" example:"20"`
	LeaseSeconds *int64 `json:"lease_seconds,omitzero" example:"30"`
}

func (pullRequest) docs() docs {
	return docs{
		"max":           "The most messages to answer with: 1 to 1,000, and 100 by default.",
		"wait_seconds":  "How long to wait while there are none: 0 to 60, and 20 by default.",
		"lease_seconds": "How long you have to acknowledge them: 1 to 600, and 30 by default.",
	}
}

type pulledMessage struct {
	Receipt     string            `json:"receipt" doc:"Acknowledges this attempt, and no other."`
	Headers     map[string]string `json:"headers" doc:"The six signed headers, and any that were set besides."`
	ContentType string            `json:"content_type" doc:"The media type of the body."`
	Body        string            `json:"body" doc:"Its UTF-8 bytes are exactly those that were signed."`
}

type pulledMessages struct {
	Data           []pulledMessage       `json:"data" nullable:"false" doc:"Empty if the wait ended first."`
	EndpointStatus domain.EndpointStatus `json:"endpoint_status" enum:"enabled,disabled" doc:"A disabled endpoint gets only tests."`
}

type acknowledgeRequest struct {
	Receipts          []string `json:"receipts" nullable:"false"`
	StatusCode        *int     `json:"status_code,omitzero" example:"200"`
	RetryAfterSeconds *int64   `json:"retry_after_seconds,omitzero"`
	Response          string   `json:"response,omitzero"`
}

func (acknowledgeRequest) docs() docs {
	return docs{
		"receipts":            "At most 1,000.",
		"status_code":         "Judged as a receiver's status is, for each of the messages. 200 by default.",
		"retry_after_seconds": "With 429, what the header Retry-After would say.",
		"response":            "A text for the delivery log, which keeps its first 4 KiB.",
	}
}

type acknowledged struct {
	Acknowledged int `json:"acknowledged" doc:"How many attempts this ended. The other receipts changed nothing."`
}

// NewForPullers serves only the routes that take a pull token.
func NewForPullers(o Options) http.Handler {
	a := newAPI(o)
	a.addPull()
	a.serve(route{pattern: "/", public: true}, a.refuseUnknownRoute)
	return a
}

func (a *api) addPull() {
	a.describe(func(d *document) {
		d.Components.SecuritySchemes[pullTokenScheme] = &huma.SecurityScheme{
			Type: "http", Scheme: "bearer", Description: "The pull_token of an endpoint of the type pull.",
		}
	})

	pull := route{
		pattern: "POST " + PullPath, id: "pull", tag: tagPull, summary: "Pull messages", forPullers: true,
		description: "Answers as soon as there is a message, with up to about 4 MiB of them. Each is an attempt " +
			"at a delivery, and one that is not acknowledged within the lease is a timeout.",
	}
	describeRoute[pullRequest, pulledMessages](a, pull, jsonType)
	a.serve(pull, func(c *call) error {
		var body pullRequest
		if err := decodeBody(c, &body, requestLimit, false); err != nil {
			return err
		}
		return c.puller.Pull(c.ctx, service.PullRequest(body), c.sendPulled)
	})

	handle(a, route{
		pattern: "POST " + AcknowledgePath, id: "acknowledge", tag: tagPull, summary: "Acknowledge messages",
		forPullers:  true,
		description: "Any node takes it. A receipt that was used before, or whose lease has run out, changes nothing.",
	}, func(c *call, body *acknowledgeRequest) (acknowledged, error) {
		count, err := c.puller.Acknowledge(c.ctx, domain.Acknowledgement(*body))
		return acknowledged{count}, err
	})
}

// sendPulled fails unless the whole answer has left. It gives a slow reader, who holds memory, as long as a slow
// sender gets.
func (c *call) sendPulled(messages []domain.Pulled) error {
	answer := pulledMessages{Data: make([]pulledMessage, len(messages)), EndpointStatus: c.puller.EndpointStatus()}
	size := 0
	for i, m := range messages {
		answer.Data[i] = pulledMessage{
			Receipt: m.Receipt.String(), Headers: m.Sent, ContentType: m.Encoding.ContentType(), Body: string(m.Body),
		}
		size += len(m.Body)
	}
	body, err := json.Marshal(answer, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return fmt.Errorf("encoding the pulled messages: %w", err)
	}
	response := http.NewResponseController(c.w)
	// Only a recorder in a test has no deadlines.
	_ = response.SetWriteDeadline(time.Now().Add(readGrace + time.Duration(size)*time.Second/slowestBytesPerSecond))
	c.w.Header().Set("Cache-Control", "no-store")
	c.w.Header().Set("X-Content-Type-Options", "nosniff")
	send(c.w, http.StatusOK, jsonType, body)
	return response.Flush()
}

// identifyPuller is identify for a route that is forPullers.
func (a *api) identifyPuller(request *http.Request) (*service.Puller, error) {
	token := bearer(request)
	if token == "" {
		return nil, domain.ErrWrongPullToken
	}
	puller, err := a.service.IdentifyPuller(request.Context(), token)
	return puller, a.throttle.SlowIfWrong(request, err)
}
