package apispec

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"msp-verify/internal/payload"
)

func schema(t *testing.T, text string) (s *Schema) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestMatchPrefersAKnownBaseAndThenLiteralParts(t *testing.T) {
	api := &API{Bases: []string{"https://{region}.desk.invalid/api/{version}"}}
	for _, path := range []string{"/{kind}", "/users", "/users/{id}", "/users/me", "/users/{id}.json", "/teams/{team}/users", "/cgi?do=list", "/rpc#a", "/rpc#b"} {
		api.Operations = append(api.Operations, &Operation{Method: "GET", Path: path})
	}
	for target, want := range map[string]string{
		"/users/?a=1": "/users", "/api/v2/users/me": "/users/me", "/users/a%2Fb": "/users/{id} a/b", "/users/7.json": "/users/{id}.json 7",
		"/teams/7/users": "/teams/{team}/users", "/odd/base/users": "/users", "/things": "/{kind}", "/odd/things": "",
		"/x/cgi?do=list": "/cgi?do=list", "/x/cgi?do=drop": "", "/rpc": "/rpc#b",
	} {
		got := ""
		if m, found := api.Match("GET", target, "b"); found {
			got = strings.TrimSpace(m.Path + " " + m.Values["id"])
		}
		if got != want {
			t.Errorf("%s is for %q, want %q", target, got, want)
		}
	}
	if o := api.Find("GET", "/users/{user_id}"); o == nil || o.Path != "/users/{id}" || api.Find("GET", "/users/count") != nil {
		t.Errorf("a template finds its own operation and no other, got %v", o)
	}
}

func TestPagingIsToldFromNames(t *testing.T) {
	for names, want := range map[string]string{
		"page[number] page[size]": "page page[number] page[size]", "$top $skip": "offset $skip $top", "paging.pageToken size": "cursor paging.pageToken size",
		"before after limit": "cursor after limit", "after start count": "  ", "limit": "  limit",
	} {
		if p := PagingOf(strings.Fields(names)); fmt.Sprintf("%s %s %s", p.Style, p.Position, p.Size) != want {
			t.Errorf("%s: got %+v, want %q", names, p, want)
		}
	}
}

func TestTextsFitTheirSchemaAndDiffer(t *testing.T) {
	for _, text := range []string{
		`{"pattern": "^[A-Z]{2}-\\d{3,}$"}`, `{"pattern": "^(0|[1-9][0-9]*)$"}`, `{"minLength": 30}`, `{"maxLength": 2}`,
		`{"format": "uuid"}`, `{"format": "date"}`, `{"format": "email"}`, `{"pattern": "^[a-f]+$", "minLength": 24}`,
	} {
		s := schema(t, text)
		if a, b := s.Text(1001, "a wish"), s.Text(1002, "another"); !s.Allows(a) || !s.Allows(b) || a == b {
			t.Errorf("%s: got %q and %q", text, a, b)
		}
	}
}

func TestMisfits(t *testing.T) {
	const pet = `{"required": ["id", "name", "kind"], "additionalProperties": false, "properties": {
		"id": {"readOnly": true}, "kind": {"default": "cat"}, "name": {"type": "string"}, "weight": {"type": "number"},
		"tags": {"type": "array", "items": {"oneOf": [{"type": "null"}, {"type": "integer"}, {"type": "object", "required": ["key"]}]}}}}`
	for body, want := range map[string]string{
		`{"name": null, "weight": 3, "tags": [1, {"key": 1}]}`: "",
		`{}`:                           "name missing",
		`{"name": 7, "colour": "red"}`: "colour unknown, name no string",
		`{"name": "a", "tags": ["1"]}`: "tags no integer",
		`[]`:                           "",
	} {
		value, _ := payload.Decode([]byte(body))
		var got []string
		for _, m := range schema(t, pet).Misfits(value) {
			got = append(got, m.Path+map[[2]bool]string{{true, false}: " missing", {false, true}: " unknown", {}: " no " + m.Wanted}[[2]bool{m.Missing, m.Unknown}])
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
	if integer := Of(Integer); !integer.FitsText("-12") || integer.FitsText("1.234567e+06") || integer.FitsText("a") || !Of(Array).FitsText("a,b") {
		t.Error("an integer in a query has only digits, and a list may be any text")
	}
}
