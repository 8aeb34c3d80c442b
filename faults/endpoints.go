package main

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/zapyflow/zapyflow/faults/history"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

// role is how an endpoint is set up and how its receiver behaves. Every workspace has one of each.
type role int

const (
	steady role = iota
	flaky
	ordered
	// named is reached over HTTPS by name, through the egress proxy.
	named
	// leaving answers 410 now and then.
	leaving
	// limited has a max_concurrency.
	limited
	filtered
	// shaped has a transformation.
	shaped
	batched
	pulled
	// guarded demands an OAuth2 token and a client certificate.
	guarded
	// brokered is a subject of the NATS stream.
	brokered
)

const (
	workspaces = 4
	roles      = int(brokered) + 1
)

type traits struct {
	name string
	// modern is set if the first release cannot have it.
	modern bool
	// flaky receivers fail some requests, and takesAll ones none. A steady endpoint is never disabled.
	flaky, takesAll, steady bool
}

var roleTraits = [roles]traits{
	steady:   {name: "steady", takesAll: true, steady: true},
	flaky:    {name: "flaky", flaky: true},
	ordered:  {name: "ordered", flaky: true},
	named:    {name: "named", takesAll: true},
	leaving:  {name: "leaving"},
	limited:  {name: "limited", takesAll: true, steady: true},
	filtered: {name: "filtered", modern: true, takesAll: true, steady: true},
	shaped:   {name: "shaped", modern: true, flaky: true},
	batched:  {name: "batched", modern: true},
	pulled:   {name: "pulled", modern: true, flaky: true},
	guarded:  {name: "guarded", modern: true, takesAll: true},
	brokered: {name: "brokered", modern: true},
}

// endpoint is a place in the history's endpoints.
type endpoint int

func endpointAt(workspace int, r role) endpoint { return endpoint(workspace*roles + int(r)) }

func (e endpoint) role() role        { return role(int(e) % roles) }
func (e endpoint) traits() traits    { return roleTraits[e.role()] }
func (e endpoint) shop() int         { return int(e) / roles }
func (e endpoint) workspace() string { return workspaceID(e.shop()) }
func (e endpoint) id() string        { return e.traits().name + "-" + strconv.Itoa(e.shop()) }

func workspaceID(workspace int) string { return "shop-" + strconv.Itoa(workspace) }

// isOrdered also holds for every other one of the endpoints that are claimed in ways of their own.
func (e endpoint) isOrdered() bool {
	return e.role() == ordered || e.shop()%2 == 1 && (e.role() == batched || e.role() == pulled)
}

func (e endpoint) inHistory() history.Endpoint {
	described := history.Endpoint{
		Name: e.id(), Ordered: e.isOrdered(), TakesAll: e.traits().takesAll, Steady: e.traits().steady,
		// A batch names no delivery, and NATS drops a second one of the same event.
		ByEvent: e.role() == batched || e.role() == brokered, Batched: e.role() == batched,
	}
	if e.role() == limited {
		described.Limit = concurrencyLimit
	}
	return described
}

// placeOf tells the receiver which endpoint a request is for, and how often that has moved.
func (r *run) placeOf(e endpoint, moves int) (place client.Settings) {
	base := r.plain.URL
	switch e.role() {
	case pulled:
		return place
	case brokered:
		place.URL, place.Config = r.queue.URL, maps.Clone(r.queue.Config)
		place.Config["subject"] = fmt.Sprintf("%s.%d.%d", sentSubject, e, moves)
		return place
	case named:
		base = fmt.Sprintf("https://%s:%d", hostOf(e.shop()), r.secure[e.shop()].Port)
	case guarded:
		base = r.mutual.URL
	case shaped:
		place.Transform = transformation(moves)
	}
	place.URL = base + uriOf(e, moves)
	return place
}

func uriOf(e endpoint, moves int) string { return fmt.Sprintf("/%d/%d", e, moves) }

type endpointSettings struct {
	client.Settings
	RetrySchedule []string `json:"retry_schedule,omitempty"`
}

func (r *run) settingsOf(e endpoint) endpointSettings {
	s := endpointSettings{Settings: r.placeOf(e, 0)}
	s.Secret, s.Ordered = r.secret(e, 0), e.isOrdered()
	for _, kind := range eventKinds {
		if slices.Contains(kind.subscribers, e.role()) {
			s.EventTypes = append(s.EventTypes, kind.name)
		}
	}
	switch e.role() {
	case leaving:
		s.EventTypes = append(s.EventTypes, farewellEvent)
	case limited:
		s.MaxConcurrency = concurrencyLimit
	case filtered:
		s.Filter = "body.z % 2 == 0"
	case batched:
		s.Batch = &client.Batch{MaxEvents: 20, MaxWaitMS: 200}
	case pulled:
		s.Type = "pull"
	case guarded:
		s.Auth = &client.Auth{
			Type: "oauth2", TokenURL: r.mutual.URL + tokenPath + e.id(),
			ClientID: receiver.ClientID, ClientSecret: receiver.ClientSecret,
		}
		certificate, key := r.ca.Client(e.id(), 365*24*time.Hour)
		s.TLS = &client.TLS{ClientCert: certificate, ClientKey: key}
	case brokered:
		// A dead broker is the receiver's failure, so this outlasts a slow restart.
		s.Type, s.RetrySchedule = r.queue.Type, []string{"500ms", "1s", "2s", "4s", "8s"}
	}
	return s
}

// probeWorkspace is a busy one: a node would hold its bulk work back for the probes of a quiet one.
var probeWorkspace = workspaceID(workspaces - 1)

// setUp leaves what is modern to the upgrade, if there is one.
func (r *run) setUp(ctx context.Context) error {
	for workspace := range workspaces {
		id := workspaceID(workspace)
		owner := client.Owner{Name: id, Email: id + "@owner.test"}
		if err := r.tell(ctx, http.MethodPut, pathIn(id, ""), owner); err != nil {
			return err
		}
	}
	probes := client.Settings{URL: r.plain.URL, EventTypes: []string{probeEvent}}
	if err := r.tell(ctx, http.MethodPut, pathIn(probeWorkspace, "/endpoints/probe"), probes); err != nil {
		return err
	}
	if err := r.putEndpoints(ctx, false); err != nil || r.Upgrade {
		return err
	}
	return r.modernise(ctx)
}

func (r *run) putEndpoints(ctx context.Context, modern bool) (err error) {
	for e := range endpoint(workspaces * roles) {
		if err == nil && e.traits().modern == modern {
			err = r.tell(ctx, http.MethodPut, pathIn(e.workspace(), "/endpoints/"+e.id()), r.settingsOf(e))
		}
	}
	return err
}

var onlyEndpoint = map[string]client.Settings{"plain": {}}

// setUpAside makes a workspace outside the ledger, whose endpoints take one kind of event at the plain receiver.
func (r *run) setUpAside(ctx context.Context, workspace, event string, endpoints map[string]client.Settings) error {
	err := r.tell(ctx, http.MethodPut, pathIn(workspace, ""), client.Owner{})
	for id, settings := range endpoints {
		if settings.URL, settings.EventTypes = r.plain.URL, []string{event}; err == nil {
			err = r.tell(ctx, http.MethodPut, pathIn(workspace, "/endpoints/"+id), settings)
		}
	}
	return err
}
