package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
)

// sendThroughSQL publishes in one transaction, which also rolls a further event back.
func (r *run) sendThroughSQL(ctx context.Context, to client.Workspace, batch []client.Publication) error {
	ctx, cancel := context.WithTimeout(ctx, impatience)
	defer cancel()
	var calls pgx.Batch
	publish := func(e client.Publication) {
		if e.Tags == nil {
			calls.Queue(`SELECT zapyflow.publish_payload($1, $2, $3, $4, nullif($5, ''))`,
				to.ID, e.Event, e.Payload, e.ID, e.OrderingKey)
			return
		}
		calls.Queue(`SELECT zapyflow.publish_payload($1, $2, $3, $4, $5, $6, $7)`,
			to.ID, e.Event, e.Payload, e.ID, e.OrderingKey, e.Tags, e.Headers)
	}
	for _, event := range batch {
		publish(event)
	}
	calls.Queue(`SAVEPOINT regretted`)
	publish(forbidden("rolled-back"))
	calls.Queue(`ROLLBACK TO regretted`)
	err := pgx.BeginFunc(ctx, r.application, func(tx pgx.Tx) error { return tx.SendBatch(ctx, &calls).Close() })
	if err != nil {
		return fmt.Errorf("publishing through SQL: %w", err)
	}
	return nil
}
