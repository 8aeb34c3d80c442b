// Package maintenance does the background work: fan-outs, skipping after a disable, recovery, deletion, erasure,
// retention, warnings and mail.
//
// Each task goes a short transaction at a time and keeps its progress in the database,
// so it survives a restart and any node may take it further.
package maintenance

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zapyflow/zapyflow/internal/activity"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/periodic"
	"github.com/zapyflow/zapyflow/internal/store"
)

// Options are the parts and settings of a Runner.
type Options struct {
	Store  *store.Store
	Totals *activity.Totals
	Guard  Guard
	// Mailer is nil when there is no mail server.
	Mailer Mailer
	// Retention is 0 to keep history for ever.
	Retention time.Duration
	// AuditRetention is 0 to keep the audit log for ever.
	AuditRetention time.Duration
	// WarnAfter is 0 to warn of no endpoint.
	WarnAfter time.Duration
	// MailLease is how long a crashed node keeps a notice, and MailStopGrace how long a stopping one
	// waits for the mail server. Both have a default.
	MailLease, MailStopGrace time.Duration
	// OnQueued, unless nil, hears of lanes that have been given deliveries.
	OnQueued func([]domain.Lane)
	Log      *slog.Logger
}

// Runner needs Run. Each of its steps reports whether calling it again at once would do more.
type Runner struct {
	Options
	// wakeUps has a signal for each task that a change of settings can give work to.
	wakeUps []periodic.Signal
	tasks   []*periodic.Task
	senders *senders
	// turns holds the *turns of each kind of job, by what it does.
	turns sync.Map
	// runsFilled spares the database the question, once search covers all history.
	runsFilled atomic.Bool
	// logIsClean is false while SQLite's log may hold what has been overwritten, as it may after a crash.
	logIsClean atomic.Bool
	sweep      operatorSweep
	expiries   []*expiry
	sealer     *sealer
	wipe       wantedWipe
}

// New returns a Runner.
func New(options Options) *Runner {
	options.Store = options.Store.InBackground()
	r := &Runner{Options: options}
	r.MailLease = cmp.Or(r.MailLease, defaultMailLease)
	r.MailStopGrace = cmp.Or(r.MailStopGrace, defaultMailStopGrace)
	r.senders = newSenders(r)
	r.expiries = r.newExpiries()
	r.sealer = newSealer(r)
	r.onDemand("fan events out", r.FanOut)
	r.onDemand("skip what disabled endpoints had queued", r.SkipDisabledBacklog).Rest = noRest
	r.onDemand("skip what workspaces in shadow had queued", r.SkipShadowBacklog)
	r.onDemand("recover missed events", r.Recover).Rest = noRest
	r.onDemand("recover across workspaces", r.RecoverInBulk)
	r.onDemand("remove deleted workspaces", r.PurgeDeletedWorkspaces)
	r.onDemand("erase events", r.Erase)
	r.senders.done = r.onDemand("send mail", r.senders.step).Wake
	r.every(time.Second, "seal earlier history", r.SealHistory)
	r.every(time.Second, "warn of failing endpoints", r.WarnOfFailing)
	r.every(5*time.Second, "warn of expiring certificates", r.WarnOfExpiringCertificates)
	old := &retention{Runner: r}
	r.every(time.Second, "delete old history", old.step).Rest = old.rest
	r.every(auditPassEvery(options.AuditRetention), "delete old audit entries", r.DeleteOldAuditEntries)
	r.every(time.Second, "apply workspaces' own retention", r.ApplyOwnRetention).Rest = r.ownRetentionRest
	r.every(time.Second, "empty SQLite's log", periodic.SingleStep(r.EmptyLog))
	r.every(time.Second, "wipe unused space in SQLite's file", periodic.SingleStep(r.wipeSlowly))
	r.every(time.Second, "note old history for search", r.FillRuns)
	r.every(2*time.Second, "skip what nobody has pulled", r.SkipUnpulled)
	r.every(5*time.Second, "save the charts' counts", periodic.SingleStep(options.Totals.Save))
	if r.Store.IsRemote() {
		r.every(store.TransactionLook, "look for old transactions", periodic.SingleStep(r.Store.OldestTransaction.Look))
	}
	return r
}

type stepFunc func(context.Context) (more bool, err error)

func (r *Runner) every(interval time.Duration, doing string, step stepFunc) *periodic.Task {
	task := &periodic.Task{Doing: doing, Every: interval, AtLatest: 4 * interval, Step: step}
	r.tasks = append(r.tasks, task)
	return task
}

func (r *Runner) onDemand(doing string, step stepFunc) *periodic.Task {
	task := r.every(500*time.Millisecond, doing, step)
	task.Wake = periodic.NewSignal()
	r.wakeUps = append(r.wakeUps, task.Wake)
	return task
}

// noRest is for work that a customer waits for. As bulk it still gives way to small publishes.
func noRest(time.Duration) time.Duration { return 0 }

// Wake is a hint that there is new work.
func (r *Runner) Wake() {
	for _, wake := range r.wakeUps {
		wake.Send()
	}
}

// Run works until ctx ends.
func (r *Runner) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	for _, task := range r.tasks {
		tasks.Go(func() { task.Run(ctx, r.Log) })
	}
	tasks.Wait()
	r.senders.running.Wait()
}
