package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

func TestAPortalLinkOpensAndIsRevokedOnEveryNode(t *testing.T) {
	onBoth(t, func(t *testing.T, db database) {
		a, b := db.pair(t)
		h := newHook(t, a.Client, accept)
		sent := h.deliver()
		links := h.workspace.Path("/portal-links")
		link := must(client.Do[client.Settings](a.Client, http.MethodPost, links, nil))(t).URL

		browser := &http.Client{Jar: must(cookiejar.New(nil))(t)}
		defer browser.CloseIdleConnections()
		visit := func(url string, status int) string {
			response := must(browser.Get(url))(t)
			defer response.Body.Close()
			equal(t, url, response.StatusCode, status)
			return string(must(io.ReadAll(response.Body))(t))
		}
		contains(t, "the endpoints", visit(strings.Replace(link, a.URL(), b.URL(), 1), http.StatusOK), h.URL)
		portal := b.URL() + "/portal/w/" + h.workspace.ID
		contains(t, "the endpoint", visit(portal+"/endpoints/"+h.id, http.StatusOK), h.URL)
		contains(t, "the log", visit(portal+"/deliveries", http.StatusOK), sent.DeliveryID())
		contains(t, "the delivery", visit(portal+"/deliveries/"+sent.DeliveryID(), http.StatusOK), sent.EventID())

		must(a.Raw(http.MethodDelete, links, nil))(t)
		visit(portal+"/deliveries", http.StatusUnauthorized)
	})
}
