package service

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/erasure"
	"github.com/zapyflow/zapyflow/internal/periodic"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

const (
	startingErasure  = "starting an erasure"
	firstErasurePoll = 10 * time.Millisecond
	lastErasurePoll  = 250 * time.Millisecond
)

// StartErasure erases, in the background, the events that the request covers now. Ids of no event are passed over.
func (s *Service) StartErasure(
	ctx context.Context, by auth.Principal, workspace string, request domain.ErasureRequest,
) (domain.Erasure, error) {
	if err := by.Check(auth.Erase, domain.InWorkspace(workspace)); err != nil {
		return domain.Erasure{}, err
	}
	request, err := request.Clean()
	if err != nil {
		return domain.Erasure{}, err
	}
	return s.startErasure(ctx, workspace, request, func(tx *store.Session, e startedErasure) error {
		target := e.workspace.TargetIn(domain.TargetErasure, e.ID())
		s.audit(tx, by, domain.ActionErasureStarted, target, request.AuditDetail())
		return nil
	})
}

// EraseEvent returns once every copy of what the event held is gone, and no node will start to send it.
func (s *Service) EraseEvent(ctx context.Context, by auth.Principal, workspace, id string) error {
	if err := by.Check(auth.Erase, domain.InWorkspace(workspace)); err != nil {
		return err
	}
	if !domain.IsEventID(id) {
		return domain.NotFound("event", id)
	}
	request := domain.ErasureRequest{EventIDs: []string{id}}
	started, err := s.startErasure(ctx, workspace, request, func(tx *store.Session, e startedErasure) error {
		if !e.coversAny {
			return domain.NotFound("event", id)
		}
		s.audit(tx, by, domain.ActionEventErased, e.workspace.TargetIn(domain.TargetEvent, id))
		return nil
	})
	if err != nil {
		return err
	}
	return s.awaitErasure(ctx, workspace, started)
}

type startedErasure struct {
	domain.Erasure
	workspace domain.Workspace
	coversAny bool
}

// startErasure lets confirm end its transaction.
func (s *Service) startErasure(
	ctx context.Context, workspaceID string, request domain.ErasureRequest,
	confirm func(*store.Session, startedErasure) error,
) (domain.Erasure, error) {
	scope := domain.InWorkspace(workspaceID)
	read := s.inTurn(scope, s.store.ReadForWrite)
	err := read(ctx, startingErasure, func(q *store.Session) error {
		_, err := settings.FindWorkspace(q, workspaceID)
		return err
	})
	if err != nil {
		return domain.Erasure{}, err
	}
	// What was committed through SQL becomes an event or a rejected one, and is then erased as that.
	if err := s.publisher.CatchUp(ctx, workspaceID); err != nil {
		return domain.Erasure{}, err
	}
	var rejected []domain.Key
	err = read(ctx, startingErasure, func(q *store.Session) error {
		rejected = s.rejectedAmong(q, workspaceID, request)
		return s.refuseIfBroadcasting(q, request)
	})
	if err != nil {
		return domain.Erasure{}, err
	}
	defer s.onChange()
	write := s.inTurn(scope, s.store.InBulk().Write)
	return store.Get(ctx, write, startingErasure, func(tx *store.Session) (none domain.Erasure, err error) {
		workspace, err := settings.FindWorkspace(tx, workspaceID)
		if err != nil {
			return none, err
		}
		if err := settings.RequireFinishedUpgrade(tx, "erasing"); err != nil {
			return none, err
		}
		queue.ShredRejected(tx, rejected)
		started, found := erasure.Start(s.store, tx, workspace.Key, request)
		return started, confirm(tx, startedErasure{started, workspace, found || len(rejected) > 0})
	})
}

func (s *Service) rejectedAmong(q *store.Session, workspace string, request domain.ErasureRequest) (keys []domain.Key) {
	for _, rejected := range queue.RejectedOf(q, workspace) {
		openToShow(s.store.Payloads.OpenRejected, &rejected.Event)
		if request.Covers(&rejected.Event) {
			keys = append(keys, rejected.Key)
		}
	}
	return keys
}

// refuseIfBroadcasting keeps an erasure from ending while a broadcast still holds a copy, and hands out more.
func (s *Service) refuseIfBroadcasting(q *store.Session, request domain.ErasureRequest) error {
	for _, b := range queue.RunningBroadcasts(q) {
		if s.store.Payloads.OpenBroadcast(&b.Event) == nil && request.Covers(&b.Event) {
			return domain.Errorf(domain.KindConflict, domain.CodeBroadcastRunning,
				"this covers the event %q, which is still being broadcast; erase it once that is done", b.ID).
				WithText("error.broadcast_running")
		}
	}
	return nil
}

func (s *Service) awaitErasure(ctx context.Context, workspace string, e domain.Erasure) (err error) {
	giveUpAt := time.Now().Add(store.OperationTimeout)
	for pause := firstErasurePoll; time.Now().Before(giveUpAt); pause = min(2*pause, lastErasurePoll) {
		if err := erasure.Finish(ctx, s.store.InBulk()); err != nil {
			return err
		}
		if e, err = s.findErasure(ctx, workspace, e.ID()); err != nil || !e.IsRunning() {
			return err
		}
		periodic.Pause(ctx, pause, nil)
	}
	return domain.Errorf(domain.KindUnavailable, domain.CodeUnavailable,
		"the event is erased, but a long reader of the database, such as a backup, keeps a copy in SQLite's log; "+
			"the erasure %s finishes by itself when that ends", e.ID())
}

// Erasure finds one, with its progress.
func (s *Service) Erasure(ctx context.Context, by auth.Principal, workspace, id string) (domain.Erasure, error) {
	if err := by.Check(auth.ReadAcrossWorkspaces, domain.InWorkspace(workspace)); err != nil {
		return domain.Erasure{}, err
	}
	return s.findErasure(ctx, workspace, id)
}

func (s *Service) findErasure(ctx context.Context, workspaceID, id string) (domain.Erasure, error) {
	return readIn(ctx, s, workspaceID, "reading an erasure",
		func(q *store.Session, workspace domain.Key) (domain.Erasure, error) {
			return queue.FindErasure(q, workspace, id)
		})
}

// Erasures lists a workspace's.
func (s *Service) Erasures(
	ctx context.Context, by auth.Principal, workspace string, page domain.Page,
) (domain.List[domain.Erasure], error) {
	scope := domain.InWorkspace(workspace)
	if err := by.Check(auth.ReadAcrossWorkspaces, scope); err != nil {
		return domain.List[domain.Erasure]{}, err
	}
	return list(ctx, s, scope, "listing erasures", page, domain.Span{}, queue.ListErasures)
}
