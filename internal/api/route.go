package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/service"
)

// route describes an operation.
type route struct {
	// pattern is a method and a path, as http.ServeMux takes them.
	pattern string
	// id names a method of generated clients, so it never changes.
	id                        string
	tag, summary, description string
	// status is that of a success, if not 200 (or 204, for an answer of none).
	status int
	// creates says that a success can also be a 201. See showSaved.
	creates bool
	// dryRuns says that a success can also be a 200, when nothing was done.
	dryRuns bool
	// A public route takes no key. On any other, the key must have the permission needs, or else auth.Read.
	public bool
	needs  auth.Permission
	// limit takes the place of requestLimit.
	limit bodyLimit
	// forPullers takes a pull token in place of a key.
	forPullers bool
}

// call is one request, and who made it.
type call struct {
	ctx context.Context
	by  auth.Principal
	// puller takes the place of by, on a route that is forPullers.
	puller *service.Puller
	// workspace and id come from the path, and are empty if it has none.
	workspace, id string

	r *http.Request
	w http.ResponseWriter
	// status takes the place of the route's, if a handler sets it.
	status int
}

// scope is the path's workspace or, on a route without one, all that the caller reaches.
func (c *call) scope() domain.Scope {
	if strings.Contains(c.r.Pattern, "{workspace}") {
		return domain.InWorkspace(c.workspace)
	}
	return c.by.Scope()
}

// none is a request without fields, which refuses any, or an answer without a body.
type none struct{}

func isNone[T any]() bool { return reflect.TypeFor[T]() == reflect.TypeFor[none]() }

// serve adds a route whose handler writes its own success, and leaves it out of the document.
func (a *api) serve(r route, handler func(*call) error) {
	respond := func(w http.ResponseWriter, request *http.Request) {
		var by auth.Principal
		var puller *service.Puller
		var err error
		if r.forPullers {
			puller, err = a.identifyPuller(request)
		} else {
			by, err = a.identify(r, request)
		}
		if err == nil {
			err = handler(&call{
				ctx: request.Context(), by: by, puller: puller, r: request, w: w,
				workspace: request.PathValue("workspace"), id: request.PathValue("id"),
			})
		}
		if err != nil {
			a.fail(w, request, err)
		}
	}
	a.mux.HandleFunc(r.pattern, respond)
	if strings.Contains(r.pattern, eventPath) || strings.Contains(r.pattern, broadcastPath) {
		// An event's id may be a lone slash, which no wildcard of a ServeMux matches.
		a.mux.HandleFunc(strings.Replace(r.pattern, "{id}", "%2F", 1), func(w http.ResponseWriter, req *http.Request) {
			if !strings.HasSuffix(req.URL.EscapedPath(), "/") {
				req.SetPathValue("id", "/")
			}
			respond(w, req)
		})
	}
}

// handle adds a route and documents it. In is the query of a GET or DELETE, and the JSON body of anything else.
// Only names and types are checked here: the service checks every value, once for the API and the dashboard.
func handle[In, Out any](a *api, r route, handler func(*call, *In) (Out, error)) {
	if isNone[Out]() {
		r.status = http.StatusNoContent
	}
	method, _, _ := strings.Cut(r.pattern, " ")
	takesBody := method != http.MethodGet && method != http.MethodDelete
	bodyRequired := takesBody && hasRequiredField(reflect.TypeFor[In]())
	var filters queryFields
	if !takesBody {
		filters = queryFieldsOf(reflect.TypeFor[In]())
	}
	a.describe(func(d *document) {
		operation := d.add(r, jsonType, reflect.TypeFor[Out]())
		documentETag(operation, reflect.TypeFor[Out]())
		d.addQuery(operation, filters)
		if takesBody {
			d.addBody(operation, reflect.TypeFor[In]())
		}
	})

	a.serve(r, func(c *call) error {
		// Some answers hold secrets.
		c.w.Header().Set("Cache-Control", "no-store")
		c.w.Header().Set("X-Content-Type-Options", "nosniff")
		in := new(In)
		if err := filters.decode(c.r.URL.RawQuery, reflect.ValueOf(in).Elem()); err != nil {
			return err
		}
		if takesBody {
			if err := decodeBody(c, in, cmp.Or(r.limit, requestLimit), bodyRequired); err != nil {
				return err
			}
		}
		out, err := handler(c, in)
		if err != nil {
			return err
		}
		if tagged, ok := any(out).(withETag); ok {
			c.setETag(tagged)
		}
		return answer(c.w, cmp.Or(c.status, r.status, http.StatusOK), out)
	})
}

func decodeBody[In any](c *call, into *In, limit bodyLimit, required bool) error {
	body, err := readBody(c.w, c.r, limit, nil)
	if err != nil {
		return err
	}
	if isBlank(body) && !required {
		return nil
	}
	return decodeJSON(body, into)
}

func answer[Out any](w http.ResponseWriter, status int, out Out) error {
	if isNone[Out]() {
		w.WriteHeader(status)
		return nil
	}
	body, err := appendJSON(nil, out)
	if err != nil {
		return fmt.Errorf("encoding the answer: %w", err)
	}
	send(w, status, jsonType, body)
	return nil
}

// show turns the results of a use case into those of a handler.
func show[Row, View any](view func(Row) View) func(Row, error) (View, error) {
	return func(row Row, err error) (View, error) {
		if err != nil {
			return *new(View), err
		}
		return view(row), nil
	}
}

// showSaved is show for a use case that either creates or replaces something.
func showSaved[Row, View any](c *call, view func(Row) View) func(Row, bool, error) (View, error) {
	return func(row Row, created bool, err error) (View, error) {
		if created {
			c.status = http.StatusCreated
		}
		return show(view)(row, err)
	}
}
