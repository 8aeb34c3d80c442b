package api_test

import (
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/need"
)

func TestPendingAndLeasedDeliveriesFollowANewType(t *testing.T) {
	need.Time(t)
	onBothDatabases(t, func(s *site) {
		s.addHook(`,"batch":{"max_wait_ms":60000},"auth":{"type":"basic","username":"ana"},"headers":{"X-Key":"a"}`)
		s.publish("leased", "order.paid")
		s.publish("pending", "order.paid")
		s.call("PATCH", hook, `{"type":"pull"}`).is(200).has("batch", "null", "auth", "null", "headers.X-Key", absent)
		s.call("PATCH", hook, `{"batch":{}}`).invalid("batch", "pull")
		s.call("PATCH", hook, `{"auth":{"type":"basic","username":"ana"}}`).invalid("auth", "pull")
		bearer := "Bearer " + s.get(hook+"/secret").is(200).at("pull_token")
		s.call("POST", "/v1/pull", `{"max":1,"lease_seconds":2}`, "Authorization", bearer).is(200).has("data.#", "1")

		s.call("PATCH", hook, s.withURL(`,"type":"http","retry_schedule":["1s"]`)).is(200)
		s.call("POST", "/v1/pull", "", "Authorization", bearer).is(401)
		s.await(acme+"/deliveries", "data.*.status", "succeeded,succeeded")
		if s.receiver.Count() != 2 {
			s.Errorf("the receiver got %d requests", s.receiver.Count())
		}
	})
}
