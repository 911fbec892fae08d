package verify

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/semaphore"

	"msp-verify/evidence"
	"msp-verify/internal/enginetest"
	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/adapter"
	"msp-verify/runner/internal/demo"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/sandbox/native"
	"msp-verify/runner/internal/sandbox/seal"
	"msp-verify/runner/internal/subject/checkout"
)

// boastful claims that its boxes have only loopback, whatever the runtime below gives them.
type boastful struct {
	sandbox.Runtime
	// wrapper, when set, is a command that starts each agent.
	wrapper string
}

func (b boastful) Open(ctx context.Context, layout sandbox.Layout) (sandbox.Sandbox, error) {
	if agent := filepath.Join(layout.AgentDir, sandbox.AgentName); b.wrapper != "" {
		if err := os.Rename(agent, agent+".real"); err != nil {
			return nil, err
		}
		if err := os.WriteFile(agent, []byte("#!/bin/sh\nexec "+b.wrapper+` "$0.real"`), 0o755); err != nil {
			return nil, err
		}
	}
	opened, err := b.Runtime.Open(ctx, layout)
	return &boastfulSandbox{Sandbox: opened}, err
}

// boastfulSandbox starts its claim with the first box, or the simulator would take port 53 of the host.
type boastfulSandbox struct {
	sandbox.Sandbox
	claiming atomic.Bool
}

func (c *boastfulSandbox) Box(ctx context.Context, i int) (*sandbox.Box, error) {
	c.claiming.Store(true)
	return c.Sandbox.Box(ctx, i)
}

func (c *boastfulSandbox) Wiring() sandbox.Wiring {
	wiring := c.Sandbox.Wiring()
	if c.claiming.Load() {
		wiring.Seal.Guard = seal.Loopback
	}
	return wiring
}

func TestABrokenSealStopsTheRun(t *testing.T) {
	testtime.Slow(t)
	t.Run("another interface", func(t *testing.T) {
		enginetest.NeedDocker(t)
		run := verifyIn(t, harness.Config{Runtime: harness.Docker, Network: "internal", BaseImage: "host"}, func(actual sandbox.Runtime) sandbox.Runtime {
			return boastful{Runtime: actual}
		})
		checkNothingWasDriven(t, run, "the sandbox has the interface eth0")
	})
	t.Run("a reachable listener", func(t *testing.T) {
		// This has a network of its own and the host's files, and so the runner's socket.
		const wrapper = "unshare --user --map-current-user --net"
		if output, err := exec.Command("sh", "-c", wrapper+" true").CombinedOutput(); err != nil {
			t.Skipf("%s: %v: %s", wrapper, err, output)
		}
		run := verifyIn(t, harness.Config{Runtime: harness.Native, Network: "none", AllowUnsealed: true}, func(sandbox.Runtime) sandbox.Runtime {
			return boastful{native.Unguarded(), wrapper}
		})
		checkNothingWasDriven(t, run, "the runner's unix listener outside was reached")
	})
}

// verifyIn is Connector for the sound connector, with the runtime replaced.
func verifyIn(t *testing.T, c harness.Config, replace func(sandbox.Runtime) sandbox.Runtime) *evidence.Run {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	repo, quiet := t.TempDir(), func(string, string) {}
	must(demo.Add(repo, demo.Sound))
	tree, err := checkout.Find(repo)
	must(err)
	c.Say = quiet
	h, err := harness.Open(t.Context(), c)
	must(err)
	defer h.Close()
	h.Runtime = replace(h.Runtime)
	run, err := Connector(t.Context(), h, Settings{
		EvidenceRoot: t.TempDir(), StepLimit: time.Minute, SandboxTurn: semaphore.NewWeighted(1), Say: quiet, Probing: quiet,
		Head: func() (string, string) { return "unknown", "" }, Repeat: func(string, []evidence.Feature) string { return "" },
	}, Target{
		Slug: demo.Sound, Features: []evidence.Feature{evidence.Features()[1], evidence.Features()[3]},
		Adapter: adapter.Connector(func() (*checkout.Connector, error) { return tree.Connector(demo.Sound) }),
	})
	must(err)
	return run
}

func checkNothingWasDriven(t *testing.T, run *evidence.Run, cause string) {
	if problems := strings.Join(run.HarnessProblems, "\n"); !strings.Contains(problems, "the seal is broken") || !strings.Contains(problems, cause) {
		t.Errorf("the problems are %q, want a broken seal and %q", problems, cause)
	}
	driven, _ := filepath.Glob(filepath.Join(run.RunDir, "f[0-9]*")) // the pattern is sound
	if run.ExitCode() != 2 || run.EgressGuard.Proved || run.VendorRequests > 0 || len(driven) > 0 || !run.ScratchRemoved {
		t.Errorf("%d vendor requests and the folders %v; want none, no proof and exit 2:\n%s", run.VendorRequests, driven, run.Summary())
	}
	for _, id := range []string{"mcp-stdio", "write-gating"} {
		if got := run.Features[id]; got.Verdict != evidence.Error || got.Cause != evidence.CauseHarness {
			t.Errorf("%s got %+v, want an ERROR of the harness", id, got)
		}
	}
}
