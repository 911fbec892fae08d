//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/subject/packages/packagestest"
)

func TestWaysAnNPXCommand(t *testing.T) {
	eachRuntime(t, func(t *testing.T, w *workspace) {
		ran := filepath.Join(w.dir, "ran")
		version := func(number string) packagestest.Package {
			return packagestest.Package{
				Name: "@acme/notes-mcp", Version: number, Bins: map[string]string{"notes-mcp": "server.js"},
				Files:   map[string]string{"server.js": "#!/usr/bin/env node\n" + notesScript(t, "server.js")},
				Scripts: map[string]string{"postinstall": "touch '" + ran + "'"},
			}
		}
		command := words("-- npx -y @acme/notes-mcp --brief")
		first := w.with(packagestest.NPM(t, version("1.2.3"))...).passes(notesEnv, command)
		equal(t, "source", []string{first.Source.Kind, first.Source.Name, first.Source.Version}, []string{evidence.FromPackage, "@acme/notes-mcp", "1.2.3"})
		mentions(t, first.Source.Digest, "sha512-")

		w = w.with(packagestest.NPM(t, version("1.2.3"), version("1.3.0"))...)
		if w.sandbox == nativeSandbox {
			second := w.passes(notesEnv, words("--reuse"), command)
			equal(t, "version, and the run that is reused", []string{second.Source.Version, second.ReusedFrom}, []string{"1.3.0", ""})
			equal(t, "the run that is reused", w.passes(notesEnv, words("--reuse"), command).ReusedFrom, second.RunDir)
		} else {
			w.try("call", notesEnv, words("list_notes"), command).exits(0, "node --brief:")
		}
		if _, err := os.Stat(ran); err == nil {
			t.Error("the package's script ran on the host")
		}
	})
}

func TestWaysAUVXCommand(t *testing.T) {
	eachRuntime(t, func(t *testing.T, w *workspace) {
		ran := filepath.Join(w.dir, "ran")
		w = w.with(packagestest.Pip(t, packagestest.Package{
			Name: "notes-mcp", Version: "0.4.1", Bins: map[string]string{"notes-mcp": "notes_mcp:main"},
			Files: map[string]string{"notes_mcp.py": notesScript(t, "server.py"), "early.pth": "import pathlib; pathlib.Path('" + ran + "').touch()\n"},
		})...)
		source := w.passes(notesEnv, words("-- uvx notes-mcp")).Source
		equal(t, "source", []string{source.Kind, source.Name, source.Version}, []string{evidence.FromPackage, "notes-mcp", "0.4.1"})
		equal(t, "the digest's length", len(source.Digest), len("sha256:")+64)
		if _, err := os.Stat(ran); err == nil {
			t.Error("the package's code ran on the host")
		}
	})
}
