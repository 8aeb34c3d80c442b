package service

import (
	"context"
	"time"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/backlog"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/history"
	"github.com/zapyflow/zapyflow/internal/store/schema"
	"github.com/zapyflow/zapyflow/internal/store/settings"
)

// Overview is how the whole installation is doing. Its parts share one count of the backlog, so they agree.
type Overview struct {
	backlog.Count
	EventsLastMinute int
}

// Overview counts only customers' events, but all that is pending.
func (s *Service) Overview(ctx context.Context, by auth.Principal) (overview Overview, err error) {
	if err := by.Check(auth.Read, domain.AllWorkspaces()); err != nil {
		return Overview{}, err
	}
	if overview.Count, err = s.backlog.Count(ctx); err != nil {
		return Overview{}, err
	}
	overview.EventsLastMinute, err = readAll(ctx, s, "counting recent events", func(q *store.Session) int {
		return history.CountEventsSince(q, s.Now().Add(-time.Minute))
	})
	return overview, err
}

// BacklogOwner is a workspace with pending deliveries.
type BacklogOwner struct {
	// Workspace is zero if it has been deleted.
	Workspace domain.Workspace
	Pending   int
	// Endpoints are those with the most, each with its Pending. A deleted one has no URL.
	Endpoints []domain.Endpoint
	// OtherEndpoints hold the OtherPending that those leave.
	OtherEndpoints, OtherPending int
}

// BacklogOwners names some of a count's owners, each with at most so many of its endpoints.
func (s *Service) BacklogOwners(
	ctx context.Context, by auth.Principal, count backlog.Count, ranks domain.Ranks, endpoints int,
) ([]BacklogOwner, error) {
	if err := by.Check(auth.Read, domain.AllWorkspaces()); err != nil {
		return nil, err
	}
	if err := ranks.Check(); err != nil {
		return nil, err
	}
	rest := count.Owners[min(ranks.Skip, len(count.Owners)):]
	return readAll(ctx, s, "naming the backlog's owners", func(q *store.Session) (named []BacklogOwner) {
		for _, owner := range rest[:min(ranks.Limit, len(rest))] {
			one := BacklogOwner{Pending: owner.Pending, OtherEndpoints: len(owner.Lanes), OtherPending: owner.Pending}
			one.Workspace, _ = settings.WorkspaceByKey(q, owner.Workspace)
			for _, lane := range owner.Lanes[:min(endpoints, len(owner.Lanes))] {
				for _, endpoint := range s.store.Endpoints.ByKeys(q, []domain.Key{lane.Endpoint}) {
					endpoint.Pending = count.ByLane[lane]
					one.Endpoints = append(one.Endpoints, shownTo(by, *endpoint))
					one.OtherEndpoints--
					one.OtherPending -= endpoint.Pending
				}
			}
			named = append(named, one)
		}
		return named
	})
}

// Troubled is a part of the endpoints that are failing or disabled, with the counts of them all.
type Troubled struct {
	domain.TroubleCounts
	// Endpoints have their Pending only for a limited key. Others find it in an Overview, for all at once.
	Endpoints []domain.Endpoint
}

// EndpointsInTrouble lists them across workspaces, the latest trouble first. The filter may be as it was typed.
func (s *Service) EndpointsInTrouble(
	ctx context.Context, by auth.Principal, filter domain.TroubleFilter, ranks domain.Ranks,
) (Troubled, error) {
	if err := by.Check(auth.ReadAcrossWorkspaces, by.Scope()); err != nil {
		return Troubled{}, err
	}
	if err := ranks.Check(); err != nil {
		return Troubled{}, err
	}
	filter, err := filter.Clean()
	if err != nil {
		return Troubled{}, err
	}
	filter.HostOnly = !by.Has(auth.ReadURLs)
	return read(ctx, s, by.Scope(), "listing endpoints in trouble",
		func(q *store.Session, in schema.Scope) (Troubled, error) {
			endpoints := s.store.Endpoints.InTrouble(q, in, filter, ranks)
			if !in.All {
				s.fillInSending(q, endpoints...)
			}
			return Troubled{settings.CountTrouble(q, in, filter), allShownTo(by, endpoints)}, nil
		})
}

func allShownTo(by auth.Principal, endpoints []*domain.Endpoint) (shown []domain.Endpoint) {
	for _, endpoint := range endpoints {
		shown = append(shown, shownTo(by, *endpoint))
	}
	return shown
}
