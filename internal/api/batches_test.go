package api_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
	"github.com/zapyflow/zapyflow/webhook"
)

// publishMany publishes events whose format takes their index.
func (s *site) publishMany(format string, count int) {
	s.Helper()
	s.call("POST", acme+"/events/batch", `{"events":[`+repeated(format, count)+`]}`).is(202)
}

func entryIDs(request receiver.Request) (ids []string) {
	for _, entry := range must(webhook.ReadBatch(request.Body)) {
		ids = append(ids, entry.ID)
	}
	return ids
}

func (s *site) awaitNonePending() { s.await(hook, "pending", "0") }

func TestBatchSettings(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.addHook(`,"batch":{}`).has("batch", `{"max_events":100,"max_wait_ms":1000}`)
	s.call("PATCH", hook, `{"batch":{"max_events":0}}`).invalid("batch.max_events", "null")
	s.call("PATCH", hook, `{"batch":{"max_events":1001}}`).invalid("batch.max_events", "1000")
	s.call("PATCH", hook, `{"batch":{"max_wait_ms":-1}}`).invalid("batch.max_wait_ms", "60000")
	s.call("PATCH", hook, `{"encoding":"form"}`).invalid("batch", "form")
	s.call("PUT", hook, s.withURL("")).has("batch.max_events", "100", "encoding", "json")

	s.call("POST", hook+"/test", "").has("success", "true")
	if entries := must(webhook.ReadBatch(s.receiver.Requests()[0].Body)); entries[0].Event != "webhook.test" {
		t.Errorf("a test arrives as %+v", entries)
	}
	s.publish("waiting", "order.paid")
	s.call("PATCH", hook, `{"batch":null}`).has("batch", "null")
	s.awaitNonePending()
}

func TestBatchLeavesWhenFullOrWhenItsWaitIsOver(t *testing.T) {
	need.Time(t)
	onBothDatabases(t, func(s *site) {
		const payload = `{"z": 1,  "a":9007199254740993,"h":"<b>"}`
		s.addHook(`,"secret":"` + ownSecret + `","batch":{"max_events":3,"max_wait_ms":60000}`)
		for _, id := range []string{`a\"<`, "b", "c", "d"} {
			s.call("POST", acme+"/events", `{"id":"`+id+`","event":"order.paid","payload":`+payload+`}`).is(202)
		}
		full := s.receiver.Wait(s, 1)[0]
		entry := `","event":"order.paid","body":` + payload + `}`
		want := `{"events":[{"id":"a\"<` + entry + `,{"id":"b` + entry + `,{"id":"c` + entry + `]}`
		if string(full.Body) != want || !full.SignedBy(ownSecret) || full.Header.Get("X-ZapyFlow-Event") != "batch" {
			s.Errorf("the batch is %s, with %v", full.Body, full.Header)
		}
		s.await(acme+"/deliveries", "data.*.status", "pending,succeeded,succeeded,succeeded")

		s.call("PATCH", hook, `{"batch":{"max_events":3,"max_wait_ms":1}}`).is(200)
		s.awaitNonePending()
		s.call("POST", acme+"/deliveries/"+s.get(acme+"/deliveries").at("data.0.id")+"/replay", "").is(202)
		requests := s.receiver.Wait(s, 3)
		rest, replay := requests[1], requests[2]
		if !slices.Equal(entryIDs(rest), []string{"d"}) || string(replay.Body) != string(rest.Body) ||
			replay.EventID() == rest.EventID() || replay.DeliveryID() == rest.DeliveryID() {
			s.Errorf("then came %s with %v, and %s with %v", rest.Body, rest.Header, replay.Body, replay.Header)
		}
	})
}

func TestOneAnswerCountsOnceAndRecoveryComesInBatches(t *testing.T) {
	need.Time(t)
	onBothDatabases(t, func(s *site) {
		s.addHook(`,"batch":{"max_events":30,"max_wait_ms":60000},"retry_schedule":["1s"]`)
		s.receiver.Answer(receiver.Status(500))
		s.publishMany(`{"id":"e%d","event":"order.paid","data":{}}`, 30)
		s.awaitNonePending()
		s.get(hook).has("status", "enabled", "consecutive_failures", "1", "health", "unstable")
		s.get(acme+"/deliveries?status=failed&limit=100").has("data.#", "30", "data.29.attempt_count", "2")

		s.receiver.Answer(receiver.Status(200))
		s.call("POST", hook+"/recover", `{"since":"2020-01-01T00:00:00Z"}`).is(202)
		s.await(acme+"/deliveries?status=succeeded&limit=100", "data.#", "30")
		s.await(hook, "consecutive_failures", "0")
		if s.receiver.Count() != 3 {
			s.Errorf("two attempts and a recovery took %d requests", s.receiver.Count())
		}
	})
}

func TestBatchesKeepOrderAndLimitsAcrossNodes(t *testing.T) {
	need.Time(t)
	onBothDatabases(t, func(s *site) {
		const keys, each, rate = 4, 30, 50
		nodes := []*site{s}
		if s.database != "" {
			nodes = append(nodes, startNode(s.T, s.database))
		}
		var mu sync.Mutex
		var requests, underWay, mostUnderWay int
		accepted := map[string][]string{}
		s.receiver.Answer(func(_ context.Context, w http.ResponseWriter, request receiver.Request) {
			mu.Lock()
			requests, underWay = requests+1, underWay+1
			mostUnderWay = max(mostUnderWay, underWay)
			fails := requests%4 == 2
			mu.Unlock()
			time.Sleep(3 * time.Second / rate)
			mu.Lock()
			defer mu.Unlock()
			underWay--
			if fails {
				w.WriteHeader(http.StatusInternalServerError)
				return
			}
			for _, id := range entryIDs(request) {
				key, number, _ := strings.Cut(id, "-")
				accepted[key] = append(accepted[key], number)
			}
		})
		s.addHook(fmt.Sprintf(`,"ordered":true,"max_concurrency":2,"rate_limit":%d,"retry_schedule":[%s],`+
			`"batch":{"max_events":10,"max_wait_ms":20}`, rate, strings.Repeat(`"10ms",`, 9)+`"10ms"`))
		for key := range keys {
			format := fmt.Sprintf(`{"id":"%d-%%d","ordering_key":"%[1]d","event":"order.paid","data":{}}`, key)
			nodes[key%len(nodes)].publishMany(format, each)
		}
		s.awaitNonePending()

		mu.Lock()
		defer mu.Unlock()
		for key := range keys {
			if got := strings.Join(accepted[fmt.Sprint(key)], ","); got != repeated("%d", each) {
				s.Errorf("key %d arrived as %s", key, got)
			}
		}
		if mostUnderWay > 2 || requests > keys*each/3 {
			s.Errorf("%d requests, %d of them at once", requests, mostUnderWay)
		}
	})
}

func TestBatchesHoldTransformedBodiesWithinTheirSize(t *testing.T) {
	need.Time(t)
	onBothDatabases(t, func(s *site) {
		large := strings.Repeat("x", 150_000)
		s.addHook(`,"ordered":true,"transform":"[body.data.s, body.data.s]","batch":{"max_wait_ms":0}`)
		s.call("POST", acme+"/events/batch", `{"events":[{"id":"bad","event":"order.paid","data":{}},`+
			repeated(`{"id":"e%d","event":"order.paid","data":{"s":"`+large+`"}}`, 8)+`]}`).is(202)
		s.awaitNonePending()
		var ids []string
		for _, request := range s.receiver.Requests() {
			ids = append(ids, entryIDs(request)...)
			first := must(webhook.ReadBatch(request.Body))[0]
			if len(request.Body) > domain.MaxSentBatchBytes || string(first.Body) != `["`+large+`","`+large+`"]` {
				s.Errorf("a request of %d bytes starts %.80s", len(request.Body), request.Body)
			}
		}
		if got := strings.Join(ids, ","); got != repeated("e%d", 8) || s.receiver.Count() > 4 {
			s.Errorf("%d requests brought %s", s.receiver.Count(), got)
		}
		s.get(acme+"/deliveries?status=failed").has("data.*.event_id", "bad", "data.0.last_reason", "transform_error")
		s.get(hook).has("consecutive_failures", "0")
	})
}
