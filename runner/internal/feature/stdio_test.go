package feature

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func TestJudgeReads(t *testing.T) {
	call := func(failed bool, requests ...vendorsim.Request) drive.Call {
		return drive.Call{Tool: "list", Failed: failed, Text: "words", Requests: requests}
	}
	judge := func(calls ...drive.Call) Check { return judgeReads(calls, 4, verbatim) }
	holdRulings(t, map[string]ruling{
		"read":             {judge(call(false, listRequest)), evidence.Pass, "4 tools; list reached the vendor with GET /tickets"},
		"read after login": {judge(call(false, loginRequest, listRequest)), evidence.Pass, "GET /tickets"},
		"second try":       {judge(call(true, listRequest), call(false, listRequest)), evidence.Pass, "GET /tickets"},
		"nothing to call":  {judge(), evidence.Error, "none of the 4 tools"},
		"all failed":       {judge(call(false), call(true, listRequest)), evidence.Error, "all failed"},
		"login failed":     {judge(call(true, loginRequest)), evidence.Error, "all failed"},
		"login alone":      {judge(call(false), call(false, loginRequest)), evidence.Fail, "only logged in"},
		"canned":           {judge(call(false), call(true)), evidence.Fail, `none of 2 read calls reached the vendor; list said "words"`},
	})
}

func idsOfEndpoints(endpoints []surface.Endpoint) []string {
	var ids []string
	for _, e := range endpoints {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestLikelyReadsKeepWritesFromAnExecutor(t *testing.T) {
	found := []surface.Endpoint{
		{ID: "lists.create", Method: "POST", Path: "/lists"},
		{ID: "items.list", Method: "POST", Path: "/items/query"},
		{ID: "items.show", Method: "GET", Path: "/items/{id}"},
		{ID: "users.all", Method: "GET", Path: "/users"},
	}
	for refusesWrites, want := range map[bool][]string{
		false: {"users.all", "items.show", "items.list"},
		true:  {"users.all", "items.show", "lists.create", "items.list"},
	} {
		if diff := cmp.Diff(idsOfEndpoints(likelyReads(found, refusesWrites)), want); diff != "" {
			t.Errorf("refusesWrites = %t (-got +want):\n%s", refusesWrites, diff)
		}
	}
}

func TestJudgeWinRM(t *testing.T) {
	served, answer := []vendorsim.Request{{Call: "Create"}, {Served: true}}, drive.Call{Text: "label M1"}
	holdRulings(t, map[string]ruling{
		"sound":      {judgeWinRM(answer, served, "M1", ""), evidence.Pass, "returned the volume"},
		"failed":     {judgeWinRM(drive.Call{Failed: true, Text: "M1"}, served, "M1", "denied"), evidence.Fail, "failed: denied"},
		"not served": {judgeWinRM(answer, served[:1], "M1", ""), evidence.Fail, "served no data"},
		"canned":     {judgeWinRM(answer, served, "M2", ""), evidence.Fail, "lacks what the stub served"},
	})
}
