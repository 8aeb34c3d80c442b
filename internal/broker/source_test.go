package broker_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/brokertest"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

// numberedEvent has no id, and its number in its name.
const numberedEvent = `{"workspace":"acme","event":"n%d","data":1}`

type rejection struct{ Workspace, Code, Detail, Source, Body string }

func rejections(c *client.Client) []rejection {
	found := must(client.List[rejection](c, "/v1/rejected-events", ""))
	slices.Reverse(found)
	return found
}

// expectInOrder waits for the last of the numbered events, and then wants each once.
func expectInOrder(t *testing.T, acme client.Workspace, count int) {
	t.Helper()
	wait.For(t, "the last event", func() bool { return len(must(acme.Events(fmt.Sprint("event=n", count-1)))) > 0 })
	events := must(acme.Events(""))
	slices.Reverse(events)
	for i, event := range events {
		if event.Event != fmt.Sprint("n", i) || len(events) != count {
			t.Fatalf("event %d of %d is %s; want %d in order", i, len(events), event.Event, count)
		}
	}
}

func (s *sender) awaitLog(t *testing.T, text string) {
	t.Helper()
	wait.For(t, "a line in the log", func() bool { return strings.Contains(s.logs.String(), text) })
}

func awaitSource(t *testing.T, c *client.Client, up float64) {
	t.Helper()
	wait.For(t, fmt.Sprint("zapyflow_source_up to be ", up), func() bool {
		return sourceMetric(c, "zapyflow_source_up") == up
	})
}

func sourceMetric(c *client.Client, name string) float64 {
	for series, value := range must(c.Metrics()) {
		if strings.HasPrefix(series, name+"{") {
			return value
		}
	}
	return -1
}

func awaitAcknowledged(t *testing.T, queue *brokertest.Queue) {
	t.Helper()
	wait.For(t, "everything to be acknowledged", func() bool {
		left, err := queue.Unacknowledged()
		return err == nil && left == 0
	})
}

func TestASourcePublishesAndSetsBadMessagesAside(t *testing.T) {
	forEachBroker(t, func(t *testing.T, queue *brokertest.Queue) {
		s := startSender(t, trustingBrokers(), "--allow-http", "--source", queue.Source,
			"--max-event-bytes=1000", "--validate-events=reject")
		hook := receiver.New(t, receiver.Options{})
		s.put(t, "hook", client.Settings{URL: hook.URL, Ordered: true})
		must(s.Raw(http.MethodPatch, s.acme.Path(""), []byte(`{"publish_rate_limit":1}`)))
		must(s.Raw(http.MethodPut, "/v1/event-types/typed", []byte(`{"schema":{"type":"object"}}`)))
		const first = `{"workspace":"acme","id":"one","event":"a","payload":{ "n": 1.0 }}`
		large := fmt.Sprintf(`{"workspace":"acme","event":"a","data":"%01000d"}`, 0)
		bad := []struct{ message, code string }{
			{`not JSON`, "malformed_json"},
			{``, "malformed_json"},
			{`{"event":"a","data":1}`, "invalid_field"},
			{`{"workspace":"acme","event":"a","data":1,"extra":1}`, "invalid_field"},
			{`{"workspace":"no\u0000body","event":"a","data":1}`, "not_found"},
			{`{"workspace":"acme","id":"one","event":"a","data":2}`, "id_conflict"},
			{`{"workspace":"acme","event":"typed","data":"private"}`, "schema_violation"},
			{`{"workspace":"_operator","event":"endpoint.disabled","data":1}`, "forbidden"},
			{large, "too_large"},
		}
		messages := [][]byte{[]byte(first), []byte(first)}
		for _, c := range bad {
			messages = append(messages, []byte(c.message))
		}
		last := "\uFEFF" + `{"event":"b","data":3,"workspace":" acme "}` + "\r\n"
		check(t, queue.Put(append(messages, []byte(last))...))

		got := hook.Wait(t, 2)
		if string(got[0].Body) != `{ "n": 1.0 }` || got[0].EventID() != "one" ||
			string(got[1].Body) != `{"event":"b","data":3}` || !strings.HasPrefix(got[1].EventID(), "src_") {
			t.Errorf("the receiver got %s as %s, and %s as %s",
				got[0].Body, got[0].EventID(), got[1].Body, got[1].EventID())
		}
		wait.For(t, "every message to be counted", func() bool {
			return sourceMetric(s.Client, "zapyflow_source_messages_total") == float64(len(messages)+1)
		})
		rejected := rejections(s.Client)
		if len(rejected) != len(bad) || rejected[0].Body != bad[0].message || rejected[len(bad)-1].Body != large {
			t.Fatalf("rejected: %+v", rejected)
		}
		for i, c := range bad {
			if r := rejected[i]; r.Code != c.code || r.Detail == "" || !strings.Contains(r.Source, queue.Relay.Addr()) {
				t.Errorf("%.60s was rejected as %+v; want %s", c.message, r, c.code)
			}
		}
		if shown := fmt.Sprint(must(s.Metrics()), rejected, s.logs); strings.Contains(shown, brokertest.Password) {
			t.Error("the password shows in the metrics, the rejected events or the log")
		}
		check(t, s.stop())
		awaitAcknowledged(t, queue)
	})
}

func TestABrokerThatIsDownShowsAndStopsNothingElse(t *testing.T) {
	forEachBroker(t, func(t *testing.T, queue *brokertest.Queue) {
		queue.Relay.SetDown(true)
		s := startSender(t, trustingBrokers(), "--source", queue.Source)
		s.awaitLog(t, "cannot read a source")
		awaitSource(t, s.Client, 0)
		check(t, s.Ready())
		s.publish(t, client.Publication{Event: "n0", Data: "1"})

		for round := range 2 {
			check(t, queue.Put(numbered(numberedEvent, 1+20*round, 21+20*round)...))
			queue.Relay.SetDown(false)
			awaitSource(t, s.Client, 1)
			expectInOrder(t, s.acme, 21+20*round)
			queue.Relay.SetDown(true)
			awaitSource(t, s.Client, 0)
		}
	})
}

func TestASourceWithAWrongPasswordSaysSoWithoutIt(t *testing.T) {
	forEachBroker(t, func(t *testing.T, queue *brokertest.Queue) {
		const wrong = "mistyped-secret"
		s := startSender(t, trustingBrokers(), "--source", strings.Replace(queue.Source, brokertest.Password, wrong, 1))
		s.awaitLog(t, "cannot read a source")
		awaitSource(t, s.Client, 0)
		if logs := s.logs.String(); strings.Contains(logs, wrong) || strings.Contains(logs, brokertest.Password) {
			t.Errorf("the log shows a password: %s", logs)
		}
	})
}

// The broker never hears the first node's acknowledgements, so the second gets the same messages again.
func TestKillingANodeLosesAndRepeatsNothing(t *testing.T) {
	forEachBroker(t, func(t *testing.T, queue *brokertest.Queue) {
		n := node.New(t, node.Options{Env: []string{noMetadataService + "=true"}})
		acme := n.Workspace("acme")
		check(t, acme.Put(client.Owner{}))
		n.Options.Args = []string{trustingBrokers(), "--source", queue.Source}
		check(t, n.Restart())
		check(t, queue.Put(numbered(numberedEvent, 0, 1)...))
		expectInOrder(t, acme, 1)

		const count = 300
		queue.Relay.HangAfter(20 << 10)
		check(t, queue.Put(numbered(numberedEvent+strings.Repeat(" ", 200), 1, count)...))
		wait.For(t, "events whose acknowledgement is lost", func() bool {
			return queue.Relay.HasDropped() && len(must(acme.Events(""))) > 1
		})
		n.Kill()
		queue.Relay.SetDown(false)
		check(t, n.Restart())
		// The first node may have stored them all, so only a new message shows that the second has caught up.
		check(t, queue.Put(numbered(numberedEvent, count, count+1)...))
		expectInOrder(t, acme, count+1)
		check(t, n.Terminate())
		awaitAcknowledged(t, queue)
	})
}

func TestNodesShareASourceAndKeepItsOrder(t *testing.T) {
	forEachBroker(t, func(t *testing.T, queue *brokertest.Queue) {
		if rabbit, ok := queue.Client.(*brokertest.RabbitMQ); ok {
			check(t, rabbit.AllowOneConsumer())
		}
		flags := []string{trustingBrokers(), "--source", queue.Source, "--database-url", pgtest.Database(t)}
		first, second := startSender(t, flags...), startSender(t, flags...)
		awaitSource(t, first.Client, 1)
		awaitSource(t, second.Client, 1)
		const half = 300
		check(t, queue.Put(append(numbered(numberedEvent, 0, half-1), []byte("\xff\x00"))...))
		check(t, queue.Put(numbered(numberedEvent, half-1, half)...))
		expectInOrder(t, first.acme, half)
		if sourceMetric(first.Client, "zapyflow_source_messages_total") < half/2 {
			first, second = second, first
		}
		check(t, first.stop())
		check(t, queue.Put(numbered(numberedEvent, half, 2*half)...))
		expectInOrder(t, second.acme, 2*half)
		if rejected := rejections(second.Client); len(rejected) != 1 {
			t.Errorf("rejected: %+v", rejected)
		}
	})
}

func TestKillingNATSLosesNothingAndANewStreamRepeatsNothing(t *testing.T) {
	need.Time(t)
	t.Parallel()
	queue := brokertest.New(t, brokertest.StartNATS, nil)
	server := queue.Client.(*brokertest.NATS)
	s := startSender(t, "--source", queue.Source)
	const count = 300
	check(t, queue.Put(numbered(numberedEvent, 0, count)...))
	server.Kill()
	check(t, server.Start())
	expectInOrder(t, s.acme, count)

	// The same bytes at the same place are another event.
	check(t, server.Recreate())
	check(t, queue.Put(numbered(numberedEvent, 0, 1)...))
	wait.For(t, "a second event", func() bool { return len(must(s.acme.Events("event=n0"))) == 2 })
}

// It is not parallel, since it kills the server that the other tests share.
func TestKillingRabbitMQLosesAndRepeatsNothing(t *testing.T) {
	need.Time(t)
	queue := brokertest.New(t, brokertest.StartRabbitMQ, authority)
	s := startSender(t, trustingBrokers(), "--source", queue.Source)
	check(t, queue.Put(numbered(numberedEvent, 0, 1)...))
	expectInOrder(t, s.acme, 1)

	// The first half is stored without the broker hearing of it, and only the broker has the second.
	const half = 50
	queue.Relay.Hang()
	check(t, queue.Put(numbered(numberedEvent, 1, half)...))
	expectInOrder(t, s.acme, half)
	queue.Relay.SetDown(true)
	check(t, queue.Put(numbered(numberedEvent, half, 2*half)...))
	check(t, queue.Client.(*brokertest.RabbitMQ).KillAndRestart())
	queue.Relay.SetDown(false)
	expectInOrder(t, s.acme, 2*half)
	check(t, s.stop())
	awaitAcknowledged(t, queue)
}

func TestASourceLogsInByTokenCredentialsFileOrCertificate(t *testing.T) {
	need.Time(t)
	t.Parallel()
	for name, start := range map[string]func(*tlstest.CA) (*brokertest.Queue, error){
		"token":       brokertest.StartNATSWithToken,
		"credentials": brokertest.StartNATSWithCredentials,
		"certificate": brokertest.StartNATSWithClientCertificate,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			queue := brokertest.New(t, start, authority)
			without := startSender(t, trustingBrokers(), "--source", queue.URL+"/"+brokertest.NATSStream)
			without.awaitLog(t, "cannot read a source")

			s := startSender(t, trustingBrokers(), "--source", queue.Source)
			check(t, queue.Put(numbered(numberedEvent, 0, 1)...))
			expectInOrder(t, s.acme, 1)
			if strings.Contains(s.logs.String(), brokertest.Password) {
				t.Error("the log shows the token")
			}
		})
	}
}

func TestASourceWaitsForTheDatabase(t *testing.T) {
	need.Time(t)
	t.Parallel()
	queue := brokertest.New(t, brokertest.StartSQS, nil)
	address := must(url.Parse(pgtest.Database(t)))
	database := must(brokertest.StartRelay("127.0.0.1", address.Host))
	t.Cleanup(database.Close)
	address.Host = database.Addr()
	s := startSender(t, "--source", queue.Source, "--database-url", address.String())
	database.SetDown(true)
	check(t, queue.Put(numbered(numberedEvent, 0, 20)...))
	s.awaitLog(t, "cannot store a source's")
	if left := must(queue.Unacknowledged()); left != 20 {
		t.Errorf("%d of 20 messages are left", left)
	}
	database.SetDown(false)
	awaitAcknowledged(t, queue)
	expectInOrder(t, s.acme, 20)
}

func TestAnSQSSourceFindsItsKeyInTheEnvironment(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", brokertest.Username)
	t.Setenv("AWS_SECRET_ACCESS_KEY", brokertest.Password)
	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	queue := brokertest.New(t, brokertest.StartSQS, nil)
	keyless := strings.Replace(queue.Source, brokertest.Username+":"+brokertest.Password+"@", "", 1)
	s := startSender(t, "--source", keyless)
	check(t, queue.Put(numbered(numberedEvent, 0, 1)...))
	expectInOrder(t, s.acme, 1)
}
