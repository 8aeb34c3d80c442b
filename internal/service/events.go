package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/history"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/schema"
)

// Publish stores all of the events or none, and returns once they are durable.
// A refusal of one event carries its Index.
func (s *Service) Publish(
	ctx context.Context, by auth.Principal, workspace string, publications ...domain.Publication,
) ([]domain.Event, error) {
	if err := by.Check(auth.Publish, domain.InWorkspace(workspace)); err != nil {
		return nil, err
	}
	if len(publications) == 0 {
		return nil, domain.Invalid("events", "must hold at least one event")
	}
	if len(publications) > domain.MaxBatchEvents {
		return nil, domain.Errorf(domain.KindTooLarge, domain.CodeTooLarge,
			"a batch may hold at most %d events", domain.MaxBatchEvents)
	}
	events, err := s.newEvents(by, workspace, publications)
	if err != nil {
		return nil, err
	}
	return s.publisher.Publish(ctx, workspace, events)
}

// TakeTurn waits for the workspace's turn at the processor, for work on that many bytes that waits for nothing.
func (s *Service) TakeTurn(workspace string, bytes int) (end func()) {
	return s.store.Presence.TakeTurn(workspace, bytes)
}

func (s *Service) newEvents(
	by auth.Principal, workspace string, publications []domain.Publication,
) ([]domain.Event, error) {
	bytes := 0
	for _, publication := range publications {
		bytes += len(publication.Data) + len(publication.Payload)
	}
	defer s.TakeTurn(workspace, bytes)()
	events := make([]domain.Event, len(publications))
	for i, publication := range publications {
		var err error
		if events[i], err = s.newEvent(publication); err != nil {
			return nil, domain.AtIndex(err, i)
		}
		if err := checkEventName(by, workspace, events[i].Name); err != nil {
			return nil, domain.AtIndex(err, i)
		}
	}
	return events, nil
}

// newEvent applies the rules that hold in any workspace.
func (s *Service) newEvent(publication domain.Publication) (domain.Event, error) {
	event, err := domain.NewEvent(publication, s.settings.MaxEventBytes)
	if err != nil {
		return event, err
	}
	return event, event.CheckHeaders(s.settings.HeaderPrefix)
}

// checkEventName keeps the operator's receivers from being told of something that never happened.
func checkEventName(by auth.Principal, workspace, name string) error {
	if workspace == domain.OperatorWorkspace && domain.IsOwnEventName(name) {
		return by.Check(auth.PublishOwnEvents, domain.InWorkspace(workspace))
	}
	return nil
}

// Event finds an event, with its body unless it is Unreadable. The audit log records that.
func (s *Service) Event(ctx context.Context, by auth.Principal, workspace, id string) (domain.Event, error) {
	event, err := s.eventShownTo(ctx, by, workspace, id)
	if err == nil {
		err = s.auditBody(ctx, by, workspace, event.ID, event.Body)
	}
	if err != nil {
		return domain.Event{}, err
	}
	return event, nil
}

// EventWithoutBody is Event for a caller that shows no body.
func (s *Service) EventWithoutBody(ctx context.Context, by auth.Principal, workspace, id string) (domain.Event, error) {
	event, err := s.eventShownTo(ctx, by, workspace, id)
	event.Body = nil
	return event, err
}

func (s *Service) eventShownTo(ctx context.Context, by auth.Principal, workspace, id string) (domain.Event, error) {
	if err := by.Check(auth.Read, domain.InWorkspace(workspace)); err != nil {
		return domain.Event{}, err
	}
	event, err := s.findEvent(ctx, workspace, id)
	hideContent(by, &event)
	return event, err
}

func (s *Service) findEvent(ctx context.Context, workspaceID, id string) (domain.Event, error) {
	return readIn(ctx, s, workspaceID, "reading an event",
		func(q *store.Session, workspace domain.Key) (domain.Event, error) {
			event, err := history.FindEvent(q, workspace, id)
			openToShow(s.store.Payloads.OpenEvent, &event)
			return event, err
		})
}

// openToShow hides the values of the event's headers. One that cannot be opened has been reported,
// and is shown as far as it is readable, so that it holds up no list or page.
func openToShow(open func(*domain.Event) error, event *domain.Event) {
	if open(event) == nil {
		event.HideHeaders()
	}
}

// Events lists the events in a scope, without their bodies.
func (s *Service) Events(
	ctx context.Context, by auth.Principal, scope domain.Scope, filter domain.EventFilter, page domain.Page,
) (domain.List[domain.FoundEvent], error) {
	if err := by.Check(auth.Read, scope); err != nil {
		return domain.List[domain.FoundEvent]{}, err
	}
	if err := cmp.Or(
		cleanFilter(domain.CleanEventPattern, "event", &filter.Event), s.cleanTagFilter(by, &filter.TagFilter),
	); err != nil {
		return domain.List[domain.FoundEvent]{}, err
	}
	return list(ctx, s, scope, "listing events", page, filter.Span,
		func(q *store.Session, in schema.Scope, window domain.Window) domain.List[domain.FoundEvent] {
			events := history.ListEvents(q, in, filter, window)
			for i := range events.Items {
				openToShow(s.store.Payloads.OpenEvent, &events.Items[i].Event)
				hideContent(by, &events.Items[i].Event)
			}
			return events
		})
}

func (s *Service) cleanTagFilter(by auth.Principal, filter *domain.TagFilter) error {
	err := cleanFilter(domain.CleanTag, "tag", &filter.Tag)
	filter.TagHash = s.store.Payloads.HashTag(filter.Tag)
	return cmp.Or(checkTagFilter(by, *filter), err)
}

// cleanFilter tidies, in place, a filter that may be blank.
func cleanFilter(clean func(field, value string) (string, error), field string, value *string) (err error) {
	*value = strings.TrimSpace(*value)
	if *value != "" {
		*value, err = clean(field, *value)
	}
	return err
}

// RejectedEvents lists what came through SQL or from a source and could not be accepted.
func (s *Service) RejectedEvents(
	ctx context.Context, by auth.Principal, page domain.Page,
) (domain.List[domain.RejectedEvent], error) {
	if err := by.Check(auth.Read, domain.AllWorkspaces()); err != nil {
		return domain.List[domain.RejectedEvent]{}, err
	}
	found, err := list(ctx, s, domain.AllWorkspaces(), "listing rejected events", page, domain.Span{},
		func(q *store.Session, _ schema.Scope, window domain.Window) domain.List[domain.RejectedEvent] {
			rejected := queue.ListRejected(q, window)
			for i := range rejected.Items {
				openToShow(s.store.Payloads.OpenRejected, &rejected.Items[i].Event)
				hideContent(by, &rejected.Items[i].Event)
				if !by.May(auth.ReadBodies, domain.AllWorkspaces()) {
					rejected.Items[i].Detail = "" // it may name a field of the message
				}
			}
			return rejected
		})
	if err == nil && slices.ContainsFunc(found.Items, func(e domain.RejectedEvent) bool { return len(e.Body) > 0 }) {
		err = s.auditReading(ctx, by, domain.ActionBodyRead, "", domain.TargetRejectedEvent, "")
	}
	if err != nil {
		return domain.List[domain.RejectedEvent]{}, err
	}
	return found, nil
}

// DismissRejectedEvent forgets one. Its id is its Key after domain.RejectionPrefix.
func (s *Service) DismissRejectedEvent(ctx context.Context, by auth.Principal, id string) error {
	if err := by.Check(auth.Operate, domain.AllWorkspaces()); err != nil {
		return err
	}
	key, _ := domain.ParseID(domain.RejectionPrefix, id)
	return s.write(ctx, "dismissing a rejected event", func(tx *store.Session) error {
		if !queue.DeleteRejected(tx, key) {
			return domain.NotFound("rejected event", id)
		}
		s.audit(tx, by, domain.ActionRejectedEventDismissed, domain.TargetRejectedEvent.Target(id))
		return nil
	})
}
