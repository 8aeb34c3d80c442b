package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
)

type health struct {
	Status string `json:"status" enum:"ok"`
}

var errNotReady = unavailable("the node is shutting down, or cannot use its database")

// The probes ignore a query, which some load balancers add.
func (a *api) addProbes(ready func(context.Context) error, metrics http.Handler) {
	probe := func(r route, check func(context.Context) error) {
		describeRoute[none, health](a, r, jsonType)
		a.serve(r, func(c *call) error {
			if err := check(c.ctx); err != nil {
				return err
			}
			return answer(c.w, http.StatusOK, health{Status: "ok"})
		})
	}
	probe(route{
		pattern: "GET /healthz", id: "getHealth", tag: tagOperations, public: true,
		summary: "Check that the process is alive", description: "It never touches the database.",
	}, func(context.Context) error { return nil })

	probe(route{
		pattern: "GET /readyz", id: "getReadiness", tag: tagOperations, public: true,
		summary:     "Check that the node can take traffic",
		description: "503 while the database is out of reach or cannot be written, and while the node shuts down.",
	}, func(ctx context.Context) error { return explainUnready(ready(ctx)) })

	getMetrics := route{
		pattern: "GET /metrics", id: "getMetrics", tag: tagOperations,
		summary: "Read the metrics", description: "In Prometheus's text format. Our names start with zapyflow_.",
	}
	describeRoute[none, string](a, getMetrics, "text/plain")
	a.serve(getMetrics, func(c *call) error {
		if err := c.by.Check(auth.Read, domain.AllWorkspaces()); err != nil {
			return err
		}
		metrics.ServeHTTP(c.w, c.r)
		return nil
	})
}

// explainUnready leaves the cause, which can name hosts and users, to the log: anyone may ask.
func explainUnready(cause error) error {
	switch {
	case cause == nil:
		return nil
	case errors.Is(cause, http.ErrServerClosed):
		// Shutting down is no failure, and a problem is not logged.
		return newProblem(http.StatusServiceUnavailable, errNotReady.Code, errNotReady.Detail)
	}
	return fmt.Errorf("%w: %w", errNotReady, cause)
}
