package surface

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

func commandJSON(id, method, path string, readOnly bool) string {
	return fmt.Sprintf(`{"name":"x","annotations":{"pp:endpoint":%q,"pp:method":%q,"pp:path":%q,"mcp:read-only":"%t"}}`, id, method, path, readOnly)
}

func TestAnOperationsEffectFollowsItsMethodLabelAndName(t *testing.T) {
	const readOnly, unlabelled, undeclared = "read-only", "unlabelled", "undeclared"
	for _, tt := range []struct {
		id, method, path, label string
		want                    Effect
	}{
		{"a.list", "DELETE", "/a", readOnly, Write},
		{"a.query", "POST", "/a/query", undeclared, Read},
		{"a.run", "POST", "/a/run", readOnly, Read},
		{"a.run", "POST", "/a/run", unlabelled, Write},
		{"a.run", "POST", "/a/run", undeclared, Unclear},
		{"a.create", "POST", "/a", readOnly, Write},
		{"a.create", "POST", "/a/search", readOnly, Read},
		{"a.find-or-create", "POST", "/a", unlabelled, Write},
		{"a.x", "POST", "/rpc#changeIncidentStatus", unlabelled, Write},
		{"a.mark-read", "POST", "/a/read", undeclared, Unclear},
		{"a.change-list", "POST", "/a/changes", readOnly, Read},
		{"a.advanced-search", "POST", "/a/search", unlabelled, Read},
		{"a.get", "GET", "/a/reboot", unlabelled, Read},
		{"a.wake", "GET", "/a/wake", unlabelled, Write},
		{"a.reboot", "GET", "/a/{id}/reboot", readOnly, Write},
		{"a.update", "GET", "/a/update", readOnly, Read},
		{"a.reset-history", "GET", "/a/history", readOnly, Read},
		{"a.x", "POST", "/rpc#getAccountsList", undeclared, Read},
		{"a.list", "POST", "/rpc#deleteAccount", readOnly, Write},
		{"a.x", "GET", "/webapi/entry.cgi?api=SYNO.Share&method=set", undeclared, Write},
	} {
		commands := commandJSON("other.list", "GET", "/other", true)
		if tt.label != undeclared {
			commands += "," + commandJSON(tt.id, tt.method, tt.path, tt.label == readOnly)
		}
		inv := NewInventory([]Endpoint{{ID: tt.id, Method: tt.method, Path: tt.path}}, `{"commands":[`+commands+`]}`, nil)
		if got := inv.Operations[0].Effect; got != tt.want || len(inv.Operations) != 2 {
			t.Errorf("%+v: got %s among %d operations", tt, got, len(inv.Operations))
		}
	}
}

func TestTheClosestOperationSaysWhetherARequestChangesTheVendor(t *testing.T) {
	inv := NewInventory([]Endpoint{
		{ID: "tickets.create", Method: "POST", Path: "/tickets"},
		{ID: "tickets.update", Method: "POST", Path: "/tickets/{id}"},
		{ID: "tickets.query", Method: "POST", Path: "/tickets/query"},
		{ID: "search.list", Method: "POST", Path: "/search/tickets"},
		{ID: "reports.run", Method: "POST", Path: "/reports"},
		{ID: "graph.query", Method: "POST", Path: "/graphql"},
		{ID: "shares.list", Method: "GET", Path: "/entry.cgi?method=list"},
		{ID: "shares.delete", Method: "GET", Path: "/entry.cgi?method=delete"},
	}, "", nil)
	for _, tt := range []struct {
		request vendorsim.Request
		want    bool
	}{
		{vendorsim.Request{Method: "POST", Target: "/v2/tickets"}, true},
		{vendorsim.Request{Method: "POST", Target: "/tickets/7"}, true},
		{vendorsim.Request{Method: "POST", Target: "/tickets/query"}, false},
		{vendorsim.Request{Method: "POST", Target: "/tickets/query", Header: http.Header{"X-Http-Method-Override": {"DELETE"}}}, true},
		{vendorsim.Request{Method: "POST", Target: "/search/tickets"}, false},
		{vendorsim.Request{Method: "POST", Target: "/reports"}, false},
		{vendorsim.Request{Method: "POST", Target: "/unknown"}, true},
		{vendorsim.Request{Method: "POST", Target: "/unknown/search"}, false},
		{vendorsim.Request{Method: "POST", Target: "/login", Login: true}, false},
		{vendorsim.Request{Method: "POST", Target: "/graphql", Body: []byte(`{"query":"mutation { wipe }"}`)}, true},
		{vendorsim.Request{Method: "POST", Target: "/graphql", Body: []byte(`{"query":"{ all }"}`)}, false},
		{vendorsim.Request{Method: "GET", Target: "/entry.cgi?v=1&method=delete"}, true},
		{vendorsim.Request{Method: "GET", Target: "/entry.cgi?v=1&method=list"}, false},
	} {
		if got := inv.Changes(tt.request); got != tt.want {
			t.Errorf("%s %s %s: got %t, want %t", tt.request.Method, tt.request.Target, tt.request.Body, got, tt.want)
		}
	}
}

const nestedCommands = `{"commands":[{"name":"sites","subcommands":[
	{"name":"delete","use":"delete <id>","annotations":{"pp:endpoint":"sites.remove","pp:method":"delete","pp:path":"/sites/{id}"}}]}]}`

func TestToolsAreTracedToTheirOperation(t *testing.T) {
	catalogue := []subject.Endpoint{{Name: "sites_drop", Method: "DELETE", Path: "/sites/{id}", Params: []subject.Param{{Name: "why", Required: true}}}}
	inv := NewInventory(nil, nestedCommands, catalogue)
	takes := func(name, argument string) Tool {
		return Tool{Name: name, Schema: Schema{Required: []string{"confirm", "body_json"}, Properties: map[string]Schema{argument: {}}}}
	}
	below := inv.Operations[0].Below(Tool{Name: "sites"}, catalogue)
	got := []any{len(inv.Operations), below, inv.ToolArguments(takes("sites_drop", "id")), inv.ToolArguments(takes("sites_delete", "args")), inv.Behind(Tool{Name: "sites"}) == nil}
	want := []any{1, Arguments{"args": "delete verify-probe", "why": textProbe}, Arguments{"id": textProbe, "body_json": "{}"}, Arguments{"args": pathProbe, "body_json": "{}"}, true}
	if diff := cmp.Diff(got, want); diff != "" {
		t.Error(diff)
	}
}

func TestAnIDBelongsToTheEndpointThatSearchGaveIt(t *testing.T) {
	inv := NewInventory([]Endpoint{{ID: "sites.remove", Method: "DELETE", Path: "/orgs/{org}/sites"}}, nestedCommands, nil)
	if len(inv.Operations) != 2 || inv.Operations[1].Name() != "DELETE /sites/{id}" {
		t.Errorf("got %d operations, the last named %s", len(inv.Operations), inv.Operations[len(inv.Operations)-1].Name())
	}
}

func FuzzInventory(f *testing.F) {
	f.Add(nestedCommands, "/sites/{id}?a={b}#call", "/sites/1?a=%")
	f.Fuzz(func(t *testing.T, agentContext, path, target string) {
		inv := NewInventory([]Endpoint{{ID: "a.list", Method: "DELETE", Path: path}}, agentContext, nil)
		if !inv.Changes(vendorsim.Request{Method: "DELETE", Target: target}) {
			t.Error("a DELETE passed for a read")
		}
	})
}
