package api_test

import (
	"strings"
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

const ownSecret = "a-secret-that-the-caller-chose"

func TestAnEndpointIsCreatedReadAndDeleted(t *testing.T) {
	onBothDatabases(t, func(s *site) {
		untidy := " " + strings.ToUpper(s.receiver.URL) + "/In?a=%2f&b "
		created := s.call("POST", acme+"/endpoints", `{"url":"`+untidy+`"}`).is(201).has(
			"url", s.receiver.URL+"/In?a=%2f&b", "workspace", "acme", "status", "enabled",
			"disabled_reason", "null", "disabled_at", "null",
			"consecutive_failures", "0", "event_types", "[]", "headers", "{}",
			"max_concurrency", "null", "rate_limit", "null",
			"ordered", "false", "standard_webhooks", "false", "recovery", "null", "$schema", absent)
		id, secret := created.at("id"), created.at("secret")
		if !strings.HasPrefix(id, "ep_") || !strings.HasPrefix(secret, "whsec_") ||
			created.header.Get("Cache-Control") != "no-store" {
			s.Errorf("created %s with %v", created.body, created.header)
		}
		path := acme + "/endpoints/" + id
		s.get(path).is(200).has("id", id, "secret", absent, "created_at", created.at("created_at"))
		s.get(path+"/secret").is(200).has("secret", secret)
		s.get(acme+"/endpoints?status=Enabled").has("data.*.id", id, "data.0.secret", absent)
		s.get(acme+"/endpoints?status=disabled").has("data", "[]")
		s.get("/v1/endpoints").has("data.*.workspace", "acme")

		s.call("PUT", "/v1/workspaces/other", "").is(201)
		s.get("/v1/workspaces/other/endpoints/"+id).refuses(404, "not_found", id)

		s.publish("one", "a")
		delivery := acme + "/deliveries/" + s.await(acme+"/deliveries", "data.0.status", "succeeded").at("data.0.id")
		s.call("DELETE", path, "").is(204)
		s.get(path).refuses(404, "not_found", id)
		s.get(delivery).is(200).has("endpoint_id", id)
		s.call("POST", delivery+"/replay", "").refuses(409, "endpoint_deleted", "")
	})
}

func TestPutReplacesAndPatchMerges(t *testing.T) {
	onBothDatabases(t, func(s *site) {
		s.addHook(`,"secret":"`+ownSecret+`","description":"d","event_types":["order.*"],`+
			`"headers":{"X-A":"1","X-B":"2"},"max_concurrency":3,"rate_limit":40,"ordered":true`).
			has("id", "hook", "secret", ownSecret, "headers", `{"X-A":"***","X-B":"***"}`)
		s.call("PATCH", hook, `{"headers":{"X-B":null,"X-C":"3"},"rate_limit":null}`).is(200).has(
			"description", "d", "event_types", `["order.*"]`, "headers", `{"X-A":"***","X-C":"***"}`,
			"max_concurrency", "3", "rate_limit", "null", "ordered", "true", "secret", absent)

		s.call("PUT", hook, s.withURL(`,"status":"disabled","headers":{"X-A":"***"}`)).is(200).has(
			"secret", ownSecret, "status", "disabled", "disabled_reason", "manual",
			"description", "", "event_types", "[]", "max_concurrency", "null", "ordered", "false")
		s.call("POST", hook+"/test", "").is(200)
		sent := s.receiver.Wait(s, 1)[0]
		if sent.Header.Get("X-A") != "1" || sent.Header.Get("X-C") != "" || !sent.SignedBy(ownSecret) {
			s.Errorf("the receiver got %v", sent.Header)
		}
		s.call("PATCH", hook, `{"headers":null}`).is(200).has("headers", "{}", "status", "disabled")

		const unknownHost = `{"url":"https://gone.example.test/"`
		s.call("PUT", acme+"/endpoints/old", unknownHost+`}`).refuses(422, "url_unresolvable", "").has("field", "url")
		s.call("PUT", acme+"/endpoints/old", unknownHost+`,"status":"disabled"}`).is(201)
		s.call("POST", acme+"/endpoints/old/enable", "").refuses(422, "url_unresolvable", "")
	})
}

func TestBadSettingsAreRefusedAndChangeNothing(t *testing.T) {
	t.Parallel()
	s := start(t, "", "--own-hosts=ours.example.test")
	s.addHook(`,"secret":"` + ownSecret + `"`)
	before := s.get(hook).body
	for _, c := range []struct{ body, code, field string }{
		{`{"url":null}`, "url_invalid", "url"},
		{`{"url":"https://user:100%@a.example.test/"}`, "url_invalid", "url"},
		{`{"url":"ftp://a.example.test/"}`, "url_not_https", "url"},
		{`{"url":"https://api.ours.example.test/"}`, "url_own_host", "url"},
		{`{"description":"new","headers":{"x-zapyflow-SIGNATURE":"a"}}`, "header_reserved", "headers"},
		{`{"headers":{"Host":"a"}}`, "header_reserved", "headers"},
		{`{"headers":{"Content-Length":"1"}}`, "header_reserved", "headers"},
		{`{"event_types":["*.created"]}`, "invalid_field", "event_types"},
		{`{"rate_limit":-1}`, "invalid_field", "rate_limit"},
		{`{"secret":"fifteen-letters"}`, "invalid_field", "secret"},
		{`{"standard_webhooks":true}`, "secret_not_standard", "standard_webhooks"},
	} {
		s.call("PATCH", hook, c.body).refuses(422, c.code, "").has("field", c.field)
	}
	if after := s.get(hook).body; after != before {
		t.Errorf("the endpoint changed from %s to %s", before, after)
	}
}

func TestRotationKeepsAtMostFiveSecrets(t *testing.T) {
	onBothDatabases(t, func(s *site) {
		live := []string{s.addHook("").at("secret")}
		for _, body := range []string{"", "{}", `{"overlap_seconds":600}`, `{"secret":"` + ownSecret + `"}`} {
			live = append([]string{s.call("POST", hook+"/secret/rotate", body).is(200).at("secret")}, live...)
		}
		s.get(hook+"/secret").has("secret", ownSecret)
		s.call("POST", hook+"/secret/rotate", "").refuses(409, "too_many_secrets", "overlap_seconds")
		s.call("POST", hook+"/secret/rotate", `{"overlap_seconds":-1}`).invalid("overlap_seconds", "604800")
		s.call("POST", hook+"/test", "").is(200)
		only := s.call("POST", hook+"/secret/rotate", `{"overlap_seconds":0}`).is(200).at("secret")
		s.call("POST", hook+"/test", "").is(200)
		if sent := s.receiver.Wait(s, 2); !sent[0].SignedBy(live...) || !sent[1].SignedBy(only) {
			s.Errorf("signed as %v, then %v", sent[0].Header, sent[1].Header)
		}
	})
}

func TestATestSendChangesNothing(t *testing.T) {
	onBothDatabases(t, func(s *site) {
		s.addHook("")
		s.call("PUT", "/v1/event-types/a.b", `{"example":[1, 2]}`).is(201)
		s.call("POST", hook+"/test", `{"event":"a.b"}`).is(200).
			has("success", "true", "status_code", "200", "reason", "success", "number", "1")
		if body := string(s.receiver.Wait(s, 1)[0].Body); body != `{"event":"a.b","data":[1, 2]}` {
			s.Errorf("the test sent %s", body)
		}
		s.receiver.Answer(receiver.Status(410))
		s.call("POST", hook+"/test", "").is(200).has("success", "false", "reason", "gone")
		s.receiver.Answer(receiver.Drop)
		s.call("POST", hook+"/test", "").is(200).has("status_code", "null", "reason", "connection_error")
		s.get(hook).has("status", "enabled", "consecutive_failures", "0")
		s.get(acme+"/deliveries").has("data", "[]")
	})
}

func TestAnOutageIsReportedAndRecovered(t *testing.T) {
	need.Time(t)
	onBothDatabases(t, func(s *site) {
		s.addHook("")
		s.receiver.Answer(receiver.Status(410))
		first := s.publish("e1", "a").at("created_at")
		s.await(hook, "disabled_reason", "gone").has("status", "disabled", "consecutive_failures", "1")
		const operator = "/v1/workspaces/_operator/events"
		for _, name := range []string{"endpoint.disabled", "delivery.failed"} {
			id := s.await(operator+"?event="+name, "data.#", "1").at("data.0.id")
			s.get(operator+"/"+id+"/body").
				has("event", name, "data.workspace", "acme", "data.endpoint_id", "hook", "data.reason", "gone")
		}
		second, third := s.publish("e2", "a").at("created_at"), s.publish("e3", "a").at("created_at")
		skipped := s.await(acme+"/deliveries", "data.*.status", "skipped,skipped,failed").at("data.0.id")
		s.call("POST", hook+"/recover", `{"since":"`+first+`"}`).refuses(409, "endpoint_disabled", "")
		s.call("POST", acme+"/deliveries/"+skipped+"/replay", "").refuses(409, "endpoint_disabled", "")

		s.receiver.Answer(receiver.Status(200))
		s.call("POST", hook+"/enable", `{"recover_since":"`+third+`"}`).is(200).
			has("status", "enabled", "consecutive_failures", "0", "recovery.since", third)
		s.await(hook, "recovery.status", "done").has("recovery.queued", "1")
		s.await(acme+"/deliveries?status=succeeded", "data.*.event_id", "e3")

		s.call("POST", hook+"/recover", `{}`).invalid("since", "given")
		s.call("POST", hook+"/recover", `{"since":"`+second+`","until":"`+first+`"}`).invalid("until", "later")
		s.call("POST", hook+"/recover", `{"since":"`+first+`","until":"`+second+`"}`).is(202).
			has("recovery.until", second)
		s.await(acme+"/deliveries?status=succeeded", "data.*.event_id", "e1,e3")

		s.call("POST", hook+"/disable", "{}").is(200).has("disabled_reason", "manual")
	})
}
