package api

import (
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

const (
	tagPublishing = "Publishing"
	tagWorkspaces = "Workspaces"
	tagEndpoints  = "Endpoints"
	tagLog        = "Log"
	tagEventTypes = "Event types"
	tagOperations = "Operations"
)

const introduction = `Publish events, and manage the endpoints that receive them as signed webhooks.

Send the key as Authorization: Bearer <key>. Bodies are read as UTF-8 JSON whatever Content-Type says. Times are RFC 3339, and answers give them in UTC. Lists are newest first: pass next_cursor as cursor until it is null.

Errors are application/problem+json, with a code for programs and a detail that says what to change. Unknown fields and filters are refused. A 503 has Retry-After.`

func humaConfig() huma.Config {
	format := huma.Format{Marshal: func(w io.Writer, value any) error {
		body, err := appendJSON(nil, value)
		_, _ = w.Write(body) // a caller that has gone cannot be told
		return err
	}}
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{Title: "zapyflow API", Version: "1", Description: introduction},
			// Relative to the document, so that it holds under any host and path prefix.
			Servers:  []*huma.Server{{URL: "."}},
			Security: []map[string][]string{{"apiKey": {}}},
			Components: &huma.Components{SecuritySchemes: map[string]*huma.SecurityScheme{
				"apiKey": {Type: "http", Scheme: "bearer", Description: "An API key. The two publishing routes also take a publish key."},
			}},
			Tags: []*huma.Tag{
				{Name: tagPublishing, Description: "A 202 means that the events are on disk and will be delivered."},
				{Name: tagWorkspaces, Description: "A workspace is one of your customers. You choose its id."},
				{Name: tagEndpoints, Description: "An endpoint is a URL that receives a workspace's events."},
				{Name: tagLog, Description: "Events, their deliveries to each endpoint, and the attempts of each delivery."},
				{Name: tagEventTypes, Description: "The catalogue that the portal offers. Publishing does not need it."},
				{Name: tagOperations, Description: "Controls and probes of the whole installation."},
			},
		},
		// huma finds the format of problem+json by its suffix.
		Formats: map[string]huma.Format{jsonType: format, "json": format},
	}
}

func schemaOf[T any](a *api) *huma.Schema {
	return a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

func content(mediaType string, schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: schema}}
}

// requestBody may be left out unless one of its fields is required.
func requestBody[Body any](a *api) *huma.RequestBody {
	schema := schemaOf[Body](a)
	required := a.huma.OpenAPI().Components.Schemas.SchemaFromRef(schema.Ref).Required
	return &huma.RequestBody{Required: len(required) > 0, Content: content(jsonType, schema)}
}

// handlePlain adds a route that huma documents but does not serve. The caller may add to the description that it returns.
func (a *api) handlePlain(r route, needed access, success map[string]*huma.MediaType, handler http.HandlerFunc) *huma.Operation {
	a.serve(r.method+" "+r.path, needed, handler)
	op := a.operation(r)
	op.Responses[strconv.Itoa(r.status)] = &huma.Response{Description: http.StatusText(r.status), Content: success}
	if needed == accessPublic {
		op.Security = []map[string][]string{{}}
	}
	a.huma.OpenAPI().AddOperation(&op)
	return &op
}

// finishDocument puts our errors in place of huma's, and leaves answers free to gain fields.
func (a *api) finishDocument() *huma.OpenAPI {
	document := a.huma.OpenAPI()
	failure := &huma.Response{Description: "An error", Content: content(problemType, schemaOf[problem](a))}
	for _, op := range a.operations {
		op.Responses["default"] = failure
	}
	schemas := document.Components.Schemas.Map()
	for _, unused := range []string{"ErrorModel", "ErrorDetail", "Nothing"} {
		delete(schemas, unused)
	}
	for name, schema := range schemas {
		if !strings.HasSuffix(name, "Request") {
			schema.AdditionalProperties = nil
		}
	}
	return document
}

func (a *api) addDocumentation(version string) {
	document := a.finishDocument()
	// Both are made on first use, to keep them out of the start-up time.
	a.serveFixed("GET /openapi.json", jsonType, document.MarshalJSON)
	a.serveFixed("GET /docs", "text/html; charset=utf-8", func() ([]byte, error) { return renderReference(document, a.operations, version) })
}

func (a *api) serveFixed(pattern, contentType string, build func() ([]byte, error)) {
	built := sync.OnceValues(build)
	a.serve(pattern, accessPublic, func(w http.ResponseWriter, r *http.Request) {
		body, err := built()
		if err != nil {
			a.fail(w, r, err)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
		send(w, http.StatusOK, contentType, body)
	})
}
