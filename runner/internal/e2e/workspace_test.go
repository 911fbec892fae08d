//go:build linux

package e2e

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"msp-verify/evidence"
	"msp-verify/internal/enginetest"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/demo"
	"msp-verify/runner/internal/sandbox/native"
)

// sandbox is one way to confine a connector.
type sandbox struct{ runtime, network string }

var (
	dockerNone     = sandbox{"docker", "none"}
	dockerInternal = sandbox{"docker", "internal"}
	nativeSandbox  = sandbox{"native", "none"}
	sandboxes      = []sandbox{dockerNone, dockerInternal, nativeSandbox}
)

func (s sandbox) String() string { return s.runtime + "-" + s.network }

// eachSandbox runs the test side by side in all three.
func eachSandbox(t *testing.T, test func(*testing.T, *workspace)) {
	t.Parallel()
	for _, s := range sandboxes {
		t.Run(s.String(), func(t *testing.T) {
			if s == dockerInternal {
				testtime.Long(t)
			}
			t.Parallel()
			test(t, newWorkspace(t).in(s))
		})
	}
}

// workspace is a demo checkout with a TMPDIR of its own. Binaries are cached by
// content, so every workspace shares the few that the package builds.
type workspace struct {
	t              *testing.T
	dir, repo, tmp string
	sandbox        sandbox
	// env overrides the test's own variables.
	env []string
	// wrapper is a command that ends by executing its arguments.
	wrapper []string
	user    *syscall.Credential
}

// newWorkspace has spaces, a comma and accents in every path, so every test covers those.
func newWorkspace(t *testing.T) *workspace {
	t.Helper()
	must(t, dependOnSources())
	dir, err := os.MkdirTemp("", "e2e café, ü ")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	w := &workspace{t: t, dir: dir, repo: filepath.Join(dir, "msp skills"), tmp: filepath.Join(dir, "tmp")}
	must(t, os.Mkdir(w.tmp, 0o700))
	must(t, demo.Lay(w.repo))
	return w.with("TMPDIR="+w.tmp, "MSP_VERIFY_BASE_IMAGE=host", "MSP_VERIFY_RUNTIME=", "MSP_VERIFY_CACHE_LIMIT=", "GITHUB_ACTIONS=")
}

// quickWorkspace is for what does not depend on the sandbox.
func quickWorkspace(t *testing.T) *workspace {
	t.Helper()
	t.Parallel()
	return newWorkspace(t).in(nativeSandbox)
}

func (w workspace) in(s sandbox) *workspace {
	w.t.Helper()
	if s == dockerInternal {
		enginetest.NeedDocker(w.t)
	} else if s.runtime == "docker" {
		enginetest.Need(w.t)
	} else if _, err := native.New(w.t.Context()); err != nil {
		w.t.Skip(err)
	}
	w.sandbox = s
	return &w
}

func (w workspace) with(env ...string) *workspace {
	w.env = slices.Concat(w.env, env)
	return &w
}

func (w workspace) under(wrapper ...string) *workspace {
	w.wrapper = wrapper
	return &w
}

// unshared runs the program in namespaces of its own, once the script has prepared them.
func (w *workspace) unshared(script string, flags ...string) *workspace {
	w.t.Helper()
	wrapper := slices.Concat([]string{"unshare"}, flags, []string{"sh", "-ec", script + `; exec "$@"`, "sh"})
	trial := w.under(wrapper...).command("--help")
	if output, err := trial.CombinedOutput(); err != nil {
		w.t.Skipf("this machine does not allow %q: %v: %s", script, err, output)
	}
	return w.under(wrapper...)
}

func (w *workspace) withoutEngine() *workspace {
	return w.with("DOCKER_HOST=unix://" + filepath.Join(w.dir, "absent.sock"))
}

// withoutNamespaces sets a limit that holds only in the program's own user namespace.
func (w *workspace) withoutNamespaces() *workspace {
	w.t.Helper()
	return w.unshared("echo 0 >/proc/sys/user/max_user_namespaces", "--user", "--map-root-user")
}

func (w *workspace) command(args ...string) *exec.Cmd {
	argv := slices.Concat(w.wrapper, []string{program}, args)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = w.repo, append(os.Environ(), w.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: w.user}
	return cmd
}

// sandboxed is a command line for the workspace's sandbox.
func (w *workspace) sandboxed(command string, args ...string) []string {
	return append([]string{command, "--runtime", w.sandbox.runtime, "--network", w.sandbox.network}, args...)
}

// verify is `run --json` to its end.
func (w *workspace) verify(args ...string) *result {
	w.t.Helper()
	return w.startVerify(args...).finish()
}

func (w *workspace) startVerify(args ...string) *process {
	w.t.Helper()
	return w.start(w.sandboxed("run", append(args, "--json")...)...)
}

func (w *workspace) skill(slug, file string) string {
	return filepath.Join(w.repo, "skills", slug, file)
}

func (w *workspace) registry() string { return filepath.Join(w.repo, "tools/maintainer/skills.json") }

func (w *workspace) evidenceRoot() string { return filepath.Join(w.repo, evidence.DefaultRoot) }

func (w *workspace) commit() *gittest.Repo {
	w.t.Helper()
	repo := gittest.At(w.t, w.repo)
	repo.Git("init", "-q", "-b", "main")
	repo.Commit("first")
	return repo
}

//go:embed testdata/rogue.go
var rogueSource string

const rogue = "rogue"

// addRogue adds the connector that misbehaves as act says; see testdata/rogue.go.
func (w *workspace) addRogue(act ...string) {
	w.t.Helper()
	must(w.t, demo.Add(w.repo, rogue,
		demo.Edit{File: "cli/internal/cliutil/rogue.go", New: rogueSource},
		demo.Edit{File: "manifest.json", Old: `"env": {`, New: `"env": {"HELPDESK_ACT": "${user_config.act}",`},
		demo.Edit{File: "manifest.json", Old: `"user_config": {`, New: `"user_config": {"act": {"type": "string"},`},
	))
	write(w.t, w.skill(rogue, "verify.yaml"), fmt.Sprintf("variables:\n  ROGUE_ACT: %q\n", strings.Join(act, "|")))
}

// startPaused returns once read-only has passed and the connector waits in local-data for resume.
func (w *workspace) startPaused() *process {
	w.t.Helper()
	if _, err := os.Stat(w.skill(rogue, "")); err != nil {
		w.addRogue("pause")
	}
	p := w.startVerify("--slug", rogue, "--features", "5,6", "--step-timeout", patience.String())
	p.await("the connector's CLI", func() bool { return p.pausedCLIs() > 0 })
	p.awaitReadOnly()
	return p
}

func (p *process) awaitReadOnly() {
	p.await("the end of read-only", func() bool {
		kept, _ := filepath.Glob(filepath.Join(p.sees(p.evidenceRoot()), "*", fmt.Sprint("*-", p.cmd.Process.Pid), "f5-*", "*")) // the pattern is sound
		return len(kept) > 0
	})
}

func (p *process) pausedCLIs() int {
	return len(slices.DeleteFunc(p.processes(), func(s stray) bool { return !strings.Contains(s.name, "rogue-cli") }))
}
