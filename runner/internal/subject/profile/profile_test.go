package profile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAServersKeysAsPeopleSaveThem(t *testing.T) {
	const text = "command: node 'my server.js' $HOME\nargs: [007, true]\nvendor_hosts: api.acme.example\nread_only:\n  variables: {SAFE: 1}\nhttp:\n  args: --port {{port}}\n  path: /rpc\n"
	want := Server{
		Command: Words{"node", "my server.js", "$HOME"}, Args: Words{"007", "true"}, VendorHosts: Words{"api.acme.example"},
		ReadOnly: &Mode{Variables: map[string]string{"SAFE": "1"}}, HTTP: &HTTPMode{Mode: Mode{Args: Words{"--port", "{{port}}"}}, Path: "/rpc"},
	}
	for _, saved := range []string{text, strings.ReplaceAll(text, "\n", "\r\n"), "---\n# Ours.\n\n" + text} {
		f, err := Parse(FileName, []byte(saved))
		if diff := cmp.Diff(f.Server, want); err != nil || diff != "" {
			t.Errorf("%q: %v (-got +want):\n%s", saved, err, diff)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"command: node a | tee":       "not one plain command",
		"command: node 'a":            "close each quote",
		"command: {node: a}":          "a list of words",
		"name: a\nargs: [{{vendor}}]": "line 2: a value that starts with {{ needs quotes",
		"http: {port: 80}":            `unknown key "port"`,
		"version: 2\nnew: a":          "update msp-verify",
	} {
		if _, err := Parse(FileName, []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestHoldsFollowsLinks(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(t.TempDir(), filepath.Join(dir, "out")); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(filepath.Join(dir, "in"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"in": true, "absent": true, "out": false, "..": false} {
		if got := Holds(dir, filepath.Join(dir, name)); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}
