package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// ErrWrongKey means that the database holds data that none of the given keys encrypted.
var ErrWrongKey = errors.New("the database was encrypted with another key")

// checkKeys also marks a new database with its key, so that a node with a wrong
// one is stopped even before there is anything to decrypt.
func (s *Store) checkKeys(tx *sqldb.Session) error {
	tx.Exec(`UPDATE zapyflow.state SET key_id = $1 WHERE key = 1 AND key_id = ''`, s.options.Keyring.CurrentID())
	for _, id := range sqldb.Column[string](tx, `SELECT key_id FROM zapyflow.state
		UNION SELECT key_id FROM zapyflow.endpoints WHERE key_id <> ''`) {
		if !s.options.Keyring.Has(id) {
			return fmt.Errorf("%w (its id is %s); add that key to --encryption-key", ErrWrongKey, id)
		}
	}
	return nil
}

func (s *Store) saveCredentials(tx *sqldb.Session, endpoint domain.Key, credentials domain.Credentials) error {
	plain, err := json.Marshal(credentials)
	tx.Exec(`UPDATE zapyflow.endpoints SET key_id = $2, credentials = $3 WHERE key = $1`,
		endpoint, s.options.Keyring.CurrentID(), s.options.Keyring.Seal(plain))
	return err
}

func (s *Store) openCredentials(sealed []byte) (domain.Credentials, error) {
	var credentials domain.Credentials
	plain, err := s.options.Keyring.Open(sealed)
	if err != nil {
		return credentials, fmt.Errorf("decrypting an endpoint's secrets: %w", err)
	}
	return credentials, json.Unmarshal(plain, &credentials)
}

// Rekey encrypts every endpoint's credentials with the first key, and returns how many that changed.
func (s *Store) Rekey(ctx context.Context) (int, error) {
	current, total := s.options.Keyring.CurrentID(), 0
	for after := domain.Key(0); ; {
		chunk, err := transact(ctx, s, func(tx *sqldb.Session) ([]*storedEndpoint, error) {
			stale := s.queryEndpoints(tx, `key > $1 AND key_id <> '' AND key_id <> $2 ORDER BY key LIMIT $3 FOR NO KEY UPDATE`, after, current, chunkRows)
			for _, endpoint := range stale {
				if err := errors.Join(endpoint.unreadable, s.saveCredentials(tx, endpoint.Key, endpoint.Credentials)); err != nil {
					return nil, err
				}
			}
			if len(stale) == 0 {
				tx.Exec(`UPDATE zapyflow.state SET key_id = $1 WHERE key = 1`, current)
			}
			return stale, nil
		})
		if err != nil || len(chunk) == 0 {
			return total, err
		}
		total, after = total+len(chunk), chunk[len(chunk)-1].Key
	}
}
