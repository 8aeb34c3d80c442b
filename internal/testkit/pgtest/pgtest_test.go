package pgtest

import (
	"io"
	"os"
	"testing"
)

func TestServerEndsWithItsParent(t *testing.T) {
	server := New(t)
	// This is all that the keeper sees of its parent's death.
	check(t, server.process.orders.(io.Closer).Close())
	check(t, server.process.keeper.Wait())
	if _, err := os.Stat(server.Dir()); !os.IsNotExist(err) || Exec(server.URL(), "SELECT 1") == nil {
		t.Errorf("the server or its folder is still there (%v)", err)
	}
}
