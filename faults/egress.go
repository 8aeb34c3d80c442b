package main

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/node"
)

// warmUp is how long a node takes to get back to the load's speed after an outage.
const warmUp = 8 * time.Second

// egressFault is an outage on the nodes' own way out, which setDown starts and ends.
func (r *run) egressFault(name string, length time.Duration, setDown func(bool)) fault {
	begin, end := always(func() { setDown(true) }), always(func() { setDown(false) })
	return fault{name: name, modern: true, inject: func(int) error { return r.holdEgress(length, begin, end) }}
}

// holdEgress lasts until every node has noticed the outage, and returns once they have all seen its end.
func (r *run) holdEgress(length time.Duration, begin, end func() error) error {
	// A node that was just restarted knows no healthy receiver yet.
	err := r.allNodes(func(n *node.Node) error {
		return await(context.Background(), "a node to reach every named endpoint", func() (bool, error) {
			reached := true
			for workspace := range workspaces {
				reached = reached && testNamed(n, workspace)
			}
			return reached, nil
		})
	})
	if err != nil {
		return err
	}
	r.slowUntil.Store(math.MaxInt64)
	defer func() { r.slowUntil.Store(time.Now().Add(warmUp).Unix()) }()
	noticed := func() error {
		return errors.Join(begin(), r.awaitEgress("a node to notice its outage", 0))
	}
	if err := hold(length, noticed, end); err != nil {
		return err
	}
	return r.awaitEgress("a node to notice that its outage is over", 1)
}

// awaitEgress keeps sending tests, since a node with nothing to send notices nothing.
func (r *run) awaitEgress(what string, up float64) error {
	return r.allNodes(func(n *node.Node) error {
		return await(context.Background(), what, func() (bool, error) {
			metrics, _ := n.Metrics()
			if got, known := metrics["zapyflow_egress_up"]; known && got == up {
				return true, nil
			}
			testNamed(n, 0)
			return false, nil
		})
	})
}

func testNamed(n *node.Node, workspace int) (succeeded bool) {
	e := endpointAt(workspace, named)
	attempt, err := n.Workspace(e.workspace()).Test(e.id())
	return err == nil && attempt.Reason == "success"
}
