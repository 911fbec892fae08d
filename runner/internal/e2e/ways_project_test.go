//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"msp-verify/evidence"
)

// realValue stands for a user's own credential, which nothing may show.
const realValue = "Zq7Real9Value4Xk2Lm8Pw5"

var (
	notesEnv = []string{"--env", "NOTES_TOKEN", "--env", "NOTES_URL"}
	stdio    = []string{"--features", "mcp-stdio"}
)

// buildNotes puts the Go server beside the program, which TestMain removes.
var buildNotes = sync.OnceValues(func() ([]byte, error) {
	path := filepath.Join(filepath.Dir(program), "ways-notes")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "testdata/ways/server.go")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

func notesBinary(t *testing.T) string {
	t.Helper()
	binary, err := buildNotes()
	must(t, err)
	return string(binary)
}

func notesScript(t *testing.T, name string) string { return read(t, "testdata/ways", name) }

// notesProject is a workspace in a folder that is no checkout, and has the Node and the Python server.
func notesProject(t *testing.T, s sandbox) *workspace {
	t.Helper()
	w := newWorkspace(t).in(s)
	w.repo = filepath.Join(w.dir, "my notes")
	w.put("server.js", notesScript(t, "server.js"), "server.py", notesScript(t, "server.py"))
	return w.with("NOTES_TOKEN="+realValue, "PATH="+filepath.Dir(program)+":"+os.Getenv("PATH"))
}

func nativeProject(t *testing.T) *workspace {
	t.Helper()
	t.Parallel()
	return notesProject(t, nativeSandbox)
}

func eachRuntime(t *testing.T, test func(*testing.T, *workspace)) {
	t.Parallel()
	for _, s := range []sandbox{dockerNone, nativeSandbox} {
		t.Run(s.runtime, func(t *testing.T) {
			t.Parallel()
			test(t, notesProject(t, s))
		})
	}
}

// put takes pairs of a path in the project and its content.
func (w *workspace) put(pairs ...string) {
	w.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		write(w.t, filepath.Join(w.repo, pair[0]), pair[1])
	}
}

func (w *workspace) putProgram(name, content string) {
	w.t.Helper()
	w.put(name, content)
	must(w.t, os.Chmod(filepath.Join(w.repo, name), 0o755))
}

func (w *workspace) needs(programs ...string) {
	w.t.Helper()
	for _, name := range programs {
		if _, err := exec.LookPath(name); err != nil {
			w.t.Skip(err)
		}
	}
}

// onHost runs a command in the project, outside any sandbox.
func (w *workspace) onHost(argv ...string) {
	w.t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = w.repo
	if output, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("%q: %v\n%s", argv, err, output)
	}
}

// try runs a command of msp-verify in the workspace's sandbox.
func (w *workspace) try(command string, args ...[]string) *result {
	w.t.Helper()
	return w.run(w.sandboxed(command, slices.Concat(args...)...)...)
}

func words(line string) []string { return strings.Fields(line) }

// tryStdio is a run of the one quick feature, as JSON.
func (w *workspace) tryStdio(args ...[]string) *result {
	w.t.Helper()
	return w.try("run", stdio, words("--json"), slices.Concat(args...))
}

func (w *workspace) passes(args ...[]string) *evidence.Run {
	w.t.Helper()
	return w.tryStdio(args...).exits(0).verdicts("mcp-stdio=PASS")
}

// asPrinted gives a line to a shell.
func (w *workspace) asPrinted(line string) *result {
	w.t.Helper()
	return w.under("sh", "-c", "exec "+line).run()
}

// hidesRealValue looks in the output, and in all the evidence.
func (r *result) hidesRealValue() *result {
	r.t.Helper()
	texts := map[string]string{}
	if _, err := os.Stat(r.evidenceRoot()); err == nil {
		texts = filesIn(r.t, r.evidenceRoot())
	}
	texts["the output"] = r.output()
	for name, text := range texts {
		if strings.Contains(text, realValue) {
			r.t.Errorf("%s has the real value:\n%.2000s", name, text)
		}
	}
	return r
}

func (r *result) avoids(parts ...string) *result {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(r.output(), part) {
			r.t.Errorf("%q is in the output of %q:\n%.4000s", part, r.cmd.Args[1:], r.output())
		}
	}
	return r
}
