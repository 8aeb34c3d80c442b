package api_test

import (
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

func TestAddedSettingsAreKeptUntilNull(t *testing.T) {
	onBothDatabases(t, func(s *site) {
		s.addHook("").has("retry_schedule", "null", "timeout_seconds", "null")
		s.get(acme).has("sending", "on")
		for _, c := range []struct{ path, others, field, given, saved, byDefault string }{
			{hook, s.withURL(","), "retry_schedule", `[" 10S","90s","2h"]`, `["10s","1m30s","2h"]`, "null"},
			{hook, s.withURL(","), "retry_schedule", `[]`, `[]`, "null"},
			{hook, s.withURL(","), "timeout_seconds", `60`, `60`, "null"},
			{acme, `{"name":"Acme",}`, "sending", `" Paused"`, "paused", "on"},
		} {
			start := strings.TrimSuffix(c.others, "}")
			without := strings.TrimSuffix(start, ",") + "}"
			with := func(value string) string { return start + `"` + c.field + `":` + value + "}" }
			for _, method := range []string{"PUT", "PATCH"} {
				s.call(method, c.path, with(c.given)).is(200).has(c.field, c.saved)
				s.call(method, c.path, without).is(200).has(c.field, c.saved)
				s.call(method, c.path, with("null")).is(200).has(c.field, c.byDefault)
				s.get(c.path).has(c.field, c.byDefault)
			}
		}
	})
}

func TestBadAddedSettingsAreExplained(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.addHook("")
	set := func(field, value string) reply { return s.call("PATCH", hook, `{"`+field+`":`+value+`}`) }
	for _, seconds := range []string{"0", "-1", "61"} {
		set("timeout_seconds", seconds).invalid("timeout_seconds", "between 1 and 60")
	}
	for _, delay := range []string{`"10"`, `"1d"`, `"0s"`, `"-1s"`, `"721h"`, `""`, `null`} {
		set("retry_schedule", "["+delay+"]").invalid("retry_schedule", "such as 10s")
	}
	set("retry_schedule", `"10s"`).invalid("retry_schedule", "array")
	set("retry_schedule", "["+repeated(`"1%ds"`, 20)+"]").is(200)
	set("retry_schedule", "["+repeated(`"1%ds"`, 21)+"]").invalid("retry_schedule", "20")
	s.call("PATCH", acme, `{"sending":"off"}`).invalid("sending", "shadow")
}

func TestEndpointsOwnTimeoutHoldsForDeliveriesAndTests(t *testing.T) {
	need.Time(t)
	onBothDatabases(t, func(s *site) {
		s.addHook(`,"timeout_seconds":60`)
		s.call("PUT", acme+"/endpoints/usual", s.withURL(`,"retry_schedule":[]`)).is(201)
		s.receiver.Answer(receiver.Slow(time.Second, receiver.Status(200)))
		s.publish("one", "a")
		s.call("POST", hook+"/test", "").has("reason", "success")
		s.await(acme+"/deliveries?endpoint_id=hook", "data.0.status", "succeeded")
		s.await(acme+"/deliveries?endpoint_id=usual", "data.0.status", "failed").has("data.0.last_reason", "timeout")
	}, "--attempt-timeout=200ms")
}

func TestAWorkspaceIsPausedShadowedAndResumed(t *testing.T) {
	onBothDatabases(t, func(s *site) {
		s.addHook("")
		setSending := func(mode string) { s.call("PATCH", acme, `{"sending":"`+mode+`"}`).is(200) }
		tag := s.get(acme).etag()
		setSending("paused")
		s.call("PATCH", acme, `{}`, "If-Match", tag).is(412)
		s.publish("pending", "a")

		setSending("shadow")
		s.publish("shadowed", "a")
		s.call("POST", hook+"/test", "").refuses(409, "workspace_in_shadow", "nothing is sent")
		s.await(acme+"/deliveries?reason=shadow", "data.*.event_id", "shadowed,pending").
			has("data.*.status", "skipped,skipped", "data.0.last_reason", "shadow")

		setSending("paused")
		s.publish("resumed", "a")
		setSending("on")
		if got := s.receiver.Wait(s, 1); len(got) != 1 || got[0].EventID() != "resumed" {
			s.Errorf("the receiver got %d requests, first %s", len(got), got[0].EventID())
		}
	})
}

func TestStoppingWaitsForAnEndpointsOwnTimeout(t *testing.T) {
	need.Time(t)
	t.Parallel()
	const usual = 100 * time.Millisecond
	s := start(t, "", "--attempt-timeout", usual.String())
	s.addHook(`,"timeout_seconds":60`)
	s.receiver.Answer(receiver.Slow(usual+domain.LeaseGrace+time.Second, receiver.Status(200)))
	go func() {
		for s.receiver.Count() == 0 && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		_ = s.stop() // the harness reports its error
	}()
	s.call("POST", hook+"/test", "").is(200).has("reason", "success")
}

func TestTheAnswerSaysWhatCapsMaxConcurrency(t *testing.T) {
	t.Parallel()
	s := start(t, "", "--max-in-flight=400")
	s.addHook("").has("concurrency_cap", "null")
	s.call("PATCH", hook, `{"max_concurrency":100}`).is(200).has("concurrency_cap", "null")
	s.call("PATCH", hook, `{"max_concurrency":5000}`).is(200).has("concurrency_cap.per_node", "100")
	s.get(hook).has("max_concurrency", "5000", "concurrency_cap.detail",
		"one endpoint gets at most a quarter of each node's --max-in-flight")
}
