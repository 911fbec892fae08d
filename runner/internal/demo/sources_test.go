package demo

import (
	"encoding/json"
	"go/format"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/modfile"

	"msp-verify/internal/testtime"
)

func TestSourcesAreWellFormed(t *testing.T) {
	t.Parallel()
	for slug, load := range map[string]func() (connector, error){Sound: soundConnector, OldStyle: oldStyleConnector} {
		files, err := load()
		if err != nil {
			t.Fatal(err)
		}
		for name, text := range files {
			switch path.Ext(name) {
			case ".go":
				formatted, err := format.Source([]byte(text))
				if err != nil {
					t.Errorf("%s/%s: %v", slug, name, err)
				} else if diff := cmp.Diff(text, string(formatted)); diff != "" {
					t.Errorf("%s/%s is not gofmt-clean (-got +want):\n%s", slug, name, diff)
				}
			case ".json":
				if !json.Valid([]byte(text)) {
					t.Errorf("%s/%s is not JSON", slug, name)
				}
			}
		}
	}
}

// The same versions spare the demo a second download of both libraries.
func TestLibraryVersionsAreOurOwn(t *testing.T) {
	t.Parallel()
	demo := requiredVersions(t, filepath.Join(laid(t), "skills", Sound, "cli", "go.mod"))
	ours := requiredVersions(t, "../../../go.mod")
	for _, module := range []string{"github.com/spf13/cobra", "github.com/mark3labs/mcp-go"} {
		if demo[module] != ours[module] {
			t.Errorf("helpdesk/module.txtar has %s %q, want %q", module, demo[module], ours[module])
		}
	}
}

func TestConnectorsBuildAndVet(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	dir, bin := laid(t), t.TempDir()
	for _, slug := range []string{Sound, OldStyle} {
		module := filepath.Join(dir, "skills", slug, "cli")
		run(t, module, "go", "vet", "-trimpath", "./...")
		run(t, module, "go", "build", "-trimpath", "-o", bin, "-ldflags", "-s -w -X demo-pp-cli/internal/cli.version=9.8.7", "./cmd/...")
		run(t, module, "bash", "-n", "../install.sh")
		if got, want := run(t, bin, filepath.Join(bin, slug+"-cli"), "--version"), slug+"-cli 9.8.7\n"; got != want {
			t.Errorf("--version printed %q, want %q", got, want)
		}
		if got := run(t, bin, filepath.Join(bin, slug+"-mcp"), "--help"); !strings.Contains(got, "-addr string") {
			t.Errorf("%s-mcp --help names no -addr:\n%s", slug, got)
		}
	}
}

func requiredVersions(t *testing.T, goMod string) map[string]string {
	t.Helper()
	text, err := os.ReadFile(goMod)
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := modfile.ParseLax(goMod, text, nil)
	if err != nil {
		t.Fatal(err)
	}
	versions := map[string]string{}
	for _, required := range parsed.Require {
		versions[required.Mod.Path] = required.Mod.Version
	}
	return versions
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s in %s: %v\n%s", cmd, dir, err, output)
	}
	return string(output)
}
