package packages

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/subject/packages/packagestest"
)

type (
	pkg   = packagestest.Package
	texts = map[string]string
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func request(t *testing.T, command string) Request {
	t.Helper()
	r, _, err := Parse(strings.Fields(command))
	must(t, err)
	return r
}

// fetchAndRun fetches under a strict umask, moves the folder, and gives what the program prints there.
func fetchAndRun(t *testing.T, command string) (Fetched, string) {
	t.Helper()
	dir, moved := filepath.Join(t.TempDir(), "first place"), filepath.Join(t.TempDir(), "moved")
	must(t, os.Mkdir(dir, 0o700))
	defer syscall.Umask(syscall.Umask(0o077))
	fetched, err := request(t, command).Fetch(t.Context(), dir)
	must(t, err)
	must(t, os.Rename(dir, moved))
	must(t, filepath.WalkDir(moved, func(path string, entry fs.DirEntry, err error) error {
		must(t, err)
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode()&0o006 != 0o004 || entry.IsDir() && info.Mode()&0o001 == 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		if content, _ := os.ReadFile(path); strings.Contains(string(content), "first place") || strings.Contains(string(content), "127.0.0.1") {
			t.Errorf("%s holds the folder's path or the registry's address", path)
		}
		return nil
	}))
	argv := append(append(strings.Fields(fetched.Interpreter), filepath.Join(moved, fetched.Program)), fetched.Args...)
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(moved, fetched.ImportPath))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", command, err, out)
	}
	return fetched, strings.TrimSpace(string(out))
}

func wantFailure(t *testing.T, command, want string) {
	t.Helper()
	_, err := request(t, command).Fetch(t.Context(), t.TempDir())
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("%s: got %v; want %q and no credential", command, err, want)
	}
	t.Log(err)
}

// marker names a file that only a package's own code would write.
func marker(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "marker")
	t.Cleanup(func() {
		if _, err := os.Stat(path); err == nil {
			t.Error("a package wrote on the host")
		}
	})
	return path
}

// binary is a native program that prints its arguments.
func binary(t *testing.T) string {
	content, err := os.ReadFile("/bin/echo")
	if err != nil || !strings.HasPrefix(string(content), "\x7fELF") {
		t.Skip("there is no Linux binary to pack")
	}
	return string(content)
}

func TestFetchHoldsItsLimits(t *testing.T) {
	testtime.Slow(t)
	packagestest.Setenv(t, packagestest.NPM(t, pkg{Name: "large", Version: "1.0.0", Files: texts{"zeros": strings.Repeat("0", 2<<20)}}))
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	for _, c := range []struct {
		command, want string
		most          limits
	}{
		{"npx large", "larger than 1 MiB", limits{time.Minute, 1 << 20, 1000}},
		{"npx large", "or 4 files", limits{time.Minute, 1 << 30, 4}},
		{"npx --registry " + silent.URL + " large", "took more than 1s", limits{time.Second, 1 << 30, 1000}},
	} {
		if _, err := request(t, c.command).fetch(t.Context(), t.TempDir(), c.most); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v; want %q", err, c.want)
		}
	}
}

func TestFetchShowsNoCredential(t *testing.T) {
	testtime.Slow(t)
	packagestest.Setenv(t, append(packagestest.NPM(t), packagestest.Pip(t)...))
	denying := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer denying.Close()
	address := strings.Replace(denying.URL, "//", "//s3cret:s3cret@", 1) + "/s3cret/"
	wantFailure(t, "npx --registry "+address+" acme", "403")
	wantFailure(t, "uvx --index-url "+address+" acme", "No matching distribution")
}

func TestFetchNamesAMissingInstaller(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	wantFailure(t, "npx acme", "install npm")
}

func TestPublishRefusesALinkThatLeaves(t *testing.T) {
	for _, target := range []string{"..", t.TempDir()} {
		f := folder{dir: t.TempDir()}
		must(t, os.Symlink(target, filepath.Join(f.dir, "link")))
		if err := f.publish(); err == nil || !strings.Contains(err.Error(), "does not stay") {
			t.Errorf("%s: got %v; want a refusal", target, err)
		}
	}
}
