package store

import (
	"context"
	"strings"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

const (
	selectWorkspaces = `SELECT key, id, name, owner_email, locale FROM zapyflow.workspaces WHERE deleted_at = 0 AND `
	forUpdate        = " FOR NO KEY UPDATE"
)

func scanWorkspace(row sqldb.Row) (w domain.Workspace, found bool) {
	found = row.Scan(&w.Key, &w.ID, &w.Name, &w.OwnerEmail, &w.Locale)
	w.CreatedAt = w.Key.Time()
	return w, found
}

func findWorkspace(q *sqldb.Session, id, lock string) (domain.Workspace, error) {
	// An impossible id is never sent to the database, which might refuse its bytes.
	if domain.IsWorkspaceID(id) {
		if workspace, found := scanWorkspace(q.Get(selectWorkspaces+`id = $1`+lock, id)); found {
			return workspace, nil
		}
	}
	return domain.Workspace{}, domain.NotFound("workspace", id)
}

// searchText is lower-cased here because SQLite can only do so for ASCII.
func searchText(w domain.Workspace) string {
	return strings.ToLower(w.ID + "\n" + w.Name + "\n" + w.OwnerEmail)
}

func insertWorkspace(tx *sqldb.Session, w domain.Workspace) {
	tx.Exec(`INSERT INTO zapyflow.workspaces (key, id, name, owner_email, locale, search_text) VALUES ($1, $2, $3, $4, $5, $6)`,
		w.Key, w.ID, w.Name, w.OwnerEmail, w.Locale, searchText(w))
}

// PutWorkspace creates or replaces a workspace.
func (s *Store) PutWorkspace(ctx context.Context, w domain.Workspace) (saved domain.Workspace, created bool, err error) {
	err = s.write(ctx, func(tx *sqldb.Session) error {
		present, err := findWorkspace(tx, w.ID, forUpdate)
		if created = err != nil; created {
			w.Key = s.newKey()
			insertWorkspace(tx, w)
			return nil
		}
		w.Key = present.Key
		tx.Exec(`UPDATE zapyflow.workspaces SET name = $2, owner_email = $3, locale = $4, search_text = $5 WHERE key = $1`,
			w.Key, w.Name, w.OwnerEmail, w.Locale, searchText(w))
		return nil
	})
	w.CreatedAt = w.Key.Time()
	return w, created, err
}

// Workspace finds a workspace by id.
func (s *Store) Workspace(ctx context.Context, id string) (domain.Workspace, error) {
	return fetch(ctx, s, func(q *sqldb.Session) (domain.Workspace, error) { return findWorkspace(q, id, "") })
}

var likeEscaper = strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`)

// Workspaces lists the customers' workspaces whose id, name or owner holds the search text.
func (s *Store) Workspaces(ctx context.Context, search string, window domain.Window) (domain.List[domain.Workspace], error) {
	return fetch(ctx, s, func(q *sqldb.Session) (domain.List[domain.Workspace], error) {
		var where conditions
		where.add(`id <> ?`, domain.OperatorWorkspace)
		if search != "" {
			where.add(`search_text LIKE ? ESCAPE '!'`, "%"+likeEscaper.Replace(strings.ToLower(search))+"%")
		}
		var found []domain.Workspace
		clause, args := where.page("key", window)
		for row := range q.Query(selectWorkspaces+clause, args...) {
			workspace, _ := scanWorkspace(row)
			found = append(found, workspace)
		}
		return domain.NewList(found, window, func(w domain.Workspace) domain.Key { return w.Key }), nil
	})
}

// DeleteWorkspace hides a workspace and stops its endpoints at once. Purge removes its data.
func (s *Store) DeleteWorkspace(ctx context.Context, id string) error {
	return s.write(ctx, func(tx *sqldb.Session) error {
		workspace, err := findWorkspace(tx, id, forUpdate)
		if err != nil {
			return err
		}
		s.deleteEndpoints(tx, sqldb.Column[domain.Key](tx, `SELECT key FROM zapyflow.endpoints WHERE workspace_key = $1 AND deleted_at = 0`, workspace.Key))
		tx.Exec(`UPDATE zapyflow.workspaces SET deleted_at = db_now(), name = '', owner_email = '', search_text = '' WHERE key = $1`, workspace.Key)
		tx.Exec(`DELETE FROM zapyflow.rejected_events WHERE workspace_id = $1`, id)
		configChanged(tx)
		return nil
	})
}
