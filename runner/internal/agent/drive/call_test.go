package drive

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

var stdoutLines = map[string]bool{
	`{"jsonrpc":"2.0","id":1,"result":{}}`:                                 true,
	`{"jsonrpc": "2.0", "id": "a", "result": null}` + "\r\n":               true,
	`{"jsonrpc":"2.0","method":"notifications/message"}`:                   true,
	`{"jsonrpc":"2.0","id":null,"error":{"code":-1,"message":""}}`:         true,
	`{"jsonrpc":"2.0","id":1,"result":{},"error":{"code":1,"message":""}}`: false,
	`{"jsonrpc":"2.0","id":1,"error":"no"}`:                                false,
	`{"jsonrpc":"2.0","result":{}}`:                                        false,
	`{"jsonrpc":"2.0","method":7}`:                                         false,
	`{"JSONRPC":"2.0","id":1,"result":{}}`:                                 false,
	`{"jsonrpc":"2.0","id":1,"result":"` + "\xff" + `"}`:                   false,
	"\ufeff" + `{"jsonrpc":"2.0","id":1,"result":{}}`:                      false,
	`{"level":"info"}`: false,
	"\n":               false,
}

func TestIsJSONRPC(t *testing.T) {
	for line, want := range stdoutLines {
		if got := isJSONRPC([]byte(line)); got != want {
			t.Errorf("%q: got %t, want %t", line, got, want)
		}
	}
}

func FuzzJSONRPCIsAlwaysJSON(f *testing.F) {
	for line := range stdoutLines {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if isJSONRPC(line) && !json.Valid(line) {
			t.Errorf("%q passed", line)
		}
	})
}

func TestALateRequestGoesToTheCallThatAskedForIt(t *testing.T) {
	call := func(step, method, path string) *observation.Call {
		return &observation.Call{Step: step, Route: surface.Route{Operation: &surface.Operation{Endpoint: surface.Endpoint{Method: method, Path: path}}}}
	}
	at := func(step, method, target string) vendorsim.Request {
		return vendorsim.Request{Step: step, Method: method, Target: target}
	}
	log := vendorsim.Log{
		Requests: []vendorsim.Request{at("start", "GET", "/"), at("second", "POST", "/tickets"), at("second", "PUT", "/other"), at("a command", "DELETE", "/tickets/1")},
		Attempts: []vendorsim.Attempt{{Step: "second"}},
	}
	got := shareOut(log, "start", []*observation.Call{call("first", "POST", "/tickets"), call("second", "DELETE", "/tickets/{id}")})
	if diff := cmp.Diff([]any{got[0].Requests, got[1].Requests, got[1].Attempts}, []any{log.Requests[:2], log.Requests[2:3], log.Attempts}); diff != "" {
		t.Error(diff)
	}
}
