package compat

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"msp-verify/internal/gittest"
)

// workspace is a user's repository, with one build of the program on PATH.
type workspace struct {
	// root holds the repository, the user's home and the cache.
	root, repo string
	env        []string
}

func newWorkspace(t *testing.T, bin string) workspace {
	// A short name that says nothing of this machine, since stored files hold it.
	root, err := os.MkdirTemp("/tmp", "compat-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(root)) })
	root, err = filepath.EvalSymlinks(root)
	must(t, err)
	w := workspace{root: root, repo: filepath.Join(root, "repo")}
	stubs := filepath.Join(root, "bin")
	for _, dir := range []string{w.repo, stubs, filepath.Join(root, "home")} {
		must(t, os.Mkdir(dir, 0o755))
	}
	// GitHub is out of reach, whatever the machine has installed.
	must(t, os.WriteFile(filepath.Join(stubs, "gh"), []byte("#!/bin/sh\nexit 1\n"), 0o755))
	prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"status":"success","data":{"resultType":"vector","result":[{"metric":{"job":"greeter"},"value":[1,"0.5"]}]}}`)
	}))
	t.Cleanup(prometheus.Close)

	w.env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc([]string{"CI=", "CI_", "GIT", "MSP_VERIFY_", "XDG_"}, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	// Go would look for these under the new home.
	for _, name := range []string{"GOCACHE", "GOENV", "GOMODCACHE", "GOPATH"} {
		w.env = append(w.env, name+"="+strings.TrimSpace(source(".").goCommand(t, "env", name)))
	}
	w.env = append(append(w.env, gittest.Env...),
		"HOME="+filepath.Join(root, "home"), "PWD="+w.repo,
		"PATH="+strings.Join([]string{bin, stubs, os.Getenv("PATH")}, ":"),
		"MSP_VERIFY_RUNTIME=native", "MSP_VERIFY_PROMETHEUS_URL="+prometheus.URL)
	return w
}

func (w workspace) shell(t *testing.T, script string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = w.repo, w.env
	return cmd
}

type reply struct {
	exit           int
	stdout, stderr string
}

// ask runs a line of shell, or `mcp TOOL ARGUMENTS`.
func (w workspace) ask(t *testing.T, command string) (r reply) {
	if call, ok := strings.CutPrefix(command, "mcp "); ok {
		name, arguments, _ := strings.Cut(call, " ")
		r = w.callTool(t, name, arguments)
	} else {
		stdout, err := w.shell(t, command).Output()
		r.stdout = string(stdout)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			r.exit, r.stderr = exit.ExitCode(), string(exit.Stderr)
		} else {
			must(t, err)
		}
	}
	r.stdout = strings.ReplaceAll(r.stdout, w.root, "$WORK")
	return r
}

// stored is what a user of a release keeps. As two texts, it loses nothing to this
// repository's git, which would obey the .gitignore files in it.
type stored struct {
	// history is from git fast-export, which keeps the commit ids that tasks and runs name.
	history string
	// untracked is a txtar archive.
	untracked string
}

// noLineEnd follows the name of a file that lacks the last line end, which txtar adds.
const noLineEnd = " (no line end)"

func (w workspace) pack(t *testing.T) stored {
	var archive txtar.Archive
	for name := range strings.Lines(output(t, w.shell(t, "git ls-files --others"))) {
		name = strings.TrimSuffix(name, "\n")
		content := readFile(t, w.repo, name)
		if content != "" && !strings.HasSuffix(content, "\n") {
			name += noLineEnd
		}
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(content)})
	}
	return stored{output(t, w.shell(t, "git fast-export main")), string(txtar.Format(&archive))}
}

func (w workspace) unpack(t *testing.T, s stored) {
	restore := w.shell(t, "git init -q -b main && git fast-import --quiet && git reset -q --hard")
	restore.Stdin = strings.NewReader(s.history)
	output(t, restore)
	for _, file := range txtar.Parse([]byte(s.untracked)).Files {
		name, cut := strings.CutSuffix(file.Name, noLineEnd)
		if cut {
			file.Data = file.Data[:len(file.Data)-1]
		}
		writeFile(t, filepath.Join(w.repo, name), file.Data)
	}
}
