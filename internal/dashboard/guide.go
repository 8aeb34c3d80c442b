package dashboard

import (
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/vectors"
	"github.com/zapyflow/zapyflow/webhook"
)

// guidePage tells a receiver's author what this installation sends and expects.
type guidePage struct {
	*visit
	Retries       []retry
	Tolerance     time.Duration
	JitterPercent int
	Vectors       []vectors.Vector
}

type retry struct {
	Attempt int
	Delay   time.Duration
}

func showGuide(v *visit) error {
	page := guidePage{visit: v, Tolerance: webhook.DefaultTolerance, JitterPercent: 100 * domain.MaxJitter, Vectors: vectors.All()}
	for i, delay := range v.Settings.Schedule {
		page.Retries = append(page.Retries, retry{Attempt: i + 2, Delay: delay})
	}
	return v.render("guide", v.text("nav.verify"), page)
}
