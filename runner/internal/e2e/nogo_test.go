//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"msp-verify/internal/digest"
	"msp-verify/runner/internal/demo"
)

// buildWithoutCgo builds a program of this module that only its owner may read.
func buildWithoutCgo(t *testing.T, output, pkg string, flags ...string) {
	t.Helper()
	build := exec.Command("go", append(append([]string{"build", "-buildvcs=false", "-trimpath", "-o", output}, flags...), pkg)...)
	build.Dir, build.Env = moduleRoot, append(os.Environ(), "CGO_ENABLED=0")
	if text, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", pkg, err, text)
	}
	must(t, os.Chmod(output, 0o700))
}

// as runs another build in the place of the usual one.
func (w *workspace) as(other string) *workspace {
	return w.under("/bin/sh", "-c", `shift; exec "$0" "$@"`, other)
}

// withoutGo has an empty cache, and every other program of PATH, of which the sandbox image is made.
func (w *workspace) withoutGo() *workspace {
	bin := w.t.TempDir()
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir) // PATH may name folders that are not there
		for _, entry := range entries {
			if entry.Name() != "go" {
				_ = os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(bin, entry.Name())) // the first of a name wins
			}
		}
	}
	return w.withOwnCache().with("PATH=" + bin)
}

func TestAStaticBuildIsItsOwnAgent(t *testing.T) {
	static := filepath.Join(t.TempDir(), "msp-verify")
	buildWithoutCgo(t, static, "./cmd/msp-verify", "-ldflags=-s -w")
	eachSandbox(t, func(_ *testing.T, w *workspace) {
		w = w.as(static)
		bare := w.withoutGo()
		bare.repo = w.dir
		bare.run(bare.sandboxed("doctor")...).exits(0, "proved: ")
		bare.run("cache", "prune", "--all").exits(0)

		// Conduct passes only if the program also serves as the tracer's shim.
		w.verify("--slug", demo.Sound, "--features", "mcp-stdio,conduct").exits(0).verdicts("mcp-stdio=PASS conduct=PASS")
	})
}

func TestAReleasedAgentIsFoundThroughALink(t *testing.T) {
	w := quickWorkspace(t)
	w.repo = w.dir
	dir, platform := t.TempDir(), "linux-"+runtime.GOARCH
	agent := filepath.Join(dir, "msp-verify-agent-"+platform)
	buildWithoutCgo(t, agent, "./cmd/msp-verify-agent", "-ldflags=-s -w")
	sum, err := digest.File(agent)
	must(t, err)
	// Linked so, the program is dynamic as it is with cgo, and cannot serve itself.
	buildWithoutCgo(t, filepath.Join(dir, "msp-verify"), "./cmd/msp-verify",
		"-ldflags=-s -w -buildmode=pie -X msp-verify/runner/internal/build.releasedAgents="+platform+":"+sum)
	link := filepath.Join(w.dir, "linked")
	must(t, os.Symlink(filepath.Join(dir, "msp-verify"), link))
	w = w.as(link).withoutGo()
	w.run(w.sandboxed("doctor")...).exits(0, "proved: ")

	write(t, agent, "of another version")
	w.doctorFails("seal", "not released with this msp-verify", "--runtime", "native")
	must(t, os.Remove(agent))
	w.doctorFails("seal", "CGO_ENABLED=0", "--runtime", "native")
}
