package store

import (
	"context"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// Settle skips one chunk of what each disabled or deleted endpoint had queued,
// and reports whether calling it again at once would do more.
func (s *Store) Settle(ctx context.Context) (more bool, err error) {
	return s.eachChunk(ctx, `SELECT key FROM zapyflow.endpoints WHERE settled_epoch < epoch`, s.settleChunk)
}

// eachChunk gives every job that the query finds one transaction, so that a large job holds up no small one.
func (s *Store) eachChunk(ctx context.Context, jobs string, step func(*sqldb.Session, domain.Key) bool) (more bool, err error) {
	keys, err := fetch(ctx, s, func(q *sqldb.Session) ([]domain.Key, error) { return sqldb.Column[domain.Key](q, jobs), nil })
	for i := 0; err == nil && i < len(keys); i++ {
		var unfinished bool
		unfinished, err = transact(ctx, s, func(tx *sqldb.Session) (bool, error) { return step(tx, keys[i]), nil })
		more = more || unfinished
	}
	return more && err == nil, err
}

func (s *Store) settleChunk(tx *sqldb.Session, key domain.Key) (more bool) {
	endpoint := lockEndpoints(tx, []domain.Key{key}, nil)[key]
	if endpoint == nil {
		return false
	}
	var skipped endings
	count := 0
	for row := range tx.Query(`SELECT key, chain FROM zapyflow.queue WHERE stage IN (0, 1, 2) AND endpoint_key = $1 AND epoch < $2
		LIMIT $3 FOR UPDATE SKIP LOCKED`, key, endpoint.Epoch, chunkRows) {
		var delivery domain.Key
		in := chain{endpoint: key}
		row.Scan(&delivery, &in.name)
		skipped.add(delivery, domain.Skipped, in)
		count++
	}
	skipped.write(tx, 0, s.options.Now())
	if count == chunkRows {
		return true
	}
	// Requests still under way keep the endpoint unsettled: a recovery must see how they end.
	tx.Exec(`UPDATE zapyflow.endpoints SET settled_epoch = epoch WHERE key = $1 AND NOT EXISTS (
		SELECT 1 FROM zapyflow.queue WHERE stage IN (0, 1, 2, 3) AND endpoint_key = $1 AND epoch < $2)`, key, endpoint.Epoch)
	return false
}
