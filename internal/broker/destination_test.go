package broker_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/broker"
	"github.com/zapyflow/zapyflow/internal/broker/kafka"
	"github.com/zapyflow/zapyflow/internal/broker/nats"
	"github.com/zapyflow/zapyflow/internal/broker/rabbitmq"
	"github.com/zapyflow/zapyflow/internal/broker/sqs"
	"github.com/zapyflow/zapyflow/internal/testkit/brokertest"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

var systems = []broker.System{kafka.System(), rabbitmq.System(), nats.System(), sqs.System()}

func TestABrokerGetsTheExactBodyWithItsSignedHeaders(t *testing.T) {
	forEachBroker(t, func(t *testing.T, queue *brokertest.Queue) {
		s := startSender(t, trustingBrokers())
		endpoint := s.put(t, "queue", endpointFor(queue, nil))
		if _, accepted := queue.Relay.Connections(); accepted > 0 {
			t.Error("the broker was called before there was work")
		}
		const payload = `{ "total": 1.10, "name": "Jo\u00e3o é" }`
		s.publish(t, client.Publication{ID: "order.1", OrderingKey: "customer-7", Payload: payload})
		delivery := s.attempted(t, "order.1")
		messages := must(queue.Messages())
		if delivery.Status != "succeeded" || len(messages) != 1 {
			t.Fatalf("the delivery is %+v, and the broker has %d messages", delivery, len(messages))
		}
		got := receiver.Request{Body: messages[0].Body, Header: http.Header{}}
		for name, value := range messages[0].Headers {
			got.Header.Set(name, value)
		}
		if string(got.Body) != payload || !got.SignedBy(endpoint.Secret) || len(got.Header) != 6 ||
			messages[0].Headers["X-ZapyFlow-Event"] != "order.created" || got.DeliveryID() != delivery.ID {
			t.Errorf("the broker got %s with %v", got.Body, messages[0].Headers)
		}
		want := map[string][2]string{
			"kafka": {"", "customer-7"}, "rabbitmq": {"order.1", ""},
			"nats": {"order.1", ""}, "sqs": {"order.1", "customer-7"},
		}[queue.Type]
		if own := [2]string{messages[0].ID, messages[0].Key}; own != want {
			t.Errorf("its id and key are %q; want %q", own, want)
		}

		must(s.acme.Replay(delivery.ID))
		replay := s.attempted(t, "order.1")
		wantCount := map[string]int{"kafka": 2, "rabbitmq": 2, "nats": 1, "sqs": 1}[queue.Type]
		saysSo := strings.Contains(replay.Attempts[0].Detail, "already had")
		if count := len(must(queue.Messages())); count != wantCount || saysSo != (queue.Type == "nats") {
			t.Errorf("after the replay %+v the broker has %d messages; want %d", replay, count, wantCount)
		}

		// Neither would do as an id in SQS.
		longID := strings.Repeat("i", 255)
		s.publish(t, client.Publication{ID: longID, OrderingKey: "São Paulo", Data: "1"})
		if delivery := s.attempted(t, longID); delivery.Status != "succeeded" {
			t.Errorf("with a long id and a key with a space: %+v", delivery)
		}
		shown := string(must(s.Raw(http.MethodGet, s.acme.Path("/endpoints/queue"), nil)))
		shown += string(must(s.Raw(http.MethodGet, "/v1/audit", nil)))
		if strings.Contains(shown+s.logs.String(), brokertest.Password) {
			t.Errorf("the password shows in the log or in %s", shown)
		}
	})
}

func TestEachRefusalHasItsOutcomeAndIsRecoveredAfterARepair(t *testing.T) {
	forEachBroker(t, func(t *testing.T, queue *brokertest.Queue) {
		s := startSender(t, trustingBrokers(), "--retry-schedule=1h")
		secret := map[bool]string{false: "password", true: "secret_access_key"}[queue.Type == "sqs"]
		missing := endpointFor(queue, map[string]map[string]string{
			"kafka": {"topic": "other"}, "rabbitmq": {"routing_key": "other"}, "nats": {"subject": "other"},
		}[queue.Type])
		if queue.Type == "sqs" {
			missing.URL += "-other"
		}
		large := fmt.Sprintf("%q", strings.Repeat("x", brokertest.MaxMessageBytes))
		for _, c := range []struct {
			settings             client.Settings
			data, reason, status string
		}{
			{endpointFor(queue, map[string]string{secret: "wrong"}), "1", "broker_unauthorized", "pending"},
			{missing, "1", "broker_unroutable", "pending"},
			{endpointFor(queue, nil), large, "broker_too_large", "failed"},
		} {
			c.settings.EventTypes = []string{c.reason}
			s.put(t, c.reason, c.settings)
			s.publish(t, client.Publication{ID: c.reason, Event: c.reason, Data: c.data})
			got := s.attempted(t, c.reason)
			if first := got.Attempts[0]; got.Status != c.status || first.Reason != c.reason || first.Detail == "" {
				t.Errorf("got %+v; want %s after %s", got, c.status, c.reason)
			}
		}
		if messages := must(queue.Messages()); len(messages) > 0 {
			t.Errorf("the broker has %d messages", len(messages))
		}

		for i, id := range []string{"broker_unauthorized", "broker_unroutable", "broker_too_large"} {
			// Disabling ends what is waiting for its retry, so that there is something to recover.
			must(s.acme.Disable(id))
			wait.For(t, "the delivery to end", func() bool { return s.attempted(t, id).Status != "pending" })
			repaired := endpointFor(queue, nil)
			repaired.EventTypes, repaired.Transform = []string{id}, `{"event": body.event}`
			s.put(t, id, repaired)
			must(s.acme.Enable(id, time.Now().Add(-time.Hour)))
			wait.For(t, "the recovery of "+id, func() bool { return s.attempted(t, id).Status == "succeeded" })
			messages := must(queue.Messages())
			if len(messages) != i+1 || messages[i].Headers["X-ZapyFlow-Event-Id"] != id {
				t.Fatalf("after the recovery of %s the broker has %+v", id, messages)
			}
		}
	})
}

func TestAMessageThatIsTooLargeFailsNoOther(t *testing.T) {
	forEachBroker(t, func(t *testing.T, queue *brokertest.Queue) {
		s := startSender(t, trustingBrokers(), "--retry-schedule=1h")
		s.put(t, "queue", endpointFor(queue, nil))
		const count, largeOne = 30, 11
		var events []client.Publication
		for i := range count {
			size := map[bool]int{false: brokertest.MaxMessageBytes / 4, true: brokertest.MaxMessageBytes}[i == largeOne]
			data := fmt.Sprintf("%q", strings.Repeat("x", size))
			events = append(events, client.Publication{ID: fmt.Sprint(i), Event: "a", Data: data})
		}
		must(s.acme.PublishBatch(events))
		for i := range count {
			want := map[bool]string{false: "success", true: "broker_too_large"}[i == largeOne]
			if got := s.attempted(t, fmt.Sprint(i)).Attempts[0]; got.Reason != want {
				t.Errorf("event %d: %+v; want %s", i, got, want)
			}
		}
		if got := len(must(queue.Messages())); got != count-1 {
			t.Errorf("the broker has %d messages; want %d", got, count-1)
		}
	})
}

func TestABrokerThatHangsOrRestartsIsASlowReceiver(t *testing.T) {
	forEachBroker(t, func(t *testing.T, queue *brokertest.Queue) {
		s := startSender(t, trustingBrokers())
		s.put(t, "queue", endpointFor(queue, nil))
		s.expectTest(t, "queue", "success")
		queue.Relay.SetDown(false)
		s.expectTest(t, "queue", "success")

		s.patch(t, "queue", `{"timeout_seconds":1}`)
		queue.Relay.Hang()
		s.expectTest(t, "queue", "timeout") // on the connection from before
		s.expectTest(t, "queue", "timeout") // while connecting
		wait.For(t, "the hanging connections to be closed", func() bool {
			open, _ := queue.Relay.Connections()
			return open == 0
		})

		s.patch(t, "queue", `{"timeout_seconds":null}`)
		queue.Relay.Close()
		if attempt := s.expectTest(t, "queue", "connection_error"); !strings.Contains(attempt.Detail, "refused") {
			t.Errorf("the detail is %q", attempt.Detail)
		}
	})
}

func TestAnEndpointsOwnAuthorityIsTrustedForItAlone(t *testing.T) {
	forEachBroker(t, func(t *testing.T, queue *brokertest.Queue) {
		s := startSender(t)
		s.put(t, "trusting", endpointFor(queue, nil))
		s.put(t, "other", endpointFor(queue, nil))
		s.patch(t, "trusting", fmt.Sprintf(`{"tls":{"ca":%q}}`, authority.PEM()))
		s.expectTest(t, "trusting", "success")
		s.expectTest(t, "other", "certificate_invalid")
	})
}

func TestConnectionsAreSharedAndCloseWhenIdle(t *testing.T) {
	forEachBroker(t, func(t *testing.T, queue *brokertest.Queue) {
		send := newDirectSender(t, queue, 300*time.Millisecond)
		for round := range 2 {
			_, before := queue.Relay.Connections()
			const count = 10
			for i := range count {
				send(fmt.Sprint(round, "-", i))
			}
			if _, accepted := queue.Relay.Connections(); accepted-before >= count {
				t.Errorf("%d messages took %d connections", count, accepted-before)
			}
			wait.For(t, "the idle connections to be closed", func() bool {
				open, _ := queue.Relay.Connections()
				return open == 0
			})
		}
	})
}
