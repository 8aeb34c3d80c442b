package portal

import (
	"time"

	"github.com/zapyflow/zapyflow/internal/dashboard/web"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/vectors"
	"github.com/zapyflow/zapyflow/webhook"
)

// guidePage tells a receiver's author what this installation sends and expects.
type guidePage struct {
	*web.Request
	Retries       []retry
	Tolerance     time.Duration
	JitterPercent int
	Vectors       []vectors.Vector
	// Exceptions are the endpoints with a schedule or a timeout of their own.
	Exceptions []domain.Endpoint
	// HasBatches says that some endpoint takes batches.
	HasBatches bool
}

type retry struct {
	Attempt int
	Delay   time.Duration
}

func showGuide(r *web.Request) error {
	page := guidePage{
		Request:       r,
		Tolerance:     webhook.DefaultTolerance,
		JitterPercent: 100 * domain.MaxJitter,
		Vectors:       vectors.All(),
	}
	for i, delay := range r.Settings.Schedule {
		page.Retries = append(page.Retries, retry{Attempt: i + 2, Delay: delay})
	}
	if err := page.noteEndpoints(r); err != nil {
		return err
	}
	return templates.Render(r, "guide", r.Text("nav.verify"), page)
}

func (g *guidePage) noteEndpoints(r *web.Request) error {
	for page := (domain.Page{}); ; {
		list, err := r.Service.Endpoints(r.Ctx, r.Principal, r.Scope(), domain.EndpointFilter{}, page)
		for _, endpoint := range list.Items {
			if endpoint.RetrySchedule != nil || endpoint.TimeoutSeconds != 0 {
				g.Exceptions = append(g.Exceptions, endpoint)
			}
			g.HasBatches = g.HasBatches || endpoint.Batch.IsOn()
		}
		if err != nil || list.NextCursor == "" {
			return err
		}
		page.Cursor = list.NextCursor
	}
}
