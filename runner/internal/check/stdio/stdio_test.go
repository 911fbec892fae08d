package stdio

import (
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

var (
	loginRequest = vendorsim.Request{Method: "POST", Target: "/oauth/token", Login: true}
	listRequest  = vendorsim.Request{Method: "GET", Target: "/tickets?key=hidden"}
)

func TestJudgeReads(t *testing.T) {
	call := func(failed bool, requests ...vendorsim.Request) *observation.Call {
		return &observation.Call{Route: surface.Route{Tool: "list"}, Failed: failed, Text: "words", Requests: requests}
	}
	with := func(calls ...*observation.Call) judge.Result {
		return overHTTP(jt.Run(), &observation.Stdio{Listing: observation.Listing{Tools: make([]observation.Tool, 4)}, Reads: calls})
	}
	jt.Hold(t, map[string]jt.Row{
		"read":             jt.Is(with(call(false, listRequest)), evidence.Pass, "4 tools; list reached the vendor with GET /tickets"),
		"read after login": jt.Is(with(call(false, loginRequest, listRequest)), evidence.Pass, "GET /tickets"),
		"second try":       jt.Is(with(call(true, listRequest), call(false, listRequest)), evidence.Pass, "GET /tickets"),
		"nothing to call":  jt.Is(with(), evidence.Error, "none of the 4 tools"),
		"all failed":       jt.Is(with(call(false), call(true, listRequest)), evidence.Error, "all failed"),
		"login failed":     jt.Is(with(call(true, loginRequest)), evidence.Error, "all failed"),
		"login alone":      jt.Is(with(call(false), call(false, loginRequest)), evidence.Fail, "only logged in"),
		"canned":           jt.Is(with(call(false), call(true)), evidence.Fail, `none of 2 read calls reached the vendor; list said "words"`),
	})
}

func TestJudgeWinRM(t *testing.T) {
	served := []vendorsim.Request{{Call: "Create"}, {Served: true}}
	with := func(c observation.Call, requests []vendorsim.Request) judge.Result {
		return overWinRM(jt.Run(), &observation.Stdio{Reads: []*observation.Call{&c}, WinRM: requests})
	}
	jt.Hold(t, map[string]jt.Row{
		"sound":      jt.Is(with(observation.Call{Marked: true}, served), evidence.Pass, "returned the volume"),
		"failed":     jt.Is(with(observation.Call{Failed: true, Marked: true, Text: "denied"}, served), evidence.Fail, "failed: denied"),
		"not served": jt.Is(with(observation.Call{Marked: true}, served[:1]), evidence.Fail, "served no data"),
		"canned":     jt.Is(with(observation.Call{}, served), evidence.Fail, "lacks what the stub served"),
	})
}

func TestOnlyReaders(t *testing.T) {
	all := []observation.Tool{{Name: "list", ReadOnly: true}, {Name: "wipe"}, {Name: "drop"}}
	with := func(left observation.Listing) judge.Result {
		seen := &observation.ReadOnly{All: observation.Listing{Tools: all}, Switched: left}
		return OnlyReaders(jt.Run(), &observation.Probe{Trials: observation.Trials{ReadOnly: seen}})[0]
	}
	jt.Hold(t, map[string]jt.Row{
		"sound":   jt.Is(with(observation.Listing{Tools: all[:1]}), evidence.Pass, "RO=1, 1 of 3 tools remain"),
		"ignored": jt.Is(with(observation.Listing{Tools: all}), evidence.Fail, "not read-only: wipe, drop"),
		"empty":   jt.Is(with(observation.Listing{}), evidence.Fail, "no tools"),
		"silent":  jt.Is(with(observation.Listing{Trouble: jt.Silence}), evidence.Error, "did not answer"),
		"exited":  jt.Is(with(observation.Listing{Trouble: jt.Exit}), evidence.Fail, "exited 2"),
	})
	if got := with(observation.Listing{Tools: all}).Findings; len(got) != 2 || got[0].About != "wipe" || got[1].About != "drop" {
		t.Errorf("got %+v, want a finding about each writer", got)
	}
}
