// Package server wires the parts into one running node.
package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zapyflow/zapyflow/internal/brand"
	"github.com/zapyflow/zapyflow/internal/broker"
	"github.com/zapyflow/zapyflow/internal/config"
	"github.com/zapyflow/zapyflow/internal/destination"
	"github.com/zapyflow/zapyflow/internal/destination/webhook"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/egress"
	"github.com/zapyflow/zapyflow/internal/mail"
	"github.com/zapyflow/zapyflow/internal/maintenance"
	"github.com/zapyflow/zapyflow/internal/metrics"
	"github.com/zapyflow/zapyflow/internal/service"
	"github.com/zapyflow/zapyflow/internal/sso"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/tracing"
)

// Options describe a node.
type Options struct {
	Config  config.Serve
	Version string
	// Now is nil for the real clock.
	Now func() time.Time
	// Getenv gives the OTEL_ variables. Nil exports no spans.
	Getenv func(name string) string
	// Stdout gets the greeting and Logs the log. Nil discards.
	Stdout, Logs io.Writer
}

// Server is a running node.
type Server struct {
	options Options
	log     *slog.Logger
	look    brand.Look
	// main always listens. portal and metricsOnly are nil unless asked for.
	main, portal, metricsOnly *listener
	// certificate is nil when they serve plain HTTP.
	certificate *certificate
	// provider is nil without single sign-on.
	provider *sso.Provider
	// tracer is nil when traces are off.
	tracer *tracing.Tracer

	storage *config.Storage
	store   *store.Store
	dialer  *egress.Dialer
	sender  *webhook.Destination
	metrics *metrics.Metrics
	workers workers
	service *service.Service

	destinations destination.ByType
	readers      []*broker.Reader

	stopping, unwritable atomic.Bool
	stop                 func() error
}

// Start returns once the node takes requests. ctx bounds only the start.
func Start(ctx context.Context, options Options) (*Server, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	options.Version, options.Stdout = cmp.Or(options.Version, "dev"), cmp.Or(options.Stdout, io.Discard)
	s := &Server{options: options, log: options.Config.Logger(cmp.Or(options.Logs, io.Discard))}
	if err := s.assemble(ctx); err != nil {
		return nil, errors.Join(err, s.release())
	}

	stopRenewing := s.watchCertificate(context.WithoutCancel(ctx))
	stopWatching := s.watchEgress(context.WithoutCancel(ctx))
	stopWorkers := s.workers.start(context.WithoutCancel(ctx))
	stopReading := s.readSources(context.WithoutCancel(ctx))
	s.stop = sync.OnceValue(func() error {
		s.stopping.Store(true)
		stopReading()
		s.drain()
		stopRenewing()
		err := stopWorkers()
		// The last attempts may still have needed a probe.
		stopWatching()
		return errors.Join(err, s.release())
	})
	s.metrics.WatchDatabase(s.checkDatabase)
	s.endOutdatedSignIns(ctx)
	s.serve()
	s.greet(ctx)
	return s, nil
}

// assemble makes the data folder last, so that a start which fails on a flag or a port shows the new API key next time.
func (s *Server) assemble(ctx context.Context) error {
	cfg, now := s.options.Config, s.options.Now
	roots, err := cfg.RootCAs()
	if err != nil {
		return err
	}
	if s.look, err = cfg.Look(); err != nil {
		return err
	}
	var mailer maintenance.Mailer
	if cfg.SMTPURL != "" {
		mailer, err = mail.New(mail.Options{
			SMTPURL: cfg.SMTPURL, HELO: cfg.SMTPHELO, From: cfg.MailFrom,
			Brand: cfg.BrandName, Look: s.look, ManageURL: cfg.ManageURL, RootCAs: roots,
		})
		if err != nil {
			return err
		}
	}
	if err := s.assembleSingleSignOn(); err != nil {
		return err
	}
	if err := s.assembleSources(roots); err != nil {
		return err
	}
	if err := s.listen(); err != nil {
		return err
	}
	if err := s.openStore(ctx); err != nil {
		return err
	}

	policy := cfg.Policy()
	for _, l := range s.listeners() {
		policy.OwnAddrs = append(policy.OwnAddrs, l.address())
	}
	guard := egress.NewGuard(policy)
	proxy := egress.Proxy{URL: cfg.ProxyURL, Resolves: cfg.ProxyResolves, Except: cfg.NoProxy}
	pools := cfg.SizedPools()
	s.log.Debug("pools sized", "idle_connections", pools.MaxIdleConnections, "tls_sessions", pools.MaxTLSSessions)
	s.dialer = egress.NewDialer(egress.Options{
		Guard: guard, RootCAs: roots, Proxy: proxy, TLSSessions: pools.MaxTLSSessions,
	})
	s.metrics = metrics.New(s.store, now)
	s.assembleTracer()
	s.sender = webhook.New(webhook.Options{
		Tracer: s.tracer, IdleConnections: pools.MaxIdleConnections,
		Dialer: s.dialer, Timeout: cfg.AttemptTimeout, HeaderPrefix: cfg.HeaderPrefix,
		UserAgent: userAgent(cfg.BrandName, s.options.Version), OnToken: s.metrics.CountTokens(),
	})
	s.assembleDestinations()
	if err := s.assembleWorkers(ctx, mailer); err != nil {
		return err
	}
	s.service = service.New(service.Options{
		Store: s.store, Destinations: s.destinations, Signer: s.sender, Egress: s.dialer.Monitor(),
		Publisher: s.workers.publisher, Totals: s.workers.totals, OnChange: s.workers.wake,
		Capacity: s.workers.capacity, Expressions: s.workers.expressions, Keys: s.workers.keys,
		Staff:         cfg.OIDC.Staff(),
		OnRateLimited: s.metrics.RateLimited,
		Pulls:         s.workers.pulls,
		Settings: service.Settings{
			PublicURL: s.publicURL(), BrandName: cfg.BrandName, HeaderPrefix: cfg.HeaderPrefix,
			Schedule: cfg.RetrySchedule, AttemptTimeout: cfg.AttemptTimeout, DisableAfter: cfg.DisableAfter,
			DisableGrace:  cfg.DisableGrace,
			MaxEventBytes: cfg.MaxEventBytes, MaxEndpoints: cfg.MaxEndpoints, Retention: cfg.Retention,
			DestinationTypes: cfg.DestinationTypes, MaxInFlight: cfg.MaxInFlight,
		},
	})
	return nil
}

func (s *Server) openStore(ctx context.Context) (err error) {
	cfg := s.options.Config
	if s.storage, err = cfg.Open(ctx); err != nil {
		return err
	}
	s.store, err = store.Open(ctx, s.storage.DB, store.Options{
		Keyring: s.storage.Keyring, Now: s.options.Now, MaxEventBytes: cfg.MaxEventBytes,
		HeaderPrefix: cfg.HeaderPrefix, Lease: cfg.AttemptTimeout + domain.LeaseGrace, Log: s.log,
	})
	return err
}

// publicURL is where portal links lead, which by default is the address that is meant for customers.
func (s *Server) publicURL() *url.URL {
	if given := s.options.Config.PublicURL; given != nil {
		return given
	}
	return cmp.Or(s.portal, s.main).url()
}

// URL is the address of the API and the dashboard.
func (s *Server) URL() string { return s.main.String() }

// PortalURL is the address of --portal-listen, or empty.
func (s *Server) PortalURL() string { return s.portal.String() }

// MetricsURL is the address of --metrics-listen, or empty.
func (s *Server) MetricsURL() string { return s.metricsOnly.String() }

// APIKey is the first of the node's keys.
func (s *Server) APIKey() string { return s.storage.APIKeys[0] }

// Service gives the node's use cases to a program that embeds it.
func (s *Server) Service() *service.Service { return s.service }
