package press

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func decoded[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

// note is an operation whose catalogue entry flattens the body, and whose spec has its own name for the id.
func note(t *testing.T) (Forms, *surface.Operation) {
	api := decoded[*apispec.API](t, `{"Operations": [{"Method": "POST", "Path": "/teams/{team}/notes", "InSpec": true,
		"Params": [{"Name": "team", "In": "path", "Schema": {"type": "string", "format": "uuid"}}, {"Name": "tags", "In": "query", "Schema": {"type": "array", "items": {"type": "string"}}}],
		"Body": {"required": ["data"], "properties": {"data": {"required": ["kind"], "properties": {
			"kind": {"enum": ["plain", "rich"], "default": "plain"}, "due": {"type": "string", "format": "date"}, "id": {"type": "string", "readOnly": true}}}}}}]}`)
	catalogue := decoded[[]subject.Endpoint](t, `[{"name": "notes_create", "method": "POST", "path": "/teams/{id}/notes", "params": [
		{"name": "id", "location": "path"}, {"name": "tags", "location": "query"},
		{"name": "data-kind", "wire_name": "data.kind", "location": "body"}, {"name": "data-due", "wire_name": "data.due", "location": "body"}]}]`)
	return NewForms(subject.Subject{API: api, Catalogue: catalogue, Capabilities: subject.Capabilities{CLI: &subject.CLI{JSONFlag: "--json", YesFlag: "--yes"}}}),
		&surface.Operation{Endpoint: surface.Endpoint{ID: "notes.create", Method: "POST", Path: "/teams/{id}/notes"}, Command: surface.Command{
			Words: []string{"notes", "create"}, Positionals: 1,
			Flags: []surface.Flag{{Name: "data-kind", Type: "string"}, {Name: "tags", Type: "stringSlice"}, {Name: "stdin", Type: "bool"}, {Name: "yes", Type: "bool"}},
		}}
}

func TestArgumentsComeFromTheDescriptionInEachWaysOwnSpelling(t *testing.T) {
	forms, o := note(t)
	id := apispec.ID(&apispec.Schema{Format: "uuid"}, apispec.Collection("/teams").Number(1))
	gateway := decoded[surface.Tool](t, `{"name": "x_execute"}`)
	typed := decoded[surface.Tool](t, `{"name": "notes_create", "inputSchema": {"properties": {"id": {"type": "string"}, "data-kind": {"type": "string"}, "verbose": {}}}}`)
	call := func(f surface.Form) surface.Route { return f.Call(f.Values()) }
	for got, want := range map[string]string{
		fmt.Sprint(call(forms.Of(gateway, ByID(gateway, o, nil))).Arguments["params"]):                           "map[data:map[due:2023-12-28 kind:rich] id:%s tags:[probe004 probe005]]",
		fmt.Sprint(call(forms.Of(typed, surface.Route{Operation: o})).Arguments):                                 "map[data-kind:rich id:%s]",
		strings.Join(call(forms.Command(o)).Argv, " "):                                                           "notes create --json --yes --data-kind=rich --tags=probe004 --tags=probe005 %s",
		fmt.Sprint(forms.Of(gateway, ByID(gateway, o, nil)).Complete(ByID(gateway, o, nil)).Arguments["params"]): "map[data:map[kind:rich] id:%s]",
	} {
		if want = fmt.Sprintf(want, id); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestAValueArrivesInAnyUsualEncodingAndNowhereElse(t *testing.T) {
	forms, o := note(t)
	gateway := surface.Tool{Name: "x_execute"}
	route := forms.Of(gateway, ByID(gateway, o, nil)).Call(surface.Values{"id": 1234567, "tags": []any{"one-tag", "two-tag"}, "data": map[string]any{"kind": "rich"}})
	const body, form = `{"data": {"kind": "rich"}}`, "application/x-www-form-urlencoded"
	const arrived, respelt, changed, misplaced, dropped = surface.Arrived, surface.Respelt, surface.Changed, surface.Misplaced, surface.Dropped
	for _, c := range []struct {
		target, contentType, body string
		want                      []surface.Fate
	}{
		{"/v1/teams/1234567/notes?tags=one-tag&tags=two-tag", "", body, []surface.Fate{arrived, arrived, arrived, arrived}},
		{"/teams/1234567/notes?tags[]=one-tag,two-tag", form, "data[kind]=rich", []surface.Fate{arrived, arrived, arrived, arrived}},
		{`/teams/1234567/notes?tags=["one-tag","two-tag"]`, "text/xml", "<kind/>", []surface.Fate{arrived, arrived, arrived, surface.Unseen}},
		{"/teams/1.234567e+06/notes?tags=one-tag", "", `{"kind": "rich"}`, []surface.Fate{respelt, arrived, changed, dropped}},
		{"/teams/7/notes", "", `{"tags": ["one-tag"], "data": {"kind": "plain"}}`, []surface.Fate{changed, misplaced, dropped, changed}},
	} {
		var got []surface.Fate
		for _, a := range route.Arrivals([]vendorsim.Request{{Method: "POST", Target: c.target, Header: http.Header{"Content-Type": {c.contentType}}, Body: []byte(c.body)}}) {
			got = append(got, a.Fate)
		}
		if fmt.Sprint(got) != fmt.Sprint(c.want) {
			t.Errorf("%s %s: got %v, want %v", c.target, c.body, got, c.want)
		}
	}
}
