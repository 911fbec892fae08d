package native

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"msp-verify/internal/proc"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/wire"
)

// agentVariable hands the built agent to a test binary that this one starts.
const agentVariable = "NATIVE_TEST_AGENT_DIR"

var agentDir = os.Getenv(agentVariable)

func TestMain(m *testing.M) {
	if agentDir == "" {
		var err error
		if agentDir, err = buildAgent(); err != nil {
			panic(err)
		}
		defer os.RemoveAll(agentDir)
	}
	m.Run()
}

// buildAgent makes a program of its own, since a -race binary cannot start under the memory limit.
func buildAgent() (string, error) {
	dir, err := os.MkdirTemp("", "agent é ")
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, sandbox.AgentName)
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, "./testdata/agent")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	if err := os.Chmod(program, 0o755); err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o755)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newLayout(t testing.TB, boxes int) sandbox.Layout {
	t.Helper()
	scratch := filepath.Join(t.TempDir(), `scratch é, "x"`)
	folder := func(name string) string {
		path := filepath.Join(scratch, name)
		must(t, os.MkdirAll(path, 0o700))
		must(t, os.Chmod(path, 0o755))
		return path
	}
	layout := sandbox.Layout{Scratch: scratch, AgentDir: agentDir, BinDir: folder("bin"), SidecarDir: folder("sidecar")}
	for i := range boxes {
		layout.BoxDirs = append(layout.BoxDirs, folder(fmt.Sprint("box ", i)))
	}
	return layout
}

func confinedRuntime(t testing.TB) sandbox.Runtime {
	t.Helper()
	r, err := New(t.Context())
	if err != nil {
		t.Skip(err)
	}
	return r
}

var runtimes = map[string]func(testing.TB) sandbox.Runtime{
	"native": confinedRuntime, "unguarded": func(testing.TB) sandbox.Runtime { return Unguarded() },
}

func eachRuntime(t *testing.T, test func(*testing.T, sandbox.Runtime)) {
	for name, newRuntime := range runtimes {
		t.Run(name, func(t *testing.T) { test(t, newRuntime(t)) })
	}
}

func open(t testing.TB, r sandbox.Runtime, layout sandbox.Layout) sandbox.Sandbox {
	t.Helper()
	c, err := r.Open(context.WithoutCancel(t.Context()), layout)
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}

func boxOf(t testing.TB, c sandbox.Sandbox, i int) *sandbox.Box {
	t.Helper()
	box, err := c.Box(t.Context(), i)
	must(t, err)
	return box
}

func ask(t testing.TB, box *sandbox.Box, job wire.Job) wire.Message {
	t.Helper()
	must(t, box.Send(wire.Message{Job: &job}))
	answer, err := box.Receive()
	if err != nil {
		t.Fatalf("the agent went: %v: %s", err, box.Stderr())
	}
	return answer
}

func said(answer wire.Message) string {
	if answer.Result == nil {
		return ""
	}
	return strings.Join(answer.Result.Probe.Notes, "")
}

func command(argv ...string) wire.Job { return wire.Job{Shell: &wire.Shell{Argv: argv}} }

func bash(script string, args ...string) []string {
	return append([]string{"bash", "-c", script, "bash"}, args...)
}

func succeeds(t testing.TB, box *sandbox.Box, argv ...string) string {
	t.Helper()
	answer := ask(t, box, command(argv...))
	if answer.Result.ShellExit != 0 {
		t.Fatalf("%q failed: %s", argv, said(answer))
	}
	return strings.TrimSpace(said(answer))
}

// fails wants the reason too, so that a mistyped attempt cannot pass for a refused one.
func fails(t testing.TB, box *sandbox.Box, reason string, argv ...string) {
	t.Helper()
	answer := ask(t, box, command(argv...))
	if answer.Result.ShellExit == 0 || !strings.Contains(strings.ToLower(said(answer)), reason) {
		t.Errorf("%q gave %d, %q; want a failure with %q", argv, answer.Result.ShellExit, said(answer), reason)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v; want one with %q", err, part)
		}
	}
}

// again is a command that runs this test binary once more.
func again(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), agentVariable+"="+agentDir)
	return cmd
}

func descendants(pid int) []proc.Info {
	var found []proc.Info
	table, family := proc.Table(), map[int]bool{pid: true}
	for before := -1; before < len(found); {
		before = len(found)
		for _, row := range table {
			if family[row.Parent] && !family[row.PID] {
				family[row.PID], found = true, append(found, row)
			}
		}
	}
	return found
}

func living(processes []proc.Info) (pids []int) {
	for _, before := range processes {
		if now, ok := proc.Find(before.PID); ok && now.Started == before.Started {
			pids = append(pids, now.PID)
		}
	}
	return pids
}

func awaitGone(t *testing.T, processes []proc.Info) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); len(living(processes)) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still running: %v", living(processes))
		}
	}
}
