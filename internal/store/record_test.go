package store

import (
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

func TestPublishClaimRecordRead(t *testing.T) {
	everywhere(t, func(n *node) {
		lane := n.put("main", plain)
		published := n.publish("a", "b")
		equal(n, "due lanes", try(n.Survey(ctx)).must(n).Due, []Lane{lane})
		jobs := n.expect(lane, "a b")
		equal(n, "the job's event", jobs[0].Event, published[0])
		n.expect(lane, "")

		n.answer(200, jobs[0])
		n.answer(500, jobs[1])
		n.logged("a:succeeded b:pending")
		n.advance(time.Minute)
		n.answer(410, n.expect(lane, "b")...)
		n.catchUp()
		n.logged("a:succeeded b:failed")
		equal(n, "statuses", each(n.delivery(jobs[1]).Attempts, func(a domain.Attempt) int { return a.StatusCode }), []int{500, 410})
		equal(n, "operator events", len(n.operatorEvents("")), 2)
	})
}
