package publish

import (
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/route"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/queue"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

func TestAPublishIsSentBackBehindAnSQLEventThatFollowsItInItsGroup(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ring, err := keyring.Parse([]string{keyring.Generate()})
	check(err)
	db, err := sqldb.OpenSQLite(filepath.Join(t.TempDir(), "db"))
	check(err)
	data, err := store.Open(t.Context(), db, store.Options{Keyring: ring, Now: time.Now})
	check(err)
	defer data.Close()
	p := New(Options{Store: data, Log: slog.New(slog.DiscardHandler)})

	events := []domain.Event{{Name: "order.paid", Body: []byte("{}")}}
	published, err := p.prepare(t.Context(), request{workspace: domain.OperatorWorkspace, events: events})
	check(err)
	published.plan.Routes = []route.Route{{Endpoint: &domain.Endpoint{Controls: domain.Controls{Ordered: true}}}}
	check(p.awaitOutbox(t.Context(), published))
	drained, err := p.prepare(t.Context(), request{
		workspace: domain.OperatorWorkspace, events: events, outboxKeys: []int64{1},
	})
	check(err)
	check(data.Write(t.Context(), "committing", func(tx *store.Session) error {
		queue.Announce(tx, domain.OperatorEvents{{Name: "order.paid", Body: []byte("{}")}})
		(&publishTx{Publisher: p, tx: tx}).run([]*submission{published, drained}, false)
		return nil
	}))
	if published.accepted != nil || len(drained.accepted) != 1 || drained.accepted[0].Key == 0 {
		t.Errorf("the commit accepted %v from the API and %v from the outbox", published.accepted, drained.accepted)
	}
}
