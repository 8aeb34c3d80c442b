package pull

import (
	"context"
	"slices"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/fair"
)

// groupSize bounds the small claims that share a transaction. Acknowledgements may bring as many rows as they could.
const groupSize = 32

type wantedClaim struct {
	claim *lease.Claim
	fits  func(size int) bool
	err   error
}

// runClaims is never cut short: a claim that was might still commit, and leave leases behind.
func runClaims(leaser *lease.Leaser, group []*wantedClaim) {
	claims := make([]*lease.Claim, len(group))
	for i, wanted := range group {
		claims[i] = wanted.claim
	}
	err := leaser.Claim(context.Background(), claims, func(claim *lease.Claim, _ domain.Key, size int) bool {
		return group[slices.Index(claims, claim)].fits(size)
	})
	if err == nil {
		leaser.LoadEvents(context.Background(), claims)
	}
	for _, wanted := range group {
		wanted.err = err
	}
}

func admitClaim(group []*wantedClaim, next *wantedClaim) fair.Answer {
	isSameLane := func(other *wantedClaim) bool { return other.claim.Lane == next.claim.Lane }
	switch {
	case len(group) == groupSize:
		return fair.Stop
	case slices.ContainsFunc(group, isSameLane):
		return fair.Passed
	}
	return fair.Served
}

type acknowledgement struct {
	results []*domain.Result
	// ended counts the results that were recorded.
	ended int
	err   error
}

func (h *Hub) recordAcknowledgements(leaser *lease.Leaser, group []*acknowledgement) {
	var results []*domain.Result
	owners := map[*domain.Result]*acknowledgement{}
	for _, ack := range group {
		results = append(results, ack.results...)
		for _, result := range ack.results {
			owners[result] = ack
		}
	}
	recorded, err := leaser.Record(context.Background(), results)
	h.report(context.Background(), recorded)
	for _, result := range recorded.Attempted {
		owners[result].ended++
	}
	for _, ack := range group {
		ack.err = err
	}
}

func admitAcknowledgement(group []*acknowledgement, next *acknowledgement) fair.Answer {
	rows := len(next.results)
	for _, ack := range group {
		rows += len(ack.results)
	}
	if rows > groupSize*smallRows {
		return fair.Stop
	}
	return fair.Served
}
