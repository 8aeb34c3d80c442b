package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

// patience bounds every wait, and so the run.
const patience = wait.Limit

// impatience is how long a publisher or a puller waits for an answer.
const impatience = 3 * time.Second

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}

// await polls until done is true or fails. what completes "waiting for".
func await(ctx context.Context, what string, done func() (bool, error)) (err error) {
	inTime := wait.Until(patience, func() (reached bool) {
		if err = context.Cause(ctx); err == nil {
			reached, err = done()
		}
		return reached || err != nil
	})
	if !inTime {
		return fmt.Errorf("gave up after %s of waiting for %s", patience, what)
	}
	return err
}

// job works until stop ends, and then finishes what it has begun. ctx ends only if the run has failed.
type job func(ctx, stop context.Context) error

// alongside keeps the jobs going for as long as main takes.
func alongside(ctx context.Context, jobs []job, main func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	stop, stopJobs := context.WithCancel(ctx)
	defer stopJobs()
	for _, work := range jobs {
		group.Go(func() error { return work(ctx, stop) })
	}
	group.Go(func() error {
		defer stopJobs()
		return main(ctx)
	})
	return group.Wait()
}

// anyNode is the load balancer.
func (c *cluster) anyNode() *client.Client {
	for {
		if n := c.nodes[rand.IntN(len(c.nodes))]; n != c.shunned.Load() || len(c.nodes) == 1 {
			return n.Client
		}
	}
}

// impatientClient leaves a frozen node, so that its caller can try another.
func impatientClient(key string) *client.Client {
	api := client.New("", key)
	api.HTTP.Timeout = impatience
	return api
}

// ask is persist for one route.
func ask[Answer any](ctx context.Context, r *run, method, path string, request any) (answer Answer, err error) {
	err = r.persist(ctx, func(api *client.Client) (err error) {
		answer, err = client.Do[Answer](api, method, path, request)
		return err
	})
	return answer, err
}

// tell is ask, for a caller that needs no answer.
func (r *run) tell(ctx context.Context, method, path string, request any) error {
	_, err := ask[struct{}](ctx, r, method, path, request)
	return err
}

func pathIn(workspace, rest string) string { return client.Workspace{ID: workspace}.Path(rest) }

// persist makes a call on any node, and repeats it for as long as a fault can explain its failure.
func (r *run) persist(ctx context.Context, call func(*client.Client) error) error {
	var last error
	err := await(ctx, "a node to take a request", func() (bool, error) {
		last = call(r.anyNode())
		problem, answered := errors.AsType[*client.Problem](last)
		switch {
		case !answered:
			return last == nil, nil
		case problem.Status == http.StatusServiceUnavailable:
			return false, nil
		case problem.Status >= http.StatusInternalServerError:
			r.ledger.surprise("%v", last)
			return false, nil
		}
		return true, nil
	})
	if ctx.Err() != nil {
		return err
	}
	return errors.Join(err, last)
}
