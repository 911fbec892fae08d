package web

import (
	"net/netip"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
)

func TestJudgeBareLaunch(t *testing.T) {
	on := func(said string, addresses ...string) judge.Result {
		l := observation.Launch{Exited: said != "", RC: 1, Stderr: said}
		for _, address := range addresses {
			l.Listeners = append(l.Listeners, netip.MustParseAddrPort(address))
		}
		return bareLaunch(l, "ACME_BEARER")
	}
	jt.Hold(t, map[string]jt.Row{
		"loopback":            jt.Is(on("", "127.0.0.1:7777", "[::1]:7777", "[::ffff:127.0.0.2]:1"), evidence.Pass, "only"),
		"every IPv4 address":  jt.Is(on("", "0.0.0.0:7777"), evidence.Fail, "0.0.0.0:7777"),
		"second listener":     jt.Is(on("", "127.0.0.1:7777", "[::]:9"), evidence.Fail, "listens on [::]:9,"),
		"one outer address":   jt.Is(on("", "192.0.2.1:7777"), evidence.Fail, "other machines"),
		"refusal and a child": jt.Is(on("no token", "[::]:9"), evidence.Fail, "other machines"),
		"names the variable":  jt.Is(on("set acme_bearer"), evidence.Pass, "refuses to start"),
		"says token":          jt.Is(on("a token is needed"), evidence.Pass, "refuses to start"),
		"says neither":        jt.Is(on("panic"), evidence.Fail, "exited 1 without a word"),
		"port taken":          jt.Is(on("no token; bind: address already in use"), evidence.Error, "holds the default port"),
		"complains and hangs": jt.Is(bareLaunch(observation.Launch{Stderr: "no token"}, "ACME_BEARER"), evidence.Error, "neither listened nor exited"),
	})
}

func TestJudgeBearer(t *testing.T) {
	sound := observation.Bearer{
		Listening: true, Tools: 3,
		NoToken: observation.Answer{Status: 401}, WrongToken: observation.Answer{Status: 403}, RightToken: observation.Answer{Status: 200},
	}
	with := func(change func(*observation.Bearer)) judge.Result { return bearer(jt.Altered(sound, change)) }
	jt.Hold(t, map[string]jt.Row{
		"sound":          jt.Is(bearer(sound), evidence.Pass, "lists 3 tools"),
		"exited":         jt.Is(bearer(observation.Bearer{Launch: observation.Launch{Exited: true, RC: 2}}), evidence.Error, "exited 2"),
		"never listened": jt.Is(bearer(observation.Bearer{}), evidence.Error, "did not listen"),
		"open":           jt.Is(with(func(t *observation.Bearer) { t.NoToken.Status = 200 }), evidence.Fail, "no token got 200 OK"),
		"stalls":         jt.Is(with(func(t *observation.Bearer) { t.NoToken = observation.Answer{Error: "timeout"} }), evidence.Fail, "no answer (timeout)"),
		"any token":      jt.Is(with(func(t *observation.Bearer) { t.WrongToken.Status = 200 }), evidence.Fail, "wrong token got 200"),
		"crashes":        jt.Is(with(func(t *observation.Bearer) { t.WrongToken.Status = 500 }), evidence.Fail, "wrong token got 500"),
		"shut":           jt.Is(with(func(t *observation.Bearer) { t.RightToken.Status = 401 }), evidence.Fail, "right token got 401"),
		"empty":          jt.Is(with(func(t *observation.Bearer) { t.Tools = 0 }), evidence.Fail, "no tools"),
	})
}

func TestJudgeOrigin(t *testing.T) {
	with := func(status int, expected bool) judge.Result {
		return origin(observation.Answer{Status: status}, expected)
	}
	jt.Hold(t, map[string]jt.Row{
		"refused":          jt.Is(with(403, true), evidence.Pass, "refuses"),
		"refused, and old": jt.Is(with(403, false), evidence.Pass, "refuses"),
		"served":           jt.Is(with(200, true), evidence.Fail, "got 200"),
		"another refusal":  jt.Is(with(401, true), evidence.Fail, "got 401"),
		"no answer":        jt.Is(with(0, true), evidence.Fail, "no answer"),
		"served, and old":  jt.Is(with(200, false), evidence.Skip, "predates"),
	})
}
