// Package proc is the one way this program runs a process: with a time limit,
// bounded output, and an end that takes the whole process tree along.
package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// DefaultOutputLimit is how much of each stream is kept.
const DefaultOutputLimit = 4 << 20

// Spec says what to run. No shell is involved.
type Spec struct {
	Argv []string
	Dir  string
	// Env is the whole environment; nil inherits the caller's.
	Env []string
	// Stdin is the null device when nil.
	Stdin io.Reader
	// Stdout and Stderr, when set, receive the stream in place of Result.
	Stdout, Stderr io.Writer
	// Files become its descriptors from 3 on.
	Files []*os.File
	// Timeout of zero means no limit.
	Timeout time.Duration
	// OutputLimit is the number of final bytes kept of each stream; zero means DefaultOutputLimit.
	OutputLimit int
}

// Result is how a process ended.
type Result struct {
	// ExitCode is the negated signal number when a signal ended the process.
	ExitCode       int
	TimedOut       bool
	Stdout, Stderr []byte
	// Truncated says that the start of a stream was dropped.
	Truncated bool
	Duration  time.Duration
}

// OK reports an exit code of zero within the time limit.
func (r Result) OK() bool { return r.ExitCode == 0 && !r.TimedOut }

// Process is a started process and its descendants.
type Process struct {
	pid    int
	done   chan struct{}
	result Result
}

// Run starts a process and waits for it. A non-zero exit or a timeout is in the
// Result; the error is for a failure to start, or for ctx ending first.
func Run(ctx context.Context, spec Spec) (Result, error) {
	p, err := Start(ctx, spec)
	if err != nil {
		return Result{}, err
	}
	result := p.Wait()
	p.Kill()
	return result, ctx.Err()
}

// Start launches a process in a session of its own. Its tree is killed when
// ctx ends or the time limit passes.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	if len(spec.Argv) == 0 {
		return nil, errors.New("empty command")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	stdout, stderr := NewTail(spec.OutputLimit), NewTail(spec.OutputLimit)
	cmd := exec.Command(spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles, cmd.SysProcAttr = spec.Dir, spec.Env, spec.Files, attributes()
	if spec.Dir != "" {
		// The system's own error would blame the program for a missing folder.
		if _, err := os.Stat(spec.Dir); err != nil {
			return nil, err
		}
	}

	var pipes streams
	started := time.Now()
	err := pipes.connect(cmd, spec.Stdin, orElse(spec.Stdout, stdout), orElse(spec.Stderr, stderr))
	if err == nil {
		err = children.start(cmd)
	}
	pipes.handOver()
	if err != nil {
		pipes.finish()
		return nil, err
	}
	pipes.feed()
	p := &Process{pid: cmd.Process.Pid, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		stopOnCancel := context.AfterFunc(ctx, p.Kill)
		defer stopOnCancel()
		inTime := func() bool { return true }
		if spec.Timeout > 0 {
			inTime = time.AfterFunc(spec.Timeout, p.Kill).Stop
		}
		_ = cmd.Wait() // ProcessState says all that matters
		children.forget(p.pid)
		timedOut := !inTime()
		pipes.finish()
		p.result = Result{
			ExitCode: exitCode(cmd), TimedOut: timedOut, Duration: time.Since(started),
			Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Truncated: stdout.Dropped() || stderr.Dropped(),
		}
	}()
	return p, nil
}

// PID is the id of the process, and of its group and session.
func (p *Process) PID() int { return p.pid }

// Done is closed when the process itself has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait blocks until the process itself has exited.
func (p *Process) Wait() Result {
	<-p.done
	return p.result
}

// Exited waits up to limit and reports whether the process has exited.
func (p *Process) Exited(limit time.Duration) bool {
	select {
	case <-p.done:
		return true
	default:
	}
	select {
	case <-p.done:
		return true
	case <-time.After(limit):
		return false
	}
}

// Stop asks the tree to end, and kills what is left of it after grace.
func (p *Process) Stop(grace time.Duration) Result {
	p.signal(syscall.SIGTERM)
	p.Exited(grace)
	p.Kill()
	return p.Wait()
}

// Kill ends the process, its group and every descendant that can still be traced.
func (p *Process) Kill() { p.signal(syscall.SIGKILL) }

func (p *Process) signal(sig syscall.Signal) {
	// Errors mean that the target is gone already.
	if errors.Is(syscall.Kill(-p.pid, 0), syscall.ESRCH) {
		return
	}
	members := p.Tree()
	_ = syscall.Kill(-p.pid, sig)
	for _, pid := range members {
		_ = syscall.Kill(pid, sig)
	}
}

func exitCode(cmd *exec.Cmd) int {
	if cmd.ProcessState == nil {
		return -1
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

func orElse(w, fallback io.Writer) io.Writer {
	if w != nil {
		return w
	}
	return fallback
}
