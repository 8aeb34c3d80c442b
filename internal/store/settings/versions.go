package settings

import (
	"fmt"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// Snapshot is what routing needs of a workspace, as of one version. It is never modified.
type Snapshot struct {
	Workspace domain.Key
	DataKey   domain.WrappedKey
	Endpoints []*domain.Endpoint
	// Version is the workspace's, and StateVersion the installation's.
	Version, StateVersion int64
	PublishRateLimit      int
}

// LoadSnapshot is one statement, so the versions are those of the endpoints.
func (t EndpointTable) LoadSnapshot(q *sqldb.Session, workspaceID string) (*Snapshot, error) {
	snapshot := &Snapshot{}
	var upgradeUnfinished bool
	for row := range q.Query(`SELECT w.key, w.publish_rate_limit, (SELECT version FROM zapyflow.state WHERE key = 1),
			(SELECT upgrade_unfinished FROM zapyflow.state WHERE key = 1), w.data_key,
			(SELECT version FROM zapyflow.workspace_versions v WHERE v.workspace_key = w.key), w.id, `+endpointColumns+`
		FROM zapyflow.workspaces w LEFT JOIN zapyflow.endpoints e ON e.workspace_key = w.key AND e.deleted_at = 0
		WHERE w.id = $1 AND w.deleted_at = 0`, workspaceID) {
		endpoint := t.scan(row, &snapshot.Workspace, &snapshot.PublishRateLimit, &snapshot.StateVersion,
			&upgradeUnfinished, &snapshot.DataKey.Bytes, &snapshot.Version)
		if endpoint.Key != 0 {
			snapshot.Endpoints = append(snapshot.Endpoints, endpoint)
		}
	}
	if snapshot.Workspace == 0 {
		return nil, domain.NotFound("workspace", workspaceID)
	}
	snapshot.DataKey.Owner = snapshot.Workspace
	if snapshot.DataKey.IsMissing() && !upgradeUnfinished {
		return nil, fmt.Errorf("%w (the workspace %s has none; restart a node)", domain.ErrDataKey, workspaceID)
	}
	return snapshot, nil
}

// Versions are those of some workspaces, by their keys. A workspace without one has version 0.
type Versions map[domain.Key]int64

// ReadVersions is ReadState together with the present versions of some workspaces.
func ReadVersions(q *sqldb.Session, workspaces []domain.Key) (State, Versions) {
	s := State{Clock: DatabaseClock{AskedAt: time.Now()}}
	versions := make(Versions, len(workspaces))
	for row := range q.Query(`SELECT `+stateColumns+`, v.workspace_key, v.version FROM zapyflow.state s
		LEFT JOIN zapyflow.workspace_versions v ON v.workspace_key = ANY($1) WHERE s.key = 1`, workspaces) {
		var workspace domain.Key
		var version int64
		row.Scan(&s.Version, &s.Paused, &s.UpgradeUnfinished, &s.ShortestLease, &s.Clock.Now, &workspace, &version)
		versions[workspace] = version
	}
	return s, versions
}

// VersionWith returns the version of a workspace's settings, given the workspace's own.
func (s State) VersionWith(workspace int64) domain.SettingsVersion {
	return domain.SettingsVersion{Workspace: workspace, Installation: s.Version, Paused: s.Paused}
}

// FindWithVersion returns nil if the endpoint has been deleted. It is one statement, so the version is the endpoint's.
func (t EndpointTable) FindWithVersion(
	q *sqldb.Session, key domain.Key,
) (endpoint *domain.Endpoint, version domain.SettingsVersion) {
	for row := range q.Query(`SELECT (SELECT version FROM zapyflow.state WHERE key = 1),
			(SELECT paused FROM zapyflow.state WHERE key = 1),
			(SELECT version FROM zapyflow.workspace_versions v WHERE v.workspace_key = e.workspace_key),
			(SELECT id FROM zapyflow.workspaces w WHERE w.key = e.workspace_key), `+endpointColumns+`
		FROM zapyflow.endpoints e WHERE key = $1 AND deleted_at + 0 = 0`, key) {
		endpoint = t.scan(row, &version.Installation, &version.Paused, &version.Workspace)
	}
	return endpoint, version
}

// ExpectVersions makes the transaction lose a race unless the state and the versions are as given.
// It is for PostgreSQL only, where it travels with the next statement and so costs no round trip.
func ExpectVersions(tx *sqldb.Session, state State, versions Versions) {
	workspaces := make([]domain.Key, 0, len(versions))
	numbers := make([]int64, 0, len(versions))
	for workspace, version := range versions {
		workspaces = append(workspaces, workspace)
		numbers = append(numbers, version)
	}
	tx.Exec(`SELECT zapyflow.start_again() FROM zapyflow.state WHERE key = 1 AND (version <> $1 OR paused <> $2
		OR EXISTS (SELECT FROM unnest($3::bigint[], $4::bigint[]) AS seen (workspace, version) WHERE seen.version <>
			coalesce((SELECT version FROM zapyflow.workspace_versions WHERE workspace_key = seen.workspace), 0)))`,
		state.Version, state.Paused, workspaces, numbers)
}

// RaiseVersions outdates every node's snapshot of the workspaces. It must be a transaction's last lock.
func RaiseVersions(tx *sqldb.Session, workspaces ...domain.Key) {
	if len(workspaces) == 0 {
		return
	}
	var rows sqldb.Batch
	for _, workspace := range slices.Compact(slices.Sorted(slices.Values(workspaces))) {
		rows.Add(workspace)
	}
	// Going by the clock keeps a number from being used twice after a failover or a restore has taken it back.
	tx.ExecEach(`INSERT INTO zapyflow.workspace_versions AS v (workspace_key, version) VALUES ($1, 1)
		ON CONFLICT (workspace_key) DO UPDATE
		SET version = CASE WHEN v.version < db_now() THEN db_now() ELSE v.version + 1 END`, rows)
	// Nodes of the previous release know only the installation's version.
	tx.Exec(`UPDATE zapyflow.state SET version = version + 1 WHERE key = 1 AND upgrade_unfinished = 1`)
}
