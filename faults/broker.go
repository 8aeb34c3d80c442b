package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/zapyflow/zapyflow/internal/testkit/brokertest"
	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/receiver"
)

// sentSubject is followed by an endpoint and the count of its moves.
const sentSubject = "events.sent"

func (c *cluster) nats() *brokertest.NATS { return c.queue.Client.(*brokertest.NATS) }

// sendToSource counts the broker's acknowledgement as the publish's.
func (r *run) sendToSource(ctx context.Context, to client.Workspace, batch []client.Publication) error {
	ctx, cancel := context.WithTimeout(ctx, impatience)
	defer cancel()
	for _, event := range batch {
		message := fmt.Appendf(nil, `{"workspace":%q,%s`, to.ID, event.JSON()[1:])
		if _, err := r.nats().Publish(ctx, brokertest.NATSSubject, message); err != nil {
			return fmt.Errorf("publishing to the broker: %w", err)
		}
	}
	return nil
}

// readStream is the receiver of every brokered endpoint. It reads to the end once more after it is stopped.
func (r *run) readStream(ctx, stop context.Context) error {
	next := uint64(1)
	for last := false; !last; pause(stop, 500*time.Millisecond) {
		last = stop.Err() != nil
		var failure error
		err := await(ctx, "the stream to be read", func() (bool, error) {
			next, failure = r.readStreamFrom(ctx, next)
			return failure == nil, nil
		})
		if err != nil {
			return errors.Join(err, failure)
		}
	}
	return nil
}

// readStreamFrom asks for one message after another, which leaves no consumer to mend after a kill.
func (r *run) readStreamFrom(ctx context.Context, from uint64) (next uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, impatience)
	defer cancel()
	stream, err := r.nats().Stream(ctx, brokertest.NATSStream)
	for next = from; err == nil; {
		var message *jetstream.RawStreamMsg
		if message, err = stream.GetMsg(ctx, next, jetstream.WithGetMsgSubject(sentSubject+".>")); err != nil {
			break
		}
		uri := strings.ReplaceAll(strings.TrimPrefix(message.Subject, sentSubject), ".", "/")
		request := receiver.Request{URI: uri, Header: http.Header{}, Body: message.Data}
		for name := range message.Header {
			request.Header.Set(name, message.Header.Get(name))
		}
		r.record(request)
		next = message.Sequence + 1
	}
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return next, nil
	}
	return next, err
}
