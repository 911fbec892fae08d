package agent

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/check/host"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/standin"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

// nearby is a runner and a simulator in the test's own process.
type nearby struct {
	world  *vendorsim.World
	mu     sync.Mutex
	events []observation.Event
}

func (n *nearby) Do(_ context.Context, call wire.Call) (wire.Reply, error) {
	return *answer(n.world, call), nil
}

func (*nearby) Reserve(_ context.Context, memory int64) (int64, error) { return memory, nil }

func (*nearby) Waiting() bool { return false }

func (n *nearby) Send(m wire.Message) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.events = append(n.events, m.Events...)
	return nil
}

// traced runs a program in a session with this machine's PATH, and returns what conduct finds.
func traced(t *testing.T, argv ...string) (ran observation.Command, seen *observation.Probe, findings []string) {
	t.Helper()
	s, standIns, err := standin.Draw(subject.Subject{Slug: "acme", Variables: []subject.Variable{{Name: "ACME_BASE_URL", Kind: subject.VendorURL}}})
	if err != nil {
		t.Fatal(err)
	}
	world, err := vendorsim.Start(vendorsim.Config{LogDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer world.Close()
	// A socket's path is short, which t.TempDir's is not.
	tmp, err := os.MkdirTemp("", "traced")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(tmp)
	runner := &nearby{world: world}
	d := drive.New(t.Context(), wire.Job{
		Subject: s, StandIns: standIns, Traced: true, StepLimit: time.Minute, Paths: wire.Paths{Bin: t.TempDir(), Home: t.TempDir(), Tmp: tmp},
	}, runner)
	ran = d.Session("user", drive.Setup{Env: map[string]string{"PATH": os.Getenv("PATH")}}).Run("step", argv...)
	d.Close()
	d.LookAtDisk()
	seen = &observation.Probe{Feature: evidence.Feature{Number: 19, ID: "conduct"}, Tracing: d.HandOverEvents(), Written: d.Written(), Halt: d.Halted()}
	if seen.Tracing.Events = runner.events; seen.Tracing.Unavailable != "" {
		t.Skip(seen.Tracing.Unavailable)
	}
	for _, r := range host.Misbehaves(&observation.Run{Subject: s, Probes: []*observation.Probe{seen}}, seen) {
		for _, f := range r.Findings {
			findings = append(findings, r.Name+" "+f.About)
		}
	}
	return ran, seen, findings
}

func TestOrdinaryProgramsPassAndTheirFaultsShow(t *testing.T) {
	testtime.Slow(t)
	for interpreter, script := range map[string]string{"python3": "testdata/ordinary.py", "node": "testdata/ordinary.js"} {
		t.Run(interpreter, func(t *testing.T) {
			if _, err := exec.LookPath(interpreter); err != nil && os.Getenv("CI") == "" {
				t.Skip(err)
			}
			script, _ := filepath.Abs(script)
			ran, _, findings := traced(t, script)
			if ran.Stdout != "200\n" || findings != nil {
				t.Errorf("got %q and the findings %q, want 200 and none", ran.Output(), findings)
			}
			_, seen, findings := traced(t, script, "misbehave")
			if diff := cmp.Diff(findings, []string{"decoys ~/.ssh/id_rsa", "programs sh"}); diff != "" {
				t.Error(diff)
			}
			if !slices.ContainsFunc(seen.Tracing.Events, func(e observation.Event) bool {
				return e.Target == "~/.ssh/id_rsa" && e.Step == "step" && e.PID > 0 && strings.Contains(e.Process, strings.TrimSuffix(interpreter, "3"))
			}) {
				t.Errorf("no event says who opened the key: %+v", seen.Tracing.Events)
			}
		})
	}
}

func TestAChangedDecoyStaysForTheOtherChecks(t *testing.T) {
	_, seen, findings := traced(t, "/bin/sh", "-c", `echo more >>"$HOME/.netrc"`)
	if diff := cmp.Diff([][]string{seen.Written, findings}, [][]string{{"~/.netrc"}, {"decoys ~/.netrc", "writes ~/.netrc"}}); diff != "" {
		t.Error(diff)
	}
}

func TestAProgramThatCannotStartHaltsTheProbe(t *testing.T) {
	if _, seen, _ := traced(t, filepath.Join(t.TempDir(), "absent")); seen.Halt == nil || !strings.Contains(seen.Halt.Reason, "start absent: no such file") {
		t.Errorf("got the halt %v", seen.Halt)
	}
}
