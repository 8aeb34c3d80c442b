package e2e

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

func TestMetrics(t *testing.T) {
	onBoth(t, func(t *testing.T, db database) {
		n := db.node(t, "--metrics-listen=127.0.0.1:0", "--retry-schedule=1h", "--attempt-timeout=5m")
		h := newHook(t, n.Client, receiver.Sequence(accept, accept, broken, receiver.Hang))
		for range 3 {
			h.deliver()
		}
		h.publish(1)
		h.Wait(t, 4)
		newHook(t, n.Client, gone).deliver()

		keyless := client.New(n.MetricsURL(), "")
		for series, want := range map[string]float64{
			successes:                                 2,
			`attempts_total{reason="server_error"}`:   1,
			`attempts_total{reason="gone"}`:           1,
			`endpoints_disabled_total{reason="gone"}`: 1,
			"attempt_duration_seconds_count":          4,
			"delivery_latency_seconds_count":          4,
			"requests_in_flight":                      1,
			"queue_depth":                             2,
			"own_faults_total":                        0,
		} {
			awaitMetric(t, keyless, series, is(want))
		}
		awaitMetric(t, keyless, "events_accepted_total", above(4))
		exposed := string(must(n.Raw(http.MethodGet, "/metrics", nil))(t))
		lacks(t, "the labels", exposed, h.id, h.workspace.ID, "order.created", "127.0.0.1")

		_, err := client.New(keyless.URL(), n.Key).Raw(http.MethodGet, "/v1/workspaces", nil)
		refusal(t, err, http.StatusNotFound)
		_, err = client.New(n.URL(), "").Metrics()
		refusal(t, err, http.StatusUnauthorized)
	})
}

func TestCapacityMetricsShowHowTheNodeIsShared(t *testing.T) {
	t.Parallel()
	n := sqlite(t).node(t, "--max-in-flight=64", "--attempt-timeout=5m")
	busy := newHook(t, n.Client, receiver.Hang)
	addHook(t, busy.workspace, client.Settings{}, receiver.Hang)
	busy.publish(1)
	newHook(t, n.Client, receiver.Hang).send(client.Publication{Event: "e", Data: jsonOfAbout(200_000, "large")})

	for series, want := range map[string]float64{
		`used_ratio{resource="requests"}`:              3.0 / 64,
		`largest_workspace_ratio{resource="requests"}`: 2.0 / 64,
		`workspaces{resource="requests"}`:              2,
		`workspaces{resource="send_memory"}`:           1,
		`used_ratio{resource="publish_memory"}`:        0,
		`workspaces{resource="publish_memory"}`:        0,
	} {
		awaitMetric(t, n.Client, "capacity_"+series, is(want))
	}
	awaitMetric(t, n.Client, `capacity_used_ratio{resource="send_memory"}`, above(0))
}

func TestLogsHoldNothingPrivate(t *testing.T) {
	onBoth(t, func(t *testing.T, db database) {
		n := db.node(t, quickRetries, "--log-level=debug", "--log-format=json", "--attempt-timeout=3s")
		settings := client.Settings{
			URL:     "/private-path?token=private-query",
			Headers: map[string]string{"Authorization": "private-header"},
		}
		redirect := receiver.Status(http.StatusFound, "Location", settings.URL)
		h := addHook(t, newWorkspace(t, n.Client), settings,
			receiver.Sequence(receiver.Drop, receiver.Hang, redirect, gone))
		for range 2 {
			h.send(client.Publication{Event: "e", Data: `"private-payload"`})
			h.settle()
		}
		// net/http logs the bytes that follow a complete answer.
		chatty := newHook(t, n.Client, func(_ context.Context, w http.ResponseWriter, _ receiver.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				defer conn.Close()
				_, _ = io.WriteString(conn, "HTTP/1.1 204 No Content\r\n\r\nprivate-echo")
			}
		})
		chatty.deliver()
		awaitMetric(t, n.Client, "unsent_mail", is(0))
		metrics := must(n.Raw(http.MethodGet, "/metrics", nil))(t)
		check(t, n.Terminate())

		contains(t, "the logs", n.Logs(), h.id, "gone")
		written := n.Logs() + n.Stdout() + string(metrics)
		lacks(t, "the logs and metrics", written, "private-", h.secret[6:], n.Key, node.EncryptionKey)
		for line := range strings.Lines(n.Logs()) {
			if !json.Valid([]byte(line)) {
				t.Errorf("not JSON: %s", line)
			}
		}
	})
}

func TestLogsAreQuietOnSuccess(t *testing.T) {
	onBoth(t, func(t *testing.T, db database) {
		n := db.node(t)
		h := newHook(t, n.Client, accept)
		h.deliver()
		before := n.Logs()
		h.publish(100)
		h.settles(tally{"succeeded": 101})
		equal(t, "new log lines", strings.TrimPrefix(n.Logs(), before), "")
	})
}
