package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/i18n"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

func inBothLanguages(t *testing.T, walk func(*testing.T, *i18n.Language)) {
	for _, locale := range []domain.Locale{domain.English, domain.Portuguese} {
		t.Run(string(locale), func(t *testing.T) {
			t.Parallel()
			walk(t, i18n.For(locale))
		})
	}
}

func TestCustomerInABrowser(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, words *i18n.Language) {
		b, w, hook, say := browse(t), start(t), receiver.New(t, receiver.Options{}), words.Text
		w.workspace("acme", domain.WorkspaceInput{Locale: string(words.Locale)})
		b.open(w.link("acme", false))
		b.sees(say("endpoints.empty"))

		b.press(say("endpoints.add"))
		b.fill("URL", "ftp://x\r")
		b.sees(say("error.url_not_https"))
		b.until(`document.activeElement.value === "ftp://x"`)
		b.fill("URL", hook.URL+"\r")
		b.sees(say("done.endpoint_added"))
		first := b.text("#secret")
		b.press(say("action.copy"))
		b.sees(say("action.copied"))

		b.press(say("secret.rotate"))
		b.press(say("secret.rotate"))
		b.sees(say("done.rotated"), say("secret.overlap"))
		second := b.text("#secret")
		b.press(say("test.send"))
		b.sees(words.Outcome(domain.ReasonSuccess, http.StatusOK))
		if !hook.Requests()[0].SignedBy(second, first) {
			t.Error("the test was not signed with the two secrets that the page showed")
		}

		// The log shows, unasked, a delivery that gets the endpoint disabled.
		b.press(say("nav.deliveries"))
		b.sees(say("log.empty"))
		hook.Answer(receiver.Status(http.StatusGone))
		gone := w.attempted("acme", "order.created", `{"name": "Conceição <b>"}`)
		b.sees(words.Outcome(domain.ReasonGone, http.StatusGone))
		b.press("order.created")
		b.sees(say("advice.gone"))
		if b.text("#body") != string(hook.Requests()[1].Body) {
			t.Errorf("the page shows the body as %s", b.text("#body"))
		}

		skipped := w.attempted("acme", "order.paid", "{}")
		hook.Answer(receiver.Status(http.StatusOK))
		b.press(hook.URL)
		b.sees(say("disabled.gone"))
		b.press(say("revive.action"))
		b.sees(say("done.revived"), say("recover.done", 2))
		var recovered []string
		for _, request := range hook.Wait(t, 5)[3:] {
			recovered = append(recovered, request.EventID())
		}
		if slices.Sort(recovered); !slices.Equal(recovered, []string{gone.EventID, skipped.EventID}) {
			t.Errorf("recovered %v", recovered)
		}

		b.open(w.URL() + "/portal/w/acme/deliveries/" + gone.ID)
		b.press(say("replay.action"))
		b.sees(say("replay.warning"))
		b.press(say("replay.action"))
		b.sees(say("done.replayed"), gone.EventID, say("status.succeeded"))
	})
}

func TestOperatorInABrowser(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, words *i18n.Language) {
		b, w, hook, say := browse(t), start(t), receiver.New(t, receiver.Options{}), words.Text
		b.open(w.URL())
		if words.Locale == domain.Portuguese {
			b.press("PT")
		}
		b.fill(say("signin.key"), w.APIKey()+"\r")
		b.press(say("workspaces.add"))
		b.fill(say("workspaces.id"), "acme\r")
		b.press(say("endpoints.add"))
		b.fill("URL", hook.URL+"\r")
		b.sees(say("done.endpoint_added"))

		b.press(say("nav.overview"))
		b.press(say("overview.pause"))
		b.press(say("overview.pause"))
		b.sees(say("overview.paused"))
		b.press(say("nav.publish"))
		b.fill(say("workspaces.id"), "acme")
		b.fill(say("publish.data"), "[1,\r2]")
		b.fill(say("log.event"), "ping\r")
		b.sees(say("done.published"), say("log.not_sent"))
		b.press(say("nav.overview"))
		b.press(say("overview.resume"))
		if got := string(hook.Wait(t, 1)[0].Body); got != "{\"event\":\"ping\",\"data\":[1,\n2]}" {
			t.Errorf("the receiver got %q", got)
		}
		b.sees(say("done.resumed"))
		b.press(say("nav.sign_out"))
		b.sees(say("signin.key"))
	})
}

func TestPortalInACrossSiteIframe(t *testing.T) {
	b, app := browse(t), httptest.NewUnstartedServer(nil)
	// To a browser, localhost and 127.0.0.1 are different sites.
	origin := "http://" + strings.Replace(app.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	w := start(t, "--frame-ancestors", origin)
	c := w.customer("acme")
	app.Config.Handler = http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(out, `<!doctype html><iframe src="%s" width="1100" height="800"></iframe>`, w.link(c.id, false))
	})
	app.Start()
	defer app.Close()

	b.open(origin)
	var inner target.ID
	wait.For(t, "the iframe", func() bool {
		for _, info := range must(chromedp.Targets(b.ctx)) {
			if info.Type == "iframe" {
				inner = info.TargetID
			}
		}
		return inner != ""
	})
	ctx, detach := chromedp.NewContext(b.ctx, chromedp.WithTargetID(inner))
	defer detach()
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	frame := tab{t, ctx}
	frame.press("PT")
	frame.sees("Adicionar endpoint")
	frame.press("acme-private")
	frame.press("Enviar teste")
	frame.sees("Entregue (200)")
}
