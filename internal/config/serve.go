package config

import (
	"errors"
	"io"
	"log/slog"
	"net/url"
	"slices"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// LogFormat is how log lines are written.
type LogFormat string

const (
	LogText LogFormat = "text"
	LogJSON LogFormat = "json"
)

// Serve holds every setting of `zapyflow serve`.
type Serve struct {
	Listen         string   `group:"Addresses" type:"address" default:"${listen}" help:"Address of the API, dashboard, portal and metrics."`
	PortalListen   string   `group:"Addresses" type:"address" placeholder:"HOST:PORT" help:"A second address with only the customers' portal and the pull routes."`
	MetricsListen  string   `group:"Addresses" type:"address" placeholder:"HOST:PORT" help:"A third address with only metrics, which needs no key."`
	FrameAncestors []string `group:"Addresses" type:"origins" placeholder:"ORIGIN,..." help:"Origins that may show the portal in an iframe."`

	ShutdownDelay time.Duration `group:"Addresses" type:"duration" default:"0" help:"How long to go on serving after SIGTERM has failed /readyz."`

	HTTPS `group:"Addresses"`

	// APIKeys are only those that were given. Storage.APIKeys are the ones to use.
	APIKeys     []string `group:"Keys" name:"api-key" type:"api-keys" placeholder:"KEY,..." help:"Keys for the API and the dashboard. By default one is made and kept in the data folder."`
	PublishKeys []string `group:"Keys" name:"publish-key" type:"api-keys" placeholder:"KEY,..." help:"Keys that can only publish."`

	OIDC OIDC `embed:"" group:"Single sign-on"`

	Store     `group:"Storage"`
	Retention time.Duration `group:"Storage" type:"duration" default:"720h" help:"Finished history older than this is deleted; 0 keeps it."`

	AuditRetention time.Duration `group:"Storage" type:"duration" default:"8760h" help:"Entries of the audit log older than this are deleted; 0 keeps them."`

	RetrySchedule  domain.Schedule `group:"Sending" type:"delays" default:"${schedule}" help:"The delays between attempts."`
	AttemptTimeout time.Duration   `group:"Sending" type:"delay" default:"${attempt_timeout}" help:"How long a receiver has to answer."`
	DisableAfter   int             `group:"Sending" type:"count" default:"${disable_after}" help:"Failed deliveries in a row that disable an endpoint."`
	DisableGrace   time.Duration   `group:"Sending" type:"duration" default:"0" help:"How long failures must have gone on before they disable."`
	WarnAfter      time.Duration   `group:"Sending" type:"duration" default:"1h" help:"Warn of an endpoint that has been failing for this long; 0 is off."`
	MaxInFlight    int             `group:"Sending" type:"count" default:"4096" help:"Requests under way at once on this node."`
	Pools          `group:"Sending"`
	Headers        `group:"Sending"`
	Trust          `group:"Sending"`
	ProxyURL       *url.URL `group:"Sending" type:"proxy-url" placeholder:"URL" help:"An HTTP proxy that deliveries go through."`
	NoProxy        []string `group:"Sending" type:"hosts-and-ranges" placeholder:"HOST|CIDR,..." help:"Hosts, with their subdomains, and ranges that go direct."`
	ProxyResolves  bool     `group:"Sending" help:"Give the proxy names, not judged addresses, for its rules by host."`

	DestinationTypes []domain.DestinationType `group:"Sending" type:"destination-types" default:"http,pull" help:"The types that an endpoint can be given."`

	Sources []string `group:"Sources" name:"source" type:"texts" placeholder:"URL,..." help:"Brokers to take events from: kafka://, amqp://, nats:// or sqs://, with the topic, queue or stream as the path."`

	Guard `group:"URL guard"`

	MaxEventBytes int `group:"Limits" type:"event-size" default:"${max_event_bytes}" help:"The largest body of an event."`
	MaxEndpoints  int `group:"Limits" type:"count" default:"${max_endpoints}" help:"The most endpoints in one workspace."`

	ValidateEvents domain.Validation `group:"Limits" type:"validation" default:"off" help:"Check events against the catalogue's schemas: off, warn or reject."`

	SMTPURL   string `group:"Mail" name:"smtp-url" type:"smtp-url" placeholder:"URL" help:"smtp://user:password@host:587 (STARTTLS, unless ?tls=off) or smtps://host. Without it, notices are logged."`
	SMTPHELO  string `group:"Mail" name:"smtp-helo" type:"helo" placeholder:"NAME" help:"The name in EHLO. By default the domain of --mail-from."`
	MailFrom  string `group:"Mail" type:"mailbox" placeholder:"ADDRESS" help:"The sender of notices to workspace owners."`
	BrandName string `group:"Mail" type:"name" default:"ZapyFlow" help:"The name shown in mail and pages."`
	Brand     `group:"Mail"`
	ManageURL string `group:"Mail" type:"manage-url" placeholder:"URL" help:"Your own webhooks page, linked from mail; {workspace} is filled in."`

	LogLevel  slog.Level `group:"Logs" type:"log-level" default:"info" help:"debug, info, warn or error."`
	LogFormat LogFormat  `group:"Logs" type:"log-format" default:"text" help:"text or json."`

	ForwardTrace bool `group:"Traces" help:"Pass a publish's traceparent on to receivers. The OTEL_ variables export spans."`
}

// Headers is the flag of commands that write or read a delivery's headers.
type Headers struct {
	HeaderPrefix string `type:"header-prefix" default:"${header_prefix}" help:"What the names of a delivery's headers start with."`
}

// AfterApply checks the rules that span flags. kong calls it.
func (s *Serve) AfterApply() error {
	switch {
	case s.DatabaseURL != "" && (len(s.APIKeys) == 0 || len(s.EncryptionKeys) == 0):
		return errors.New("--database-url needs --api-key and --encryption-key, the same on every node; " +
			"make each with `openssl rand -base64 32`")
	case s.ProxyURL == nil && (s.ProxyResolves || len(s.NoProxy) > 0):
		return errors.New("--no-proxy and --proxy-resolves need --proxy-url")
	case (s.TLSCert == "") != (s.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key need each other; they may name the same file")
	case s.SMTPURL != "" && s.MailFrom == "":
		return errors.New("--smtp-url needs --mail-from")
	case slices.ContainsFunc(s.PublishKeys, func(key string) bool { return slices.Contains(s.APIKeys, key) }):
		return errors.New("--publish-key repeats a key of --api-key, which could then do more than publish")
	}
	return s.OIDC.check()
}

// Logger writes to w at the chosen level and format, with times in UTC.
func (s Serve) Logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: s.LogLevel, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Value.Kind() == slog.KindTime {
			attr.Value = slog.TimeValue(attr.Value.Time().UTC())
		}
		return attr
	}}
	if s.LogFormat == LogJSON {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
