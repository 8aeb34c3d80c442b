package api

import (
	"context"
	"fmt"
	"mime"
	"net/http"
	"reflect"
	"time"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/service"
)

const (
	jsonLinesType = "application/x-ndjson"
	// exportPatience is how long a client may take over each chunk.
	exportPatience = 2 * time.Minute
)

// exportLine has one member besides record, which names it.
type exportLine struct {
	Record    string           `json:"record" enum:"workspace,endpoint,event,delivery,attempt,end"`
	Workspace *workspace       `json:"workspace,omitzero"`
	Endpoint  *endpoint        `json:"endpoint,omitzero"`
	Event     *exportedEvent   `json:"event,omitzero"`
	Delivery  *delivery        `json:"delivery,omitzero"`
	Attempt   *exportedAttempt `json:"attempt,omitzero"`
	End       *exportCounts    `json:"end,omitzero"`
}

type exportedEvent struct {
	EventFields
	Body *string `json:"body" doc:"The exact text that was published. Null if it is erased, or damaged."`
}

type exportedAttempt struct {
	DeliveryID string `json:"delivery_id"`
	AttemptFields
}

type exportCounts struct {
	Endpoints  int `json:"endpoints"`
	Events     int `json:"events"`
	Deliveries int `json:"deliveries"`
	Attempts   int `json:"attempts"`
}

func (a *api) addExport() {
	export := route{
		pattern: "GET " + workspacePath + "/export", id: "exportWorkspace", tag: tagPrivacy,
		summary: "Export a workspace", needs: auth.Export,
		description: "Streams JSON Lines: the workspace, its endpoints without secrets, and then each event, oldest " +
			"first, followed by its deliveries and their attempts. An export without the last line, end, broke off.",
	}
	describeRoute[none, exportLine](a, export, jsonLinesType)
	a.serve(export, func(c *call) error {
		if err := queryFieldsOf(reflect.TypeFor[none]()).decode(c.r.URL.RawQuery, reflect.ValueOf(none{})); err != nil {
			return err
		}
		started, err := a.service.Export(c.ctx, c.by, c.workspace)
		if err != nil {
			return err
		}
		if err := SendExport(c.ctx, c.w, started); err != nil && c.ctx.Err() == nil {
			a.failures.Record(c.r.Pattern, err)
		}
		return nil
	})
}

// SendExport answers with an export. After an error it breaks the connection, so that no client takes a part for all.
func SendExport(ctx context.Context, w http.ResponseWriter, export *service.Export) error {
	name := map[string]string{"filename": export.Workspace.ID + ".jsonl"}
	w.Header().Set("Content-Type", jsonLinesType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", name))
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	out := exportWriter{w: w, controller: http.NewResponseController(w)}
	err := out.writeAll(ctx, export)
	if err != nil {
		_ = out.controller.SetWriteDeadline(time.Now()) // only a recorder in a test has no deadlines
	}
	return err
}

type exportWriter struct {
	w          http.ResponseWriter
	controller *http.ResponseController
	lines      []exportLine
	counts     exportCounts
}

func (out *exportWriter) writeAll(ctx context.Context, export *service.Export) error {
	out.add(exportLine{Record: "workspace", Workspace: new(viewWorkspace(export.Workspace))})
	for _, e := range export.Endpoints {
		out.counts.Endpoints++
		out.add(exportLine{Record: "endpoint", Endpoint: new(viewEndpoint(e))})
	}
	for chunk, err := range export.Events(ctx) {
		if err != nil {
			return err
		}
		for _, e := range chunk {
			out.addEvent(export.Workspace.ID, e)
		}
		if err := out.flush(); err != nil {
			return err
		}
	}
	out.add(exportLine{Record: "end", End: &out.counts})
	return out.flush()
}

func (out *exportWriter) add(line exportLine) { out.lines = append(out.lines, line) }

func (out *exportWriter) addEvent(workspace string, e domain.LoggedEvent) {
	out.counts.Events++
	fields := viewEvent(domain.FoundEvent{Event: e.Event, WorkspaceID: workspace}).EventFields
	out.add(exportLine{Record: "event", Event: &exportedEvent{EventFields: fields, Body: nullIfZero(string(e.Body))}})
	for _, d := range e.Deliveries {
		out.counts.Deliveries++
		out.add(exportLine{Record: "delivery", Delivery: new(viewDelivery(d))})
		for _, a := range d.Attempts {
			out.counts.Attempts++
			attempt := exportedAttempt{DeliveryID: d.ID, AttemptFields: viewAttempt(a).AttemptFields}
			out.add(exportLine{Record: "attempt", Attempt: &attempt})
		}
	}
}

func (out *exportWriter) flush() (err error) {
	var text []byte
	for _, line := range out.lines {
		if text, err = appendJSON(text, line); err != nil {
			return fmt.Errorf("encoding an export: %w", err)
		}
		text = append(text, '\n')
	}
	out.lines = nil
	_ = out.controller.SetWriteDeadline(time.Now().Add(exportPatience)) // as in SendExport
	if _, err := out.w.Write(text); err != nil {
		return fmt.Errorf("sending an export: %w", err)
	}
	return nil
}
