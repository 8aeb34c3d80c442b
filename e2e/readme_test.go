package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/dnstest"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/program"
)

// The README's steps run as written, except that the build is the shared one and the ports are free ones.
func TestTheREADMEsStepsEndInAVerifiedDelivery(t *testing.T) { onBoth(t, followTheREADME) }

func followTheREADME(t *testing.T, db database) {
	sh := need.Program(t, "sh")
	need.Program(t, "curl")
	const firstDelivery = "(?s)## A first delivery\n.*?```sh\ngo build ./cmd/zapyflow\n" +
		"(export .*?\n)(.*? serve .*?) &\n(.*? listen .*?) &\n(.*?)```"
	steps := regexp.MustCompile(firstDelivery).
		FindStringSubmatch(string(must(os.ReadFile("../README.md"))(t)))
	if steps == nil {
		t.Fatal("the README's first delivery no longer builds, exports, serves and listens, in that order")
	}
	exports := steps[1]
	serve := steps[2]
	listen := steps[3]
	calls := steps[4]
	dir := t.TempDir()
	dns := dnstest.New(t)
	check(t, os.Symlink(must(node.Binary())(t), filepath.Join(dir, "zapyflow")))
	shell := func(script string) *exec.Cmd {
		cmd := exec.Command(sh, "-ec", exports+script)
		cmd.Dir = dir
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "ZAPYFLOW_DNS_SERVER=" + dns.Addr()}
		if db.url != "" {
			cmd.Env = append(cmd.Env, "ZAPYFLOW_DATABASE_URL="+db.url, "ZAPYFLOW_ENCRYPTION_KEY="+node.EncryptionKey)
		}
		return cmd
	}
	start := func(command string) (*program.Running, string) {
		running := program.Start(t, shell("exec "+command+" --listen 127.0.0.1:0"))
		return running, running.Await(t, `istening on http://(\S+)\n`)
	}
	_, server := start(serve)
	listener, receiver := start(listen)

	addresses := regexp.MustCompile(`127\.0\.0\.1:\d+|localhost`).FindAllString(calls, -1)
	equal(t, "the addresses that the steps call", addresses, []string{"127.0.0.1:8080", "127.0.0.1:9000"})
	answers := program.Run(t, shell(strings.NewReplacer(addresses[0], server, addresses[1], receiver).Replace(calls)))
	contains(t, "the answers", answers, `"evt_`)
	equal(t, "the receiver's verdict", listener.Await(t, `order\.created, (.*)\n`), "answered 200, verified")
	if db.url != "" {
		conn, _ := db.open(t)
		equal(t, "events in PostgreSQL", number(t, conn, `SELECT count(*) FROM zapyflow.events`), 1)
	}
}
