package demo

import (
	"context"
	"errors"
	"fmt"

	"github.com/zapyflow/zapyflow/internal/config"
	"github.com/zapyflow/zapyflow/internal/store"
)

var errDatabaseInUse = errors.New("--database-url: this database has a zapyflow schema, which may hold real data; " +
	"the demo needs one without, such as a new one from `createdb`")

// refuseIfInUse only reads.
func refuseIfInUse(ctx context.Context, database config.Store) error {
	db, err := database.OpenPostgres(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	var isInUse bool
	err = db.Read(ctx, func(q *store.Session) error {
		q.Get(`SELECT to_regnamespace('zapyflow') IS NOT NULL`).Scan(&isInUse)
		return nil
	})
	if err != nil {
		return fmt.Errorf("look for a zapyflow schema: %w", err)
	}
	if isInUse {
		return errDatabaseInUse
	}
	return nil
}

// dropSchema is only for a demo that has started. The schema then opens with the demo's random key alone,
// so no installation can have come to use it.
func dropSchema(ctx context.Context, database config.Store) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.OperationTimeout)
	defer cancel()
	db, err := database.OpenPostgres(ctx)
	if err == nil {
		defer db.Close()
		err = db.WriteUnconfirmed(ctx, func(tx *store.Session) error {
			tx.Exec(`DROP SCHEMA zapyflow CASCADE`)
			return nil
		})
	}
	if err != nil {
		return fmt.Errorf("drop the demo's schema, zapyflow: %w", err)
	}
	return nil
}
