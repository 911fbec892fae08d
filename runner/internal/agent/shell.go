package agent

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/creack/pty"

	"msp-verify/internal/proc"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/wire"
)

const (
	// shellFailed is what a shell itself exits with for a command that it cannot run.
	shellFailed = 127
	// screenGrace is for the terminal's last output, once the shell has exited.
	screenGrace = time.Second
)

// screen sends output to the user.
type screen struct {
	conn  *wire.Conn
	error bool
	// before puts a request ahead of the output that it led to.
	before func()
}

func (s screen) Write(p []byte) (int, error) {
	s.before()
	return len(p), s.conn.Send(wire.Message{Screen: &wire.Screen{Data: p, Error: s.error}})
}

// shell runs the user's command, or bash, in a session like any probe's, and returns its exit code.
func (w *worker) shell(ctx context.Context) int {
	d := drive.New(ctx, w.job, w)
	s := d.Session("shell", drive.Setup{})
	var requests *follower
	if w.job.Shell.Followed {
		requests = &follower{worker: w, session: s.Ports.ID}
	}
	// The last look comes after Close, which waits for what the processes have sent.
	defer requests.follow(ctx)()
	defer d.Close()
	stdout := screen{conn: w.conn, before: func() { requests.catchUp(ctx) }}
	stderr := screen{conn: w.conn, before: stdout.before, error: true}
	s.Env["PS1"], s.Env["TERM"] = d.Subject.Slug+`:\w\$ `, "xterm"
	spec := proc.Spec{Argv: []string{"/bin/bash", "--norc", "--noprofile"}, Dir: s.Home}
	argv := w.job.Shell.Argv
	if d.Subject.Standalone() {
		spec.Dir, s.Env["MCP_SERVER"] = s.Work, term.Command(s.ServerCommand()...)
		if _, err := os.Stat(spec.Argv[0]); err != nil {
			spec.Argv = []string{"/bin/sh"} // an image may have only that, or none
		}
		if _, err := os.Stat(spec.Argv[0]); err != nil && len(argv) == 0 && !w.job.Shell.Server {
			fmt.Fprintln(stderr, "msp-verify: the image has no shell; give a command after --, such as", s.Env["MCP_SERVER"])
			return shellFailed
		}
	}
	switch {
	case w.job.Shell.Server:
		spec.Argv = s.ServerCommand()
	case len(argv) > 0 && d.Subject.Standalone():
		spec.Argv = append([]string{s.Program(argv[0])}, argv[1:]...)
	case len(argv) > 0:
		// Bash finds the command on the session's PATH, and not on ours.
		spec.Argv = append(spec.Argv, append([]string{"-c", `exec "$@"`, filepath.Base(argv[0])}, argv...)...)
	}
	spec.Env, spec.Stdout, spec.Stderr = s.Environ(), stdout, stderr
	run := w.onPipes
	if w.job.Shell.Size != nil {
		run = w.onTerminal
	}
	result, err := run(d, spec)
	if err != nil {
		fmt.Fprintln(stderr, "msp-verify:", err)
		return shellFailed
	}
	if result.ExitCode < 0 {
		return 128 - result.ExitCode
	}
	return result.ExitCode
}

func (w *worker) onPipes(d *drive.Driver, spec proc.Spec) (proc.Result, error) {
	stdin, keyboard, err := os.Pipe()
	if err != nil {
		return proc.Result{}, err
	}
	defer stdin.Close()
	go w.typeInto(keyboard)
	spec.Stdin = stdin
	return proc.Run(d.Context(), spec)
}

func (w *worker) onTerminal(d *drive.Driver, spec proc.Spec) (proc.Result, error) {
	control, terminal, err := pty.Open()
	if err != nil {
		return proc.Result{}, err
	}
	defer control.Close()
	_ = pty.Setsize(control, &pty.Winsize{Rows: w.job.Shell.Size.Rows, Cols: w.job.Shell.Size.Columns}) // the default size works too
	go w.typeInto(control)
	shown, user := make(chan struct{}), spec.Stdout
	go func() {
		defer close(shown)
		_, _ = io.Copy(user, control) // it ends in an error once the terminal has no user
	}()
	// Bash leads a new session, and takes the terminal on its stdin as its own.
	spec.Stdin, spec.Stdout, spec.Stderr = terminal, terminal, terminal
	result, err := proc.Run(d.Context(), spec)
	terminal.Close()
	select {
	case <-shown:
	case <-time.After(screenGrace):
	}
	return result, err
}

func (w *worker) typeInto(keyboard io.WriteCloser) {
	for w.conn.Send(wire.Message{WantKeys: true}) == nil {
		keys := <-w.keys
		// A command need not read its input.
		if _, err := keyboard.Write(keys.Data); err != nil || keys.End {
			keyboard.Close()
			return
		}
	}
}
