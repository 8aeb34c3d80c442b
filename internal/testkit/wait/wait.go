// Package wait lets a test wait for a condition instead of sleeping.
package wait

import (
	"testing"
	"time"
)

// Limit is generous on purpose: only a broken product should ever reach it.
const Limit = 90 * time.Second

// Until polls done, and reports whether it became true within the limit.
func Until(limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := 2 * time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// For fails the test unless done becomes true. what completes "waiting for".
func For(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !Until(Limit, done) {
		t.Fatalf("gave up waiting for %s", what)
	}
}
