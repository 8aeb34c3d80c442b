package publish

import (
	"testing"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/route"
	"github.com/zapyflow/zapyflow/internal/store/queue"
)

func TestOnlyALongBacklogInTheOutboxIsBulk(t *testing.T) {
	for name, c := range map[string]struct {
		events, size int
		want         commitKind
	}{
		"a few seconds of small events":    {shortBacklog, 1000, commitOutbox},
		"a few seconds of middling events": {shortBacklog, 20_000, commitOutbox},
		"one large transaction":            {listRows, 1000, commitBulk},
	} {
		rows := make([]queue.OutboxRow, c.events)
		for i := range rows {
			rows[i] = queue.OutboxRow{Key: int64(i), Size: c.size, Event: domain.Event{Size: c.size}}
		}
		var next int64
		for _, chunk := range chunksOf(rows) {
			if kind := newSubmission(requestOf(chunk), nil, route.Plan{}).kind(); kind != c.want {
				t.Errorf("%s: a chunk of %d is of kind %d, want %d", name, len(chunk), kind, c.want)
			}
			if chunk[0].Key != next {
				t.Errorf("%s: a chunk starts at %d, want %d", name, chunk[0].Key, next)
			}
			next += int64(len(chunk))
		}
		if next != int64(c.events) {
			t.Errorf("%s: the chunks hold %d events, want %d", name, next, c.events)
		}
	}
}
