//go:build !unix

package egress

import (
	"net"
	"time"
)

// isSocketQuiet has to wait a moment, since a read whose deadline has passed is not even tried.
func isSocketQuiet(socket net.Conn) bool {
	return readsNothing(socket, time.Now().Add(time.Millisecond))
}
