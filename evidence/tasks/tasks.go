// Package tasks decides whether a task is proven well enough to ship, from what
// was observed and not from what was claimed. Commands and MCP tools both call it.
//
// A method that takes a task accepts its id, or the slug of its spec.
package tasks

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"time"

	"msp-verify/evidence/tasks/internal/contract"
	"msp-verify/evidence/tasks/internal/fault"
	"msp-verify/evidence/tasks/internal/policy"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/evidence/tasks/internal/store"
	"msp-verify/evidence/tasks/internal/task"
	"msp-verify/evidence/tasks/internal/verdict"
	"msp-verify/internal/git"
	"msp-verify/internal/worktree"
)

// The records that a project keeps. Each encodes as its documented JSON.
type (
	Task     = task.Task
	Handoff  = task.Handoff
	Contract = contract.Contract
	Row      = row.Row
	Verdict  = verdict.Verdict
)

// Error is a failure with a code. Any other error means that something could not be read or run.
type Error = fault.Error

// Project is a git repository with its tasks. Several goroutines and processes may use one at once.
type Project struct {
	root string
	// dir is where the caller stands, for relative paths and for commands.
	dir  string
	repo git.Repo
	// ensureChain is nil unless WithChain gave one.
	ensureChain EnsureChain

	tasks     store.Shelf[Task]
	handoffs  store.Shelf[Handoff]
	contracts store.Shelf[Contract]
	rows      store.Shelf[Row]
	verdicts  store.Shelf[Verdict]
}

// Open returns the project that holds dir. It writes nothing.
func Open(ctx context.Context, dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	root, err := worktree.Root(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("tasks need a git repository: %w", err)
	}
	return &Project{
		root: root, dir: dir, repo: git.Repo{Dir: root},
		tasks:     store.Shelf[Task]{Root: root, Folder: store.Tasks},
		handoffs:  store.Shelf[Handoff]{Root: root, Folder: store.Handoffs},
		contracts: store.Shelf[Contract]{Root: root, Folder: store.Contracts},
		rows:      store.Shelf[Row]{Root: root, Folder: store.Evidence},
		verdicts:  store.Shelf[Verdict]{Root: root, Folder: store.Verdicts},
	}, nil
}

// locked runs change on a task as it is once no other writer holds it.
func (p *Project) locked(ctx context.Context, ref string, change func(*Task) error) (Task, error) {
	t, err := p.Task(ref)
	if err != nil {
		return Task{}, err
	}
	unlock, err := store.Lock(ctx, p.root, t.ID)
	if err != nil {
		return Task{}, err
	}
	defer unlock()
	if t, err = p.tasks.Get(t.ID); err == nil {
		err = change(&t)
	}
	return t, err
}

// append stores rows in order, and returns the last. The caller holds the task's lock.
func (p *Project) append(taskID string, rows ...Row) (last Row, err error) {
	if last.ID, err = p.rows.Last(taskID); err != nil {
		return Row{}, err
	}
	for _, r := range rows {
		r.SchemaVersion, r.TaskID, r.Kind, r.CreatedAt = row.SchemaVersion, taskID, r.Payload.Kind(), now()
		r.ID = store.NewID("evd", r.CreatedAt, last.ID)
		if err := p.rows.Add(r); err != nil {
			return Row{}, err
		}
		last = r
	}
	return last, nil
}

// add is append for a caller that holds no lock.
func (p *Project) add(ctx context.Context, taskID string, rows ...Row) (last Row, err error) {
	_, err = p.locked(ctx, taskID, func(*Task) error {
		last, err = p.append(taskID, rows...)
		return err
	})
	return last, err
}

func (p *Project) tree(ctx context.Context) (worktree.Snapshot, error) {
	return worktree.Take(ctx, p.root, true)
}

func (p *Project) policies() *policy.Loader { return &policy.Loader{Repo: p.repo, Now: now()} }

// abs resolves a path that the caller gave.
func (p *Project) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.dir, path)
}

// name is how a path that the caller gave is stored: from the root if it lies in the project.
func (p *Project) name(path string) string {
	path = p.abs(path)
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(dir, filepath.Base(path))
	}
	if rel, err := filepath.Rel(p.root, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// file is the inverse of name.
func (p *Project) file(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.root, name)
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// osUser goes by the user id, since anyone can set $USER.
func osUser() string {
	id := strconv.Itoa(os.Getuid())
	if account, err := user.LookupId(id); err == nil {
		return account.Username
	}
	return id
}
