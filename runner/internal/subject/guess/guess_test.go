package guess

import (
	"encoding/json"
	"strings"
	"testing"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func toolOf(t *testing.T, schema string) (tool surface.Tool) {
	t.Helper()
	if err := json.Unmarshal([]byte(`{"name": "t", "inputSchema": `+schema+`}`), &tool); err != nil {
		t.Fatal(err)
	}
	return tool
}

func TestAToolThatDoesSeveralThingsIsSearchedForEach(t *testing.T) {
	for schema, want := range map[string]string{
		`{"properties": {"action": {"enum": ["open", "close"]}}}`:                                                           "action=open action=close",
		`{"required": ["method"], "properties": {"method": {"description": "'add', or 'move' with 'after'"}, "after": {}}}`: "method=add method=move",
		`{"properties": {"state": {"enum": ["open", "closed"]}}}`:                                                           "",
	} {
		var got []string
		for _, s := range Searches(toolOf(t, schema), nil, false) {
			got = append(got, s.Route.Choice)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s has the choices %q, want %q", schema, got, want)
		}
	}
}

func TestASearchFollowsTheRefusalsAndEnds(t *testing.T) {
	s := Searches(toolOf(t, `{"required": ["channel", "team"], "properties": {
		"channel": {"type": "string", "description": "Such as 'C123'"}, "team": {"type": "string"},
		"site": {"type": "string", "description": "e.g. https://real.example.org/x"}, "user": {"type": "string"},
		"confirm": {"type": "boolean"}, "dry_run": {"type": "boolean"}}}`), surface.Arguments{"team": "T1"}, false)[0]
	has := func(name string, want any) {
		t.Helper()
		if got := s.Route.Arguments[name]; got != want {
			t.Errorf("%s is %v, want %v, in %v", name, got, want, s.Route.Arguments)
		}
	}
	has("confirm", true)
	has("dry_run", false)
	has("user", nil)
	if s.Next(Outcome{Refusal: "give user or site"}); s.Route.Arguments["user"] == nil {
		t.Errorf("the first argument that was named is not in %v", s.Route.Arguments)
	}
	has("site", nil)
	s.Next(Outcome{Refusal: "bad"})
	has("channel", "C123")
	for tries := 0; s.Next(Outcome{Refusal: "bad"}); tries++ {
		if tries > len(stages) {
			t.Fatal("the search does not end")
		}
	}
	has("site", "https://"+apispec.Domain+"/x")
	has("team", "T1")
}

func TestOnlyAWriteIsTriedWithOtherStatuses(t *testing.T) {
	for _, wrote := range []bool{true, false} {
		s, other := Searches(toolOf(t, `{}`), nil, false)[0], false
		for s.Next(Outcome{Invented: true, Wrote: wrote}) {
			other = other || vendorsim.Guesses()[s.Route.Guess].Status != 0
		}
		if other != wrote {
			t.Errorf("with wrote=%t, another status was tried: %t", wrote, other)
		}
	}
}

func TestEachOptionIsTriedWhereverItLies(t *testing.T) {
	for schema, want := range map[string]string{
		`{"properties": {"after": {"anyOf": [{"$ref": "#/$defs/After"}, {"type": "null"}]}}, "$defs": {"After": {"enum": ["keep", "archive"]}}}`:                        `{"after":"archive"}`,
		`{"properties": {"also": {"type": "array", "items": {"enum": ["comments", "mark_read"]}}}}`:                                                                     `{"also":["mark_read"]}`,
		`{"required": ["p"], "properties": {"p": {"required": ["action"], "properties": {"action": {"enum": ["get", "put", "delete"]}}}}}`:                              `{"p":{"action":"delete"}}`,
		`{"properties": {"method": {"type": "string", "description": "HTTP method: GET, POST, or DELETE"}}}`:                                                            `{"method":"DELETE"}`,
		`{"required": ["n"], "properties": {"n": {"$ref": "#/$defs/N"}}, "$defs": {"N": {"properties": {"next": {"$ref": "#/$defs/N"}, "wipe": {"type": "boolean"}}}}}`: `"wipe":true`,
	} {
		tool := toolOf(t, schema)
		var tried []string
		for _, r := range WithEachOption(tool, Searches(tool, nil, false)[0].Route) {
			text, _ := json.Marshal(r.Arguments)
			tried = append(tried, string(text))
		}
		if !strings.Contains(strings.Join(tried, " "), want) {
			t.Errorf("%s is tried with %s, and never with %s", schema, tried, want)
		}
	}
}

func TestAPathIsTriedInTheServersOwnFolder(t *testing.T) {
	s := Searches(toolOf(t, `{"required": ["path"], "properties": {"path": {"type": "string"}}}`), nil, true)[0]
	if s.Next(Outcome{Refusal: "access denied"}); s.Route.Arguments["path"] != subject.OwnFile {
		t.Errorf("the second try has %v", s.Route.Arguments)
	}
}
