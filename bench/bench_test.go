package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

func TestMain(m *testing.M) {
	if os.Getenv(relayVariable) != "" {
		runRelay()
		return
	}
	os.Exit(m.Run())
}

func TestEveryScenarioReportsAtASmallScale(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark reads /proc")
	}
	var out bytes.Buffer
	if err := run(t.Context(), options{DB: sqlite, Runs: 1, Scale: 0.002}, &out, t.Output()); err != nil {
		t.Fatal(err)
	}
	report := out.String()
	for _, want := range []string{
		"Hardware: ", "### SQLite", "single publishes |", "batches of 100", "to 10 endpoints", "at 1,000/s", "Storm (2 endpoints hang, 200 queued)",
		"Memory, idle", "over HTTPS", "to 20 endpoints", "1 MiB", "a burst of", "outrun the store", "Disk for each", "2,000 finished",
		"2,000 waiting on a dead", "Start to ready", "recovering 2,000", "Portal with 2,000", "exactly once",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
	if strings.Contains(report, "NaN") || strings.Contains(report, "Inf") {
		t.Errorf("a figure had no samples:\n%s", report)
	}
}

// Each case stands between the publishers and the relay, and mistreats one publish.
func TestAFaultySenderFailsTheRun(t *testing.T) {
	type publish func(path string, body []byte)
	for name, c := range map[string]struct {
		mistreat func(send publish, path string, body []byte)
		want     string
	}{
		"loses":   {func(publish, string, []byte) {}, "1 lost, 0 repeated, 0 misrouted"},
		"repeats": {func(send publish, path string, body []byte) { send(path, body); send(path, body) }, "0 lost, 1 repeated, 0 misrouted"},
		"misroutes": {func(send publish, path string, body []byte) { send(strings.Replace(path, "-0/", "-1/", 1), body) },
			"1 lost, 0 repeated, 1 misrouted"},
		"cuts short": {func(send publish, path string, body []byte) { send(path, bytes.Replace(body, []byte("xx"), nil, 1)) },
			"1 lost, 0 repeated, 1 misrouted or cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, err := startRig(options{Binary: "unused", Runs: 1, Scale: 1}, io.Discard)
			if err != nil {
				t.Fatal(err)
			}
			defer r.close()
			r.patience = 3 * time.Second
			send := func(path string, body []byte) {
				if _, err := r.relay.Raw(http.MethodPost, path, body); err != nil {
					t.Error(err)
				}
			}
			var requests atomic.Int64
			faulty := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
				body, _ := io.ReadAll(request.Body)
				if requests.Add(1) == 1 {
					c.mistreat(send, request.URL.Path, body)
				} else {
					send(request.URL.Path, body)
				}
				w.WriteHeader(http.StatusAccepted)
			}))
			defer faulty.Close()

			var results table
			err = r.try(t.Context(), sqlite, []scenario{{name: name, measure: func(run *trial) {
				to := run.enrol(r.relay, audience{name: "few", routes: 2})
				to.sender = client.New(faulty.URL, "")
				o := run.apply(load{to: to, events: 200, size: standardSize, batch: 1, publishers: 1})
				run.record(figure{name: "rate"}, o.rate)
			}}}, &results)
			if err == nil || !strings.Contains(err.Error(), c.want) || len(results.rows) > 0 {
				t.Errorf("got the error %v and %d figures, want %q and none", err, len(results.rows), c.want)
			}
		})
	}
}

func TestAGoalIsJudgedOnTheMedianOfEachRunsRatio(t *testing.T) {
	var results table
	rate := figure{"Rate", perSecond, "relay", atLeast(0.4)}
	results.compare(rate, 1000, 10_000)
	results.compare(rate, 3000, 6000)
	results.compare(rate, 9000, 20_000)
	results.record(figure{name: "Memory", unit: mebibytes, must: atMost(40)}, 40.5)
	var out strings.Builder
	results.print(&out, "Title")
	const want = "| Rate | 3,000/s | relay: 10,000/s | 0.45 (0.10–0.50) | ≥ 0.4 | yes |\n| Memory | 40.5 MiB |  |  | ≤ 40 MiB | **no** |\n"
	if !strings.HasSuffix(out.String(), want) {
		t.Errorf("got\n%s\nwant it to end with\n%s", out.String(), want)
	}
}
