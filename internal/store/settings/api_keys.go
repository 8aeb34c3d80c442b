package settings

import (
	"maps"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// InsertAPIKey stores a key. The workspaces are those of its scope, if that is limited.
func InsertAPIKey(tx *sqldb.Session, k domain.APIKey, workspaces []domain.Key) {
	tx.Exec(`INSERT INTO zapyflow.api_keys (key, hash, name, role, limited, made_by, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`, k.Key, k.Hash[:], k.Name, k.Role, !k.Scope.IsAll(), k.MadeBy, k.ExpiresAt)
	var rows sqldb.Batch
	for _, workspace := range workspaces {
		rows.Add(k.Key, workspace)
	}
	tx.ExecEach(`INSERT INTO zapyflow.api_key_workspaces (api_key, workspace_key) VALUES ($1, $2)`, rows)
}

// CountAPIKeys counts expired ones too.
func CountAPIKeys(q *sqldb.Session) (count int) {
	q.Get(`SELECT count(*) FROM zapyflow.api_keys`).Scan(&count)
	return count
}

// APIKeys returns them all, newest first. It is one statement, since a key that was revoked between two would seem
// to exist with no workspaces.
func APIKeys(q *sqldb.Session) (keys []domain.APIKey) {
	workspaces := map[domain.Key][]string{}
	for row := range q.Query(`SELECT k.key, k.hash, k.name, k.role, k.limited, k.made_by, k.expires_at, k.last_used_at,
			(SELECT id FROM zapyflow.workspaces w WHERE w.key = kw.workspace_key AND w.deleted_at + 0 = 0)
		FROM zapyflow.api_keys k LEFT JOIN zapyflow.api_key_workspaces kw ON kw.api_key = k.key ORDER BY k.key DESC`) {
		var k domain.APIKey
		var hash []byte
		var limited bool
		var workspace string
		row.Scan(&k.Key, &hash, &k.Name, &k.Role, &limited, &k.MadeBy, &k.ExpiresAt, &k.LastUsedAt, &workspace)
		copy(k.Hash[:], hash)
		if !limited {
			k.Scope = domain.AllWorkspaces()
		}
		if workspaces[k.Key] == nil {
			keys = append(keys, k)
		}
		workspaces[k.Key] = append(workspaces[k.Key], workspace)
	}
	for i, k := range keys {
		if !k.Scope.IsAll() {
			// This leaves out the empty id, which stands for a deleted workspace or for none.
			keys[i].Scope = domain.InWorkspaces(workspaces[k.Key]...)
		}
	}
	return keys
}

// HoldAPIKey reports whether a key still exists, and makes its revocation wait for this transaction.
func HoldAPIKey(tx *sqldb.Session, key domain.Key) bool {
	return tx.Get(`SELECT key FROM zapyflow.api_keys WHERE key = $1 FOR KEY SHARE`, key).Scan(&key)
}

// TiePortalLink makes a link end with the key that made it.
func TiePortalLink(tx *sqldb.Session, token string, maker domain.Key) {
	tx.Exec(`UPDATE zapyflow.portal_links SET made_by = $2 WHERE token_hash = $1`, tokenHash(token), maker)
}

// DeleteAPIKey deletes a key with the keys and links that end with it, and returns the keys' own keys and names.
func DeleteAPIKey(tx *sqldb.Session, key domain.Key) (deleted []domain.APIKey) {
	var keys []domain.Key
	deleteWhere := func(column string, values []domain.Key) (found []domain.Key) {
		statement := `DELETE FROM zapyflow.api_keys WHERE ` + column + ` = ANY($1) RETURNING key, name`
		for row := range tx.Query(statement, values) {
			var k domain.APIKey
			row.Scan(&k.Key, &k.Name)
			deleted = append(deleted, k)
			found = append(found, k.Key)
		}
		return found
	}
	for found := deleteWhere("key", []domain.Key{key}); len(found) > 0; found = deleteWhere("made_by", found) {
		keys = append(keys, found...)
	}
	tx.Exec(`DELETE FROM zapyflow.api_key_workspaces WHERE api_key = ANY($1)`, keys)
	tx.Exec(`DELETE FROM zapyflow.portal_links WHERE made_by = ANY($1)`, keys)
	return deleted
}

// SaveAPIKeyUses notes when each key was used, unless another node has noted a later time.
func SaveAPIKeyUses(tx *sqldb.Session, uses map[domain.Key]time.Time) {
	var rows sqldb.Batch
	for _, key := range slices.Sorted(maps.Keys(uses)) {
		rows.Add(key, uses[key])
	}
	tx.ExecEach(`UPDATE zapyflow.api_keys SET last_used_at = $2 WHERE key = $1 AND last_used_at < $2`, rows)
}

// APIKeysVersion is 0 until the keys first change.
func APIKeysVersion(q *sqldb.Session) (version int64) {
	q.Get(`SELECT api_keys_version FROM zapyflow.state WHERE key = 1`).Scan(&version)
	return version
}

// RaiseAPIKeysVersion has every node read the keys again. It must be a transaction's last lock.
func RaiseAPIKeysVersion(tx *sqldb.Session) {
	tx.Exec(`UPDATE zapyflow.state SET api_keys_version = api_keys_version + 1 WHERE key = 1`)
}
