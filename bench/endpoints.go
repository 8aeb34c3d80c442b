package main

import (
	"cmp"
	"fmt"
	"strconv"
	"sync"

	"github.com/zapyflow/zapyflow/internal/testkit/brokertest"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

// endpointSet is the endpoints that a load goes to. An event takes one route, which leads to fanOut endpoints.
type endpointSet struct {
	name           string
	routes, fanOut int
	behaviour      behaviour
	// oneWorkspace tells routes apart by event type. Otherwise each is a workspace.
	oneWorkspace              bool
	ordered                   bool
	maxConcurrency, rateLimit int
	filter, transform         string
	auth                      *client.Auth
	tls                       *client.TLS
	batch                     *client.Batch
	// id, if set, is that of every workspace's one endpoint.
	id string
	// origin gives an endpoint's scheme and host. The default is the receiver's plain port, by address.
	origin func(endpoint int) string
	// queue, if set, takes the deliveries in place of the receiver.
	queue *brokertest.Queue
	// pulled makes pull endpoints, whose tokens are then in pullTokens.
	pulled     bool
	pullTokens []string
	// sender is zapyflow or the relay.
	sender *client.Client
}

func (s *endpointSet) workspace(route int) client.Workspace {
	if s.oneWorkspace {
		route = 0
	}
	return s.sender.Workspace(s.name + "-" + strconv.Itoa(route))
}

func (s *endpointSet) eventName(route int) string {
	if s.oneWorkspace {
		return "order.kind" + strconv.Itoa(route)
	}
	return "order.created"
}

// createEndpoints creates the set on a sender. What is left unset is as in the standard load.
func (m *measurement) createEndpoints(on *client.Client, set endpointSet) *endpointSet {
	set.sender = on
	set.routes = cmp.Or(set.routes, standardEndpoints)
	set.fanOut = cmp.Or(set.fanOut, 1)
	set.behaviour = cmp.Or(set.behaviour, instant)
	if set.origin == nil {
		set.origin = func(int) string { return m.plainOrigin }
	}
	if set.pulled {
		set.pullTokens = make([]string, set.routes*set.fanOut)
	}
	const workers = 8
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			for route := worker; route < set.routes && m.ok(nil); route += workers {
				m.ok(set.createRoute(route))
			}
		})
	}
	running.Wait()
	return &set
}

func (s *endpointSet) createRoute(route int) error {
	workspace := s.workspace(route)
	if err := workspace.Put(client.Owner{Name: s.name, Email: "owner@bench.test"}); err != nil {
		return fmt.Errorf("create a workspace: %w", err)
	}
	for endpoint := route * s.fanOut; endpoint < (route+1)*s.fanOut; endpoint++ {
		id := strconv.Itoa(endpoint)
		settings := client.Settings{
			URL:            s.origin(endpoint) + string(s.behaviour) + id,
			EventTypes:     []string{s.eventName(route)},
			Ordered:        s.ordered,
			MaxConcurrency: s.maxConcurrency,
			RateLimit:      s.rateLimit,
			Filter:         s.filter,
			Transform:      s.transform,
			Auth:           s.auth,
			TLS:            s.tls,
			Batch:          s.batch,
		}
		if s.queue != nil {
			intoSubject(&settings, s.queue, id)
		}
		if s.pulled {
			settings.Type, settings.URL = "pull", ""
		}
		made, err := workspace.PutEndpoint(cmp.Or(s.id, id), settings)
		if err != nil {
			return fmt.Errorf("create an endpoint: %w", err)
		}
		if s.pulled {
			s.pullTokens[endpoint] = made.PullToken
		}
	}
	return nil
}
