package history

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// urlHash is all that an attempt stores of its URL. The text is kept once, when the endpoint leaves it.
func urlHash(logged string) int64 {
	sum := sha256.Sum256([]byte(logged))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// KeepFormerURL keeps, for the log, a URL that an endpoint is about to lose.
func KeepFormerURL(tx *sqldb.Session, endpoint domain.Key, url string) {
	logged := domain.LoggedURL(url)
	tx.Exec(`INSERT INTO zapyflow.former_urls (endpoint_key, url_hash, url) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		endpoint, urlHash(logged), logged)
}

// ShredFormerURLs deletes and overwrites those of the endpoints.
func ShredFormerURLs(tx *sqldb.Session, endpoints []domain.Key) {
	if len(endpoints) > 0 {
		tx.Shred(func() { tx.Exec(`DELETE FROM zapyflow.former_urls WHERE endpoint_key = ANY($1)`, endpoints) })
	}
}

// UnchangedURL is the endpoint's URL, with its query, unless the endpoint once had that path with another query.
func UnchangedURL(q *sqldb.Session, endpoint domain.Key) (url string) {
	q.Get(`SELECT url FROM zapyflow.endpoints WHERE key = $1`, endpoint).Scan(&url)
	var former string
	if q.Get(`SELECT url FROM zapyflow.former_urls WHERE endpoint_key = $1 AND url_hash = $2`,
		endpoint, urlHash(domain.LoggedURL(url))).Scan(&former) {
		return ""
	}
	return url
}

// calledURL finds the text of a hash. It is empty if a node of the first release made the attempt or the change.
func calledURL(hash int64, former, present string) string {
	if logged := domain.LoggedURL(present); urlHash(logged) == hash {
		return logged
	}
	return former
}
