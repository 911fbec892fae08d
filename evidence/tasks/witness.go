package tasks

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"msp-verify/evidence/receipts"
	"msp-verify/evidence/tasks/internal/fault"
	"msp-verify/evidence/tasks/internal/pinned"
	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/evidence/tasks/internal/store"
	"msp-verify/evidence/tasks/internal/trust"
	"msp-verify/internal/git"
	"msp-verify/internal/proc"
	"msp-verify/internal/tempdir"
	"msp-verify/internal/term"
	"msp-verify/internal/worktree"
)

// Command is the payload of a row of kind command.
type Command = row.Command

// Work is a connector run or a check chain that this program has just made.
type Work struct {
	// Argv repeats the work.
	Argv     []string
	ExitCode int
	// RunDirs are the folders of connector runs.
	RunDirs []string
	// Receipt is the path of a check chain's receipt.
	Receipt string
}

// Watch is work in progress on a tree that was noted beforehand.
type Watch struct {
	project *Project
	taskID  string
	link    row.Link
	tree    worktree.Snapshot
	began   time.Time
}

// Watch is called before work that will be recorded at the top witness level. The criterion may be empty.
func (p *Project) Watch(ctx context.Context, ref, criterion string) (*Watch, error) {
	t, link, err := p.link(ref, criterion)
	if err != nil {
		return nil, err
	}
	tree, err := p.tree(ctx)
	if err != nil {
		return nil, err
	}
	return &Watch{p, t.ID, link, tree, time.Now()}, nil
}

// StartOfChange is the base for a check chain that stands for a task: the commit of its claim, or an
// older base if one is given. Left alone, a chain passes over a connector whose edit was pushed.
func (p *Project) StartOfChange(ctx context.Context, ref, base string) (string, error) {
	if base != "" {
		_, err := p.CheckPolicy(ctx, ref, base) // it refuses a base that is newer than the claim
		return base, err
	}
	terms, err := p.Contract(ref, 0)
	return terms.ClaimedAtCommit, err
}

// Finish records the work. It covers the criterion only as far as its kept evidence bears it out.
func (w *Watch) Finish(ctx context.Context, work Work) (Row, error) {
	run := Command{Command: term.Command(work.Argv...), Exit: work.ExitCode}
	if len(work.RunDirs) == 0 && work.Receipt == "" {
		run.Unproven = "the run left no receipt or run folder"
	}
	var checks []receipts.Check
	if work.Receipt != "" {
		receipt, err := pinned.AddReceipt(&run, work.Receipt, w.tree)
		if err != nil {
			return Row{}, err
		}
		checks = receipt.Checks
	}
	for _, dir := range work.RunDirs {
		if !slices.ContainsFunc(checks, func(check receipts.Check) bool { return check.Evidence == dir }) {
			pinned.AddRun(&run, dir)
		}
	}
	r, err := w.row(ctx, run)
	if err != nil {
		return Row{}, err
	}
	return w.project.add(ctx, w.taskID, r)
}

// row binds a run to the tree on which it began.
func (w *Watch) row(ctx context.Context, run Command) (Row, error) {
	run.Link, run.DurationMS = w.link, measured(time.Since(w.began))
	after, err := w.project.tree(ctx)
	if err != nil {
		return Row{}, err
	}
	if after.Fingerprint != w.tree.Fingerprint {
		paths, err := worktree.Changed(ctx, w.project.root, w.tree, after)
		if err != nil {
			return Row{}, err
		}
		run.Unproven = "the tree changed during the run (" + trust.Some(paths) + "); if the command writes these files, have git ignore them"
	}
	return Row{Level: rank.ByVerifier, Fingerprint: w.tree.Fingerprint, Payload: run}, nil
}

// Execution is a command to run and record.
type Execution struct {
	Argv               []string
	Criterion, Session string
	// Timeout of zero means no limit.
	Timeout time.Duration
	// Stdout and Stderr, when set, get the output as it comes, each from its own goroutine.
	Stdout, Stderr io.Writer
}

// Run executes a command and records it at the top witness level. A failing command is not an error.
func (p *Project) Run(ctx context.Context, ref string, e Execution) (Row, error) {
	if len(e.Argv) == 0 {
		return Row{}, fault.Arg("command", "give the command to run")
	}
	w, err := p.Watch(ctx, ref, e.Criterion)
	if err != nil {
		return Row{}, err
	}
	run, err := p.execute(ctx, w.taskID, p.dir, e)
	if err != nil {
		return Row{}, err
	}
	run.Dir = p.subfolder()
	r, err := w.row(ctx, run)
	if err != nil {
		return Row{}, err
	}
	r.SessionID = e.Session
	return p.add(ctx, w.taskID, r)
}

// execute runs a command in dir, with its output kept in a log.
func (p *Project) execute(ctx context.Context, taskID, dir string, e Execution) (Command, error) {
	// The exit codes that a shell and timeout(1) would give.
	const timedOut, signalled = 124, 128
	logs, err := store.Ensure(p.root, store.Runs)
	if err != nil {
		return Command{}, err
	}
	// A log gets its place only once the command has ended, since no row names that of a killed one.
	tempdir.Sweep(logs, tempdir.Staging)
	staging, err := tempdir.Make(logs, tempdir.Staging)
	if err != nil {
		return Command{}, err
	}
	defer os.RemoveAll(staging)
	log, err := os.CreateTemp(staging, taskID+"-*.log")
	if err != nil {
		return Command{}, err
	}
	defer log.Close()
	tee := func(w io.Writer) io.Writer { return io.MultiWriter(log, cmp.Or(w, io.Discard)) }
	result, err := proc.Run(ctx, proc.Spec{
		Argv: e.Argv, Dir: dir, Env: append(git.Environ(), "PWD="+dir), Timeout: e.Timeout, Stdout: tee(e.Stdout), Stderr: tee(e.Stderr),
	})
	if err != nil {
		return Command{}, fmt.Errorf("%s did not run to its end, so nothing was recorded: %w", term.Command(e.Argv...), err)
	}
	if err := os.Rename(log.Name(), filepath.Join(logs, filepath.Base(log.Name()))); err != nil {
		return Command{}, err
	}
	run := Command{
		Command: term.Command(e.Argv...), Exit: result.ExitCode, DurationMS: measured(result.Duration),
		LogPath: filepath.Join(store.Dir, store.Runs, filepath.Base(log.Name())),
	}
	switch {
	case result.TimedOut:
		run.Exit, run.Unproven = timedOut, fmt.Sprintf("it was stopped after %s", e.Timeout)
	case result.ExitCode < 0:
		run.Exit = signalled - result.ExitCode
	}
	return run, nil
}

// measured is never zero, which a row leaves out as unknown.
func measured(d time.Duration) int64 { return max(d.Milliseconds(), 1) }
