package pgtest

import (
	"errors"
	"io"
	"sync"
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/need"
)

// shared needs no TestMain: its keeper stops it when the test binary exits.
var shared = sync.OnceValues(func() (*Server, error) { return Start(Options{}) })

// Database returns the URL of an empty database, on a server that the test binary's tests share.
// Making and migrating one is slow, so `go test -short` has only SQLite.
func Database(t testing.TB) string {
	t.Helper()
	need.Time(t)
	server, err := shared()
	check(t, err)
	url, err := server.NewDatabase()
	check(t, err)
	t.Cleanup(func() { check(t, Exec(server.URL(), "DROP DATABASE "+databaseName(url)+" WITH (FORCE)")) })
	return url
}

// New starts a server for a test that stops or restarts it.
func New(t testing.TB) *Server {
	t.Helper()
	need.Time(t)
	server, err := Start(Options{})
	return closing(t, server, err)
}

// NewStandby is StartStandby for a test.
func NewStandby(t testing.TB, primary *Server) *Server {
	t.Helper()
	standby, err := StartStandby(primary)
	return closing(t, standby, err)
}

// NewBouncer is StartBouncer for a test.
func NewBouncer(t testing.TB, database string) *Bouncer {
	t.Helper()
	bouncer, err := StartBouncer(database)
	return closing(t, bouncer, err)
}

// NewProxy is StartProxy for a test.
func NewProxy(t testing.TB, database string) *Proxy {
	t.Helper()
	proxy, err := StartProxy(database)
	return closing(t, proxy, err)
}

func closing[T io.Closer](t testing.TB, started T, err error) T {
	t.Helper()
	check(t, err)
	t.Cleanup(func() { check(t, started.Close()) })
	return started
}

func check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrMissing) {
		need.Missing(t, "a program ("+err.Error()+")")
	} else if err != nil {
		t.Fatal(err)
	}
}
