package dashboard_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/zapyflow/zapyflow/internal/dashboard/operator"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

// busyShop plays a day of traffic to a healthy, a flaky and a vanished endpoint, and returns the flaky one.
func (n *node) busyShop(ca *tlstest.CA) customer {
	c := customer{id: "aurora"}
	n.workspace(c.id, domain.WorkspaceInput{Name: "Aurora Coffee", OwnerEmail: "ana@aurora.example"})
	example := `{"id": "ord_1", "total": 12900}`
	n.eventType("order.created", "A customer placed an order.", example)
	n.eventType("invoice.paid", "An invoice was paid in full.", example)
	add := func(description, host string, answer receiver.Answer, types ...string) {
		n.dns.Set(host, "127.0.0.1")
		c.receiver = receiver.New(n.t, receiver.Options{Answer: answer, TLS: tlstest.Config(ca.Good(host))})
		c.endpoint = must(n.service.CreateEndpoint(n.ctx, admin, c.id, domain.EndpointChange{
			URL:         new(fmt.Sprintf("https://%s:%d/webhooks", host, c.receiver.Port)),
			Description: &description,
			EventTypes:  &types,
		}))
	}
	add("Old staging server", "staging.aurora.example", receiver.Status(http.StatusGone), "order.*")
	add("Storefront", "shop.aurora.example", receiver.Slow(20*time.Millisecond, receiver.Status(http.StatusOK)))
	down := answerWith(http.StatusServiceUnavailable, `{"error": "database is restarting"}`)
	add("Accounting", "books.aurora.example", func(ctx context.Context, out http.ResponseWriter, r receiver.Request) {
		if r.Number%17 < 2 {
			down(ctx, out, r)
		}
	}, "invoice.paid")

	for _, count := range []int{9, 7, 5, 4, 3, 2, 2, 3, 6, 10, 14, 17, 19, 16, 13, 15, 18, 22, 20, 16, 13, 11, 9, 8} {
		n.advanceClock(time.Hour)
		batch := make([]domain.Publication, 2*count)
		for i := range batch {
			batch[i].Event = []string{"order.created", "invoice.paid"}[i%2]
			batch[i].Data = []byte(`{"id":"ord_1042","total":12900}`)
		}
		must(n.service.Publish(n.ctx, admin, c.id, batch...))
		wait.For(n.t, "the hour's attempts", func() bool {
			for _, delivery := range n.deliveries(c.id, domain.DeliveryFilter{Status: domain.Pending}) {
				if !delivery.NextAttemptAt.After(n.service.Now()) {
					return false
				}
			}
			return true
		})
	}
	c.receiver.Answer(down)
	c.delivery = n.attempted(c.id, "invoice.paid", `{"id":"inv_2291","customer":"Conceição","total":12900}`)
	return c
}

// Set ZAPYFLOW_SCREENSHOTS to a folder to get a picture of each page.
func TestEveryPageFitsTheScreen(t *testing.T) {
	b, ca := browse(t), tlstest.New(t)
	n := start(t, "--ca-file", ca.File())
	c := n.busyShop(ca)
	filter := domain.EndpointFilter{Status: domain.Disabled}
	disabled := must(n.service.Endpoints(n.ctx, admin, domain.InWorkspace(c.id), filter, domain.Page{})).Items[0]

	paths := []string{
		"/portal",
		"/dashboard/sign-in",
		portalBase + "/endpoints/" + disabled.ID,
		"/dashboard/workspaces/_operator/endpoints",
	}
	c.recovery = n.emptyRecovery(c)
	for _, route := range append(below("/dashboard", operator.Routes), portalRoutes...) {
		redirects := route.Path == portalBase || strings.HasSuffix(route.Path, "{$}")
		if route.Method == http.MethodGet && !redirects && !strings.HasSuffix(route.Path, "/body") {
			paths = append(paths, route.Path)
		}
	}
	n.change(c, domain.EndpointChange{
		RetrySchedule: domain.SetTo([]string{"10s", "1m", "1h"}), TimeoutSeconds: domain.SetTo(30),
		MaxConcurrency: new(5000),
	})
	n.workspace("moving", domain.WorkspaceInput{Sending: domain.SetTo("shadow")})
	paths = append(paths, "/dashboard/workspaces/moving/settings")
	n.operator().post("/dashboard/event-types",
		"event", "refund.made", "example", `{"id": "ref_1"}`, "schema", refundSchema, "deprecated", "on")
	must(n.service.StartBroadcast(n.ctx, admin, domain.Publication{Event: "terms.updated", Data: []byte(`{}`)}))
	b.open(n.link(c.id, false))
	b.open(n.URL())
	b.fill("API key", n.APIKey()+"\r")
	b.sees("Sign out")

	// Portuguese has the longer words, so it gets the narrow screen.
	for _, screen := range []struct {
		width            int64
		language, scheme string
	}{{1280, "en", "light"}, {360, "pt-BR", "dark"}} {
		run(b, chromedp.EmulateViewport(screen.width, 760))
		must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
		}))
		for _, path := range paths {
			b.open(n.URL() + c.path(path) + "?lang=" + screen.language)
			cut := evaluate[[]string](b, `[document.documentElement, ...document.querySelectorAll(".card, .tabs")]
				.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.innerText.slice(0, 40))`)
			if len(cut) > 0 {
				t.Errorf("%s at %d px is too wide: %q", path, screen.width, cut)
			}
			b.screenshot(fmt.Sprint(screen.width, strings.NewReplacer("/", "-", "{", "", "}", "").Replace(path)))
		}
	}
}
