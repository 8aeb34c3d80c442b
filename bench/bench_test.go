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
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

func TestMain(m *testing.M) {
	if !playRole() {
		os.Exit(m.Run())
	}
}

// expectReport runs the benchmark once at a small scale.
func expectReport(t *testing.T, o options, wanted ...string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark reads /proc")
	}
	o.Runs = 1
	o.Scale = 0.002
	var out bytes.Buffer
	if err := run(t.Context(), o, &out, t.Output()); err != nil {
		t.Fatal(err)
	}
	report := out.String()
	for _, want := range wanted {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
	if strings.Contains(report, "NaN") || strings.Contains(report, "Inf") {
		t.Errorf("a figure had no samples:\n%s", report)
	}
}

func TestEveryScenarioReportsAtASmallScale(t *testing.T) {
	need.Time(t)
	need.Program(t, "nats-server", "/usr/sbin/nats-server")
	expectReport(t, options{DB: sqlite},
		"into a NATS stream", "from a NATS source",
		"Hardware: ", "### SQLite", "single publishes |", "batches of 100", "to 10 endpoints", "at 1,000/s",
		"Storm (2 endpoints hang, 200 queued)", "Memory, idle", "over HTTPS", "to 20 endpoints", "1 MiB",
		"a burst of", "outrun the store", "Disk for each", "2,000 finished", "2,000 waiting on a dead",
		"Start to ready", "recovering 2,000", "Portal with 2,000", "| calm: plain |", "| api-flood: ordered |",
		"Share of their rate kept", "| all: plain |", "exactly once",
		"three tags", "a rare type, all workspaces", "an endpoint id of 80 workspaces",
		"Pulled, batches of 100", "to a waiting puller", "2 idle pullers",
		"Dashboard with 80 workspaces", "takes 300 ms", "One ordered key", "while retention runs", "20,000 finished",
	)
}

func TestNeighboursRunOnPostgreSQLAgainstAnotherBinary(t *testing.T) {
	need.Time(t)
	pgtest.Database(t) // skips without PostgreSQL
	binary, err := node.Binary()
	if err != nil {
		t.Fatal(err)
	}
	o := options{DB: postgres, Scenarios: []string{"neighbours/all"}, Against: binary}
	expectReport(t, o, "| all: SQL |", "### PostgreSQL, against "+binary, " MiB against ")
}

func TestScenariosThatNeedPostgreSQLReportAtASmallScale(t *testing.T) {
	pgtest.Database(t) // skips without PostgreSQL
	o := options{DB: postgres, Scenarios: []string{"sql", "ordered/endpoints", "open-transaction", "nodes"}}
	expectReport(t, o, "zapyflow.publish to arrival", "two nodes", "beside an open transaction", "Write-ahead log")
}

func TestRunsArePairedWithThoseOfTheOtherBinary(t *testing.T) {
	var own, others table
	rate := figure{name: "Rate", unit: perSecond, baseline: "relay", must: atLeast(0.4)}
	refused := figure{name: "Refused", line: gridLine{"Cases", "calm"}}
	for _, run := range []struct{ own, other float64 }{{10, 20}, {30, 10}, {40, 20}} {
		own.compare(rate, run.own, 100)
		others.compare(rate, run.other, 100)
		own.record(refused, 1)
		others.record(refused, 0)
	}
	var out strings.Builder
	own.against(&others).print(&out, "Title")
	for _, want := range []string{"| Rate | 30/s | other: 20/s | 2.00 (0.50–3.00) |", "| calm | 1 against 0 |"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, out.String())
		}
	}
}

// Each case stands between the publishers and the relay, and mistreats one publish.
func TestAFaultySenderFailsTheRun(t *testing.T) {
	need.Time(t)
	type publish func(path string, body []byte)
	for name, c := range map[string]struct {
		mistreat func(send publish, path string, body []byte)
		want     string
	}{
		"loses": {
			func(publish, string, []byte) {},
			"1 lost, 0 repeated, 0 misrouted",
		},
		"repeats": {
			func(send publish, path string, body []byte) {
				send(path, body)
				send(path, body)
			},
			"0 lost, 1 repeated, 0 misrouted",
		},
		"misroutes": {
			func(send publish, path string, body []byte) { send(strings.Replace(path, "-0/", "-1/", 1), body) },
			"1 lost, 0 repeated, 1 misrouted",
		},
		"cuts short": {
			func(send publish, path string, body []byte) { send(path, bytes.Replace(body, []byte("xx"), nil, 1)) },
			"1 lost, 0 repeated, 1 misrouted or cut short",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e, err := startEnvironment(options{Binary: "unused", Runs: 1, Scale: 1}, io.Discard)
			if err != nil {
				t.Fatal(err)
			}
			defer e.close()
			e.stallLimit = 3 * time.Second
			send := func(path string, body []byte) {
				if _, err := e.relay.Raw(http.MethodPost, path, body); err != nil {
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
			err = e.measure(t.Context(), turn{db: sqlite}, []scenario{{name: name, measure: func(m *measurement) {
				to := m.createEndpoints(e.relay, endpointSet{name: "few", routes: 2})
				to.sender = client.New(faulty.URL, "")
				o := m.apply(load{to: to, events: 200, size: standardSize, batch: 1, publishers: 1})
				m.record(figure{name: "rate"}, o.rate)
			}}}, &results)
			if err == nil || !strings.Contains(err.Error(), c.want) || len(results.rows) > 0 {
				t.Errorf("got the error %v and %d figures, want %q and none", err, len(results.rows), c.want)
			}
		})
	}
}

func TestAGoalIsJudgedOnTheMedianOfEachRunsRatio(t *testing.T) {
	var results table
	rate := figure{name: "Rate", unit: perSecond, baseline: "relay", must: atLeast(0.4)}
	results.compare(rate, 1000, 10_000)
	results.compare(rate, 3000, 6000)
	results.compare(rate, 9000, 20_000)
	results.record(figure{name: "Memory", unit: mebibytes, must: atMost(40)}, 40.5)
	var out strings.Builder
	results.print(&out, "Title")
	const want = "| Rate | 3,000/s | relay: 10,000/s | 0.45 (0.10–0.50) | ≥ 0.4 | yes |\n" +
		"| Memory | 40.5 MiB |  |  | ≤ 40 MiB | **no** |\n"
	if !strings.HasSuffix(out.String(), want) {
		t.Errorf("got\n%s\nwant it to end with\n%s", out.String(), want)
	}
}
