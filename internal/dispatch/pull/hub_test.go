package pull

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/dispatch/lease"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/store"
	"github.com/zapyflow/zapyflow/internal/store/sqldb"
)

func newEmptyHub(t *testing.T) *Hub {
	t.Helper()
	ring, ringErr := keyring.Parse([]string{keyring.Generate()})
	db, err := sqldb.OpenSQLite(filepath.Join(t.TempDir(), "zapyflow.db"))
	if err := errors.Join(ringErr, err); err != nil {
		t.Fatal(err)
	}
	data, err := store.Open(t.Context(), db, store.Options{Keyring: ring, Now: time.Now})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { data.Close() })
	return New(Options{Leaser: &lease.Leaser{Store: data}, Clock: time.Now})
}

func TestTokensAreCheckedInTurnAndApartFromPullersWork(t *testing.T) {
	h := newEmptyHub(t)
	// No endpoint exists, so a check that gets its turn refuses the token.
	getsTurn := func(ctx context.Context, endpoint domain.Key) bool {
		_, err := h.Identify(ctx, endpoint.ID("pull_")+"_secret")
		return errors.Is(err, domain.ErrWrongPullToken)
	}
	const noisy, quiet = 1, 2
	for h.tokenChecks.TryTake(fmt.Sprint(noisy), 1) {
	}
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	if getsTurn(impatient, noisy) {
		t.Error("an endpoint got more than its share of the checks")
	}
	if !getsTurn(t.Context(), quiet) {
		t.Error("one endpoint's checks held up another's")
	}

	for madeUp := 100; h.tokenChecks.TryTake(fmt.Sprint(madeUp), 1); madeUp++ {
	}
	if err := h.read(t.Context(), "acme", "looking for deliveries", func(*store.Session) {}); err != nil {
		t.Errorf("tokens of made-up endpoints held up a puller: %v", err)
	}
}
