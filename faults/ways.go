package main

import (
	"context"
	"errors"
	"net/http"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

// way is a means of publishing.
type way struct {
	// name is the report's.
	name string
	// send is repeated until it succeeds.
	send func(context.Context, client.Workspace, []client.Publication) error
	// every is the count of events between two uses in a long run, and next the count at which it is due.
	every, next int
	// size and kind are drawn as usual, unless they are set.
	size int
	kind kind
	// keys picks a set of ordering keys. Order is promised among the ways that share one.
	keys int
	// modern is set if the first release lacks it.
	modern bool
	// deferred is set if events are stored some time after they are acknowledged.
	deferred bool
	// redelivers is set if they may be handed over again at any time.
	redelivers bool
}

// fanOutSize makes over 1,000 deliveries of fanOutKind.
const fanOutSize = 120

func (r *run) usualWay() *way {
	return &way{name: "Events published through the API", send: r.sendToAPI}
}

func (r *run) specialWays() []*way {
	ways := []*way{
		{
			name: "Events published in large fan-outs", send: r.sendToAPI, every: 20_000,
			size: fanOutSize, kind: fanOutKind, modern: true,
		},
		{
			name: "Events published as broadcasts", send: sendBroadcast, every: 4_000,
			size: 1, kind: broadcastKind, keys: 1, modern: true, deferred: true,
		},
		{
			name: "Events published through the source", send: r.sendToSource, every: 2_500,
			keys: 2, modern: true, deferred: true, redelivers: true,
		},
	}
	if r.Database == postgres {
		ways = append(ways,
			&way{name: "Events published through SQL", send: r.sendThroughSQL, every: 1_500, deferred: true})
	}
	// A short run gets each of them a few times too.
	const longRun = 50_000
	for _, w := range ways {
		w.every = w.every * min(r.Events, longRun) / longRun
	}
	return ways
}

var errKeyReplaced = errors.New("the stored key was replaced meanwhile")

// sendToAPI uses the stored key, once there is one, for half of the workspaces.
func (r *run) sendToAPI(_ context.Context, to client.Workspace, batch []client.Publication) (err error) {
	key := r.storedKey.Load()
	stored := key != nil && key.reaches(to.ID)
	if stored {
		defer func(own string) { to.Client.Key = own }(to.Client.Key)
		to.Client.Key = key.Key
	}
	if len(batch) > 1 {
		_, err = to.PublishBatch(batch)
	} else {
		_, err = to.Publish(batch[0])
	}
	switch {
	case stored && err == nil:
		r.ledger.count(withStoredKey, len(batch))
	case stored && isWrongKey(err) && key != r.storedKey.Load():
		return errKeyReplaced
	}
	return err
}

func sendBroadcast(_ context.Context, through client.Workspace, batch []client.Publication) error {
	_, err := through.Client.Raw(http.MethodPost, "/v1/broadcasts", batch[0].JSON())
	return err
}
