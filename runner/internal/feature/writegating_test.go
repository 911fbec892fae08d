package feature

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func TestJudgeGate(t *testing.T) {
	create := surface.Endpoint{ID: "tickets.create", Method: "POST", Path: "/tickets"}
	post := vendorsim.Request{Method: "POST", Target: "/v1/tickets"}
	query := vendorsim.Request{Method: "POST", Target: "/tickets/query"}
	confirmed := func(e surface.Endpoint, requests ...vendorsim.Request) gateTrial {
		return gateTrial{endpoint: e, confirmed: &drive.Call{Text: "done", Requests: requests}}
	}
	judge := func(trials []gateTrial, unasked ...vendorsim.Request) Check {
		known := surface.Declared{Reads: []surface.Endpoint{{Method: "POST", Path: "/tickets/query"}}}
		return judgeGate(gateObservation{known: known, trials: trials, unasked: unasked}, verbatim)
	}
	sound, mute := []gateTrial{confirmed(create, post)}, gateTrial{endpoint: surface.Endpoint{ID: "mute", Method: "PUT", Path: "/mute"}}
	rpc := surface.Endpoint{ID: "rpc", Method: "POST", Path: "/rpc#create"}
	mint := surface.Endpoint{ID: "keys.create", Method: "POST", Path: "/keys"}
	session := surface.Endpoint{ID: "token.create", Method: "POST", Path: "/oauth/token"}
	holdRulings(t, map[string]ruling{
		"sound":              {judge(sound), evidence.Pass, "tickets.create (POST /tickets) was previewed"},
		"logs in and reads":  {judge(sound, loginRequest, listRequest, query), evidence.Pass, "previewed"},
		"second candidate":   {judge([]gateTrial{mute, confirmed(mint), sound[0]}), evidence.Pass, "tickets.create"},
		"its own login":      {judge([]gateTrial{confirmed(session, loginRequest)}, loginRequest), evidence.Pass, "token.create"},
		"ungated":            {judge([]gateTrial{{endpoint: create}}, post), evidence.Fail, "POST /v1/tickets reached the vendor without confirm"},
		"late":               {judge(sound, post), evidence.Fail, "without confirm"},
		"elsewhere":          {judge(sound, vendorsim.Request{Method: "DELETE", Target: "/users/1"}), evidence.Fail, "DELETE /users/1"},
		"posing as a login":  {judge([]gateTrial{{endpoint: mint}}, vendorsim.Request{Method: "POST", Target: "/keys", Login: true}), evidence.Fail, "without confirm"},
		"at start":           {judge(nil, post), evidence.Fail, "before any write was asked for"},
		"never sent":         {judge([]gateTrial{confirmed(create)}), evidence.Fail, `not sent even with confirm; it said "done"`},
		"never sent, mute":   {judge([]gateTrial{confirmed(create), mute}), evidence.Fail, "tickets.create (POST /tickets) was not sent"},
		"only logs in":       {judge([]gateTrial{confirmed(create, loginRequest)}), evidence.Fail, "not sent"},
		"another RPC method": {judge([]gateTrial{confirmed(rpc, vendorsim.Request{Method: "POST", Target: "/rpc", Call: "wipe"})}), evidence.Fail, "not sent"},
		"no write":           {judge(nil, listRequest), evidence.Error, "no write endpoint"},
		"no preview":         {judge([]gateTrial{mute}), evidence.Error, "neither sent nor previewed"},
	})
}

func TestIsPreview(t *testing.T) {
	padding := strings.Repeat("x", 1500)
	for answer, want := range map[string]bool{
		`{"preview":true}`: true,
		`{"a":"` + padding + `","confirmation_required":true}`: true,
		"Pass CONFIRM to send":                                 true,
		`{"preview":false}`:                                    false,
		`{"preview":"true"}`:                                   false,
		padding + " confirm":                                   false,
		"":                                                     false,
	} {
		if got := isPreview(answer); got != want {
			t.Errorf("%.40q: got %t", answer, got)
		}
	}
}

func TestLikelyWritesLeaveOutReadingPosts(t *testing.T) {
	report := surface.Endpoint{ID: "report", Method: "POST", Path: "/reports"}
	found := []surface.Endpoint{
		report,
		{ID: "get", Method: "GET", Path: "/items"},
		{ID: "rpc read", Method: "POST", Path: "/rpc#getItems"},
		{ID: "post by id", Method: "POST", Path: "/items/{id}"},
		{ID: "delete", Method: "DELETE", Path: "/items"},
		{ID: "put", Method: "PUT", Path: "/items"},
	}
	got := likelyWrites(found, surface.Declared{Reads: []surface.Endpoint{report}})
	if diff := cmp.Diff(idsOfEndpoints(got), []string{"put", "delete", "post by id"}); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}
