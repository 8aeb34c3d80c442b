package history

import (
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/payload"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// NewAttempts collects attempts to be logged.
type NewAttempts struct{ rows sqldb.Batch }

// Add takes an attempt with the stored form of its texts. It cleans the detail, since a text column refuses some bytes.
func (n *NewAttempts) Add(job *domain.Job, a *domain.Attempt, texts payload.StoredAttempt) {
	if texts.Shared != 0 {
		texts.Excerpt.Bytes = nil
	}
	n.rows.Add(job.Delivery, a.Number, a.StartedAt, a.Duration, a.StatusCode, a.Reason,
		domain.Printable(texts.Detail, domain.MaxURLLength), texts.Excerpt.Bytes, texts.Excerpt.IsSealed,
		urlHash(domain.LoggedURL(job.Endpoint.URL)), texts.Shared)
}

// Write stores the attempts.
func (n *NewAttempts) Write(tx *sqldb.Session) {
	tx.ExecEach(`INSERT INTO zapyflow.attempts
		(delivery_key, number, started_at, duration, status_code, reason, detail, excerpt, sealed, url_hash, shared_key)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`, n.rows)
}

// Attempts returns a delivery's attempts, oldest first, without any that was recorded since the delivery was read.
func Attempts(q *sqldb.Session, keys *payload.Keys, delivery StoredDelivery) []domain.Attempt {
	return attemptsOf(q, keys, []StoredDelivery{delivery})[delivery.Key]
}

// attemptsOf is Attempts for several deliveries, by their keys.
func attemptsOf(q *sqldb.Session, keys *payload.Keys, deliveries []StoredDelivery) map[domain.Key][]domain.Attempt {
	var batch sqldb.Batch
	for _, d := range deliveries {
		batch.Add(d.Key, d.AttemptCount, d.Lane.Endpoint, d.Lane.Workspace)
	}
	attempts := map[domain.Key][]domain.Attempt{}
	for row := range q.QueryEach(`SELECT delivery_key, number, started_at, duration, status_code, reason, detail,
			`+excerptOfAttempt+`, shared_key, url_hash, sealed, CAST($4 AS BIGINT), `+schema.DataKeyOf(`$4`)+`,
			(SELECT url FROM zapyflow.former_urls f WHERE f.endpoint_key = $3 AND f.url_hash = a.url_hash),
			(SELECT url FROM zapyflow.endpoints p WHERE p.key = $3)
		FROM zapyflow.attempts a WHERE delivery_key = $1 AND number <= $2 ORDER BY number`, batch) {
		var delivery domain.Key
		var a domain.Attempt
		var hash int64
		var formerURL, presentURL string
		var texts payload.StoredAttempt
		var dataKey domain.WrappedKey
		row.Scan(&delivery, &a.Number, &a.StartedAt, &a.Duration, &a.StatusCode, &a.Reason, &texts.Detail,
			&texts.Excerpt.Bytes, &texts.Shared, &hash, &texts.Excerpt.IsSealed, &dataKey.Owner, &dataKey.Bytes,
			&formerURL, &presentURL)
		keys.OpenAttempt(dataKey, delivery, &a, texts)
		if a.WasSent() {
			a.URL = calledURL(hash, formerURL, presentURL)
		}
		attempts[delivery] = append(attempts[delivery], a)
	}
	return attempts
}
