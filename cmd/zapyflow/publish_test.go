package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

// numbered returns JSON Lines whose data is their line number.
func numbered(lines int) string {
	var text strings.Builder
	for line := range lines {
		fmt.Fprintf(&text, `{"event":"counted","data":%d}`+"\n", line+1)
	}
	return text.String()
}

func expectEvents(t *testing.T, workspace client.Workspace, want int) []client.Event {
	t.Helper()
	events, err := workspace.Events("limit=250")
	must(t, err)
	if len(events) != want {
		t.Fatalf("%d events are stored, want %d", len(events), want)
	}
	return events
}

func expectBody(t *testing.T, workspace client.Workspace, eventID, want string) {
	t.Helper()
	if body, err := workspace.Body(eventID); err != nil || string(body) != want {
		t.Errorf("the body is %s (%v), want %s", body, err, want)
	}
}

func TestPublish(t *testing.T) {
	need.Time(t)
	server := node.New(t, node.Options{})
	t.Setenv("ZAPYFLOW_URL", server.URL())
	t.Setenv("ZAPYFLOW_API_KEY", node.APIKey)
	fresh := func(t *testing.T) client.Workspace {
		workspace := server.Workspace(strings.ReplaceAll(t.Name(), "/", "."))
		must(t, workspace.Put(client.Owner{}))
		t.Setenv("ZAPYFLOW_WORKSPACE", workspace.ID)
		return workspace
	}

	t.Run("keeps the bytes", func(t *testing.T) {
		workspace := fresh(t)
		const payload = "{\"z\":1, \"a\":9007199254740993,\r\n\t\"a\":1.10,\"e\":1E400,\"h\":\"<b>&ç\\ud800\"}"
		file := saved(t, "\ufeff"+`{"id":"a/b.=","event":"a","payload":`+payload+"}\r\n\r\n")
		for range 2 {
			zapyflow(t, "", "publish", file).expect(t, exitOK, "Published 1 event to")
		}
		expectEvents(t, workspace, 1)
		expectBody(t, workspace, "a/b.=", payload)
	})

	t.Run("splits by count and size", func(t *testing.T) {
		workspace := fresh(t)
		large := `{"event":"large","data":"` + strings.Repeat("x", 1_000_000) + `"}` + "\n"
		zapyflow(t, "", "publish", saved(t, strings.Repeat(large, 17)+numbered(1100))).
			expect(t, exitOK, "16 of 1117 published", "Published 1117 events")
		expectBody(t, workspace, expectEvents(t, workspace, 1117)[0].ID, `{"event":"counted","data":1100}`)
	})

	t.Run("checks a file first", func(t *testing.T) {
		workspace := fresh(t)
		zapyflow(t, "", "publish", saved(t, numbered(1500)+`{"event":"a"}`)).
			expect(t, exitFailed, "line 1501: data or payload", "Nothing was published")
		zapyflow(t, " \n", "publish").expect(t, exitFailed, "holds no events")
		expectEvents(t, workspace, 0)
	})

	t.Run("goes on after a refusal", func(t *testing.T) {
		workspace := fresh(t)
		start := `{"id":"one","event":"a","data":1}` + "\n" + numbered(1200)
		zapyflow(t, start+`{"id":"one","event":"a","data":2}`, "publish").
			expect(t, exitFailed, "line 1202: the server answered 409", "--skip 1000")
		zapyflow(t, start+`{"id":"two","event":"a","data":2}`, "publish", "--skip=1000").
			expect(t, exitOK, "Published 202 events")
		expectEvents(t, workspace, 1202)
	})

	t.Run("repeats nothing when answers are lost", func(t *testing.T) {
		workspace := fresh(t)
		target, err := url.Parse(server.URL())
		must(t, err)
		var answers atomic.Int32
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.ModifyResponse = func(*http.Response) error {
			if answers.Add(1) <= 2 {
				return errors.New("lost")
			}
			return nil
		}
		proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) {
			if answers.Load() == 2 {
				panic(http.ErrAbortHandler)
			}
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		lossy := httptest.NewServer(proxy)
		defer lossy.Close()
		zapyflow(t, numbered(3), "publish", "--url", lossy.URL).
			expect(t, exitOK, "Trying again: the server answered 503", "EOF", "Published 3 events")
		expectEvents(t, workspace, 3)
	})

	t.Run("keeps to a rate limit", func(t *testing.T) {
		workspace := fresh(t)
		_, err := server.Raw(http.MethodPatch, "/v1/workspaces/"+workspace.ID, []byte(`{"publish_rate_limit":500}`))
		must(t, err)
		zapyflow(t, numbered(1001), "publish", "--retry-for=0").expect(t, exitOK, "Published 1001 events")
	})

	t.Run("says why it cannot", func(t *testing.T) {
		fresh(t)
		zapyflow(t, numbered(1), "publish", "--workspace=nobody").expect(t, exitFailed, "404", "nobody")
		zapyflow(t, numbered(1), "publish", "--api-key=not-the-servers-key").expect(t, exitFailed, "401")
		other := receiver.New(t, receiver.Options{})
		zapyflow(t, numbered(1), "publish", "--url", other.URL).expect(t, exitFailed, "not zapyflow's answer")
		other.Answer(receiver.Status(http.StatusServiceUnavailable))
		zapyflow(t, numbered(1), "publish", "--url", other.URL, "--retry-for=0").
			expect(t, exitFailed, "may or may not have been stored")
		must(t, other.Close())
		zapyflow(t, numbered(1), "publish", "--url", other.URL).expect(t, exitFailed, "cannot reach the server")
	})
}
