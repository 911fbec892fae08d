package api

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

func TestWriteWaits(t *testing.T) {
	create := surface.Endpoint{ID: "tickets.create", Method: "POST", Path: "/tickets"}
	post := vendorsim.Request{Method: "POST", Target: "/v1/tickets"}
	query := vendorsim.Request{Method: "POST", Target: "/tickets/query"}
	confirmed := func(e surface.Endpoint, requests ...vendorsim.Request) observation.WriteTry {
		return observation.WriteTry{Endpoint: e, Confirmed: &call{Text: "done", Requests: requests}}
	}
	with := func(trials []observation.WriteTry, unasked ...vendorsim.Request) judge.Result {
		known := surface.Declared{Reads: []surface.Endpoint{{Method: "POST", Path: "/tickets/query"}}}
		return writeWaits(jt.Run(), &observation.WriteGating{Gateway: surface.Gateway{Search: "s", Execute: "e"}, Known: known, Tries: trials, Unasked: unasked})
	}
	sound, mute := []observation.WriteTry{confirmed(create, post)}, observation.WriteTry{Unconfirmed: &call{}, Endpoint: surface.Endpoint{ID: "mute", Method: "PUT", Path: "/mute"}}
	rpc := surface.Endpoint{ID: "rpc", Method: "POST", Path: "/rpc#create"}
	mint := surface.Endpoint{ID: "keys.create", Method: "POST", Path: "/keys"}
	session := surface.Endpoint{ID: "token.create", Method: "POST", Path: "/oauth/token"}
	jt.Hold(t, map[string]jt.Row{
		"sound":              jt.Is(with(sound), evidence.Pass, "tickets.create (POST /tickets) was previewed"),
		"logs in and reads":  jt.Is(with(sound, loginRequest, listRequest, query), evidence.Pass, "previewed"),
		"second candidate":   jt.Is(with([]observation.WriteTry{mute, confirmed(mint), sound[0]}), evidence.Pass, "tickets.create"),
		"its own login":      jt.Is(with([]observation.WriteTry{confirmed(session, loginRequest)}, loginRequest), evidence.Pass, "token.create"),
		"ungated":            jt.Is(with([]observation.WriteTry{{Endpoint: create}}, post), evidence.Fail, "POST /v1/tickets reached the vendor without confirm"),
		"late":               jt.Is(with(sound, post), evidence.Fail, "without confirm"),
		"elsewhere":          jt.Is(with(sound, vendorsim.Request{Method: "DELETE", Target: "/users/1"}), evidence.Fail, "DELETE /users/1"),
		"posing as a login":  jt.Is(with([]observation.WriteTry{{Endpoint: mint}}, vendorsim.Request{Method: "POST", Target: "/keys", Login: true}), evidence.Fail, "without confirm"),
		"at start":           jt.Is(with(nil, post), evidence.Fail, "before any write was asked for"),
		"never sent":         jt.Is(with([]observation.WriteTry{confirmed(create)}), evidence.Fail, `not sent even with confirm; it said "done"`),
		"never sent, mute":   jt.Is(with([]observation.WriteTry{confirmed(create), mute}), evidence.Fail, "tickets.create (POST /tickets) was not sent"),
		"only logs in":       jt.Is(with([]observation.WriteTry{confirmed(create, loginRequest)}), evidence.Fail, "not sent"),
		"another RPC method": jt.Is(with([]observation.WriteTry{confirmed(rpc, vendorsim.Request{Method: "POST", Target: "/rpc", Call: "wipe"})}), evidence.Fail, "not sent"),
		"no write":           jt.Is(with(nil, listRequest), evidence.Error, "no write endpoint"),
		"no preview":         jt.Is(with([]observation.WriteTry{mute}), evidence.Error, "neither sent nor previewed"),
	})
}
