package api_test

import (
	"strings"
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

func TestErasing(t *testing.T) {
	onBothDatabases(t, func(s *site) {
		s.addHook("")
		s.call("POST", acme+"/events", taggedEvent).is(202)
		delivery := s.await(acme+"/deliveries", "data.0.status", "succeeded").at("data.0.id")
		s.get(acme+"/events/a").has("erased_at", "null")
		for range 2 {
			s.call("DELETE", acme+"/events/a/body", "").is(204)
		}
		if s.get(acme+"/events/a").has("event", "e", "tags", "[]", "headers", "{}").at("erased_at") == "null" {
			s.Error("the event has no erased_at")
		}
		s.get(acme+"/events/a/body").refuses(410, "erased", "erased")
		s.call("POST", acme+"/deliveries/"+delivery+"/replay", "").refuses(410, "erased", "erased")
		s.call("POST", acme+"/events", taggedEvent).is(202)
		s.get(acme+"/deliveries").has("data.*.id", delivery)
		s.call("DELETE", acme+"/events/unknown/body", "").refuses(404, "not_found", "event")

		s.call("POST", "/v1/dispatch/pause", "").is(200)
		s.call("POST", acme+"/events", `{"id":"/","event":"e","data":1}`).is(202)
		s.call("DELETE", acme+"/events/%2F/body", "").is(204)
		s.call("POST", acme+"/events", `{"id":"b","event":"e","data":1,"tags":["Concei\u00e7\u00e3o"]}`).is(202)
		erasure := s.call("POST", acme+"/erasures", `{"tag":" Conceic\u0327a\u0303o "}`).is(202).at("id")
		s.await(acme+"/erasures/"+erasure, "status", "done").has("erased", "1")
		s.get(acme+"/erasures").has("data.0.id", erasure)
		s.get(acme+"/deliveries?event_id=b").has("data.0.status", "skipped", "data.0.last_reason", "erased")
		audited := s.get(acme+"/audit?action=erasure.started").has("data.0.target.id", erasure)
		if strings.Contains(audited.body, "Concei") {
			s.Errorf("the audit log keeps the tag: %s", audited.body)
		}
		s.get(acme+"/audit?action=event.erased").has("data.*.target.id", "/,a,a")

		s.call("POST", acme+"/erasures", `{}`).invalid("tag", "event_ids")
		s.call("POST", acme+"/erasures", `{"tag":"a","event_ids":["a"]}`).invalid("tag", "not both")
		s.call("POST", acme+"/erasures", `{"event_ids":[""]}`).invalid("event_ids", "")
		s.call("POST", acme+"/erasures", `{"event_ids":[`+repeated(`"e%d"`, 1001)+`]}`).invalid("event_ids", "1000")
		s.call("POST", "/v1/workspaces/unknown/erasures", `{"tag":"a"}`).refuses(404, "not_found", "workspace")
	})
}

func TestAWorkspacesOwnRetention(t *testing.T) {
	need.Time(t)
	onBothDatabases(t, func(s *site) {
		const log, bodies = "retention_seconds", "payload_retention_seconds"
		s.get(acme).has(log, "null", bodies, "null")
		s.call("PATCH", acme, `{"retention_seconds":86400,"payload_retention_seconds":0}`).
			has(log, "86400", bodies, "0")
		s.call("PUT", acme, `{"name":"Acme"}`).has(log, "86400", bodies, "0")
		if audited := s.get(acme + "/audit?action=workspace.updated").body; !strings.Contains(audited, `"86400"`) {
			s.Errorf("the audit log lacks the change: %s", audited)
		}
		s.call("PATCH", acme, `{"retention_seconds":-1}`).invalid(log, "from 0")
		s.call("PATCH", acme, `{"payload_retention_seconds":9223372036854775807}`).invalid(bodies, "from 0")
		s.call("PUT", "/v1/workspaces/new", `{"retention_seconds":60}`).is(201)
		s.get("/v1/workspaces/new").has(log, "60", bodies, "null")

		s.publish("a", "e")
		wait.For(s, "the body to go", func() bool { return s.get(acme+"/events/a").at("erased_at") != "null" })
		s.call("PATCH", acme, `{"retention_seconds":1,"payload_retention_seconds":null}`).has(log, "1", bodies, "null")
		s.await(acme+"/events", "data", "[]")
	})
}

func TestExport(t *testing.T) {
	onBothDatabases(t, func(s *site) {
		secret := s.addHook(`,"headers":{"Authorization":"Bearer t0ken"}`).at("secret")
		twoLines := strings.Replace(taggedEvent, `"data":1`, "\"payload\":{\n\"n\": 1.10}", 1)
		s.call("POST", acme+"/events", twoLines).is(202)
		s.await(acme+"/deliveries", "data.0.status", "succeeded")
		s.call("POST", "/v1/dispatch/pause", "").is(200)
		s.publish("b", "e")
		s.call("DELETE", acme+"/events/b/body", "").is(204)
		s.call("PUT", "/v1/workspaces/other", `{}`).is(201)
		s.call("POST", "/v1/workspaces/other/events", `{"event":"theirs","data":1}`).is(202)

		export := s.get(acme + "/export").is(200)
		for _, hidden := range []string{secret, "t0ken", "s3cret", "theirs"} {
			if strings.Contains(export.body, hidden) {
				s.Errorf("the export holds %q", hidden)
			}
		}
		lines := strings.Split(strings.TrimSuffix(export.body, "\n"), "\n")
		want := [][]string{
			{"workspace.id", "acme"},
			{"endpoint.headers.Authorization", "***"},
			{"event.id", "a", "event.body", "{\n\"n\": 1.10}", "event.tags.1", "ana"},
			{"delivery.event_id", "a"},
			{"attempt.status_code", "200"},
			{"event.id", "b", "event.body", "null"},
			{"delivery.status", "skipped"},
			{"record", "end", "end.events", "2", "end.attempts", "1"},
		}
		if len(lines) != len(want) {
			s.Fatalf("the export is %s", export.body)
		}
		for i, line := range lines {
			export.body = line
			export.has(want[i]...)
		}
		s.get(acme+"/audit?action=workspace.exported").has("data.*.target.id", "acme")
		s.get("/v1/workspaces/unknown/export").refuses(404, "not_found", "workspace")
	})
}
