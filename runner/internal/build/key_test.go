package build

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"msp-verify/internal/testtime"
)

// everyInput prints one word from each kind of input.
var everyInput = files{
	"app/go.mod": "module app\n\ngo 1.22\n\nrequire lib v0.0.0\n\nreplace lib => ../lib\n",
	"app/cmd/app/main.go": `package main

import (
	_ "embed"

	"lib"
)

//go:embed .data
var data string
var version, extra string

func main() { print("source1 ", data, " ", lib.Word, " ", linked, " ", version, extra) }
`,
	"app/cmd/app/.data":     "embedded1",
	"app/cmd/app/tagged.go": "//go:build special\n\npackage main\n\nfunc init() { extra = \" tagged\" }\n",
	"lib/go.mod":            "module lib\n\ngo 1.22\n",
	"lib/lib.go":            "package lib\n\nconst Word = \"replaced1\"\n",
	"outside/linked.go":     "package main\n\nconst linked = \"linked1\"\n",
}

func layEveryInput(t *testing.T) (string, Program) {
	root, p := lay(t, everyInput)
	must(t, os.Symlink(filepath.Join(root, "outside/linked.go"), filepath.Join(root, "app/cmd/app/linked.go")))
	p.LDFlags = "-s -w -X main.version=flag1"
	return root, p
}

// flip turns word+"1" into word+"2", and leaves the file's size and time as they were.
func flip(t *testing.T, path, word string) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.Replace(content, []byte(word+"1"), []byte(word+"2"), 1), 0o644))
	must(t, os.Chtimes(path, time.Time{}, info.ModTime()))
}

func TestAChangedInputShowsInTheBinary(t *testing.T) {
	testtime.Slow(t)
	root, p := layEveryInput(t)
	cacheDir := t.TempDir()
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() {}, "source1 embedded1 replaced1 linked1 flag1"},
		{func() { flip(t, root+"/app/cmd/app/main.go", "source") }, "source2 embedded1 replaced1 linked1 flag1"},
		{func() { flip(t, root+"/app/cmd/app/.data", "embedded") }, "source2 embedded2 replaced1 linked1 flag1"},
		{func() { flip(t, root+"/lib/lib.go", "replaced") }, "source2 embedded2 replaced2 linked1 flag1"},
		{func() { flip(t, root+"/outside/linked.go", "linked") }, "source2 embedded2 replaced2 linked2 flag1"},
		{func() { p.LDFlags = "-s -w -X main.version=flag2" }, "source2 embedded2 replaced2 linked2 flag2"},
		{func() { t.Setenv("GOFLAGS", "-tags=special") }, "source2 embedded2 replaced2 linked2 flag2 tagged"},
	} {
		step.change()
		for _, wantCached := range []bool{false, true} {
			binary := buildOne(t, newBuilder(t, cacheDir), p)
			if got := output(t, binary); got != step.want || binary.Cached != wantCached {
				t.Fatalf("got %q, cached %t; want %q, cached %t", got, binary.Cached, step.want, wantCached)
			}
		}
	}
}

type keyInputs struct {
	root, cacheDir string
	program        Program
	target         Target
}

func (in *keyInputs) key(t *testing.T) string {
	t.Helper()
	_, jobs, err := New(in.cacheDir, twoCPUs()).plan(t.Context(), in.target, []Program{in.program})
	must(t, err)
	return jobs[0].key
}

type keyChange func(*testing.T, *keyInputs)

func writing(name, content string) keyChange {
	return func(t *testing.T, in *keyInputs) { files{name: content}.write(t, in.root) }
}

func setting(name, value string) keyChange {
	return func(t *testing.T, _ *keyInputs) { t.Setenv(name, value) }
}

func keyChanges(t *testing.T, change keyChange) bool {
	in := &keyInputs{cacheDir: t.TempDir(), target: Target{"linux", "arm64"}}
	in.root, in.program = layEveryInput(t)
	t.Setenv("GOENV", filepath.Join(in.root, "goenv"))
	before := in.key(t)
	change(t, in)
	return in.key(t) != before
}

func TestWhatChangesTheKey(t *testing.T) {
	for name, change := range map[string]keyChange{
		"go.mod":                 writing("app/go.mod", everyInput["app/go.mod"]+"\ngodebug panicnil=1\n"),
		"go.sum":                 writing("app/go.sum", "example.com/m v1.0.0 h1:x=\n"),
		"a new empty file":       writing("app/cmd/app/new.go", ""),
		"vendor":                 writing("app/vendor/modules.txt", "# lib\n"),
		"a profile":              writing("app/cmd/app/default.pgo", "samples"),
		"testdata, as embedded":  writing("app/cmd/app/testdata/a", "a"),
		"a deep evidence folder": writing("app/cmd/app/.verify-evidence/a", "a"),
		"a replacement's go.mod": writing("lib/go.mod", "module lib\n\ngo 1.21\n"),
		"go env -w GOFLAGS": func(t *testing.T, in *keyInputs) {
			t.Setenv("GOFLAGS", "")
			writing("goenv", "GOFLAGS=-tags=special\n")(t, in)
		},
		"go env -w GOARM64": writing("goenv", "GOARM64=v9.0\n"),
		"GOEXPERIMENT":      setting("GOEXPERIMENT", "fieldtrack"),
		"GOFIPS140":         setting("GOFIPS140", "latest"),
		"GOAMD64":           setting("GOAMD64", "v4"),
		"GOTOOLCHAIN":       setting("GOTOOLCHAIN", "path"),
		"GOCOMPILEDEBUG":    setting("GOCOMPILEDEBUG", "loopvar=1"),
		"target OS":         func(_ *testing.T, in *keyInputs) { in.target.OS = "darwin" },
		"target CPU":        func(_ *testing.T, in *keyInputs) { in.target.Arch = "amd64" },
		"package":           func(_ *testing.T, in *keyInputs) { in.program.Package = "./cmd/other" },
		"a removed file":    func(t *testing.T, in *keyInputs) { must(t, os.Remove(in.root+"/app/cmd/app/tagged.go")) },
		"a renamed file": func(t *testing.T, in *keyInputs) {
			must(t, os.Rename(in.root+"/lib/lib.go", in.root+"/lib/lib_windows.go"))
		},
		"a file behind a linked folder": func(t *testing.T, in *keyInputs) {
			files{"far/a.go": "a"}.write(t, in.root)
			must(t, os.Symlink(in.root+"/far", in.root+"/app/far"))
			must(t, os.Symlink(in.root+"/app", in.root+"/far/cycle"))
			before := in.key(t)
			if (files{"far/a.go": "b"}).write(t, in.root); in.key(t) == before {
				t.Error("the edit went unnoticed")
			}
		},
		"a go.mod that only a newer Go reads": func(t *testing.T, in *keyInputs) {
			writing("app/go.mod", "module app\n\nfuture directive\n")(t, in)
			if first := in.key(t); in.key(t) == first {
				t.Error("two builds share a key, though their replaced modules are unknown")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			if !keyChanges(t, change) {
				t.Error("the key stayed the same")
			}
		})
	}
}

func TestWhatKeepsTheKey(t *testing.T) {
	for name, change := range map[string]keyChange{
		"git's files":       writing("app/.git/index", "new"),
		"evidence":          writing("app/.verify-evidence/run/verdict.json", "{}"),
		"a file beside it":  writing("README.md", "text"),
		"GOPROXY":           setting("GOPROXY", "off"),
		"CGO_ENABLED":       setting("CGO_ENABLED", "1"),
		"the caller's GOOS": setting("GOOS", "windows"),
		"another checkout":  func(t *testing.T, in *keyInputs) { in.root, in.program = layEveryInput(t) },
		"a file's time": func(t *testing.T, in *keyInputs) {
			must(t, os.Chtimes(in.root+"/lib/lib.go", time.Time{}, time.Unix(1e9, 0)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			if keyChanges(t, change) {
				t.Error("the key changed")
			}
		})
	}
}

func TestAnEditDuringTheBuildIsNotCached(t *testing.T) {
	t.Parallel()
	root, p := lay(t, tinyModule("hashed"))
	b := newBuilder(t, t.TempDir())
	_, err := b.Build(t.Context(), here, func(string) { tinyModule("edited").write(t, root) }, p)
	must(t, err)
	tinyModule("hashed").write(t, root)
	if got := output(t, buildOne(t, b, p)); got != "hashed" {
		t.Errorf("got %q, want the binary of the sources as they are", got)
	}
}

func TestAWorkspaceAboveTheModuleIsNotUsed(t *testing.T) {
	t.Parallel()
	root, p := layEveryInput(t)
	files{
		"go.work":     "go 1.22\n\nuse ./app\nuse ./fork\n",
		"fork/go.mod": "module lib\n\ngo 1.22\n",
		"fork/lib.go": "package lib\n\nconst Word = \"unhashed\"\n",
	}.write(t, root)
	if got := output(t, buildOne(t, newBuilder(t, t.TempDir()), p)); !strings.Contains(got, "replaced1") {
		t.Errorf("got %q, want the module that go.mod names", got)
	}
}

func TestFlagsThatBringUnhashedFilesAreRefused(t *testing.T) {
	_, p := lay(t, tinyModule("a"))
	for _, flag := range []string{"-overlay=o.json", "--modfile=other.mod", "'-toolexec=a b'", "-pgo=cpu.pprof", "-pkgdir=p"} {
		t.Setenv("GOFLAGS", flag)
		_, err := newBuilder(t, t.TempDir()).Build(t.Context(), here, nil, p)
		wantError(t, err, "files outside the connector", "run with GOFLAGS=")
	}
}
