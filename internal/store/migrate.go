package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// A released migration is never edited. A new one must leave the previous
// release able to run, or else set readable_from to its own number.
//
//go:embed migrations
var migrations embed.FS

const migrationsTable = `CREATE TABLE IF NOT EXISTS zapyflow.migrations (version BIGINT PRIMARY KEY, readable_from BIGINT NOT NULL)`

// Asking first lets a role that may not create schemas use one that was made for it.
const postgresSchema = `DO $$ BEGIN IF to_regnamespace('zapyflow') IS NULL THEN CREATE SCHEMA zapyflow; END IF; END $$;` + migrationsTable

// migrate runs in one transaction under a transaction-level lock, which works
// through PgBouncer, where the session locks of migration libraries do not.
func migrate(ctx context.Context, db sqldb.DB) error {
	files, err := fs.Glob(migrations, "migrations/"+string(db.Dialect())+"/*.sql")
	if err != nil {
		return err
	}
	return db.Write(ctx, func(tx *sqldb.Session) error {
		tx.Serialize(migrationLock)
		if db.Dialect() == sqldb.Postgres {
			tx.Script(postgresSchema)
		} else {
			tx.Exec(migrationsTable)
		}
		var applied, readableFrom int
		tx.Get(`SELECT max(version), max(readable_from) FROM zapyflow.migrations`).Scan(&applied, &readableFrom)
		if readableFrom > len(files) {
			return fmt.Errorf("the database has format %d, and this zapyflow reads up to format %d: run a newer zapyflow", applied, len(files))
		}
		for ; applied < len(files); applied++ {
			script, err := migrations.ReadFile(files[applied])
			if err != nil {
				return err
			}
			tx.Exec(`INSERT INTO zapyflow.migrations (version, readable_from) VALUES ($1, 1)`, applied+1)
			tx.Script(string(script))
		}
		return nil
	})
}
