//go:build linux

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

const clientConfig = `{
  // The team's servers.
  "mcpServers": {
    "Notes": {"command": "node", "args": ["server.js", "--api-key", "REAL"], "env": {"NOTES_TOKEN": "REAL", "NOTES_URL": "https://REAL.notes.invalid"}},
    "notes": {"command": "python3", "args": ["ELSEWHERE/src/main.py"], "envFile": "settings.txt"},
    "hosted": {"type": "http", "url": "https://mcp.notes.invalid/REAL", "headers": {"Authorization": "Bearer REAL"}},
    "broken": {"args": ["REAL"]},
  },
}`

func TestWaysAClientsConfiguration(t *testing.T) {
	eachRuntime(t, func(t *testing.T, w *workspace) {
		w.needs("node", "python3")
		elsewhere, config := filepath.Join(w.dir, "python notes"), words("--mcp-config team.conf")
		w.put("team.conf", strings.NewReplacer("REAL", realValue, "ELSEWHERE", elsewhere).Replace(clientConfig),
			"settings.txt", "NOTES_TOKEN="+realValue+"\nNOTES_URL="+realValue+"\n",
			"../python notes/src/main.py", notesScript(t, "server.py"), "../python notes/pyproject.toml", "", "../python notes/.env", realValue)

		all := w.tryStdio(config).exits(2, "hosted is a remote server (https://mcp.notes.invalid), and is left alone", `needs a \"command\"`).hidesRealValue().runs()
		got := map[string]string{}
		for _, run := range all {
			got[run.Slug] = verdictsOf(run)
		}
		equal(t, "verdicts", got, map[string]string{"broken": "mcp-stdio=ERROR", "notes": "mcp-stdio=PASS", "notes-2": "mcp-stdio=PASS"})

		for slug, file := range map[string]string{"notes": "my notes/server.js", "notes-2": "python notes/pyproject.toml"} {
			w.try("shell", config, []string{"--slug", slug, "--", "sh", "-c", `env; find "$0" -type f -print -exec cat {} +`, w.dir}).exits(0, file, "NOTES_TOKEN=").hidesRealValue()
		}
		if w.sandbox != nativeSandbox {
			return
		}
		w.asPrinted(all[2].Features["mcp-stdio"].Repeat).exits(0, "notes-2").avoids("broken")
		w.tryStdio(config, words("--failed")).exits(2).verdicts("mcp-stdio=ERROR")
		w.try("doctor", config).exits(1, "notes-2: it speaks MCP", "broken: the entry needs").hidesRealValue()
		w.try("call", config, words("list_notes")).exits(64, "--slug")
		w.try("run", config, words("--slug hosted")).exits(64, "remote server")
		w.try("run", config, words("--slug nots")).exits(64, "it has notes, notes-2")
	})
}
