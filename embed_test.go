package mspverify

import (
	"io/fs"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func goList(t *testing.T, goos string, args ...string) []string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Env = append(cmd.Environ(), "GOOS="+goos)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list %v: %v", args, err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestAgentSourcesHoldAllThatTheAgentImports(t *testing.T) {
	for _, goos := range []string{"linux", "darwin"} {
		for _, path := range goList(t, goos, "-deps", "./cmd/msp-verify-agent") {
			if dir, ours := strings.CutPrefix(path, "msp-verify/"); ours {
				if files, _ := fs.Glob(AgentSources, dir+"/*.go"); len(files) == 0 {
					t.Errorf("embed.go lacks %s, which the agent imports on %s", dir, goos)
				}
			}
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	// These read runs and name features, for the runner and the reports alike.
	readsRuns := regexp.MustCompile(`^msp-verify/internal/(standing|features|attest)(/|$)`)
	forbidden := map[string][]string{
		"msp-verify/runner":                {"msp-verify/cmd"},
		"msp-verify/runner/internal/probe": {"github.com/docker", "msp-verify/runner/internal/check"},
		"msp-verify/runner/internal/check": {
			"github.com/docker", "os/exec", "msp-verify/runner/internal/agent", "msp-verify/runner/internal/probe", "msp-verify/runner/internal/sandbox",
			"msp-verify/runner/internal/subject/press", "msp-verify/runner/internal/subject/checkout",
		},
		"msp-verify/runner/internal/subject": {"msp-verify/runner/internal/sandbox", "msp-verify/runner/internal/check", "msp-verify/runner/internal/probe"},
		"msp-verify/images":                  {"msp-verify/cmd", "msp-verify/runner"},
		"msp-verify/vendorsim":               {"msp-verify/cmd", "msp-verify/runner", "msp-verify/images"},
		"msp-verify/evidence":                {"msp-verify/cmd", "msp-verify/runner", "msp-verify/images", "msp-verify/vendorsim"},
		"msp-verify/internal":                {"msp-verify/cmd", "msp-verify/runner", "msp-verify/images", "msp-verify/vendorsim", "msp-verify/evidence"},
	}
	for _, line := range goList(t, "linux", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...") {
		importer, deps, _ := strings.Cut(line, " ")
		for layer, above := range forbidden {
			for _, prefix := range above {
				if readsRuns.MatchString(importer) && prefix == "msp-verify/evidence" {
					continue
				}
				if strings.HasPrefix(importer, layer) && strings.Contains(" "+deps, " "+prefix) {
					t.Errorf("%s depends on %s", importer, prefix)
				}
			}
		}
	}
}
