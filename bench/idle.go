package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// measureIdle installs a copy of the binary. Linux maps the pages that a linker has just written in far longer runs,
// which would add several MiB that the node never reads.
func measureIdle(m *measurement) {
	folder, err := os.MkdirTemp("", "zapyflow-installed-")
	if !m.ok(err) {
		return
	}
	defer os.RemoveAll(folder)
	installed := filepath.Join(folder, "zapyflow")
	m.ok(exec.Command("install", m.binary, installed).Run())
	m.binary = installed
	for range m.runs {
		in := m.startWith(instanceOptions{noReceiver: true})
		time.Sleep(m.scaledTime(3 * time.Second))
		m.record(figure{name: "Memory, idle", unit: mebibytes, must: atMost(45)}, m.memory(in, resident))
		m.stop(in)
	}
}
