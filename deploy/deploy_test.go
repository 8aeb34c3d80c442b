// Package deploy_test checks what we ship against the real binary.
package deploy_test

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zapyflow/zapyflow/internal/testkit/brokertest"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/node"
	"github.com/zapyflow/zapyflow/internal/testkit/program"
)

const manual = "../docs/operating.md"

// groups returns the first group of each match of pattern.
func groups(text, pattern string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// mentions is groups for a file, which must have some.
func mentions(t *testing.T, path, pattern string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	found := groups(string(text), pattern)
	if len(found) == 0 {
		t.Fatalf("%s has nothing like %s", path, pattern)
	}
	return found
}

func TestAlertRules(t *testing.T) {
	need.Time(t)
	promtool := need.Program(t, "promtool")
	program.Run(t, exec.Command(promtool, "check", "rules", "--lint-fatal", "alerts.yml"))
	program.Run(t, exec.Command(promtool, "test", "rules", "alerts_test.yml"))
}

func TestMetricsMatchTheRulesAndTheManual(t *testing.T) {
	need.Time(t)
	// A source has metrics of its own.
	source := brokertest.New(t, brokertest.StartSQS, nil).Source
	options := node.Options{Args: []string{"--source", source}, Env: []string{"AWS_EC2_METADATA_DISABLED=true"}}
	scrape, err := node.New(t, options).Raw(http.MethodGet, "/metrics", nil)
	if err != nil {
		t.Fatal(err)
	}
	served := string(scrape)
	// A name that ends in "_" stands for every metric that begins with it.
	covers := func(name, metric string) bool {
		return name == metric || strings.HasSuffix(name, "_") && strings.HasPrefix(metric, name)
	}
	metrics := groups(served, `# TYPE (zapyflow_\w+)`)
	for _, path := range []string{"alerts.yml", manual} {
		for _, name := range mentions(t, path, `\b(zapyflow_[a-z][a-z_]+)`) {
			if !slices.ContainsFunc(metrics, func(metric string) bool { return covers(name, metric) }) {
				t.Errorf("%s names %s, which is not served", path, name)
			}
		}
	}
	for _, reasons := range mentions(t, "alerts.yml", `reason=~?"([^"]+)"`) {
		for reason := range strings.SplitSeq(reasons, "|") {
			if !strings.Contains(served, `{reason="`+reason+`"}`) {
				t.Errorf("alerts.yml names the reason %s, which is not served", reason)
			}
		}
	}
	documented := mentions(t, manual, "`(zapyflow_[a-z_]+)")
	for _, metric := range metrics {
		if !slices.ContainsFunc(documented, func(name string) bool { return covers(name, metric) }) {
			t.Errorf("%s is missing from %s", metric, manual)
		}
	}
}

func settingsOfServe(t *testing.T) []string {
	t.Helper()
	need.Time(t)
	binary, err := node.Binary()
	if err != nil {
		t.Fatal(err)
	}
	return groups(program.Run(t, exec.Command(binary, "serve", "--help")), `(ZAPYFLOW_[A-Z_]+)`)
}

// A misspelt variable would be ignored in silence.
func TestEveryVariableIsASetting(t *testing.T) {
	settings := settingsOfServe(t)
	for _, path := range []string{
		"Dockerfile", "compose.yaml", "zapyflow.service", manual, "../docs/upgrading.md", "../docs/kubernetes.md",
		chart + "/values.yaml", chart + "/templates/_helpers.tpl", chart + "/templates/NOTES.txt",
	} {
		for _, name := range mentions(t, path, `(ZAPYFLOW_[A-Z_]+)`) {
			if !slices.Contains(settings, name) {
				t.Errorf("%s sets %s, which serve does not read", path, name)
			}
		}
	}
}
