package packages

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/subject/packages/packagestest"
)

func pythonServer(name, version string, needs texts) pkg {
	return pkg{
		Name: name, Version: version, Dependencies: needs, Bins: texts{name: "server:main"},
		Files: texts{"server.py": "import sys\ndef main():\n    import word\n    print(word.TEXT, *sys.argv[1:])\n"},
	}
}

func writes(path string) string { return fmt.Sprintf("import os; open(%q, 'w').close()\n", path) }

var word = pkg{Name: "Word", Version: "1.0", Files: texts{"word.py": "TEXT = 'hello'"}}

func TestPipFetches(t *testing.T) {
	testtime.Slow(t)
	code := writes(marker(t))
	hooked := pkg{Name: "hooked", Version: "1.0", Bins: texts{"other": "x:y"},
		Files: texts{"hook.pth": code, "setup.py": code, "pip/__init__.py": code, "hooked/__init__.py": code}}
	packagestest.Setenv(t, packagestest.Pip(t, word, hooked, pythonServer("acme-mcp", "1.0", texts{"word": ">=1"}), pythonServer("acme-mcp", "2.0", nil)))
	t.Setenv("PIP_REQUIRE_VIRTUALENV", "1")
	first, out := fetchAndRun(t, "uvx acme-mcp@1.0 --port 1")
	if out != "hello --port 1" || first.Name != "acme-mcp" || first.Version != "1.0" || len(first.Digest) != len("sha256:")+64 || len(first.Notes) > 0 {
		t.Errorf("got %q from %+v", out, first)
	}
	more, _ := fetchAndRun(t, "uvx --python 2.7 --with hooked --from Acme_MCP<2 acme-mcp")
	notes := strings.Join(more.Notes, "\n")
	if more.Digest != first.Digest || more.Closure == first.Closure || !strings.Contains(notes, "hook.pth") || !strings.Contains(notes, `Python "2.7"`) {
		t.Errorf("got %+v after %+v", more, first)
	}
}

func TestPipChoosesTheProgram(t *testing.T) {
	testtime.Slow(t)
	renamed := pythonServer("renamed", "1.0", texts{"word": ""})
	renamed.Bins = texts{"serve": "server:main"}
	packagestest.Setenv(t, packagestest.Pip(t, word, renamed, pkg{Name: "native", Version: "1.0", Files: texts{"native-1.0.data/scripts/native": binary(t)}}))
	for command, want := range map[string]string{"uvx --from renamed serve": "python3 hello", "pipx run renamed": "python3 hello", "uvx native a": " a"} {
		if fetched, out := fetchAndRun(t, command); fetched.Interpreter+" "+out != want {
			t.Errorf("%s: got %q from %+v; want %q", command, out, fetched, want)
		}
	}
	wantFailure(t, "uvx renamed", "has serve; choose one with `uvx --from renamed PROGRAM`")
	wantFailure(t, "uvx word", "no program to start")
}

func TestPipTakesTheIndexOfUV(t *testing.T) {
	testtime.Slow(t)
	packagestest.Setenv(t, packagestest.Pip(t, word, pythonServer("acme", "1.0", texts{"word": ""})))
	index := os.Getenv("PIP_INDEX_URL")
	for _, name := range []string{"UV_INDEX_URL", "UV_DEFAULT_INDEX"} {
		packagestest.Setenv(t, packagestest.Pip(t))
		t.Setenv(name, index)
		if _, out := fetchAndRun(t, "uvx acme"); out != "hello" {
			t.Errorf("%s: got %q", name, out)
		}
	}
	t.Setenv("UV_INDEX", index)
	wantFailure(t, "uvx acme", "UV_INDEX is set")
}

func TestPipWritesNowhereElse(t *testing.T) {
	packagestest.Setenv(t, packagestest.Pip(t, word))
	t.Setenv("PIP_ROOT", marker(t))
	wantFailure(t, "uvx word", "will not let pip write")
}

func TestPipRefuses(t *testing.T) {
	testtime.Slow(t)
	written := marker(t)
	code, local := writes(written), t.TempDir()
	must(t, os.WriteFile(filepath.Join(local, "setup.py"), []byte(code), 0o600))
	backend := "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n"
	packagestest.Setenv(t, packagestest.Pip(t,
		pkg{Name: "legacy", Version: "1.0", Source: true, Files: texts{"setup.py": code}},
		pkg{Name: "modern", Version: "1.0", Source: true, Files: texts{"pyproject.toml": backend, "backend.py": code}},
		pythonServer("by-name", "1.0", texts{"legacy": ""}),
		pythonServer("by-setup", "1.0", texts{"legacy": " @ {{server}}/files/legacy-1.0.tar.gz"}),
		pythonServer("by-backend", "1.0", texts{"modern": " @ {{server}}/files/modern-1.0.tar.gz"}),
		pythonServer("by-git", "1.0", texts{"legacy": " @ git+{{server}}/legacy.git"}),
		pythonServer("by-path", "1.0", texts{"legacy": " @ file://" + local}),
		pkg{Name: "stray", Version: "1.0", Bins: texts{written: "a:b"}},
		pkg{Name: "swapped", Version: "1.0", WrongDigest: true},
	))
	for _, name := range []string{"by-setup", "by-backend", "by-git", "by-path"} {
		wantFailure(t, "uvx "+name, "can run code")
	}
	wantFailure(t, "uvx legacy", "a wheel of every package")
	wantFailure(t, "uvx by-name", "No matching distribution found for legacy")
	// Some versions of pip would write this script at the path that is its name.
	wantFailure(t, "uvx stray", "fetch stray")
	wantFailure(t, "uvx swapped", "DO NOT MATCH THE HASHES")
	wantFailure(t, "uvx missing", "No matching distribution found for missing")
}
