package maintenance

import (
	"time"

	"github.com/zapyflow/zapyflow/internal/fair"
)

const (
	retentionRest    = 10
	maxRetentionRest = time.Second
	farBehind        = time.Hour
)

// restFromDeleting is long beside publishes, since nobody waits for retention. It is short again once retention
// is far behind, or else a node that is always busy would fill its disk.
func restFromDeleting(took, behind time.Duration, presence *fair.Presence) time.Duration {
	if behind < farBehind && presence.Anyone(time.Now()) {
		took *= retentionRest
	}
	return min(took, maxRetentionRest)
}
