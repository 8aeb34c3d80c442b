//go:build unix

package config

import "syscall"

// openFileLimit is about the hard limit, to which Go raises the soft one at the start.
func openFileLimit() uint64 {
	const ifUnknown = 1024
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return ifUnknown
	}
	return uint64(limit.Cur) //nolint:unconvert // it is signed on some systems
}
