package maintenance

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/zapyflow/zapyflow/internal/fair"
)

func TestRetentionGivesWayToPublishesUntilItIsFarBehind(t *testing.T) {
	const took = 10 * time.Millisecond
	synctest.Test(t, func(t *testing.T) {
		var quiet, busy fair.Presence
		busy.NoteSmallPublish("acme", time.Now())
		for name, c := range map[string]struct{ got, want time.Duration }{
			"on a quiet node": {restFromDeleting(took, 0, &quiet), took},
			"on a busy one":   {restFromDeleting(took, farBehind-1, &busy), 10 * took},
			"far behind":      {restFromDeleting(took, farBehind, &busy), took},
		} {
			if c.got != c.want {
				t.Errorf("%s it rests %s, want %s", name, c.got, c.want)
			}
		}
	})
}
