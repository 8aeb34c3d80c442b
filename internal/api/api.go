// Package api is the HTTP API: requests in, answers out. The rules live in the service.
//
// To add a route, call handle with its description and its handler. The handler's types say what the
// request and the answer hold, both to the decoder and to the OpenAPI document.
package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/failures"
	"github.com/zapyflow/zapyflow/internal/fair"
	"github.com/zapyflow/zapyflow/internal/service"
	"github.com/zapyflow/zapyflow/internal/throttle"
	"github.com/zapyflow/zapyflow/internal/tracing"
)

// Options are the parts that the API works with.
type Options struct {
	Service *service.Service
	Metrics http.Handler
	// PublishMemory is shared by the bodies of publishes.
	PublishMemory *fair.Pool
	// Ready says why the node should get no traffic, or returns nil.
	Ready   func(context.Context) error
	Log     *slog.Logger
	Version string
	// Throttle slows wrong keys and tokens.
	Throttle *throttle.Throttle
	// Tracer is nil when traces are off.
	Tracer *tracing.Tracer
}

type api struct {
	service       *service.Service
	failures      *failures.Log
	publishBudget *budget
	mux           *http.ServeMux
	throttle      *throttle.Throttle
	tracer        *tracing.Tracer
	// descriptions make the OpenAPI document, which takes a megabyte and which most nodes are never asked for.
	descriptions []func(*document)
}

func newAPI(o Options) *api {
	return &api{
		service:       o.Service,
		failures:      failures.NewLog(o.Log, o.Service.Now),
		publishBudget: newBudget(o.PublishMemory, publishBudgetWait),
		mux:           http.NewServeMux(),
		throttle:      o.Throttle,
		tracer:        o.Tracer,
	}
}

// New serves /v1/, /healthz, /readyz, /metrics, /openapi.json and /docs, and a 404 for the rest.
func New(o Options) http.Handler {
	a := newAPI(o)
	a.addPublishing()
	a.addBroadcasts()
	a.addWorkspaces()
	a.addPortalLinks()
	a.addKeys()
	a.addEndpoints()
	a.addImports()
	a.addSecrets()
	a.addEndpointActions()
	a.addPreview()
	a.addPull()
	a.addEvents()
	a.addDeliveries()
	a.addErasures()
	a.addExport()
	a.addEventTypes()
	a.addDispatch()
	a.addCapacity()
	a.addRecoveries()
	a.addRejectedEvents()
	a.addSignIns()
	a.addAudit()
	a.addProbes(o.Ready, o.Metrics)
	a.addDocumentation(o.Version)
	a.serve(route{pattern: "/", public: true}, a.refuseUnknownRoute)
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer func() {
		if cause := recover(); cause != nil {
			a.fail(w, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	if r.ContentLength != 0 {
		// This also covers a body that is refused unread, which net/http waits for.
		allowTimeFor(w, 0)
	}
	a.mux.ServeHTTP(w, r)
}

var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

func (a *api) refuseUnknownRoute(c *call) error {
	var allowed []string
	for _, method := range methods {
		_, pattern := a.mux.Handler(&http.Request{Method: method, Host: c.r.Host, URL: c.r.URL})
		if pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return domain.Errorf(domain.KindNotFound, domain.CodeNotFound, "there is no such route; /docs lists them")
	}
	allow := strings.Join(allowed, ", ")
	c.w.Header().Set("Allow", allow)
	return newProblem(http.StatusMethodNotAllowed, codeMethodNotAllowed, "this path takes only "+allow)
}
