package packages

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/subject/packages/packagestest"
)

func nodeScript(expression string) string {
	return "#!/usr/bin/env node\nconsole.log(" + expression + ", ...process.argv.slice(2))\n"
}

func TestNPMFetches(t *testing.T) {
	testtime.Slow(t)
	touch := "touch " + marker(t)
	server := func(version string) pkg {
		return pkg{
			Name: "@acme/mcp", Version: version, Bins: texts{"serve": "cli.js"}, Files: texts{"cli.js": nodeScript("require('word')")},
			Dependencies: texts{"word": "^1.0.0"}, Scripts: texts{"preinstall": touch, "prepare": touch},
		}
	}
	word := func(text string) pkg {
		return pkg{Name: "word", Version: "1.0.0", Files: texts{"index.js": "module.exports = '" + text + "'"}, Scripts: texts{"postinstall": touch}}
	}
	packagestest.Setenv(t, packagestest.NPM(t, server("1.0.0"), server("2.0.0"), word("hello")))
	first, out := fetchAndRun(t, "npx -y @acme/mcp@1 --port 1")
	if out != "hello --port 1" || first.Name != "@acme/mcp" || first.Version != "1.0.0" || !strings.HasPrefix(first.Digest, "sha512-") ||
		!slices.Equal(first.Notes, []string{"install scripts were not run for @acme/mcp, word"}) {
		t.Errorf("got %q from %+v", out, first)
	}

	packagestest.Setenv(t, packagestest.NPM(t, server("1.0.0"), word("hello")))
	packagestest.Setenv(t, []string{"npm_config_ignore_scripts=false", "npm_config_package_lock=false", "npm_config_save=false", "npm_config_dry_run=true"})
	if same, _ := fetchAndRun(t, "npx @acme/mcp"); same.Closure != first.Closure {
		t.Errorf("other settings and another registry give the closure %s; want %s", same.Closure, first.Closure)
	}
	packagestest.Setenv(t, packagestest.NPM(t, server("1.0.0"), word("changed")))
	if other, _ := fetchAndRun(t, "npx @acme/mcp@latest"); other.Digest != first.Digest || other.Closure == first.Closure {
		t.Errorf("a changed dependency gives %+v; want the digest of %+v and another closure", other, first)
	}
}

func TestNPMChoosesTheProgram(t *testing.T) {
	testtime.Slow(t)
	files := texts{"a.js": nodeScript("'a'"), "b.js": nodeScript("'b'")}
	packagestest.Setenv(t, packagestest.NPM(t,
		pkg{Name: "@acme/named", Version: "1.0.0", Files: files, Bins: texts{"first": "a.js", "named": "./b.js"}},
		pkg{Name: "several", Version: "1.0.0", Files: files, Bins: texts{"one": "a.js", "two": "b.js"}},
		pkg{Name: "library", Version: "1.0.0", Dependencies: texts{"several": "*"}},
		pkg{Name: "hollow", Version: "1.0.0", Bins: texts{"hollow": "gone.js"}},
		pkg{Name: "foreign", Version: "1.0.0", Bins: texts{"foreign": "run"}, Files: texts{"run": "#!/usr/bin/env bun\n"}},
		pkg{Name: "native", Version: "1.0.0", Bins: texts{"native": "echo"}, Files: texts{"echo": binary(t)}},
	))
	for command, want := range map[string]string{
		"npx @acme/named":               "@acme/named node b",
		"npx -p library -p several one": "several node a",
		"npx -p library two":            "library node b",
		"npx native c":                  "native  c",
	} {
		if fetched, out := fetchAndRun(t, command); fetched.Name+" "+fetched.Interpreter+" "+out != want {
			t.Errorf("%s: got %q from %+v; want %q", command, out, fetched, want)
		}
	}
	wantFailure(t, "npx several", "has one, two; choose one with `npx --package several PROGRAM`")
	wantFailure(t, "npx library", "no program to start")
	wantFailure(t, "npx hollow", "archive lacks")
	wantFailure(t, "npx foreign", "env bun")
}

func TestNPMRefuses(t *testing.T) {
	testtime.Slow(t)
	local := t.TempDir()
	manifest := `{"name": "local", "version": "1.0.0", "bin": "private", "scripts": {"prepare": "touch ` + marker(t) + `"}}`
	must(t, os.WriteFile(filepath.Join(local, "package.json"), []byte(manifest), 0o600))
	must(t, os.WriteFile(filepath.Join(local, "private"), nil, 0o600))
	commit := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@acme.example commit -qm test")
	commit.Dir = local
	must(t, commit.Run())
	needing := func(name, source string) pkg {
		return pkg{Name: name, Version: "1.0.0", Bins: texts{name: "a.js"}, Files: texts{"a.js": nodeScript("1")}, Dependencies: texts{"local": source}}
	}
	packagestest.Setenv(t, packagestest.NPM(t,
		needing("by-git", "git+file://"+local), needing("by-path", "file:"+local), pkg{Name: "swapped", Version: "1.0.0", WrongDigest: true}))
	wantFailure(t, "npx by-git", "can run code")
	wantFailure(t, "npx by-path", "the dependency local comes from")
	wantFailure(t, "npx swapped", "EINTEGRITY")
	wantFailure(t, "npx missing", "404")
	wantFailure(t, "npx swapped@9", "No matching version")
	if info, err := os.Stat(filepath.Join(local, "private")); err != nil || info.Mode() != 0o600 {
		t.Errorf("a file outside the folder was changed: %v, %v", info, err)
	}
}

// npm packs a folder as it packs a repository that it has downloaded.
func TestNPMGuardStopsAPrepareScript(t *testing.T) {
	packagestest.Setenv(t, packagestest.NPM(t))
	local := t.TempDir()
	manifest := `{"name": "local", "version": "1.0.0", "scripts": {"prepare": "touch ` + marker(t) + `"}}`
	must(t, os.WriteFile(filepath.Join(local, "package.json"), []byte(manifest), 0o600))
	guard, err := filepath.Abs("guard.cjs")
	must(t, err)
	pack := exec.Command("npm", "pack", "--ignore-scripts=false", local)
	pack.Dir, pack.Env = t.TempDir(), append(os.Environ(), `NODE_OPTIONS=--require "`+guard+`"`)
	if out, err := pack.CombinedOutput(); err == nil || !strings.Contains(string(out), guardSays) {
		t.Errorf("got %v: %s; want the guard's refusal", err, out)
	}
}

func TestNPMLeavesTheProjectAboveAlone(t *testing.T) {
	packagestest.Setenv(t, packagestest.NPM(t, pkg{Name: "acme", Version: "1.0.0", Bins: texts{"acme": "a.js"}, Files: texts{"a.js": nodeScript("1")}}))
	project := t.TempDir()
	must(t, os.WriteFile(filepath.Join(project, "package.json"), []byte(`{"workspaces": ["*"]}`), 0o600))
	must(t, os.Mkdir(filepath.Join(project, "dir"), 0o700))
	_, err := request(t, "npx acme").Fetch(t.Context(), filepath.Join(project, "dir"))
	must(t, err)
	if entries, _ := os.ReadDir(project); len(entries) != 2 {
		t.Errorf("the project now has %v", entries)
	}
}
