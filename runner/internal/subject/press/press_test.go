package press

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/runner/internal/subject/surface"
)

const typedCommands = `{"commands":[{"name":"sync"},{"name":"tickets","subcommands":[
	{"name":"list","use":"list","annotations":{"pp:method":"GET","pp:requires-input":"true"}},
	{"name":"get","use":"get <org> <id> [flags]","annotations":{"pp:method":"get"}},
	{"name":"notes","use":"notes","flags":[{"name":"all"},{"name":"ticket-id"}],"annotations":{"pp:method":"GET","pp:path":"/t/{ticketId}/notes"}},
	{"name":"create","use":"create","annotations":{"pp:method":"POST"}},
	{"name":"delete","use":"delete","annotations":{"pp:method":"DELETE","mcp:read-only":"true"}},
	{"name":"nul\u0000","annotations":{"pp:method":"GET"}},
	{"name":"query","use":"query","annotations":{"pp:method":"POST","mcp:read-only":"true"}}]}]}`

func TestCommands(t *testing.T) {
	line := Commands(typedCommands)
	var reads [][]string
	for _, read := range line.Reads() {
		reads = append(reads, read.Argv())
	}
	if diff := cmp.Diff(reads, [][]string{{"tickets", "query"}, {"tickets", "notes", "--ticket-id=" + surface.PathProbe}, {"tickets", "get", surface.PathProbe, surface.PathProbe}, {"tickets", "list"}}); diff != "" {
		t.Errorf("reads (-got +want):\n%s", diff)
	}
	if !line.Has("sync") || !line.Has("tickets create") || line.Has("create") {
		t.Errorf("commands: got %v", line)
	}
}

func FuzzCommandLinesCanBeRun(f *testing.F) {
	f.Add(typedCommands)
	f.Fuzz(func(t *testing.T, agentContext string) {
		for _, read := range Commands(agentContext).Reads() {
			if argv := read.Argv(); slices.ContainsFunc(argv, func(word string) bool { return word == "" || strings.ContainsRune(word, 0) }) {
				t.Errorf("cannot run %q", argv)
			}
		}
	})
}

var searchAnswers = map[string][]surface.Endpoint{
	`{"count":1,"results":[{"endpoint_id":"a.list","method":"get","path":"/a"}]}`: {{ID: "a.list", Method: "GET", Path: "/a"}},
	`[{"id":"a"},{"method":"GET"},{"id":"b","path":7}]`:                           {{ID: "a"}, {ID: "b"}},
	`Found: {"results":[{"id":"x","endpoint_id":"a"}]} (1 result)`:                {{ID: "a"}},
	`{"results":null}`: nil,
	`} no results {`:   nil,
}

func TestFound(t *testing.T) {
	for text, want := range searchAnswers {
		if diff := cmp.Diff(Found(text), want); diff != "" {
			t.Errorf("%s (-got +want):\n%s", text, diff)
		}
	}
}

func FuzzFound(f *testing.F) {
	for text := range searchAnswers {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, e := range Found(text) {
			if _, err := json.Marshal(e.Parameters(nil)); err != nil || e.ID == "" {
				t.Errorf("got %+v and %v", e, err)
			}
		}
	})
}

var storeReports = map[string]string{
	`{"db":"/old/data.db","paths":{"data":{"dir":"/new"}}}`:        "/new",
	`{"z":"data.db","y":{"x":["/first/a.db"]},"a":"/second/b.db"}`: "/first",
	"Warning: no key\n" + `{"cache":{"db_path":"/old/data.db"}}`:   "/old",
	`{"paths":"none","db":"/old/data.db"}`:                         "/old",
	`{"config":"/etc/a.toml"}`:                                     "",
	"/old/data.db":                                                 "",
	"":                                                             "",
}

func TestStoreFolder(t *testing.T) {
	for report, want := range storeReports {
		if got := Health(report).Store; got != want {
			t.Errorf("%s: got %q, want %q", report, got, want)
		}
	}
}

func TestHealth(t *testing.T) {
	for report, want := range map[string]surface.Health{
		" {}\n":                                 {HoldsJSON: true, IsObject: true},
		"[{}]":                                  {HoldsJSON: true},
		"null":                                  {HoldsJSON: true},
		"fine":                                  {},
		`Note: {"api":"reachable (HTTP 404)"}`:  {HoldsJSON: true, Vendor: "reachable (HTTP 404)", Reachable: true},
		`Note: {"api":"refused: x"}`:            {HoldsJSON: true, Vendor: "refused: x", Unreachable: true},
		`Note: {"credentials":"ok (HTTP 401)"}`: {HoldsJSON: true, Praise: `credentials: "ok (HTTP 401)"`},
		`Note: {"authenticated":true}`:          {HoldsJSON: true, Praise: `authenticated: "true"`},
		`Note: {"auth":{"status":"valid"}}`:     {HoldsJSON: true, Praise: `auth: "valid"`},
		`Note: {"auth":"ok","credentials":"present, not verified"}`: {HoldsJSON: true},
	} {
		if diff := cmp.Diff(Health(report), want); diff != "" {
			t.Errorf("%s: %s", report, diff)
		}
	}
}

func TestOnlyABooleanFlagsAPreview(t *testing.T) {
	for answer, want := range map[string]bool{
		`{"preview":true}`: true, `Sure? {"confirmation_required":true}`: true, `{"preview":false}`: false, `{"preview":"true"}`: false, "confirm": false,
	} {
		if got := Preview(answer) != nil; got != want {
			t.Errorf("%s: got %t", answer, got)
		}
	}
}
