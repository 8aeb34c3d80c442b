package store

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

const (
	// NoticeTimeout bounds one try at sending a notice. Its lease lasts a little longer.
	NoticeTimeout  = 20 * time.Second
	maxNoticeDelay = time.Minute
)

func (s *Store) queueNotice(tx *sqldb.Session, endpoint *domain.Endpoint, last domain.Attempt) {
	tx.Exec(`INSERT INTO zapyflow.notices (key, workspace_key, endpoint_id, endpoint_host, reason, failures, last_reason, last_status_code)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, s.newKey(), endpoint.WorkspaceKey, endpoint.ID, domain.URLHost(endpoint.URL),
		endpoint.DisabledReason, endpoint.ConsecutiveFailures, last.Reason, last.StatusCode)
}

// LeasedNotice is a notice that no other node will send for a while.
type LeasedNotice struct {
	domain.Notice
	tries int
}

// LeaseNotice takes the notice that has waited longest. Its Workspace is zero if that has been deleted.
func (s *Store) LeaseNotice(ctx context.Context) (notice LeasedNotice, found bool, err error) {
	const due = `SELECT key FROM zapyflow.notices WHERE due_at <= db_now() ORDER BY due_at, key LIMIT 1`
	n := &notice.Notice
	// Looking first keeps an idle node from writing.
	if found, err = fetch(ctx, s, func(q *sqldb.Session) (bool, error) { return q.Get(due).Scan(&n.Key), nil }); !found || err != nil {
		return notice, false, err
	}
	found, err = transact(ctx, s, func(tx *sqldb.Session) (bool, error) {
		var workspace domain.Key
		if !tx.Get(due + ` FOR UPDATE SKIP LOCKED`).Scan(&n.Key) {
			return false, nil
		}
		tx.Get(`UPDATE zapyflow.notices SET due_at = db_now() + $2, tries = tries + 1 WHERE key = $1
			RETURNING workspace_key, endpoint_id, endpoint_host, reason, failures, last_reason, last_status_code, tries`, n.Key, NoticeTimeout+operationTimeout).
			Scan(&workspace, &n.EndpointID, &n.EndpointHost, &n.Reason, &n.Failures, &n.LastReason, &n.LastStatusCode, &notice.tries)
		n.Workspace, _ = scanWorkspace(tx.Get(selectWorkspaces+`key = $1`, workspace))
		n.DisabledAt = n.Key.Time()
		return true, nil
	})
	return notice, found && err == nil, err
}

// FinishNotice forgets a notice that was sent, and puts off one that was not for longer each time.
func (s *Store) FinishNotice(ctx context.Context, notice LeasedNotice, sent bool) error {
	return s.write(ctx, func(tx *sqldb.Session) error {
		if sent {
			tx.Exec(`DELETE FROM zapyflow.notices WHERE key = $1`, notice.Key)
		} else {
			delay := min(time.Duration(notice.tries)*time.Second, maxNoticeDelay)
			tx.Exec(`UPDATE zapyflow.notices SET due_at = db_now() + $2 WHERE key = $1`, notice.Key, delay)
		}
		return nil
	})
}
