package store

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

// faultDelay keeps a delivery that we could not send from being tried in a tight loop.
const faultDelay = time.Second

// Result is what became of a job. If the job has a Fault, there was no attempt.
type Result struct {
	Job     Job
	Attempt domain.Attempt
}

// Recorded is what a batch of results changed.
type Recorded struct {
	// Failed holds the results that ended their delivery in failure.
	Failed []*Result
	// Disabled holds the endpoints that the results switched off.
	Disabled []domain.Endpoint
}

// recording is one transaction's work on a batch of results.
type recording struct {
	Recorded
	store  *Store
	tx     *sqldb.Session
	now    time.Time
	locked map[domain.Key]*lockedEndpoint
	// counted holds the health of the endpoints whose health changed.
	counted map[domain.Key]*domain.Health

	applied           []*Result
	attempts, waiting sqldb.Batch
	retried           []domain.Key
	ended             endings
	news              operatorNews
}

// Record writes results, in their order. One whose lease has passed to another
// holder changes nothing, so it is safe to record a batch twice.
func (s *Store) Record(ctx context.Context, results []*Result) (Recorded, error) {
	r, err := transact(ctx, s, func(tx *sqldb.Session) (*recording, error) {
		r := &recording{store: s, tx: tx, now: s.options.Now(), counted: map[domain.Key]*domain.Health{}}
		leases := r.lock(results)
		for _, result := range results {
			if leases[result.Job.Delivery] == result.Job.lease {
				delete(leases, result.Job.Delivery)
				r.apply(result)
			}
		}
		r.write()
		return r, nil
	})
	if err != nil {
		return Recorded{}, err
	}
	s.activity.add(r.applied)
	return r.Recorded, nil
}

// lock returns the present lease of each delivery. A plain success locks its endpoint only to reset a counter.
func (r *recording) lock(results []*Result) map[domain.Key]domain.Key {
	deliveries := make([]domain.Key, len(results))
	var troubled, calm []domain.Key
	for i, result := range results {
		deliveries[i] = result.Job.Delivery
		if result.Attempt.Reason == domain.ReasonSuccess && result.Job.chain == "" {
			calm = append(calm, result.Job.Endpoint.Key)
		} else {
			troubled = append(troubled, result.Job.Endpoint.Key)
		}
	}
	r.locked = lockEndpoints(r.tx, troubled, calm)
	leases := make(map[domain.Key]domain.Key, len(results))
	for row := range r.tx.Query(`SELECT key, lease FROM zapyflow.queue WHERE key = ANY($1) ORDER BY key FOR UPDATE`, deliveries) {
		var delivery, lease domain.Key
		row.Scan(&delivery, &lease)
		leases[delivery] = lease
	}
	return leases
}

func (r *recording) apply(result *Result) {
	job, attempt := &result.Job, &result.Attempt
	if job.Fault != nil {
		r.waiting.Add(job.Delivery, r.now.Add(faultDelay), job.Attempt-1)
		return
	}
	r.applied = append(r.applied, result)
	r.attempts.Add(job.Delivery, attempt.Number, attempt.StartedAt, attempt.Duration, attempt.StatusCode, attempt.Reason,
		domain.Printable(attempt.Detail, domain.MaxURLLength), attempt.Excerpt)

	endpoint := r.locked[job.Endpoint.Key]
	status, next := r.store.options.Schedule.Next(*attempt, rand.Float64())
	if status == domain.Pending && (endpoint == nil || job.epoch < endpoint.Epoch) {
		status = domain.Skipped
	}
	if status == domain.Pending {
		r.waiting.Add(job.Delivery, next, attempt.Number)
		r.retried = append(r.retried, job.Delivery)
		return
	}
	r.ended.add(job.Delivery, status, chain{job.Endpoint.Key, job.chain})
	if status == domain.Failed {
		r.Failed = append(r.Failed, result)
		r.news.add(domain.EventDeliveryFailed, domain.OperatorData{
			Workspace: job.Endpoint.WorkspaceID, EndpointID: job.Endpoint.ID, DeliveryID: job.Delivery.ID(domain.DeliveryPrefix),
			EventID: job.Event.ID, Event: job.Event.Name, Reason: string(attempt.Reason), StatusCode: attempt.StatusCode, AttemptCount: attempt.Number,
		})
	}
	if status != domain.Skipped && endpoint != nil {
		r.count(result, &endpoint.Health)
	}
}

func (r *recording) count(result *Result, health *domain.Health) {
	endpoint, before := *result.Job.Endpoint, *health
	reason := health.Count(endpoint.Generation, result.Attempt.Reason, r.store.options.DisableAfter)
	if reason != "" && endpoint.WorkspaceID != domain.OperatorWorkspace && health.Disable(reason, r.now) {
		endpoint.Health = *health
		r.Disabled = append(r.Disabled, endpoint)
		r.store.queueNotice(r.tx, &endpoint, result.Attempt)
	}
	if *health != before {
		r.counted[endpoint.Key] = health
	}
}

func (r *recording) write() {
	tx := r.tx
	tx.ExecEach(`INSERT INTO zapyflow.attempts (delivery_key, number, started_at, duration, status_code, reason, detail, excerpt)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, r.attempts)
	tx.ExecEach(`UPDATE zapyflow.queue SET stage = 0, lease = 0, due_at = $2, attempts = $3 WHERE key = $1`, r.waiting)
	if len(r.retried) > 0 {
		tx.Exec(`UPDATE zapyflow.deliveries SET attempt_count = attempt_count + 1, updated_at = $2 WHERE key = ANY($1)`, r.retried, r.now)
	}
	r.ended.write(tx, 1, r.now)
	r.news.write(tx)
	for key, health := range r.counted {
		saveHealth(tx, key, *health)
	}
	for i := range r.Disabled {
		afterDisable(tx, &r.Disabled[i])
	}
	if len(r.Disabled) > 0 {
		configChanged(tx)
	}
}
