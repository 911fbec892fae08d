package surface

import (
	"net/http"
	"testing"

	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

func command(id, method, path string, readOnly bool) Command {
	return Command{Words: []string{"x"}, ReadOnly: readOnly, Endpoint: Endpoint{ID: id, Method: method, Path: path}}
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
		{"remove-standard.list", "GET", "/RemoveStandard", unlabelled, Write},
		{"exec-thing.list", "GET", "/ExecThing", unlabelled, Write},
		{"kb.init", "POST", "/knowledge_bases/init", unlabelled, Unclear},
		{"a.merge", "POST", "/a/{id}", unlabelled, Write},
		{"a.get", "GET", "/a/reboot", undeclared, Read},
		{"a.wake", "GET", "/a/wake", unlabelled, Write},
		{"a.reboot", "GET", "/a/{id}/reboot", readOnly, Write},
		{"a.update", "GET", "/a/update", readOnly, Read},
		{"a.reset-history", "GET", "/a/history", readOnly, Read},
		{"a.x", "POST", "/rpc#getAccountsList", undeclared, Read},
		{"a.list", "POST", "/rpc#deleteAccount", readOnly, Write},
		{"a.x", "GET", "/webapi/entry.cgi?api=SYNO.Share&method=set", undeclared, Write},
	} {
		commands := Commands{command("other.list", "GET", "/other", true)}
		if tt.label != undeclared {
			commands = append(commands, command(tt.id, tt.method, tt.path, tt.label == readOnly))
		}
		inv := NewInventory([]Endpoint{{ID: tt.id, Method: tt.method, Path: tt.path}}, commands, nil, nil)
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
	}, nil, nil, nil)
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
		{vendorsim.Request{Method: "POST", Target: "/session/keepalive"}, false},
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

func TestAnIDBelongsToTheEndpointThatSearchGaveIt(t *testing.T) {
	inv := NewInventory([]Endpoint{{ID: "sites.remove", Method: "DELETE", Path: "/orgs/{org}/sites"}}, Commands{command("sites.remove", "DELETE", "/sites/{id}", false)}, nil, nil)
	if len(inv.Operations) != 2 || inv.Operations[1].Name() != "DELETE /sites/{id}" {
		t.Errorf("got %d operations, the last named %s", len(inv.Operations), inv.Operations[len(inv.Operations)-1].Name())
	}
}

func FuzzInventory(f *testing.F) {
	f.Add("/sites/{id}?a={b}#call", "/sites/1?a=%")
	f.Fuzz(func(t *testing.T, path, target string) {
		inv := NewInventory([]Endpoint{{ID: "a.list", Method: "DELETE", Path: path}}, nil, nil, nil)
		if !inv.Changes(vendorsim.Request{Method: "DELETE", Target: target}) {
			t.Error("a DELETE passed for a read")
		}
	})
}

func TestAProfileSettlesAnEffectEitherWay(t *testing.T) {
	settled := []subject.Settled{{Method: "GET", Path: "/a/{name}", Writes: true}, {Method: "POST", Path: "/a"}, {Method: "POST", Path: "/unlisted"}}
	commands := Commands{command("a.get", "GET", "/a/{id}", true), command("a.create", "POST", "/a", false)}
	inv, declared := NewInventory(nil, commands, nil, settled), Declare(commands, settled)
	for request, want := range map[[2]string]bool{{"GET", "/v1/a/7"}: true, {"POST", "/a"}: false, {"POST", "/unlisted"}: false, {"POST", "/other"}: true} {
		r := vendorsim.Request{Method: request[0], Target: request[1]}
		if inv.Changes(r) != want || r.Method == "POST" && declared.Writing(r) != want {
			t.Errorf("%v: want a change to be %t", request, want)
		}
	}
}
