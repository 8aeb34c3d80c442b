//go:build !linux

package node

import (
	"errors"
	"syscall"
)

func dieWithParent() *syscall.SysProcAttr { return nil }

// Freeze works only on Linux.
func (n *Node) Freeze() error { return errors.ErrUnsupported }

// Resume works only on Linux.
func (n *Node) Resume() error { return errors.ErrUnsupported }
