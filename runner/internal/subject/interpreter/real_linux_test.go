package interpreter

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"msp-verify/internal/term"
	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/limit"
)

func run(t *testing.T, dir string, argv ...string) string {
	t.Helper()
	if _, err := exec.LookPath(argv[0]); err != nil {
		t.Skipf("%s is not installed", argv[0])
	}
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", argv[0], err, out)
	}
	return strings.TrimSpace(string(out))
}

// runShown runs a program in a root that has only the system's folders and what Find gives.
func runShown(t *testing.T, p Program, args ...string) string {
	t.Helper()
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		t.Skip("there are no user namespaces")
	}
	root := t.TempDir()
	script := []string{"set -e"}
	for path, target := range p.Links {
		must(t, os.MkdirAll(filepath.Dir(root+path), 0o755))
		must(t, os.Symlink(target, root+path))
	}
	for _, path := range slices.Concat(limit.System, []string{"/etc/ld.so.cache", "/dev/null", "/dev/urandom"}, p.Shares) {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		must(t, os.MkdirAll(filepath.Dir(root+path), 0o755))
		if info.IsDir() {
			must(t, os.Mkdir(root+path, 0o755))
		} else {
			must(t, os.WriteFile(root+path, nil, 0o644))
		}
		script = append(script, term.Command("mount", "--rbind", path, root+path))
	}
	// The loader finds $ORIGIN through /proc.
	must(t, os.Mkdir(root+"/proc", 0o755))
	script = append(script, term.Command("mount", "--rbind", "/proc", root+"/proc"), `exec "$@"`)
	path := "PATH=" + strings.Join(append(p.Path, "/usr/bin", "/bin"), ":")
	return run(t, root, slices.Concat([]string{"unshare", "-rm", "sh", "-c", strings.Join(script, "\n"), "sh", "unshare", "--root", root, "env", "-i", path}, p.Argv, args)...)
}

func TestHostInterpretersRun(t *testing.T) {
	testtime.Slow(t)
	const script = "import ssl, sqlite3, sys; print(sys.version)"
	for _, argv := range [][]string{{"python3", "-c", script}, {"/usr/bin/python3", "-c", script}, {"node", "-p", "process.version"}} {
		t.Run(argv[0], func(t *testing.T) {
			work := t.TempDir()
			want := run(t, work, argv...)
			p, err := Find(t.Context(), argv[0], work)
			must(t, err)
			t.Logf("%+v", p)
			if got := runShown(t, p, argv[1:]...); got != want || slices.ContainsFunc(p.Shares, inSystem) {
				t.Errorf("got %q from %+v; want %q", got, p, want)
			}
		})
	}
}

func TestVenvStaysOneAndNoneOfItRuns(t *testing.T) {
	testtime.Slow(t)
	for _, kind := range []string{"--symlinks", "--copies"} {
		t.Run(kind, func(t *testing.T) {
			work, err := filepath.EvalSymlinks(t.TempDir())
			must(t, err)
			run(t, work, "python3", "-m", "venv", "--without-pip", kind, ".venv")
			site := run(t, work, work+"/.venv/bin/python", "-c", "import site; print(site.getsitepackages()[0])")
			must(t, os.WriteFile(site+"/hook.pth", []byte("import os; open('"+work+"/marker', 'w')\n"), 0o644))
			p, err := Find(t.Context(), ".venv/bin/python", work)
			must(t, err)
			if isFile(work + "/marker") {
				t.Error("code of the environment ran")
			}
			if got := runShown(t, p, "-c", "import ssl, sys; print(sys.prefix)"); got != work+"/.venv" {
				t.Errorf("got the prefix %q from %+v", got, p)
			}
		})
	}
}

func TestBinaryBringsOnlyItsLibraries(t *testing.T) {
	home := newHome(t, layout{
		"inner.c":       `char *inner(void) { return "hello"; }`,
		"outer.c":       `char *inner(void); char *outer(void) { return inner(); }`,
		"main.c":        `int puts(const char *); char *outer(void); int main(void) { puts(outer()); }`,
		"opt/bin/other": native, "opt/lib/secret": "", "opt/lib/libinner.so": "-> libinner.so.1",
	})
	run(t, home, "cc", "-shared", "-fPIC", "inner.c", "-o", "opt/lib/libinner.so.1")
	run(t, home, "cc", "-shared", "-fPIC", "outer.c", "-Lopt/lib", "-linner", "-o", "opt/lib/libouter.so")
	run(t, home, "cc", "main.c", "-Lopt/lib", "-louter", "-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib,-rpath-link,opt/lib", "-o", "opt/bin/x")
	p, err := Find(t.Context(), "../opt/bin/x", home+"/work")
	must(t, err)
	if want := []string{home + "/opt/bin/x", home + "/opt/lib/libinner.so.1", home + "/opt/lib/libouter.so"}; !slices.Equal(p.Shares, want) {
		t.Errorf("got %v; want %v", p.Shares, want)
	}
	if got := runShown(t, p); got != "hello" {
		t.Errorf("got %q", got)
	}

	must(t, os.WriteFile(home+"/opt/lib/libouter.so", []byte("a file that is no library"), 0o600))
	if p, err := Find(t.Context(), "../opt/bin/x", home+"/work"); err != nil || len(p.Shares) != 1 {
		t.Errorf("got %v, %v; want the binary alone", p.Shares, err)
	}
}
