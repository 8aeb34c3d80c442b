// Package demo runs a throwaway instance with sample receivers, and prints what happens.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/config"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/server"
	"github.com/zapyflow/zapyflow/internal/service"
)

const (
	workspace     = "acme"
	retrySchedule = "1s,2s,4s,8s,16s"
	// The first event's attempts end within this, so that they can be read alone.
	publishEvery = 6 * time.Second
	watchEvery   = 200 * time.Millisecond
)

var samples = []struct{ name, description, data string }{
	{"order.created", "A customer placed an order.", `{"id":"ord_%d","total":"129.90","currency":"BRL"}`},
	{"order.paid", "An order's payment was confirmed.", `{"id":"ord_%d","method":"pix"}`},
	{"contact.updated", "A contact's details changed.", `{"id":"con_%d","name":"Conceição"}`},
}

// Options say where the demo listens and writes. A Duration of 0 lasts until the context ends.
type Options struct {
	Listen, Version string
	Duration        time.Duration
	Out, Logs       io.Writer
	// DatabaseURL is empty for SQLite.
	DatabaseURL string
}

// Run removes its data when it ends.
func Run(ctx context.Context, o Options) (err error) {
	folder, err := os.MkdirTemp("", "zapyflow-demo-")
	if err != nil {
		return fmt.Errorf("make a temporary folder: %w", err)
	}
	defer os.RemoveAll(folder)
	settings, err := config.ParseServeFlags("--dev", "--listen="+o.Listen, "--data-dir="+folder,
		"--retry-schedule="+retrySchedule, "--log-level=error", "--api-key=demo_"+rand.Text(),
		"--encryption-key="+keyring.Generate())
	if err != nil {
		return err
	}
	if settings.DatabaseURL = o.DatabaseURL; o.DatabaseURL != "" {
		if err := refuseIfInUse(ctx, settings.Store); err != nil {
			return err
		}
	}
	progress := &printer{out: o.Out}
	receivers := newReceivers(progress)
	defer receivers.close()
	options := server.Options{Config: settings, Version: o.Version, Stdout: io.Discard, Logs: o.Logs}
	running, err := server.Start(ctx, options)
	if err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, running.Stop())
		if o.DatabaseURL != "" {
			err = errors.Join(err, dropSchema(ctx, settings.Store))
		}
	}()

	portal, err := setUp(ctx, running.Service(), receivers)
	if err != nil {
		return err
	}
	fmt.Fprintf(o.Out, `This is a throwaway zapyflow with three sample receivers. It retries after %s
in place of the real schedule. Ctrl-C stops it and removes its data.

  Dashboard  %s/dashboard
  API key    %s
  Portal     %s

`, retrySchedule, running.URL(), running.APIKey(), portal)

	if o.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.Duration)
		defer cancel()
	}
	if err := publishAndWatch(ctx, running.Service(), progress); ctx.Err() == nil {
		return err
	}
	return nil
}

// setUp makes the sample customer, and returns a link to its portal.
func setUp(ctx context.Context, svc *service.Service, receivers *receivers) (string, error) {
	customer := domain.WorkspaceInput{Name: "Acme Store", OwnerEmail: "owner@acme.example"}
	if _, _, err := svc.PutWorkspace(ctx, auth.Admin(), workspace, customer); err != nil {
		return "", fmt.Errorf("create the sample workspace: %w", err)
	}
	for _, sample := range samples {
		example := fmt.Appendf(nil, sample.data, 1)
		in := domain.EventTypeInput{Name: sample.name, Description: sample.description, Example: example}
		if _, _, err := svc.PutEventType(ctx, auth.Admin(), in); err != nil {
			return "", fmt.Errorf("add the event type %s: %w", sample.name, err)
		}
	}
	if err := receivers.register(ctx, svc); err != nil {
		return "", err
	}
	link, err := svc.CreatePortalLink(ctx, auth.Admin(), workspace, new(int64(24*time.Hour/time.Second)), false, "")
	if err != nil {
		return "", fmt.Errorf("create a portal link: %w", err)
	}
	return link.URL, nil
}

// publishAndWatch publishes samples and reports disables, until something fails or the context ends.
func publishAndWatch(ctx context.Context, svc *service.Service, progress *printer) error {
	const ticksApart = int(publishEvery / watchEvery)
	scope := domain.InWorkspace(workspace)
	reported := map[string]time.Time{}
	for tick := 0; ; tick++ {
		if tick%ticksApart == 0 {
			if err := publishSample(ctx, svc, progress, tick/ticksApart); err != nil {
				return err
			}
		}
		filter := domain.EndpointFilter{Status: domain.Disabled}
		disabled, err := svc.Endpoints(ctx, auth.Admin(), scope, filter, domain.Page{})
		if err != nil {
			return fmt.Errorf("list the disabled endpoints: %w", err)
		}
		for _, endpoint := range disabled.Items {
			if !reported[endpoint.ID].Equal(endpoint.DisabledAt) {
				reported[endpoint.ID] = endpoint.DisabledAt
				progress.print(endpoint.ID, "endpoint disabled (%s); what it misses can be recovered in the portal",
					endpoint.DisabledReason)
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(watchEvery):
		}
	}
}

func publishSample(ctx context.Context, svc *service.Service, progress *printer, n int) error {
	sample := samples[n%len(samples)]
	id := fmt.Sprint("evt_", n+1)
	progress.print("publish", "%s %s", sample.name, id)
	event := domain.Publication{ID: id, Event: sample.name, Data: fmt.Appendf(nil, sample.data, n/len(samples)+1)}
	if _, err := svc.Publish(ctx, auth.Admin(), workspace, event); err != nil {
		return fmt.Errorf("publish a sample event: %w", err)
	}
	return nil
}

type printer struct {
	mu  sync.Mutex
	out io.Writer
}

func (p *printer) print(who, format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	text := domain.Printable(fmt.Sprintf(format, args...), 400)
	fmt.Fprintf(p.out, "%s  %-8s %s\n", time.Now().Format(time.TimeOnly), who, text)
}
