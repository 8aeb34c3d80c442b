package server

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/activity"
	"github.com/zapyflow/zapyflow/internal/api"
	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/dispatch"
	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/dispatch/pull"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/expression"
	"github.com/zapyflow/zapyflow/internal/fair"
	"github.com/zapyflow/zapyflow/internal/maintenance"
	"github.com/zapyflow/zapyflow/internal/publish"
)

// workers are the parts of a node that run by themselves.
type workers struct {
	publisher     *publish.Publisher
	dispatcher    *dispatch.Dispatcher
	pulls         *pull.Hub
	maintenance   *maintenance.Runner
	totals        *activity.Totals
	publishMemory *fair.Pool
	expressions   *expression.Processor
	keys          *auth.Keys
	log           *slog.Logger
}

func (s *Server) assembleWorkers(ctx context.Context, mailer maintenance.Mailer) error {
	cfg, w := s.options.Config, &s.workers
	leaser := &lease.Leaser{
		Store:  s.store,
		Length: cfg.AttemptTimeout + domain.LeaseGrace,
		Policy: domain.Policy{
			Schedule: cfg.RetrySchedule, DisableAfter: cfg.DisableAfter, DisableGrace: cfg.DisableGrace,
		},
	}
	w.publishMemory = fair.NewPool(api.PublishBudgetBytes)
	w.expressions = expression.NewProcessor(s.store.Presence)
	w.keys = auth.NewKeys(s.storage.APIKeys, cfg.PublishKeys, s.store)
	w.log = s.log
	w.totals = activity.New(s.store)
	w.maintenance = maintenance.New(maintenance.Options{
		Store: s.store, Totals: w.totals, Guard: s.destinations, Mailer: mailer, Retention: cfg.Retention, Log: s.log,
		WarnAfter: cfg.WarnAfter,
		OnQueued:  func(lanes []domain.Lane) { w.dispatcher.WakeBacklog(lanes) },

		AuditRetention: cfg.AuditRetention,
	})
	w.pulls = pull.New(pull.Options{
		Leaser: leaser, Sign: s.sender.PulledHeaders, Metrics: s.metrics, Tracer: s.tracer, Log: s.log,
		Clock: time.Now,
	})
	w.dispatcher = dispatch.New(dispatch.Options{
		Pullers:     w.pulls,
		Expressions: w.expressions,
		Leaser:      leaser, Destination: s.destinations, Totals: w.totals, Metrics: s.metrics, Log: s.log,
		Tracer:    s.tracer,
		OnDisable: w.maintenance.Wake, Now: s.options.Now, Presence: s.store.Presence,
		MaxInFlight: cfg.MaxInFlight, AttemptTimeout: cfg.AttemptTimeout, Throttle: s.dialer.Monitor(),
	})
	w.pulls.Dispatch = w.dispatcher
	w.publisher = publish.New(publish.Options{
		Pullers:     w.pulls,
		Expressions: w.expressions,
		Store:       s.store, Handoff: w.dispatcher, Lease: leaser.Length,
		OnFanOut: w.maintenance.Wake, Accepted: s.metrics.EventsAccepted, Log: s.log,
		Validate: cfg.ValidateEvents, OnViolation: s.metrics.SchemaViolations.Inc, OnBacklog: w.dispatcher.WakeBacklog,
		OnRateLimited: s.metrics.RateLimited,
	})
	s.metrics.WatchCapacity(w.capacity)
	s.metrics.WatchSealing(s.store)
	s.metrics.WatchOldestTransaction(s.store.OldestTransaction.Age)
	if s.storage.Exclusive {
		return leaser.FreeAll(ctx)
	}
	return nil
}

func (w *workers) capacity() fair.Capacity {
	capacity := fair.Capacity{PublishMemory: w.publishMemory.Usage()}
	capacity.Requests, capacity.SendMemory = w.dispatcher.Usage()
	return capacity
}

// wake is a hint that a change may have made work.
func (w *workers) wake() {
	w.dispatcher.ScanSoon()
	w.maintenance.Wake()
}

// start returns the function that stops them. Dispatch stops last, since a commit may still hand deliveries to it.
func (w *workers) start(ctx context.Context) (stop func() error) {
	dispatching, stopDispatching := context.WithCancel(ctx)
	dispatched := make(chan error, 1)
	go func() { dispatched <- w.dispatcher.Run(dispatching) }()

	working, stopWorking := context.WithCancel(ctx)
	var others sync.WaitGroup
	others.Go(func() { w.publisher.Run(working) })
	others.Go(func() { w.publisher.WatchOutbox(working) })
	others.Go(func() { w.publisher.RunBroadcasts(working) })
	others.Go(func() { w.publisher.RunForgetting(working) })
	others.Go(func() { w.keys.Run(working, w.log) })
	others.Go(func() { w.pulls.Run(working) })
	others.Go(func() { w.maintenance.Run(working) })
	return func() error {
		stopWorking()
		others.Wait()
		w.pulls.Close(ctx)
		stopDispatching()
		if err := <-dispatched; err != nil {
			return err
		}
		// Only the charts would miss these counts.
		_ = w.totals.Save(ctx)
		// Only the list of keys would miss these times.
		_ = w.keys.SaveUses(ctx)
		return nil
	}
}
