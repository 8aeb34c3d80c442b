package main

import (
	"fmt"

	"golang.org/x/sys/unix"
)

const (
	openFiles = unix.RLIMIT_NOFILE
	fileSize  = unix.RLIMIT_FSIZE
)

// exhaust sets a running process's limit on a resource to zero.
func exhaust(resource, pid int) (restore func() error, err error) {
	var usual unix.Rlimit
	if err = unix.Prlimit(pid, resource, nil, &usual); err == nil {
		err = unix.Prlimit(pid, resource, &unix.Rlimit{Max: usual.Max}, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("limit process %d: %w", pid, err)
	}
	return func() error { return unix.Prlimit(pid, resource, &usual, nil) }, nil
}
