package api

import (
	"net/http"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
)

const broadcastPath = "/v1/broadcasts/{id}"

type broadcast struct {
	ID         string   `json:"id" doc:"Also the event's id in each workspace: yours, or one that starts with evt_."`
	Event      string   `json:"event" doc:"The event's name."`
	Status     string   `json:"status" enum:"running,done"`
	Total      int      `json:"total" doc:"Workspaces as of the start. One that is deleted meanwhile is left out."`
	Published  int      `json:"published" doc:"Workspaces that have the event so far."`
	Conflicts  int      `json:"conflicts" doc:"Workspaces left out so far, since a different event has the id there."`
	CreatedAt  instant  `json:"created_at"`
	FinishedAt *instant `json:"finished_at" nullable:"true"`
}

func viewBroadcast(b domain.Broadcast) broadcast {
	view := broadcast{
		ID: b.ID, Event: b.Name, Status: "done", Total: b.Total, Published: b.Published, Conflicts: b.Conflicts,
		CreatedAt: instant(b.CreatedAt), FinishedAt: instantOrNull(b.FinishedAt),
	}
	if b.IsRunning() {
		view.Status = "running"
	}
	return view
}

func (a *api) addBroadcasts() {
	create := route{
		pattern: "POST /v1/broadcasts", id: "createBroadcast", tag: tagPublishing, summary: "Broadcast an event",
		status: http.StatusAccepted, needs: auth.Publish,
		description: "Publishes the event, in the background, once in each workspace that exists now, " +
			"other than _operator. The same id with the same event answers with the first broadcast; " +
			"with a different event, 409.",
	}
	describeRoute[publishRequest, broadcast](a, create, jsonType, idempotencyParameter(), traceParameter())
	a.serve(create, func(c *call) error {
		return a.publish(c, eventLimit(a.service.Settings().MaxEventBytes), a.storeBroadcast)
	})

	handle(a, route{
		pattern: "GET /v1/broadcasts", id: "listBroadcasts", tag: tagPublishing, summary: "List broadcasts",
		description: "A finished one is kept for the retention period.",
	}, func(c *call, query *paging) (list[broadcast], error) {
		return show(listOf(viewBroadcast))(a.service.Broadcasts(c.ctx, c.by, query.page()))
	})

	handle(a, route{
		pattern: "GET " + broadcastPath, id: "getBroadcast", tag: tagPublishing, summary: "Get a broadcast's progress",
		description: "done means that all is queued, not that all has arrived.",
	}, func(c *call, _ *none) (broadcast, error) {
		return show(viewBroadcast)(a.service.Broadcast(c.ctx, c.by, c.id))
	})
}

func (a *api) storeBroadcast(c *call, body []byte) ([]byte, error) {
	publication, err := a.decodeOne(c, body)
	if err != nil {
		return nil, err
	}
	started, err := a.service.StartBroadcast(c.ctx, c.by, publication)
	if err != nil {
		return nil, err
	}
	return appendJSON(nil, viewBroadcast(started))
}
