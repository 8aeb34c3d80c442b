package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

// portalPages are paths below a workspace's portal. A link opens the first.
var portalPages = []struct{ name, path string }{
	{"overview", "/endpoints"},
	{"overview of the week", "/endpoints?range=week"},
	{"delivery log", "/deliveries"},
	{"delivery log, failed only", "/deliveries?status=failed"},
}

// portalVisit is a browser that has opened a workspace's portal link.
type portalVisit struct {
	browser *http.Client
	home    string
}

func measurePortal(t *trial) {
	full, empty := t.openPortal(t.state.to.workspace(0)), t.openPortal(t.state.probe.to.workspace(0))
	for range t.runs {
		for _, page := range portalPages {
			_, base := t.browse(empty.browser, empty.home+page.path)
			_, took := t.browse(full.browser, full.home+page.path)
			t.compare(figure{name: fmt.Sprintf("Portal with %s deliveries: %s", commas(t.state.deliveries), page.name), unit: milliseconds, baseline: "empty workspace"},
				inMilliseconds(took), inMilliseconds(base))
		}
	}
}

func (t *trial) openPortal(workspace client.Workspace) portalVisit {
	link, err := client.Do[struct{ URL string }](workspace.Client, http.MethodPost, workspace.Path("/portal-links"), nil)
	t.ok(err)
	jar, err := cookiejar.New(nil)
	t.ok(err)
	browser := *workspace.Client.HTTP
	browser.Jar = jar
	home, _ := t.browse(&browser, link.URL)
	return portalVisit{&browser, strings.TrimSuffix(home, portalPages[0].path)}
}

// browse reads a whole page, and returns where redirects led.
func (t *trial) browse(browser *http.Client, url string) (landed string, took time.Duration) {
	if !t.ok(nil) {
		return "", 0
	}
	began := time.Now()
	response, err := browser.Get(url)
	if !t.ok(err) {
		return "", 0
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s", response.Request.URL.Path, response.Status)
	}
	t.ok(err)
	return response.Request.URL.String(), time.Since(began)
}
