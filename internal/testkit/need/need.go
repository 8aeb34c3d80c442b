// Package need finds the outside programs that some tests drive.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of the first of the named programs that is installed.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, names[0])
	return ""
}

// Missing skips the test for lack of something. Under `make test`, which
// installs everything, it fails the test instead.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("ZAPYFLOW_TEST_ALL") != "" {
		t.Fatalf("%s is missing, and ZAPYFLOW_TEST_ALL forbids skipping", what)
	}
	t.Skipf("needs %s; `make test` sets it up", what)
}
