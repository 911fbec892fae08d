package feature

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// sweptDesk has a read, a public read and two writes, in that order.
func sweptDesk() survey {
	return survey{gateway: surface.Gateway{Read: "desk_read", Execute: "desk_execute"}, Inventory: surface.NewInventory(nil, "", []subject.Endpoint{
		{Name: "tickets_list", Method: "GET", Path: "/tickets"},
		{Name: "status_get", Method: "GET", Path: "/status", NoAuth: true},
		{Name: "tickets_create", Method: "POST", Path: "/tickets"},
		{Name: "tickets_delete", Method: "DELETE", Path: "/tickets/{id}"},
	})}
}

func sweptAnswer(tool string, o *surface.Operation, text string, requests ...vendorsim.Request) sweptCall {
	return sweptCall{route: route{tool: surface.Tool{Name: tool}, operation: o}, Call: drive.Call{Step: "call", Text: text, Requests: requests}}
}

func sweptRequest(method, target string) vendorsim.Request {
	return vendorsim.Request{Step: "call", Method: method, Target: target}
}

// wantSubCheck also demands of a FAIL what was wanted and a file.
func wantSubCheck(t *testing.T, checks []Check, name string, verdict evidence.Verdict, reason string) {
	t.Helper()
	for _, c := range checks {
		switch {
		case c.Verdict == evidence.Fail && (c.Wanted == "" || c.File == ""):
			t.Errorf("%s fails without what was wanted, or a file: %+v", c.Name, c)
		case c.Verdict == evidence.Fail && verdict != evidence.Fail:
			t.Errorf("%s fails: %s", c.Name, c.Reason)
		case c.Name == name && c.Verdict == verdict && strings.Contains(c.Reason, reason):
			name = ""
		}
	}
	if name != "" {
		t.Errorf("got %+v, want %s %s with %q", checks, name, verdict, reason)
	}
}

func checksOfTallies(tallies []tally) []Check {
	var checks []Check
	for _, t := range tallies {
		checks = append(checks, t.check())
	}
	return checks
}

func TestALateRequestGoesToTheCallThatAskedForIt(t *testing.T) {
	v := sweptDesk()
	create, remove := sweptAnswer("a", v.Operations[2], ""), sweptAnswer("b", v.Operations[3], "")
	create.Step, remove.Step = "first", "second"
	at := func(step, method, target string) vendorsim.Request {
		return vendorsim.Request{Step: step, Method: method, Target: target}
	}
	log := vendorsim.Log{
		Requests: []vendorsim.Request{at("start", "GET", "/"), at("second", "POST", "/tickets"), at("second", "PUT", "/other")},
		Attempts: []vendorsim.Attempt{{Step: "second"}},
	}
	shareOut(log, []*sweptCall{&create, &remove})
	if diff := cmp.Diff([]any{create.Requests, remove.Requests, remove.attempts}, []any{log.Requests[:2], log.Requests[2:], log.Attempts}); diff != "" {
		t.Error(diff)
	}
}
