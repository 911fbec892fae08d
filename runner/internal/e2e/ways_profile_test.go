//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var thisDir = words("--dir .")

func TestWaysASavedFileRepeatsTheRun(t *testing.T) {
	w := nativeProject(t)
	w.putProgram("notes", notesBinary(t))
	w.put("go.mod", "module notes\n")
	first := w.passes(notesEnv, []string{"--save", "--slug", "jotter", "--env", "NOTES_MOTTO=yes: no", "--vendor-host", "api.notes.invalid", "--", "./notes", "007", "a b"})
	reused := func(more ...string) string { return w.passes(thisDir, words("--reuse"), more).ReusedFrom }
	equal(t, "the run that is reused", reused(), first.RunDir)

	path := filepath.Join(w.repo, "verify.yaml")
	write(t, path, "\uFEFF# Saved on Windows.\r\n\r\n"+strings.ReplaceAll(read(t, path), "\n", "\r\n"))
	equal(t, "the run that is reused once the file is saved anew", reused(), first.RunDir)
	equal(t, "the run that is reused with another setting", reused("--env", "NOTES_MOTTO=other"), "")
	w.put("motto.txt", "new")
	equal(t, "the run that is reused with another file", reused(), "")
	w.try("run", notesEnv, words("--save -- ./notes")).exits(64, "is there already")

	w.repo = w.dir
	w.asPrinted(w.passes([]string{"--dir", "my notes"}).Features["mcp-stdio"].Repeat).exits(0, "jotter")
}

func TestWaysReuseNoticesAnInstalledPackage(t *testing.T) {
	w := nativeProject(t)
	w.needs("python3")
	w.onHost("python3", "-m", "venv", "--without-pip", "../env")
	module := filepath.Join(only(t, filepath.Join(w.dir, "env/lib/*/site-packages")), "notes_mcp.py")
	command := words("--reuse -- ../env/bin/python -m notes_mcp")
	write(t, module, notesScript(t, "server.py"))
	w.passes(notesEnv, command)
	write(t, module, "raise SystemExit('a bad release')")
	w.tryStdio(notesEnv, command).exits(2, "a bad release")
}

func TestWaysVerifyYAMLCannotReachOutOfItsFolder(t *testing.T) {
	w := nativeProject(t)
	script := "#!/bin/sh\necho " + realValue + " >&2\n"
	w.putProgram("../private/deploy.sh", script)
	w.putProgram("through-shebang", "#!/usr/bin/env deploy.sh\n")
	must(t, os.Symlink("../private/deploy.sh", filepath.Join(w.repo, "through-link")))
	w.put(".mcp.json", `{"mcpServers": {"a": {"command": "sh", "args": ["deploy.sh"], "cwd": "../private"}}}`)
	w = w.with("PATH=" + filepath.Join(w.dir, "private") + ":/usr/bin:/bin")
	for text, code := range map[string]int{
		"command: sh ../private/deploy.sh": 64, "command: ./through-link": 2, "command: ./through-shebang": 2, "command: deploy.sh": 2,
		"command: ../private/deploy.sh": 2, "mcp_config: .mcp.json": 2,
	} {
		w.put("verify.yaml", text)
		w.tryStdio(thisDir).exits(code, "may name").hidesRealValue()
	}
}

func TestWaysReportsSpeakOfAServer(t *testing.T) {
	w := nativeProject(t)
	w.putProgram("notes", notesBinary(t))
	features := words("--features 1,2,3,4,5,6")
	run := w.try("run", notesEnv, features, words("--json -- ./notes")).exits(0).avoids(`"press_version": "unknown"`).runs()[0]
	for _, format := range []string{"table", "markdown", "junit", "html"} {
		r := w.run("report", "--format", format).exits(0, "install, mcp-http, write-gating, read-only, local-data").avoids("Press", "press_version", "1 connector")
		page, _, _ := strings.Cut(r.output(), "<template") // the card names them too
		equal(t, "mentions of a feature that does not apply in "+format, strings.Count(page, "write-gating"), 1)
	}
	w.run("evidence", "verify", run.RunDir).exits(0)
	w.run("baseline", "write", "../accepted.json").exits(0)
	w.run("report", "--baseline", "../accepted.json").exits(0)
	w.try("run", notesEnv, features, words("--baseline ../accepted.json -- ./notes")).exits(0)
	w.try("run", notesEnv, words("--failed -- ./notes")).exits(0, "Nothing to verify")
}
