package surface

import (
	"net/http"
	"testing"

	"msp-verify/vendorsim"
)

var sampleCommands = Commands{
	command("", "POST", "/tickets/query", true), command("", "POST", "/find/{kind}", true), command("", "POST", "/find/reindex", false),
	command("", "DELETE", "/tickets/{id}", true), command("", "GET", "/tickets", false), command("", "", "", true),
}

func TestReading(t *testing.T) {
	declared := Declare(sampleCommands, nil)
	if len(declared.Reads) != 3 || len(declared.Writes) != 2 {
		t.Fatalf("got %+v, want three reads and two writes", declared)
	}
	for _, row := range []struct {
		method, path string
		want         bool
	}{
		{"GET", "/anything", true},
		{"POST", "/tickets/query", true},
		{"POST", "/tickets", false},
		{"DELETE", "/tickets/{id}", false},
		{"POST", "/rpc#host.getAll", true},
		{"POST", "/rpc#listen", false},
	} {
		if got := declared.Reading(Endpoint{Method: row.method, Path: row.path}); got != row.want {
			t.Errorf("%s %s: got %t", row.method, row.path, got)
		}
	}
}

func TestWriting(t *testing.T) {
	type request = vendorsim.Request
	as := func(method string) http.Header { return http.Header{"X-Http-Method-Override": {method}} }
	graphQL := func(query string) request {
		return request{Method: "POST", Target: "/graphql", Body: []byte(`{"query":"` + query + `"}`)}
	}
	declared := Declare(sampleCommands, nil)
	for want, requests := range map[bool][]request{
		false: {
			{Method: "GET", Target: "/tickets"},
			{Method: "POST", Target: "/token", Login: true},
			{Method: "POST", Target: "/v1/tickets/query"},
			{Method: "POST", Target: "/find/users"},
			{Method: "POST", Target: "/tickets", Header: as("GET")},
			{Method: "POST", Target: "/rpc", Call: "host.get"},
			graphQL("query Q { a }"),
		},
		true: {
			{Method: "POST", Target: "/tickets"},
			{Method: "POST", Target: "/find/reindex"},
			{Method: "PUT", Target: "/tickets/query"},
			{Method: "DELETE", Target: "/tickets/1", Header: as("GET")},
			{Method: "GET", Target: "/tickets/1", Header: as("delete")},
			{Method: "POST", Target: "/tickets/query", Header: as("DELETE")},
			{Method: "GET", Target: "/webapi/entry.cgi", Call: "SYNO.Core.System.reboot"},
			{Method: "POST", Target: "/rpc", Call: "host.frobnicate"},
			graphQL("mutation { a }"),
			graphQL("query Q { a } mutation M { b }"),
		},
	} {
		for _, r := range requests {
			if got := declared.Writing(r); got != want {
				t.Errorf("%s %s %s %s: writing is %t", r.Method, r.Target, r.Call, r.Body, got)
			}
		}
	}
}

func FuzzNoDeclarationExcusesADelete(f *testing.F) {
	f.Add("/tickets/{id}", "/tickets/1")
	f.Fuzz(func(t *testing.T, path, target string) {
		declared := Declare(Commands{command("", "DELETE", path, true)}, nil)
		if !declared.Writing(vendorsim.Request{Method: "DELETE", Target: target}) || declared.Reading(Endpoint{Method: "DELETE", Path: "/tickets/{id}"}) {
			t.Errorf("%+v makes a DELETE a read", declared)
		}
	})
}
