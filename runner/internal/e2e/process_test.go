//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/procfs"

	"msp-verify/evidence"
	"msp-verify/internal/proc"
)

// process is a running msp-verify.
type process struct {
	*workspace
	cmd            *exec.Cmd
	stdout, stderr *proc.Tail
	// mark is in the id of each of its runs, and in no other's.
	mark   string
	exited chan struct{}
}

func (w *workspace) start(args ...string) *process {
	w.t.Helper()
	return w.launch(w.command(args...))
}

func (w *workspace) launch(cmd *exec.Cmd) *process {
	w.t.Helper()
	p := &process{workspace: w, cmd: cmd, stdout: proc.NewTail(4 << 20), stderr: proc.NewTail(4 << 20), exited: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout, cmd.Stderr = p.stdout, p.stderr
	}
	must(w.t, cmd.Start())
	self, err := procfs.NewProc(cmd.Process.Pid)
	must(w.t, err)
	stat, err := self.Stat()
	must(w.t, err)
	p.mark = fmt.Sprintf("-%d-%d-", cmd.Process.Pid, stat.Starttime)
	go func() {
		_ = cmd.Wait() // the exit code is in ProcessState
		close(p.exited)
	}()
	w.t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // after a failure it may still run
		if !within(time.Minute, p.done) {
			_ = cmd.Process.Kill()
		}
	})
	return p
}

func (w *workspace) run(args ...string) *result {
	w.t.Helper()
	return w.start(args...).finish()
}

func (p *process) done() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) output() string { return string(p.stdout.Bytes()) + string(p.stderr.Bytes()) }

func (p *process) await(what string, seen func() bool) {
	p.t.Helper()
	// What was seen once may be over at a second look.
	var was bool
	if within(patience, func() bool { was = seen(); return was || p.done() }); !was && !seen() {
		p.t.Fatalf("waited in vain for %s:\n%s", what, p.output())
	}
}

func (p *process) awaitOutput(text string) {
	p.t.Helper()
	p.await(fmt.Sprintf("the output %q", text), func() bool { return strings.Contains(p.output(), text) })
}

// signal goes to the whole process group, as a terminal's does.
func (p *process) signal(sig syscall.Signal) {
	p.t.Helper()
	must(p.t, syscall.Kill(-p.cmd.Process.Pid, sig))
}

// scratch is the folder of its one run.
func (p *process) scratch() string {
	p.t.Helper()
	return only(p.t, filepath.Join(p.tmp, "*"+p.mark+"*"))
}

// runDir is the evidence folder of its one run.
func (p *process) runDir() string {
	p.t.Helper()
	return only(p.t, filepath.Join(p.evidenceRoot(), "*", fmt.Sprint("*-", p.cmd.Process.Pid)))
}

func only(t testing.TB, pattern string) string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) != 1 {
		t.Fatalf("%s matches %q, want exactly one (%v)", pattern, paths, err)
	}
	return paths[0]
}

// resume lets a paused connector go on.
func (p *process) resume() *process {
	p.t.Helper()
	write(p.t, filepath.Join(p.scratch(), "bin", "resume"), "")
	return p
}

// result is a process that has exited.
type result struct{ *process }

func (p *process) wait() *result {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		_ = p.cmd.Process.Signal(syscall.SIGQUIT) // it then prints where it waits
		within(time.Minute, p.done)
		p.t.Fatalf("%q did not end:\n%s", p.cmd.Args, p.output())
	}
	return &result{p}
}

// finish is wait for a process that must leave nothing behind, as every one must that was not killed.
func (p *process) finish() *result {
	p.t.Helper()
	r := p.wait()
	p.leftNothing()
	return r
}

func (r *result) exits(code int, saying ...string) *result {
	r.t.Helper()
	if got := r.cmd.ProcessState.ExitCode(); got != code {
		r.t.Fatalf("%q: %v, want exit status %d\n%s", r.cmd.Args[1:], r.cmd.ProcessState, code, r.output())
	}
	mentions(r.t, r.output(), saying...)
	return r
}

func (r *result) decode(v any) {
	r.t.Helper()
	if err := json.Unmarshal(r.stdout.Bytes(), v); err != nil {
		r.t.Fatalf("stdout is not JSON: %v\n%s", err, r.output())
	}
}

func (r *result) runs() (runs []*evidence.Run) {
	r.t.Helper()
	r.decode(&runs)
	return runs
}

// verdicts checks a single run against words such as "install=PASS", in the features' order.
func (r *result) verdicts(want string) *evidence.Run {
	r.t.Helper()
	runs := r.runs()
	if len(runs) != 1 || verdictsOf(runs[0]) != want {
		r.t.Fatalf("want one run with %s:\n%s", want, r.output())
	}
	return runs[0]
}

func verdictsOf(run *evidence.Run) string {
	var words []string
	for _, feature := range evidence.Features() {
		if result, ran := run.Features[feature.ID]; ran {
			words = append(words, feature.ID+"="+string(result.Verdict))
		}
	}
	return strings.Join(words, " ")
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("%s (-got +want):\n%s", what, diff)
	}
}

func intact(t testing.TB, runDir string) {
	t.Helper()
	if damage, err := evidence.VerifySeal(runDir); err != nil || len(damage) > 0 {
		t.Errorf("%s is not intact: %v %v", runDir, damage, err)
	}
}
