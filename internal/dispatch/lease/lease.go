// Package lease takes deliveries from the queue for this node, and gives them back with their results.
package lease

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// Leaser is safe for concurrent use.
type Leaser struct {
	Store *store.Store
	// Length is how long a node owns a delivery that it has taken.
	Length time.Duration
	Policy domain.Policy
}

// InBulk returns a Leaser whose transactions let small ones pass.
func (l *Leaser) InBulk() *Leaser {
	bulk := *l
	bulk.Store = l.Store.InBulk()
	return &bulk
}

// FreeLapsed makes the endpoints' abandoned deliveries due again, at no cost in attempts.
func (l *Leaser) FreeLapsed(ctx context.Context, endpoints []domain.Key) error {
	return l.Store.WriteUnconfirmed(ctx, "freeing lapsed leases", func(tx *store.Session) error {
		queue.FreeLapsedLeases(tx, endpoints, settings.ReadState(tx).Clock.Now, l.Store.Now())
		return nil
	})
}

// FreeAll is for the start of a process that has the database to itself.
func (l *Leaser) FreeAll(ctx context.Context) error {
	return l.Store.WriteUnconfirmed(ctx, "freeing the leases of the previous run", func(tx *store.Session) error {
		queue.FreeAllLeases(tx, l.Store.Now())
		return nil
	})
}
