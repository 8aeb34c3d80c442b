//go:build !unix

package pgtest

import (
	"fmt"
	"os/exec"
)

func command(_, program string, args ...string) *exec.Cmd { return exec.Command(program, args...) }

func handOver(string) error { return fmt.Errorf("a Unix shell is %w", ErrMissing) }
