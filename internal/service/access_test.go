package service_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/service"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

func TestEveryUseCaseHasARow(t *testing.T) {
	t.Parallel()
	known := []string{"Settings", "Now", "OpenPortal"} // these take no principal
	known = append(known, "IdentifyPuller")
	known = append(known, "TakeTurn") // it only waits
	known = append(known, "Identify", "IdentifyByKeyID")
	known = append(known, "SignInWithKey", "SignInPerson", "ResumeSignIn", "SignOut")
	for _, row := range start(t).useCases(admin, customer{}) {
		known = append(known, row.name)
	}
	for method := range reflect.TypeFor[*service.Service]().Methods() {
		if !slices.Contains(known, method.Name) {
			t.Errorf("%s has no row in useCases, so nothing shows that it checks its principal", method.Name)
		}
	}
}

type caller struct {
	name      string
	principal auth.Principal
	audiences []audience
}

func callersOf(c customer) []caller {
	return []caller{
		{"nobody", auth.Principal{}, nil},
		{"a publish key", auth.Publisher(), []audience{publishers}},
		{"another workspace's visitor", auth.Visitor("other", false), []audience{allVisitors}},
		{"a read-only visitor", auth.Visitor(c.id, true), []audience{allVisitors, readers}},
		{"a visitor", auth.Visitor(c.id, false), []audience{allVisitors, readers, editors}},
		{"an admin", admin, []audience{allVisitors, readers, editors, publishers, onlyAdmins}},
	}
}

// state is all that a use case could change or send, as text.
func (n *node) state(c customer, link service.PortalLink) string {
	_, _, linkErr := n.OpenPortal(n.ctx, tokenOf(link))
	return fmt.Sprintln(
		jsonOf(must(n.Workspace(n.ctx, admin, c.id))),
		jsonOf(must(n.Endpoints(n.ctx, admin, c.scope(), domain.EndpointFilter{}, domain.Page{}))),
		jsonOf(n.events(c.id)), jsonOf(n.deliveries(c.scope())),
		jsonOf(must(n.EventTypes(n.ctx, admin, domain.Page{}))),
		must(n.Paused(n.ctx, admin)), linkErr, n.receiver.Count(),
	)
}

func jsonOf[T any](value T) string { return string(must(json.Marshal(value))) }

func TestEveryUseCaseRefusesOutsidersAndChangesNothing(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, n *node) {
		if err := n.SetPaused(n.ctx, admin, true); err != nil {
			t.Fatal(err)
		}
		mustSave(n.PutEventType(n.ctx, admin, entry(eventName, "", nil)))
		c := n.addCustomer()
		link := must(n.CreatePortalLink(n.ctx, admin, c.id, nil, false, ""))
		before := n.state(c, link)
		for _, who := range callersOf(c) {
			for _, row := range n.useCases(who.principal, c) {
				if slices.Contains(who.audiences, row.audience) {
					continue
				}
				if err, want := row.call(), refusalFor(who, row); !domain.IsKind(err, want) {
					t.Errorf("%s, for %s: got the error %v, want the kind %d", row.name, who.name, err, want)
				}
			}
		}
		if after := n.state(c, link); after != before {
			t.Errorf("refused calls changed\n%s\nto\n%s", before, after)
		}
	})
}

func refusalFor(who caller, row useCase) domain.Kind {
	switch {
	case who.principal == auth.Principal{}:
		return domain.KindUnauthorized
	case who.principal == auth.Visitor("other", false) && (row.audience == readers || row.audience == editors):
		return domain.KindNotFound // as if the workspace did not exist
	}
	return domain.KindForbidden
}

func TestEveryUseCaseServesItsAudience(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, n *node) {
		mustSave(n.PutEventType(n.ctx, admin, entry(eventName, "", nil)))
		for i := range callersOf(customer{}) {
			// The rows are in an order in which each works after those before it.
			c := n.addCustomer()
			who := callersOf(c)[i]
			for _, row := range n.useCases(who.principal, c) {
				if !slices.Contains(who.audiences, row.audience) {
					continue
				}
				if err := row.call(); err != nil {
					t.Errorf("%s, for %s: %v", row.name, who.name, err)
				}
			}
		}
	})
}

func TestAScopeNarrowsEveryListThatSpansWorkspaces(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, n *node) {
		first, second := n.addCustomer(), n.addCustomer()
		n.awaitLatestDelivery(first, domain.Succeeded)
		n.awaitLatestDelivery(second, domain.Succeeded)
		since := n.Now().Add(-2 * time.Hour)
		// Each customer adds one to each count.
		counts := map[string]func(auth.Principal, domain.Scope) (int, error){
			"Endpoints": func(by auth.Principal, scope domain.Scope) (int, error) {
				list, err := n.Endpoints(n.ctx, by, scope, domain.EndpointFilter{}, domain.Page{})
				return len(list.Items), err
			},
			"Deliveries": func(by auth.Principal, scope domain.Scope) (int, error) {
				list, err := n.Deliveries(n.ctx, by, scope, domain.DeliveryFilter{}, domain.Page{})
				return len(list.Items), err
			},
			"EndpointActivity": func(by auth.Principal, scope domain.Scope) (int, error) {
				totals, err := n.EndpointActivity(n.ctx, by, scope, since, 10)
				return len(totals), err
			},
			"HourlyActivity": func(by auth.Principal, scope domain.Scope) (succeeded int, err error) {
				hours, err := n.HourlyActivity(n.ctx, by, scope, "", since)
				for _, hour := range hours {
					succeeded += hour.Succeeded
				}
				return succeeded, err
			},
		}
		visitor := auth.Visitor(first.id, false)
		for name, count := range counts {
			wait.For(t, name+" to count both customers", func() bool {
				return must(count(admin, domain.AllWorkspaces())) == 2
			})
			for _, by := range []auth.Principal{admin, visitor} {
				if got := must(count(by, first.scope())); got != 1 {
					t.Errorf("%s counts %d in one workspace", name, got)
				}
				refused(t, errorOf(count(by, domain.Scope{})), domain.CodeNotFound)
				refused(t, errorOf(count(by, domain.InWorkspace(""))), domain.CodeNotFound)
			}
			refused(t, errorOf(count(visitor, domain.AllWorkspaces())), domain.CodeForbidden)
		}
	})
}

func TestARowIsFoundOnlyInItsOwnWorkspace(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, n *node) {
		mine, theirs := n.addCustomer(), n.addCustomer()
		visitor := auth.Visitor(mine.id, false)
		refused(t, errorOf(n.Delivery(n.ctx, visitor, mine.id, theirs.delivery)), domain.CodeNotFound)
		refused(t, errorOf(n.DeliveryDetail(n.ctx, visitor, mine.id, theirs.delivery)), domain.CodeNotFound)
		refused(t, errorOf(n.Replay(n.ctx, visitor, mine.id, theirs.delivery)), domain.CodeNotFound)
		refused(t, errorOf(n.Delivery(n.ctx, admin, "", theirs.delivery)), domain.CodeNotFound)

		existing := errorOf(n.Workspace(n.ctx, visitor, theirs.id))
		if err := n.DeleteWorkspace(n.ctx, admin, theirs.id); err != nil {
			t.Fatal(err)
		}
		missing := refused(t, errorOf(n.Workspace(n.ctx, admin, theirs.id)), domain.CodeNotFound)
		if refused(t, existing, domain.CodeNotFound).Detail != missing.Detail {
			t.Errorf("another's workspace (%v) can be told from one that does not exist (%v)", existing, missing.Detail)
		}
	})
}

func TestAReadOnlyVisitorGetsNoSecretOrSignature(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, n *node) {
		c := n.addCustomer()
		n.awaitLatestDelivery(c, domain.Succeeded)
		signature := n.receiver.Wait(t, 1)[0].Header.Get("X-ZapyFlow-Signature")
		for _, readOnly := range []bool{true, false} {
			by := auth.Visitor(c.id, readOnly)
			one := jsonOf(must(n.Endpoint(n.ctx, by, c.id, hook)))
			all := jsonOf(must(n.Endpoints(n.ctx, by, c.scope(), domain.EndpointFilter{}, domain.Page{})))
			detail := jsonOf(must(n.DeliveryDetail(n.ctx, by, c.id, c.delivery)))
			for _, check := range []struct{ answer, secret string }{
				{one, hookSecret}, {one, headerValue}, {all, hookSecret}, {all, headerValue}, {detail, signature},
			} {
				if strings.Contains(check.answer, check.secret) == readOnly {
					t.Errorf("read-only is %v, and %q is looked for in %s", readOnly, check.secret, check.answer)
				}
			}
		}
	})
}

func TestOnlyAnAdminUsesOurOwnEventNames(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, n *node) {
		const operator = domain.OperatorWorkspace
		c := n.addCustomer()
		mustSave(n.PutEndpoint(n.ctx, admin, operator, hook, domain.EndpointChange{URL: &n.receiver.URL}, ""))
		names := []string{
			"endpoint.disabled", "delivery.failed", "event.rejected",
			"endpoint.failing", "endpoint.recovered", "egress.down", "egress.up",
		}
		for _, name := range names {
			_, err := n.Publish(n.ctx, auth.Publisher(), operator, publication("fine"), publication(name+"\n"))
			if index := refused(t, err, domain.CodeForbidden).Index; index == nil || *index != 1 {
				t.Errorf("the refusal of %s does not name its place in the batch", name)
			}
			_, err = n.SendTest(n.ctx, auth.Visitor(operator, false), operator, hook, name)
			refused(t, err, domain.CodeForbidden)

			must(n.Publish(n.ctx, auth.Publisher(), c.id, publication(name)))
			must(n.Publish(n.ctx, admin, operator, publication(name)))
		}
		if stored := n.events(operator); len(stored) != len(names) {
			t.Errorf("the operator has %d events, want only the admin's %d", len(stored), len(names))
		}
	})
}
