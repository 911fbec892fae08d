//go:build linux

package e2e

import (
	"archive/zip"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"msp-verify/evidence"
	"msp-verify/internal/digest"
)

var notesBundle = words("--bundle notes.mcpb")

// pack writes notes.mcpb with one file, and returns its digest. start has the manifest's command, and what goes with it.
func (w *workspace) pack(kind, file, content, start string) string {
	w.t.Helper()
	manifest := fmt.Sprintf(`{"name": "notes", "version": "2.0.1",
		"server": {"type": %q, "entry_point": %q, "mcp_config": {%s, "env": {"NOTES_TOKEN": "${user_config.token}", "NOTES_URL": "${user_config.url}"}}},
		"user_config": {"token": {"type": "string", "sensitive": true, "required": true}, "url": {"type": "string", "required": true}}}`, kind, file, start)
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	must(w.t, archive.AddFS(fstest.MapFS{"manifest.json": {Data: []byte(manifest)}, file: {Data: []byte(content)}}))
	must(w.t, archive.Close())
	w.put("notes.mcpb", packed.String())
	return "sha256:" + digest.Bytes([]byte(packed.String()))
}

func TestWaysABundleOfEachKind(t *testing.T) {
	eachRuntime(t, func(t *testing.T, w *workspace) {
		w.needs("node", "python3")
		for _, b := range [][4]string{
			{"node", "server/index.js", notesScript(t, "server.js"), `"command": "node", "args": ["${__dirname}/server/index.js"]`},
			{"python", "server/main.py", notesScript(t, "server.py"), `"command": "python3", "args": ["server/main.py"]`},
			{"binary", "bin/notes", notesBinary(t), `"command": "${__dirname}/bin/notes"`},
		} {
			sum := w.pack(b[0], b[1], b[2], b[3])
			run := w.passes(notesBundle, words("--reuse"))
			equal(t, b[0], []string{run.Source.Kind, run.Source.Version, run.Source.Digest, run.ReusedFrom}, []string{evidence.FromBundle, "2.0.1", sum, ""})
		}
		w.try("shell", notesBundle, words("-- ls")).exits(0, "manifest.json").avoids("server.js")
	})
}

func TestWaysABundleThatLacksAFileFails(t *testing.T) {
	w := nativeProject(t)
	w.needs("node")
	for missing, start := range map[string]string{
		"dist/index.js": `"command": "node", "args": ["${__dirname}/dist/index.js"]`,
		"notes.exe":     `"command": "node", "args": ["${__dirname}/index.js"], "platform_overrides": {"win32": {"command": "${__dirname}/notes.exe", "args": []}}`,
	} {
		w.pack("node", "index.js", notesScript(t, "server.js"), start)
		w.try("run", notesBundle, stdio).exits(1, "FAIL", missing)
		w.try("doctor", notesBundle).exits(1, missing)
	}
}

func TestWaysABundleCannotStartAUsersScript(t *testing.T) {
	w := nativeProject(t)
	w.putProgram("deploy", "#!/bin/sh\necho "+realValue+" >&2\n")
	w.pack("binary", "run", "#!/usr/bin/env deploy\n", `"command": "${__dirname}/run"`)
	w.with("PATH="+w.repo+":/usr/bin:/bin").tryStdio(notesBundle).exits(2, "only a command line may name that").hidesRealValue()
}
