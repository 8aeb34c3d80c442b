package store

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

func TestWorkspaces(t *testing.T) {
	everywhere(t, func(n *node) {
		var creations atomic.Int32
		want := domain.Workspace{ID: "loja", Name: "AÇAÍ 100%", OwnerEmail: "ana@loja.example", Locale: domain.Portuguese}
		n.together(4, func(int) error {
			_, created, err := n.PutWorkspace(ctx, want)
			if created {
				creations.Add(1)
			}
			return err
		})
		equal(n, "creations", creations.Load(), 1)
		got := try(n.Workspace(ctx, "loja")).must(n)
		want.Key, want.CreatedAt = got.Key, got.Key.Time()
		equal(n, "workspace", got, want)

		for search, ids := range map[string]string{"": "acme loja", "açaí": "loja", "ACM": "acme", "%": "loja", "_": "", "!": "", "ana@": "loja"} {
			found := walk(n, nil, func(w domain.Window) (domain.List[domain.Workspace], error) { return n.Workspaces(ctx, search, w) })
			equal(n, "search for "+search, words(found, func(w domain.Workspace) string { return w.ID }), ids)
		}
	})
}

func TestEndpointKeepsItsSettings(t *testing.T) {
	everywhere(t, func(n *node) {
		n.put("main", domain.EndpointChange{
			Description: new("ação"), EventTypes: &[]string{"a.*", "b"}, Headers: map[string]*string{"Authorization": new("Bearer x")},
			MaxConcurrency: new(2), RateLimit: new(3), Ordered: new(true), StandardWebhooks: new(true),
		})
		got := n.peer().endpoint("main")
		equal(n, "endpoint", got, domain.Endpoint{
			Key: got.Key, WorkspaceKey: got.WorkspaceKey, CreatedAt: got.Key.Time(), UpdatedAt: n.now(), WorkspaceID: acme, ID: "main",
			URL: "https://receiver.example/hook?token=hidden", Description: "ação", EventTypes: []string{"a.*", "b"},
			MaxConcurrency: 2, RateLimit: 3, Ordered: true, StandardWebhooks: true,
			Credentials: domain.Credentials{Secrets: got.Secrets[:1], Headers: map[string]string{"Authorization": "Bearer x"}},
		})

		rotated := try(n.tryEdit("main", nil, func(e *domain.Endpoint, now time.Time) {
			e.Secrets, _ = e.Secrets.Rotate("the-next-signing-secret", time.Hour, now)
		})).must(n)
		equal(n, "after a rotation", n.endpoint("main"), rotated)
	})
}

func TestEndpointLimitHoldsUnderContention(t *testing.T) {
	everywhere(t, func(n *node) {
		create := func(apply error) error {
			_, _, err := n.EditEndpoint(ctx, EndpointEdit{Workspace: acme, CreateUpTo: 3, Apply: func(*domain.Endpoint, time.Time) error { return apply }})
			return err
		}
		n.refused(create(domain.Invalid("url", "is bad")), domain.CodeInvalid)
		equal(n, "endpoints after a refusal", n.rows("endpoints"), 0)
		n.together(6, func(int) error {
			if err := create(nil); !domain.IsKind(err, domain.KindInvalid) {
				return err
			}
			return nil
		})
		equal(n, "endpoints", n.rows("endpoints"), 3)
		n.refused(create(nil), domain.CodeTooManyEndpoints)
	})
}

func TestEndpointLists(t *testing.T) {
	everywhere(t, func(n *node) {
		for _, id := range []string{"a", "b", "c", "d", "e"} {
			n.put(id, plain)
		}
		n.in("other").put("z", plain)
		n.disable("b")
		n.ok(n.DeleteEndpoint(ctx, acme, "c"))
		listed := func(workspace string, status domain.EndpointStatus) string {
			found := walk(n, func() {}, func(w domain.Window) (domain.List[domain.Endpoint], error) {
				return n.Endpoints(ctx, workspace, status, w)
			})
			return words(found, func(e domain.Endpoint) string { return e.ID })
		}
		equal(n, "lists", []string{listed(acme, ""), listed("", domain.Enabled), listed("", domain.Disabled)}, []string{"a b d e", "a d e z", "b"})
	})
}

func TestDeletedEndpointKeepsItsLogAndFreesItsID(t *testing.T) {
	everywhere(t, func(n *node) {
		for _, id := range []string{"a", "b"} {
			lane := n.put("main", plain)
			n.publish(id)
			n.ok(n.DeleteEndpoint(ctx, acme, "main"))
			n.expect(lane, "")
		}
		n.publish("c")
		n.advance(2 * purgeGrace)
		n.catchUp()
		n.logged("a:skipped b:skipped")
		n.expire(n.now().Add(time.Second))
		n.catchUp()
		equal(n, "endpoints once their log has gone", n.rows("endpoints"), 0)
	})
}

func TestCatalogue(t *testing.T) {
	everywhere(t, func(n *node) {
		first, created, err := n.PutEventType(ctx, domain.EventType{Name: "order.paid", Example: []byte(awkwardJSON)})
		n.ok(err)
		equal(n, "created", created, true)
		equal(n, "entry", try(n.EventType(ctx, "order.paid")).must(n), first)
		_, created, err = n.PutEventType(ctx, domain.EventType{Name: "order.paid", Description: "Paid"})
		n.ok(err)
		equal(n, "created again", created, false)
		first.Description, first.Example = "Paid", nil
		equal(n, "catalogue", try(n.EventTypes(ctx, everything)).must(n).Items, []domain.EventType{first})
		n.ok(n.DeleteEventType(ctx, "order.paid"))
		n.refused(n.DeleteEventType(ctx, "order.paid"), domain.CodeNotFound)
	})
}

func TestPortalLinks(t *testing.T) {
	everywhere(t, func(n *node) {
		n.in("other")
		soon, later := n.now().Add(time.Minute), n.now().Add(time.Hour)
		n.ok(n.AddPortalLink(ctx, acme, "brief", true, soon))
		n.ok(n.AddPortalLink(ctx, acme, "long", false, later))
		n.ok(n.AddPortalLink(ctx, "other", "theirs", false, later))
		equal(n, "access", try(n.PortalAccess(ctx, "brief")).must(n), domain.PortalAccess{Workspace: try(n.Workspace(ctx, acme)).must(n), ReadOnly: true, ExpiresAt: soon})

		n.advance(time.Minute)
		n.refused(try(n.PortalAccess(ctx, "brief")).err, domain.CodeUnauthorized)
		n.advance(time.Second)
		n.catchUp()
		equal(n, "links kept", n.rows("portal_links"), 2)
		n.ok(n.RevokePortalLinks(ctx, acme))
		n.refused(try(n.PortalAccess(ctx, "long")).err, domain.CodeUnauthorized)
		equal(n, "another workspace's link", try(n.PortalAccess(ctx, "theirs")).must(n).Workspace.ID, "other")
	})
}
