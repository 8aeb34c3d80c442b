package api

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// route describes an operation. Its id names a method of generated clients, so it never changes.
type route struct {
	method, path, id, tag string
	summary, description  string
	// status is that of a success, if not 200 (or 204, without a body).
	status int
	// creates says that a success can also be a 201.
	creates bool
}

// answer is a success with the route's status.
type answer[T any] struct{ Body T }

// putAnswer is a success that either created or replaced something.
type putAnswer[T any] struct {
	Status int
	Body   T
}

type nothing struct{}

// show turns the results of a service call into an answer.
func show[Row, View any](view func(Row) View) func(Row, error) (*answer[View], error) {
	return func(row Row, err error) (*answer[View], error) {
		if err != nil {
			return nil, err
		}
		return &answer[View]{view(row)}, nil
	}
}

func showPut[Row, View any](view func(Row) View) func(Row, bool, error) (*putAnswer[View], error) {
	return func(row Row, created bool, err error) (*putAnswer[View], error) {
		if err != nil {
			return nil, err
		}
		if created {
			return &putAnswer[View]{http.StatusCreated, view(row)}, nil
		}
		return &putAnswer[View]{http.StatusOK, view(row)}, nil
	}
}

// handle adds a route that takes no body.
func handle[In, Out any](a *api, r route, handler func(context.Context, *In) (*Out, error)) {
	register(a, r, a.operation(r), handler)
}

type bodyKey struct{}

// handleBody adds a route that takes a JSON body. We decode it in huma's stead,
// as huma heeds Content-Type and words its refusals in its own way.
func handleBody[In, Body, Out any](a *api, r route, handler func(context.Context, *In, *Body) (*Out, error)) {
	op := a.operation(r)
	described := requestBody[Body](a)
	op.Middlewares = append(op.Middlewares, func(ctx huma.Context, next func(huma.Context)) {
		req, w := humago.Unwrap(ctx)
		text, ok := a.readBody(w, req, requestLimit, nil)
		if !ok {
			return
		}
		body := new(Body)
		if described.Required || !isBlank(text) {
			if err := decodeJSON(text, body); err != nil {
				a.fail(w, req, err)
				return
			}
		}
		next(huma.WithValue(ctx, bodyKey{}, body))
	})
	register(a, r, op, func(ctx context.Context, in *In) (*Out, error) {
		return handler(ctx, in, ctx.Value(bodyKey{}).(*Body))
	})
	// Only now, since huma would read a body that it knew of.
	a.latestOperation().RequestBody = described
}

// handleAction adds a POST that takes no fields, and so refuses any.
func handleAction[In, Out any](a *api, r route, handler func(context.Context, *In) (*Out, error)) {
	handleBody(a, r, func(ctx context.Context, in *In, _ *nothing) (*Out, error) { return handler(ctx, in) })
	a.latestOperation().RequestBody = nil
}

func (a *api) latestOperation() *huma.Operation { return a.operations[len(a.operations)-1] }

func register[In, Out any](a *api, r route, op huma.Operation, handler func(context.Context, *In) (*Out, error)) {
	huma.Register(a.huma, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, a.explain(r.method+" "+r.path, err)
		}
		return out, nil
	})
	if r.creates {
		op.Responses["201"] = &huma.Response{Description: http.StatusText(http.StatusCreated), Content: op.Responses["200"].Content}
	}
}

func (a *api) operation(r route) huma.Operation {
	return huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.id, Tags: []string{r.tag}, Summary: r.summary, Description: r.description,
		DefaultStatus: r.status, Responses: map[string]*huma.Response{},
		// The service checks every value, once for the API and the dashboard.
		SkipValidateParams: true,
		Middlewares:        huma.Middlewares{a.screen},
	}
}

// screen keeps answers, some of which hold secrets, out of caches, and refuses a bad query.
func (a *api) screen(ctx huma.Context, next func(huma.Context)) {
	ctx.SetHeader("Cache-Control", "no-store")
	ctx.SetHeader("X-Content-Type-Options", "nosniff")
	r, w := humago.Unwrap(ctx)
	if err := checkQuery(r.URL.RawQuery, ctx.Operation().Parameters); err != nil {
		a.fail(w, r, err)
		return
	}
	next(ctx)
}

// checkQuery keeps a misspelt or garbled filter from quietly matching everything.
func checkQuery(rawQuery string, parameters []*huma.Param) error {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return domain.Errorf(domain.KindInvalid, domain.CodeInvalid, "the query must be name=value pairs, percent-encoded and joined by &")
	}
	var known []string
	for _, parameter := range parameters {
		if parameter.In == "query" {
			known = append(known, parameter.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains(known, name) {
			return unknownField(name, known)
		}
		if len(query[name]) > 1 {
			return givenTwice(name)
		}
	}
	return nil
}
