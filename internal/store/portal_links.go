package store

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// Only a token's hash is stored, so a copy of the database opens no portal.
func tokenHash(token string) []byte {
	hash := sha256.Sum256([]byte(token))
	return hash[:]
}

// AddPortalLink lets a token open a workspace's portal.
func (s *Store) AddPortalLink(ctx context.Context, workspaceID, token string, readOnly bool, expiresAt time.Time) error {
	return s.write(ctx, func(tx *sqldb.Session) error {
		workspace, err := findWorkspace(tx, workspaceID, "")
		if err == nil {
			tx.Exec(`INSERT INTO zapyflow.portal_links (token_hash, workspace_key, read_only, expires_at) VALUES ($1, $2, $3, $4)`,
				tokenHash(token), workspace.Key, readOnly, expiresAt)
		}
		return err
	})
}

// RevokePortalLinks ends every link to a workspace, and the visits that they opened.
func (s *Store) RevokePortalLinks(ctx context.Context, workspaceID string) error {
	return s.write(ctx, func(tx *sqldb.Session) error {
		workspace, err := findWorkspace(tx, workspaceID, "")
		tx.Exec(`DELETE FROM zapyflow.portal_links WHERE workspace_key = $1`, workspace.Key)
		return err
	})
}

// PortalAccess says what a token opens now.
func (s *Store) PortalAccess(ctx context.Context, token string) (domain.PortalAccess, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (access domain.PortalAccess, _ error) {
		var workspace domain.Key
		found := q.Get(`SELECT workspace_key, read_only, expires_at FROM zapyflow.portal_links WHERE token_hash = $1 AND expires_at > $2`,
			tokenHash(token), s.options.Now()).Scan(&workspace, &access.ReadOnly, &access.ExpiresAt)
		if found {
			access.Workspace, found = scanWorkspace(q.Get(selectWorkspaces+`key = $1`, workspace))
		}
		if !found {
			return access, domain.Errorf(domain.KindUnauthorized, domain.CodeUnauthorized, "this link has expired or was revoked")
		}
		return access, nil
	})
}
