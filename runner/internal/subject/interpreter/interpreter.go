// Package interpreter finds what a sandbox must be shown so that a program of the host
// runs in it, and no more than the program's installation. It reads files, and runs
// nothing but a version manager.
package interpreter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Program is a host's program as a sandbox needs it. All paths are absolute.
type Program struct {
	// Argv is the start of the command: a binary, or an interpreter and a script.
	Argv []string
	// Shares are files and folders to mount read-only at the same path. None is a link,
	// lies in another, or is among the system's folders that every sandbox has.
	Shares []string
	// Links maps the path of each symbolic link that the sandbox must make to its target,
	// which may be relative. None lies in a share.
	Links map[string]string
	// Path has the folders that go before the system's on the sandbox's PATH.
	Path []string
}

// mostSteps bounds a chain of shims and scripts.
const mostSteps = 8

type finder struct {
	workDir string
	view
	path  []string
	steps int
	// scanned has the binaries whose libraries are known.
	scanned map[string]bool
	// cached is what the loader's cache lists, by file name.
	cached map[string][]string
}

// Find takes a program as the user typed it: a name on the caller's PATH, or a path from workDir.
func Find(ctx context.Context, program, workDir string) (Program, error) {
	workDir, err := filepath.Abs(workDir)
	if err != nil {
		return Program{}, err
	}
	if workDir, err = filepath.EvalSymlinks(workDir); err != nil {
		return Program{}, err
	}
	f := finder{workDir: workDir, view: newView(), scanned: map[string]bool{}, cached: loaderCache()}
	argv, err := f.command(ctx, program)
	if err != nil {
		return Program{}, err
	}
	shares, links := f.least()
	if err := checkPrivate(shares, workDir); err != nil {
		return Program{}, fmt.Errorf("%s: %w", program, err)
	}
	return Program{Argv: argv, Shares: shares, Links: links, Path: f.path}, nil
}

// command shows the sandbox a program, and returns the words that start it.
func (f *finder) command(ctx context.Context, program string) ([]string, error) {
	if f.steps++; f.steps > mostSteps {
		return nil, fmt.Errorf("%q leads through more than %d shims or scripts; give the path of the real program", program, mostSteps)
	}
	path, err := locate(program, f.workDir)
	if err != nil {
		return nil, err
	}
	file, _, err := resolve(path)
	if err != nil {
		return nil, err
	}
	head, err := readHead(file)
	if err != nil {
		return nil, err
	}
	if manager, ok := managerOf(path, file, head); ok {
		chosen, err := manager.which(ctx, filepath.Base(path), f.workDir)
		if err != nil {
			return nil, err
		}
		return f.command(ctx, chosen)
	}
	if !bytes.HasPrefix(head, elfMagic) && !isMacBinary(head) {
		return f.script(ctx, file, head)
	}
	start, err := f.binary(path, file)
	return []string{start}, err
}

// binary returns the path by which to start file, which path leads to.
func (f *finder) binary(path, file string) (string, error) {
	// One file may be many programs, told apart by the name of the link.
	if filepath.Base(path) == filepath.Base(file) && venvOf(path) == "" {
		path = file
	}
	f.showBinary(path)
	if dir := filepath.Dir(path); !inSystem(dir) && !slices.Contains(f.path, dir) {
		f.path = append(f.path, dir)
	}
	switch venv := venvOf(path); {
	case venv != "":
		return path, f.showVenv(venv, file)
	case pythonName.MatchString(filepath.Base(file)):
		return file, f.showPython(file)
	}
	return path, nil
}

// locate gives the path of an executable file, with no link but perhaps the last part.
func locate(program, workDir string) (string, error) {
	path := program
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		path = workDir + "/" + program
	}
	path, err := exec.LookPath(path)
	switch {
	case errors.Is(err, os.ErrPermission):
		return "", fmt.Errorf("%q is not executable; run chmod +x on it, or put its interpreter before it", program)
	case err != nil && !strings.Contains(program, "/"):
		return "", fmt.Errorf("%q is not on PATH; install it, or give its path (a file in the working folder starts with ./)", program)
	case err != nil:
		return "", fmt.Errorf("%q is not a program (%w); build it first, or correct the path", program, errors.Unwrap(err))
	}
	dir, name := filepath.Split(path)
	dir, _, err = resolve(dir)
	return filepath.Join(dir, name), err
}

func readHead(path string) ([]byte, error) {
	if !isFile(path) {
		return nil, fmt.Errorf("%s is not a plain file; give the path of a program", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 4096))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
