package standalone

import (
	"os"
	"strings"
	"testing"
)

func TestBadFilesNameTheirCure(t *testing.T) {
	project(t, "server.js", "", "../other/main.js", "", "../other/values", "A=b", "../other/env/pyvenv.cfg", "", "../other/env/bin/python", "", "out.yaml", "->../other/values")
	for text, want := range map[string]string{
		"":                                     "names no server",
		"comand: node":                         "reads like this",
		"command: node\nread_only: true":       "read_only: {args:",
		"command: node\nread_only: {}":         "turn the switch on",
		"command: node\nhttp: {args: [--web]}": "{{port}}",
		"command: ['']":                        "first word is empty",
		"command: A=b node":                    "under `variables`",
		"command: node\nvariables:\n  A: ${A}": "line 3: A cannot take a value from your environment",
		"command: node\nvariables: {PATH: x}":  "belongs to the sandbox",
		"command: node\nvendor_hosts: a.b/v1":  "with no path",
		"command: node\nbundle: server.js":     "give one of",
		"bundle: absent.mcpb":                  "is not there",
		"mcp_config: ../other/values":          "must be a file in",
		"command: node\nspec: out.yaml":        "links out",
		"command: node ../other/main.js":       "lies outside",
		"command: ../other/env/bin/python":     "lies outside",
		"command: node --env-file out.yaml":    "lies outside",
	} {
		must(t, os.WriteFile("verify.yaml", []byte(text), 0o644))
		_, err := Open(Request{Dir: "."})
		wantError(t, text, err, want)
	}
}

func TestTheExampleIsSound(t *testing.T) {
	_, text, _ := strings.Cut(example, "\n")
	project(t, "verify.yaml", text)
	equal(t, "hosts", openOne(t, Request{Dir: "."}).VendorHosts, []string{"api.acme.example"})
}

func TestInDirTellsAServerFromAConnector(t *testing.T) {
	for _, c := range []struct {
		files []string
		want  bool
	}{
		{nil, false},
		{[]string{"verify.yaml", "command: node"}, true},
		{[]string{"verify.yml", "command: node"}, true},
		{[]string{"go.mod", "", "verify.yaml", "command: ./notes"}, true},
		{[]string{"go.mod", "", "verify.yaml", "command: ./notes\n\tname: a"}, true},
		{[]string{"go.mod", "", "verify.yaml", "hosts: [a.example]"}, false},
		{[]string{"cli/go.mod", "", "verify.yaml", "hots: a"}, false},
	} {
		project(t, c.files...)
		equal(t, strings.Join(c.files, " "), InDir("."), c.want)
	}
}

func TestAnImageFlagKeepsTheFilesCommand(t *testing.T) {
	project(t, "verify.yaml", "command: node server.js\nimage: old")
	s := openOne(t, Request{Dir: ".", Image: "new"})
	equal(t, "start", append(s.Command, s.Image), []string{"node", "server.js", "new"})
}

func TestADraftRepeatsItsRequest(t *testing.T) {
	dir := project(t, "server.js", "", "api.yaml", "")
	r := Request{Command: []string{"node", dir + "/server.js", "007", "a: b", "{{vendor}}"}, Env: []string{"A_TOKEN", "B=no", "C=" + dir + "/data"}, VendorHosts: []string{"*.acme.example"}, Names: []string{"acme"}}
	draft, err := NewDraft(r, "api.yaml")
	must(t, err)
	must(t, draft.Write())
	s := openOne(t, Request{Dir: "."})
	equal(t, "command", s.Command, []string{"node", "./server.js", "007", "a: b", "{{vendor}}"})
	equal(t, "the rest", []string{s.Slug, s.Spec, s.VendorHosts[0], s.Variables[0].Value, s.Variables[1].Value, s.Variables[2].Value},
		[]string{"acme", dir + "/api.yaml", "*.acme.example", "", "no", "./data"})
	_, err = NewDraft(command("node server.js"), "")
	wantError(t, "another request", err, "is there already")
}
