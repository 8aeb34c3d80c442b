package main

import (
	"fmt"
	"strings"

	"github.com/zapyflow/zapyflow/internal/keyring"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
)

// rekey replaces the encryption key as docs/operating.md says, and ends with the old key gone.
// On PostgreSQL the command runs beside the nodes, and on SQLite while the node is stopped.
func (r *run) rekey(int) error {
	oldKey, newKey := r.encryptionKey, keyring.Generate()
	if r.postgres != nil {
		for _, keys := range [][]string{{oldKey, newKey}, {newKey, oldKey}} {
			if err := r.restartWithKeys(keys...); err != nil {
				return err
			}
		}
	} else if err := r.nodes[0].Terminate(); err != nil {
		return fmt.Errorf("stopping the node: %w", err)
	}
	if err := r.command("rekey", newKey, oldKey); err != nil {
		return err
	}
	r.encryptionKey = newKey
	return r.restartWithKeys(newKey)
}

func (r *run) restartWithKeys(keys ...string) error {
	return r.eachNode(func(n *node.Node) error {
		if n.Running() {
			if err := n.Terminate(); err != nil {
				return fmt.Errorf("stopping a node: %w", err)
			}
		}
		// The last value of a variable wins.
		n.Options.Env = append(n.Options.Env, keysVariable(keys...))
		return n.Restart()
	})
}

func keysVariable(keys ...string) string { return "ZAPYFLOW_ENCRYPTION_KEY=" + strings.Join(keys, ",") }
