package api

import (
	"cmp"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

const (
	tagPublishing = "Publishing"
	tagWorkspaces = "Workspaces"
	tagEndpoints  = "Endpoints"
	tagLog        = "Log"
	tagAudit      = "Audit log"
	tagPrivacy    = "Privacy"
	tagEventTypes = "Event types"
	tagKeys       = "Keys"
	tagOperations = "Operations"
)

var tags = []*huma.Tag{
	{Name: tagPublishing, Description: "A 202 means that the events are on disk and will be delivered."},
	{Name: tagWorkspaces, Description: "A workspace is one of your customers. You choose its id."},
	{Name: tagEndpoints, Description: "An endpoint is a URL that receives a workspace's events."},
	{Name: tagPull, Description: "For receivers with no public address. These take an endpoint's pull_token."},
	{Name: tagLog, Description: "Events, their deliveries to each endpoint, and the attempts of each delivery."},
	{Name: tagAudit, Description: "Who changed what, and who read a secret or a body. Nothing here can edit it."},
	{Name: tagPrivacy, Description: "Erase what events hold, or export a workspace."},
	{Name: tagEventTypes, Description: "The catalogue that the portal offers. Publishing does not need it."},
	{Name: tagKeys, Description: "A key has a role, and may be limited to some workspaces or to a time."},
	{Name: tagOperations, Description: "Controls and probes of the whole installation."},
}

// pathDocs describes each parameter of a path, by the segment before it.
var pathDocs = map[string]string{
	"workspaces":      "The workspace's id.",
	"endpoints":       "The endpoint's id.",
	"events":          "The event's id, percent-encoded.",
	"deliveries":      "The delivery's id.",
	"event-types":     "The event's name. A slash in it may be sent as it is or as %2F.",
	"keys":            "The key's id, which starts with key_.",
	"broadcasts":      "The broadcast's id, percent-encoded.",
	"erasures":        "The erasure's id, which starts with era_.",
	"recoveries":      "The recovery's id, which starts with rec_.",
	"sign-ins":        "The sign-in's id, which starts with sin_.",
	"rejected-events": "The rejection's id, which starts with rej_.",
}

const introduction = "Publish events, and manage the endpoints that receive them as signed webhooks.\n\n" +
	"Send the key as Authorization: Bearer <key>. Bodies are read as UTF-8 JSON whatever Content-Type says. " +
	"Times are RFC 3339, and answers give them in UTC. " +
	"Lists are newest first: pass next_cursor as cursor until it is null.\n\n" +
	"Errors are application/problem+json, with a code for programs and a detail that says what to change. " +
	"Unknown fields and filters are refused. A 503 has Retry-After."

// document is the OpenAPI document. huma holds it and derives its schemas from Go types; it sees no request.
type document struct {
	*huma.OpenAPI
	schemas huma.Registry
	// operations are in the order that the reference shows them.
	operations []*huma.Operation
}

const schemaPrefix = "#/components/schemas/"

func newDocument() *document {
	schemas := huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer)
	key := &huma.SecurityScheme{
		Type: "http", Scheme: "bearer",
		Description: "An API key. The routes that publish or broadcast also take a publish key.",
	}
	return &document{schemas: schemas, OpenAPI: &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "zapyflow API", Version: "1", Description: introduction},
		// Relative to the document, so that it holds under any host and path prefix.
		Servers:    []*huma.Server{{URL: "."}},
		Security:   []map[string][]string{{"apiKey": {}}},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{"apiKey": key}},
		Tags:       tags,
	}}
}

var pathParameter = regexp.MustCompile(`([^/]+)/\{(\w+)\}`)

// add describes a route's path and answers. The caller adds what else the request holds.
func (d *document) add(r route, mediaType string, answer reflect.Type) *huma.Operation {
	// OpenAPI has no way to say that a parameter may hold slashes.
	method, path, _ := strings.Cut(strings.ReplaceAll(r.pattern, "...}", "}"), " ")
	operation := &huma.Operation{
		Method: method, Path: path, OperationID: r.id,
		Tags: []string{r.tag}, Summary: r.summary, Description: r.description,
		Responses: map[string]*huma.Response{
			"default": {Description: "An error", Content: d.content(problemType, reflect.TypeFor[problem]())},
		},
	}
	if r.public {
		operation.Security = []map[string][]string{{}}
	}
	if r.forPullers {
		operation.Security = []map[string][]string{{pullTokenScheme: {}}}
	}
	for _, match := range pathParameter.FindAllStringSubmatch(path, -1) {
		operation.Parameters = append(operation.Parameters, &huma.Param{
			Name: match[2], In: "path", Required: true,
			Description: pathDocs[match[1]], Schema: &huma.Schema{Type: huma.TypeString},
		})
	}
	statuses := []int{cmp.Or(r.status, http.StatusOK)}
	if r.creates {
		statuses = append(statuses, http.StatusCreated)
	}
	if r.dryRuns {
		statuses = append(statuses, http.StatusOK)
	}
	for _, status := range statuses {
		success := &huma.Response{Description: http.StatusText(status), Content: d.content(mediaType, answer)}
		operation.Responses[strconv.Itoa(status)] = success
	}
	d.AddOperation(operation)
	d.operations = append(d.operations, operation)
	return operation
}

func (d *document) content(mediaType string, body reflect.Type) map[string]*huma.MediaType {
	if body == reflect.TypeFor[none]() {
		return nil
	}
	return map[string]*huma.MediaType{mediaType: {Schema: d.schemas.Schema(body, true, "")}}
}

func (d *document) addQuery(operation *huma.Operation, fields queryFields) {
	for _, field := range fields {
		operation.Parameters = append(operation.Parameters, &huma.Param{
			Name: field.Tag.Get("query"), In: "query", Explode: new(false),
			Description: field.Tag.Get("doc"), Schema: huma.SchemaFromField(d.schemas, field, ""),
		})
	}
}

func (d *document) addBody(operation *huma.Operation, body reflect.Type) {
	if content := d.content(jsonType, body); content != nil {
		operation.RequestBody = &huma.RequestBody{Required: hasRequiredField(body), Content: content}
	}
}

// finish completes the schemas, once every route has been added.
func (d *document) finish() {
	for name, schema := range d.schemas.Map() {
		applyDocs(schema, d.schemas.TypeFromRef(schemaPrefix+name))
		if isRequest(name) {
			omitUnsetFields(schema)
		} else {
			schema.AdditionalProperties = nil // answers may gain fields
		}
	}
}

// isRequest relies on the name of every type in a request's body ending so.
func isRequest(schemaName string) bool { return strings.HasSuffix(schemaName, "Request") }

// omitUnsetFields tells Go generators to leave out an optional field that the caller did not set.
// They would send null for one that may be null, and to us null is a value: it restores a default.
func omitUnsetFields(request *huma.Schema) {
	for name, field := range request.Properties {
		if !slices.Contains(request.Required, name) {
			field.Extensions = map[string]any{"x-omitempty": true}
		}
	}
}

// docs describes fields by their JSON names. A type has a method docs where doc tags would not fit on their lines.
type docs map[string]string

func applyDocs(schema *huma.Schema, object reflect.Type) {
	for field := range object.Fields() {
		if field.Anonymous {
			applyDocs(schema, field.Type)
		}
	}
	if documented, ok := reflect.Zero(object).Interface().(interface{ docs() docs }); ok {
		for name, text := range documented.docs() {
			schema.Properties[name].Description = text
		}
	}
}
