package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
)

// pasteInto is fill for text that nobody would type.
func (b tab) pasteInto(label, text string) {
	b.t.Helper()
	b.focus(label)
	b.until(fmt.Sprintf(`document.execCommand("insertText", false, %q)`, text))
}

func TestCustomerSetsUpOAuth2MutualTLSAndBatches(t *testing.T) {
	t.Parallel()
	b, n, ca := browse(t), start(t), tlstest.New(t)
	c := n.customer("acme")
	routes := http.NewServeMux()
	routes.Handle("/token", &receiver.Tokens{})
	routes.HandleFunc("/in", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("X-ZapyFlow-Event"), " with ", r.Header.Get("Authorization"))
	})
	server := httptest.NewUnstartedServer(routes)
	server.TLS = ca.Mutual("127.0.0.1")
	server.StartTLS()
	defer server.Close()
	certificate, key := ca.Client("acme-webhooks", 10*24*time.Hour)
	_, otherKey := ca.Client("other", time.Hour)

	n.change(c, domain.EndpointChange{ReplaceHeaders: true})
	b.openPortal(n, c, "/endpoints/{endpoint}")
	b.lacks("Authentication", "certificate", "Batches")
	b.press("Edit")
	b.sees("Authentication and certificates")
	b.lacks("Client certificate", "Events per batch")
	b.fill("URL", server.URL+"/in")
	b.press("Limits, order and headers")
	b.fill("Events per batch", "50")
	b.press("Authentication and certificates")
	b.fill("Authentication", "OAuth2")
	b.lacks("Password")
	b.fill("Token URL", server.URL+"/token")
	b.fill("Client ID", receiver.ClientID)
	b.fill("Client secret", "a-wrong-secret")
	b.pasteInto("Client certificate", certificate)
	b.pasteInto("Private key", otherKey)
	b.pasteInto("Private authority", ca.PEM())
	b.press("Save")
	b.sees("This key does not belong to the certificate")
	b.until(`history.state.draft && !/PRIVATE KEY|wrong-secret/.test(JSON.stringify(history.state))`)
	b.screenshot("access-form")
	b.pasteInto("Private key", key)
	b.press("Save")
	b.sees("Client certificate expires soon", "CN=acme-webhooks", "Up to 50 events")
	b.press("Send test")
	b.sees("No OAuth2 token", "does not accept this client ID and secret")
	b.screenshot("access-endpoint")

	b.open(n.URL() + c.portal("/endpoints/{endpoint}/edit?lang=pt-BR"))
	b.holds("Chave privada", "***")
	b.holds("Segredo do cliente", "***")
	run(b, chromedp.EmulateViewport(375, 700))
	b.until(`document.documentElement.scrollWidth <= 375`)
	b.screenshot("access-form-narrow")
	b.fill("Segredo do cliente", receiver.ClientSecret+"\r")
	b.press("Enviar teste")
	b.sees("batch with Bearer ***")

	n.advanceClock(11 * 24 * time.Hour)
	b.open(n.link(c.id, true))
	b.until(`/Certificado de cliente vencido|certificate has expired/.test(document.body.innerText)`)
	b.screenshot("access-list")
}

func TestPortalAsksForCredentialsAgainAtANewHost(t *testing.T) {
	t.Parallel()
	b, n := browse(t), start(t)
	c, elsewhere := n.customer("acme"), receiver.New(t, receiver.Options{})
	auth := domain.SetTo(domain.Auth{Type: domain.AuthBasic, Username: "ana", Password: "the-password"})
	n.change(c, domain.EndpointChange{ReplaceHeaders: true, AccessChange: domain.AccessChange{Auth: auth}})
	b.openPortal(n, c, "/endpoints/{endpoint}/edit")
	b.fill("URL", elsewhere.URL+"\r")
	b.sees("Enter the real value")

	// Someone else moves the endpoint while the visitor types the password.
	b.open(n.URL() + c.portal("/endpoints/{endpoint}/edit"))
	n.change(c, domain.EndpointChange{URL: &elsewhere.URL, AccessChange: domain.AccessChange{Auth: auth}})
	b.fill("Password", "a-new-password\r")
	b.sees("someone changed this address")
	b.press("Save")
	b.press("Send test")
	_, password, _ := (&http.Request{Header: elsewhere.Wait(t, 1)[0].Header}).BasicAuth()
	if password != "a-new-password" {
		t.Errorf("the password sent is %q", password)
	}
}

func TestGuideExplainsBatchesOnlyToThoseWhoTakeThem(t *testing.T) {
	t.Parallel()
	n := start(t, "--header-prefix=X-Acme")
	batching, other := n.customer("acme"), n.customer("other")
	must(client.New(n.URL(), n.APIKey()).Raw(http.MethodPatch,
		"/v1/workspaces/acme/endpoints/"+batching.endpoint.ID, []byte(`{"batch":{}}`)))
	n.linkHolder(n.link(batching.id, true)).get(batching.portal("/verify")).
		is(http.StatusOK, "Read a batch", "X-Acme-Event-Id is new for each request", "id instead")
	n.linkHolder(n.link(other.id, true)).get(other.portal("/verify")).is(http.StatusOK).lacks("batch")
}
