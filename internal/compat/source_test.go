package compat

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// source is the root of a Go module: today's, or that of a release being recorded.
type source string

// today also reads each folder of the module. The tests see it only through the go
// command, so go test would otherwise answer from its cache after an edit.
func today(t *testing.T) source {
	root, err := filepath.Abs("../..")
	must(t, err)
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return err
	}))
	return source(root)
}

func (s source) goCommand(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = string(s)
	return output(t, cmd)
}

// build returns the folder that holds the program.
func (s source) build(t *testing.T) string {
	bin := t.TempDir()
	s.goCommand(t, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", bin, "./cmd/msp-verify")
	return bin
}

func (s source) commands(t *testing.T) surface {
	printer, err := filepath.Abs("testdata/commands.go")
	must(t, err)
	// Its name sorts last, so that its init runs after the program's own.
	added := filepath.Join(string(s), "cmd", "msp-verify", "zz_surface.go")
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {added: printer}})
	must(t, err)
	file := filepath.Join(t.TempDir(), "overlay.json")
	writeFile(t, file, overlay)
	return parseSurface(s.goCommand(t, "run", "-buildvcs=false", "-overlay", file, "./cmd/msp-verify"))
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	stdout, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, exit.Stderr)
	}
	must(t, err)
	return string(stdout)
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, data, 0o644))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
