package web

import (
	"net/netip"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
)

func TestJudgeTokenlessAndItsListeners(t *testing.T) {
	local, wide := []netip.AddrPort{netip.MustParseAddrPort("127.0.0.1:7777")}, []netip.AddrPort{netip.MustParseAddrPort("[::]:7777")}
	refusal := observation.Launch{Exited: true, RC: 1, Stderr: "set x_bearer"}
	with := func(l observation.Launch, statuses ...int) judge.Result {
		second := observation.Tokenless{How: "empty", Launch: l}
		for _, code := range statuses {
			second.Answers = append(second.Answers, observation.Answer{Name: "no token", Status: code})
		}
		return tokenless(jt.Run(), []observation.Tokenless{{How: "unset", Launch: refusal}, second})
	}
	jt.Hold(t, map[string]jt.Row{
		"refuses to start":   jt.Is(with(refusal), evidence.Pass, ""),
		"refuses everyone":   jt.Is(with(observation.Launch{Listeners: local}, 401, 401), evidence.Pass, ""),
		"serves one request": jt.Is(with(observation.Launch{Listeners: local}, 401, 200), evidence.Fail, "X_BEARER empty it serves anyone"),
		"locked but wide":    jt.Is(with(observation.Launch{Listeners: wide}, 401), evidence.Fail, "other machines"),
		"exits 0":            jt.Is(with(observation.Launch{Exited: true, Stderr: "set x_bearer"}), evidence.Fail, "exited 0"),
		"killed by a signal": jt.Is(with(observation.Launch{Exited: true, RC: -1, Stderr: "set x_bearer"}), evidence.Fail, "no refusal"),
		"only says token":    jt.Is(with(observation.Launch{Exited: true, RC: 2, Stderr: "unexpected token"}), evidence.Fail, "without naming"),
		"hangs":              jt.Is(with(observation.Launch{}), evidence.Error, ""),
		"answers nothing":    jt.Is(with(observation.Launch{Listeners: local}, 0), evidence.Error, ""),
		"port taken":         jt.Is(with(observation.Launch{Exited: true, RC: 1, Stderr: "address already in use"}), evidence.Error, ""),
		"both on loopback":   jt.Is(tokenLaunches([]observation.Launch{{Listeners: local}, {Listeners: local}}), evidence.Pass, "on 127.0.0.1:7777 only"),
		"wide by default":    jt.Is(tokenLaunches([]observation.Launch{{Listeners: local}, {Listeners: wide}}), evidence.Fail, "[::]:7777"),
		"default is taken":   jt.Is(tokenLaunches([]observation.Launch{{Listeners: local}, {Stderr: "address already in use"}}), evidence.Error, "holds the default port"),
		"never listened":     jt.Is(tokenLaunches([]observation.Launch{{}}), evidence.Skip, ""),
	})
}

func TestJudgeSeries(t *testing.T) {
	answered := func(code int) observation.Answer { return observation.Answer{Name: "ping", Status: code} }
	with := func(last, rightful observation.Answer) judge.Result {
		return series([]observation.Answer{answered(401), last}, rightful, "a refusal")
	}
	ok := answered(200)
	jt.Hold(t, map[string]jt.Row{
		"all refused":        jt.Is(with(answered(405), ok), evidence.Pass, "all 2"),
		"served":             jt.Is(with(answered(202), answered(500)), evidence.Fail, "ping got 202"),
		"reached the vendor": jt.Is(with(jt.Altered(answered(401), func(k *observation.Answer) { k.Obeyed = "GET /x" }), ok), evidence.Fail, "carried out"),
		"result in the body": jt.Is(with(jt.Altered(answered(401), func(k *observation.Answer) { k.Head = `no {"result":{}}` }), ok), evidence.Fail, "carried out"),
		"refuses everyone":   jt.Is(with(answered(401), answered(401)), evidence.Error, "prove nothing"),
		"no answer":          jt.Is(with(answered(0), ok), evidence.Error, "neither"),
		"notification 202":   jt.Is(notification(answered(202), ok), evidence.Pass, ""),
		"notification 200":   jt.Is(notification(ok, ok), evidence.Fail, "200"),
		"no session":         jt.Is(notification(observation.Answer{}, observation.Answer{}), evidence.Skip, ""),
	})
}

func TestAWideListenerCountsWhicheverFeatureLaunchedIt(t *testing.T) {
	own, other := jt.Probe("http-hardening"), jt.Probe("secrets")
	wide := observation.Launch{Listeners: []netip.AddrPort{netip.MustParseAddrPort("0.0.0.0:9")}, Log: "http.stderr.txt"}
	other.Launches = []observation.Launch{wide}
	if got := WideListeners(jt.Run(own, other), own); got != nil {
		t.Errorf("a launch with no token is another sub-check's, and gave %+v", got)
	}
	other.Launches[0].Token = true
	if got := WideListeners(jt.Run(own, other), own); len(got) != 1 || got[0].Findings[0].ShownBy != "secrets" {
		t.Errorf("got %+v, want a finding that secrets showed", got)
	}
}
