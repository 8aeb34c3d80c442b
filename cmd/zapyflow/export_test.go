package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/client"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
)

func TestExport(t *testing.T) {
	need.Time(t)
	server := node.New(t, node.Options{})
	t.Setenv("ZAPYFLOW_URL", server.URL())
	t.Setenv("ZAPYFLOW_API_KEY", node.APIKey)
	t.Setenv("ZAPYFLOW_WORKSPACE", "acme")
	must(t, server.Workspace("acme").Put(client.Owner{}))
	zapyflow(t, numbered(1100), "publish").expect(t, exitOK)

	folder := t.TempDir()
	file := filepath.Join(folder, "acme.jsonl")
	zapyflow(t, "", "export", file).expect(t, exitOK, "exported...", "Exported 0 endpoints, 1100 events and 0 attempts")
	written, err := os.ReadFile(file)
	must(t, err)
	lines := strings.Split(strings.TrimSpace(string(written)), "\n")
	if len(lines) != 1102 || !strings.Contains(lines[1100], `\"data\":1100}`) {
		t.Fatalf("the file has %d lines, and ends with %s", len(lines), lines[len(lines)-2:])
	}
	zapyflow(t, "", "export").expect(t, exitOK, lines[1101])
	zapyflow(t, "", "export", file).expect(t, exitFailed, "exists already")
	zapyflow(t, "", "export", "--workspace=unknown").expect(t, exitFailed, "404", "no workspace")

	cutShort := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, lines[0])
	}))
	defer cutShort.Close()
	zapyflow(t, "", "export", "--url", cutShort.URL, filepath.Join(folder, "part")).expect(t, exitFailed, "broke off")
	if left, _ := os.ReadDir(folder); len(left) != 1 {
		t.Errorf("a part was left behind: %v", left)
	}
}
