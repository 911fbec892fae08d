package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"msp-verify/evidence"
	"msp-verify/internal/proc"
	"msp-verify/internal/textfile"
	"msp-verify/runner/internal/engine"
	"msp-verify/runner/internal/sandbox/docker"
	"msp-verify/runner/internal/sandbox/seal"
	"msp-verify/runner/internal/scratch"
	"msp-verify/runner/internal/verify"
)

// Leftover is something that a dead run left outside its evidence.
type Leftover struct {
	// Kind is process, container, network, scratch or socket.
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	remove func() error
}

// CleanStale removes what every dead run left. evidenceRoot, which may be empty, leads to their processes, and to scratch under another TMPDIR.
func CleanStale(ctx context.Context, evidenceRoot string) ([]Leftover, error) {
	return clean(ctx, false, unfinishedStates(evidenceRoot), func(scratch.ID) bool { return true })
}

// CleanRun removes what the dead run of one evidence folder left.
func CleanRun(ctx context.Context, runDir string) ([]Leftover, error) {
	var s verify.State
	if err := textfile.ReadJSON(filepath.Join(runDir, evidence.StateFile), &s); err != nil {
		if errors.Is(err, os.ErrNotExist) && isRunFolder(runDir) {
			return nil, nil // it never started a sandbox
		}
		return nil, usagef("%w; --run takes a run's evidence folder", err)
	}
	switch {
	case s.Cleaned:
	case s.FormatVersion == 0:
		return nil, fmt.Errorf("the Python harness made %s, and its state does not tell its processes from yours; remove %s by hand", runDir, s.Scratch)
	case !s.ID().Dead():
		return nil, fmt.Errorf("that run is still going, as process %d, or belongs to another machine", s.OwnerPID)
	}
	return clean(ctx, s.Containers, []verify.State{s}, func(id scratch.ID) bool { return id == s.ID() || string(id) == filepath.Base(s.Staged) })
}

var runFolderName = regexp.MustCompile(`^\d{8}T\d{6}Z-\d+$`)

// isRunFolder goes by the name too, since a run that was killed early has written nothing.
func isRunFolder(dir string) bool {
	_, noVerdict := evidence.Open(dir)
	_, noFolder := os.ReadDir(dir)
	return noVerdict == nil || noFolder == nil && runFolderName.MatchString(filepath.Base(dir))
}

func unfinishedStates(evidenceRoot string) []verify.State {
	var states []verify.State
	paths, _ := fs.Glob(os.DirFS(evidenceRoot), "*/*/"+evidence.StateFile) // the pattern is sound
	for _, path := range paths {
		var s verify.State
		// A state that cannot be read names nothing; the run's labels and folder name still do.
		if textfile.ReadJSON(filepath.Join(evidenceRoot, path), &s) == nil && !s.Cleaned {
			states = append(states, s)
		}
	}
	return states
}

func clean(ctx context.Context, needsEngine bool, states []verify.State, wanted func(scratch.ID) bool) (removed []Leftover, err error) {
	e, noEngine := engine.Connect(ctx)
	if e != nil {
		defer e.Client.Close()
	}
	found, err := leftovers(ctx, e, states, wanted)
	if needsEngine && noEngine != nil {
		err = fmt.Errorf("the run may have left containers, and there is %w", noEngine)
	}
	for _, l := range found {
		if failure := l.remove(); failure != nil {
			err = errors.Join(err, fmt.Errorf("remove the %s %s: %w", l.Kind, l.Name, failure))
			continue
		}
		removed = append(removed, l)
	}
	return removed, err
}

// leftovers are in the order in which they can be removed. e may be nil.
func leftovers(ctx context.Context, e *engine.Engine, states []verify.State, wanted func(scratch.ID) bool) (found []Leftover, err error) {
	ours := func(id scratch.ID) bool { return wanted(id) && id.Dead() }
	paths := slices.Concat(entriesOf(scratch.Parent()), entriesOf(filepath.Dir(seal.CanaryPath(""))))
	for _, s := range states {
		if ours(s.ID()) {
			paths, found = append(paths, s.Scratch, s.Staged), append(found, survivors(s)...)
		}
	}
	if e != nil {
		var objects []docker.Object
		objects, err = docker.Objects(ctx, e)
		for _, o := range objects {
			if ours(scratch.ID(o.RunID)) {
				found = append(found, Leftover{o.Kind, o.ID[:min(len(o.ID), 12)], func() error { return o.Remove(ctx, e) }})
			}
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		name, isSocket := strings.CutSuffix(filepath.Base(path), ".sock")
		if !ours(scratch.ID(name)) || !ownedByCaller(path) {
			continue
		}
		l := Leftover{"scratch", path, func() error { return scratch.Remove(path) }}
		if isSocket {
			l.Kind = "socket"
		}
		found = append(found, l)
	}
	return found, err
}

func entriesOf(dir string) []string {
	entries, _ := os.ReadDir(dir) // a folder that is not there holds nothing
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), scratch.Prefix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func ownedByCaller(path string) bool {
	var stat syscall.Stat_t
	return syscall.Lstat(path, &stat) == nil && int(stat.Uid) == os.Getuid()
}

// survivors are the recorded processes that still run: same id, same start.
func survivors(s verify.State) []Leftover {
	var found []Leftover
	for _, recorded := range s.PIDs {
		if process, alive := proc.Find(recorded.PID); alive && recorded.PID > 1 && process.Started == recorded.Started {
			found = append(found, Leftover{"process", strconv.Itoa(recorded.PID), func() error {
				if err := syscall.Kill(recorded.PID, syscall.SIGKILL); !errors.Is(err, syscall.ESRCH) {
					return err
				}
				return nil
			}})
		}
	}
	return found
}
