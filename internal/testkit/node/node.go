// Package node runs the real binary's `serve` on loopback, for tests, the
// benchmark and the fault runner.
package node

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

// The keys that a node gets unless Options.GenerateKeys is set.
const (
	APIKey        = "test-api-key-0123456789"
	EncryptionKey = "dGVzdC1lbmNyeXB0aW9uLWtleS0wMTIzNDU2Nzg5YWI="
)

// Options describe a node. The zero value serves SQLite from a temporary folder.
type Options struct {
	// Args follow `serve`. They win over the address and keys, which are given in the environment.
	Args []string
	// Env holds NAME=value. Nothing is inherited.
	Env []string
	// Dir is the working folder, and so the parent of the default data folder.
	// If empty, a temporary one is made, and removed by Close.
	Dir string
	// GenerateKeys leaves the keys to the node. The caller then sets the client's Key.
	GenerateKeys bool
	// Wrap goes before the binary, such as prlimit with its flags. It must exec the binary.
	Wrap []string
	// Binary replaces the build of this checkout.
	Binary string
	// Logs takes standard error, which Node.Logs then does not keep.
	Logs io.Writer
}

// Node is a `zapyflow serve`. Its client follows it across restarts.
type Node struct {
	*client.Client
	// Options may be changed before a Restart.
	Options Options

	process atomic.Pointer[process]
	logs    Output
	ownDir  string
}

// Start returns once the node listens. If it exits instead, the error holds its output.
func Start(options Options) (n *Node, err error) {
	n = &Node{Client: client.New("", APIKey), Options: options}
	if options.Binary == "" {
		if n.Options.Binary, err = Binary(); err != nil {
			return nil, err
		}
	}
	if options.Dir == "" {
		if n.ownDir, err = os.MkdirTemp("", "zapyflow-node-"); err != nil {
			return nil, fmt.Errorf("make the node's folder: %w", err)
		}
		n.Options.Dir = n.ownDir
	}
	if err := n.Restart(); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

// New starts a node that ends with the test, and shows its logs if the test fails.
func New(t testing.TB, options Options) *Node {
	t.Helper()
	need.Time(t) // to link the binary
	n, err := Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := n.Close(); err != nil {
			t.Error(err)
		}
		if logs := n.Logs(); t.Failed() {
			t.Logf("end of the logs of %s:\n%s", n.URL(), logs[max(0, len(logs)-4000):])
		}
	})
	return n
}

// Restart kills the process if it still runs, and starts another on a new port.
func (n *Node) Restart() error {
	n.Kill()
	o := n.Options
	env := []string{"ZAPYFLOW_LISTEN=127.0.0.1:0"}
	if !o.GenerateKeys {
		env = append(env, "ZAPYFLOW_API_KEY="+APIKey, "ZAPYFLOW_ENCRYPTION_KEY="+EncryptionKey)
	}
	command := slices.Concat(o.Wrap, []string{o.Binary, "serve"}, o.Args)
	p, err := launch(command, append(env, o.Env...), o.Dir, cmp.Or(o.Logs, io.Writer(&n.logs)))
	if err != nil {
		return fmt.Errorf("start %s: %w", command[0], err)
	}
	n.process.Store(p)
	var url string
	wait.Until(wait.Limit, func() bool {
		url = p.announced("zapyflow is")
		return url != "" || !p.running()
	})
	if url == "" {
		n.Kill()
		cause := cmp.Or(p.err, errors.New("exit status 0"))
		return fmt.Errorf("zapyflow did not start: %w\n%s%s", cause, n.Stdout(), n.Logs())
	}
	n.SetURL(url)
	return nil
}

// Kill is `kill -9`. It returns once the process is gone.
func (n *Node) Kill() {
	if p := n.current(); p != nil {
		_ = p.cmd.Process.Kill() // fails only if it has exited
		<-p.exited
	}
}

// Signal sends a signal and returns at once.
func (n *Node) Signal(signal os.Signal) error { return n.current().cmd.Process.Signal(signal) }

// Wait returns once the process has exited, with an error unless its status was 0.
func (n *Node) Wait() error {
	p := n.current()
	if !wait.Until(wait.Limit, func() bool { return !p.running() }) {
		return fmt.Errorf("zapyflow still runs after %s", wait.Limit)
	}
	return p.err
}

// Terminate sends SIGTERM and waits.
func (n *Node) Terminate() error {
	if err := n.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	return n.Wait()
}

// Close kills the node and removes the folder that Start made.
func (n *Node) Close() error {
	n.Kill()
	n.HTTP.CloseIdleConnections()
	return os.RemoveAll(n.ownDir)
}

// Running reports whether the process is alive, frozen or not.
func (n *Node) Running() bool { return n.current().running() }

// PID is that of the latest process.
func (n *Node) PID() int { return n.current().cmd.Process.Pid }

// Stdout is what the latest process has printed.
func (n *Node) Stdout() string { return n.current().stdout.String() }

// Logs is the standard error of every run so far.
func (n *Node) Logs() string { return n.logs.String() }

// PortalURL is the address of --portal-listen, which the node must have been given.
func (n *Node) PortalURL() string { return n.await("The portal is") }

// MetricsURL is the address of --metrics-listen, which the node must have been given.
func (n *Node) MetricsURL() string { return n.await("Metrics are") }

func (n *Node) await(subject string) string {
	p := n.current()
	wait.Until(wait.Limit, func() bool { return p.announced(subject) != "" || !p.running() })
	return p.announced(subject)
}

func (n *Node) current() *process { return n.process.Load() }
