package packages

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/internal/digest"
	"msp-verify/internal/term"
)

// Fetched is a package with all that it needs, in a folder that works at any path.
type Fetched struct {
	// Digest is of the main package's archive: npm's integrity, or "sha256:" and the sum in hex.
	Name, Version, Digest string
	// Closure is the SHA-256 over the name, version and digest of every package installed.
	Closure string
	// Interpreter is "node" or "python3", or empty for a native binary.
	Interpreter string
	// Program is the script or binary to start, below the folder.
	Program string
	// Args are the server's own.
	Args []string
	// ImportPath is for PYTHONPATH, below the folder.
	ImportPath string
	// Notes say how this differs from what the command itself would have run.
	Notes []string
}

// Fetch installs the package in dir, which exists and is empty, and runs none of its
// code. After an error, dir may hold a part of it.
func (r Request) Fetch(ctx context.Context, dir string) (Fetched, error) {
	fetched, err := r.fetch(ctx, dir, standardLimits)
	if err != nil {
		return Fetched{}, fmt.Errorf("fetch %s: %w", r.Name(), err)
	}
	return fetched, nil
}

func (r Request) fetch(ctx context.Context, dir string, most limits) (Fetched, error) {
	if len(r.wanted) == 0 {
		return Fetched{}, errors.New("no package is named")
	}
	f, err := openFolder(dir, most)
	if err != nil {
		return Fetched{}, err
	}
	install := r.installNPM
	if r.python {
		install = r.installPython
	}
	ctx, cancel := context.WithTimeoutCause(ctx, most.time,
		fmt.Errorf("it took more than %s; check that the registry answers, or %s", most.time, installYourself))
	defer cancel()
	fetched, err := install(ctx, f)
	if err := errors.Join(err, os.RemoveAll(f.scratch())); err != nil {
		return Fetched{}, err
	}
	if err := f.publish(); err != nil {
		return Fetched{}, err
	}
	fetched.Args = r.args
	err = fetched.readProgram(filepath.Join(f.dir, fetched.Program), r.python)
	return fetched, err
}

// installed is one package in the folder.
type installed struct{ name, version, digest string }

func describe(main installed, all []installed) (Fetched, error) {
	var lines, unpinned []string
	for _, p := range all {
		lines = append(lines, fmt.Sprintf("%q %q %q\n", p.name, p.version, p.digest))
		if p.digest == "" {
			unpinned = append(unpinned, p.name)
		}
	}
	if main.digest == "" {
		return Fetched{}, fmt.Errorf("the registry gives no digest for it, so a verdict could not say what was verified; %s", installYourself)
	}
	slices.Sort(lines)
	fetched := Fetched{Name: main.name, Version: main.version, Digest: main.digest, Closure: digest.Bytes([]byte(strings.Join(slices.Compact(lines), "")))}
	fetched.note("the registry gives no digest for", unpinned)
	return fetched, nil
}

func (f *Fetched) note(what string, names []string) {
	if len(names) > 0 {
		f.Notes = append(f.Notes, what+" "+some(names))
	}
}

// some lists names that a package chose.
func some(names []string) string {
	return term.Line(term.Some(slices.Compact(slices.Sorted(slices.Values(names))), 10))
}

func noProgram(name string, has []string, cure string) error {
	if len(has) == 0 {
		return errors.New("it has no program to start; check the package's name")
	}
	return fmt.Errorf("it has no program %q, but has %s; choose one with `%s`", name, some(has), cure)
}
