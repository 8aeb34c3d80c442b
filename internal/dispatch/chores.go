package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store"
)

func (d *Dispatcher) chores() []chore {
	return []chore{
		{"survey the queue", 250 * time.Millisecond, time.Second, d.surveyNow, d.survey},
		// A longer pause would only make the next drain larger, and its events late.
		{"drain the outbox", 200 * time.Millisecond, 200 * time.Millisecond, nil, once(d.DrainOutbox)},
		{"skip, recover and delete", 500 * time.Millisecond, 2 * time.Second, d.choresNow, d.catchUp},
		{"send mail", time.Second, 4 * time.Second, d.mailNow, d.sendNotice},
		{"delete old history", time.Second, 4 * time.Second, nil, (&retention{Dispatcher: d}).step},
		{"save the charts' counts", 5 * time.Second, 20 * time.Second, nil, once(d.Store.FlushActivity)},
		{"forget idle lanes", time.Minute, time.Minute, nil, once(func(context.Context) error {
			d.lanes.forgetIdle(time.Now())
			return nil
		})},
	}
}

func once(step func(context.Context) error) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) { return false, step(ctx) }
}

// survey finds due retries, other nodes' backlog and abandoned leases. Wake-ups are hints; this is the guarantee.
func (d *Dispatcher) survey(ctx context.Context) (more bool, err error) {
	survey, err := d.Store.Survey(ctx)
	if len(survey.Due) > 0 {
		handover{d}.Wake(survey.Due)
	}
	// The leases may be our own, with results that only wait to be written.
	if len(survey.Abandoned) > 0 && d.takesWork() {
		err = d.Store.Reclaim(ctx, survey.Abandoned)
	}
	return false, err
}

func (d *Dispatcher) catchUp(ctx context.Context) (more bool, err error) {
	settling, settleErr := d.Store.Settle(ctx)
	recovering, recoverErr := d.Store.Recover(ctx)
	purging, purgeErr := d.Store.Purge(ctx)
	return settling || recovering || purging, errors.Join(settleErr, recoverErr, purgeErr)
}

// sendNotice finishes even while the node stops, or the owner would be mailed twice.
func (d *Dispatcher) sendNotice(ctx context.Context) (more bool, err error) {
	notice, found, err := d.Store.LeaseNotice(ctx)
	if !found {
		return false, err
	}
	ctx = context.WithoutCancel(ctx)
	switch owner := notice.Workspace; {
	case owner.ID == "":
		// The workspace has been deleted.
	case d.Mailer == nil || owner.OwnerEmail == "":
		d.Log.Warn("the owner was not mailed about a disabled endpoint: that needs --smtp-url and the workspace's owner_email",
			"workspace", owner.ID, "endpoint", notice.EndpointID, "reason", notice.Reason)
	default:
		sending, cancel := context.WithTimeout(ctx, store.NoticeTimeout)
		defer cancel()
		err = d.Mailer.Send(sending, notice.Notice)
	}
	// The same goes for a database that is briefly away.
	finishErr := d.Store.FinishNotice(ctx, notice, err == nil)
	for giveUpAt := time.Now().Add(lastChance); finishErr != nil && err == nil && time.Now().Before(giveUpAt); {
		time.Sleep(retryPause)
		finishErr = d.Store.FinishNotice(ctx, notice, true)
	}
	return true, errors.Join(err, finishErr)
}

// retention makes a pass over the old events, a chunk at a step, and then tidies.
type retention struct {
	*Dispatcher
	after    domain.Key
	tidying  bool
	nextPass time.Time
}

func (r *retention) step(ctx context.Context) (more bool, err error) {
	now := r.Now()
	if now.Before(r.nextPass) {
		return false, nil
	}
	if r.Retention > 0 && !r.tidying {
		r.after, err = r.Store.Expire(ctx, now.Add(-r.Retention), r.after)
		r.tidying = r.after == 0
		return true, err
	}
	if r.tidying, err = r.Store.Tidy(ctx); !r.tidying && err == nil {
		r.nextPass = now.Add(time.Minute)
		if r.Retention > 0 {
			r.nextPass = now.Add(min(r.Retention/10, time.Minute))
		}
	}
	return r.tidying, err
}
