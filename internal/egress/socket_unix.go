//go:build unix

package egress

import (
	"errors"
	"net"
	"syscall"
)

// isSocketQuiet does not wait, since Go's sockets never block.
func isSocketQuiet(socket net.Conn) (quiet bool) {
	system, ok := socket.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := system.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Control(func(descriptor uintptr) {
		var first [1]byte
		_, err := syscall.Read(int(descriptor), first[:])
		quiet = errors.Is(err, syscall.EAGAIN)
	})
	return err == nil && quiet
}
