package node

import "syscall"

func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// Freeze stops the process where it stands, as a long pause of its machine would.
func (n *Node) Freeze() error { return n.current().cmd.Process.Signal(syscall.SIGSTOP) }

// Resume lets a frozen process go on.
func (n *Node) Resume() error { return n.current().cmd.Process.Signal(syscall.SIGCONT) }
