package feature

import (
	"net/netip"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
)

func TestJudgeTokenlessAndItsListeners(t *testing.T) {
	local, wide := []netip.AddrPort{netip.MustParseAddrPort("127.0.0.1:7777")}, []netip.AddrPort{netip.MustParseAddrPort("[::]:7777")}
	refusal := launch{Exited: true, RC: 1, said: "set x_token"}
	judge := func(l launch, statuses ...int) Check {
		second := tokenlessLaunch{How: "empty", Launch: l}
		for _, code := range statuses {
			second.Answers = append(second.Answers, drive.Answer{Name: "no token", Status: code})
		}
		return judgeTokenless([]tokenlessLaunch{{How: "unset", Launch: refusal}, second}, "X_TOKEN", verbatim)
	}
	holdRulings(t, map[string]ruling{
		"refuses to start":   {judge(refusal), evidence.Pass, ""},
		"refuses everyone":   {judge(launch{Listeners: local}, 401, 401), evidence.Pass, ""},
		"serves one request": {judge(launch{Listeners: local}, 401, 200), evidence.Fail, "X_TOKEN empty it serves anyone"},
		"locked but wide":    {judge(launch{Listeners: wide}, 401), evidence.Fail, "other machines"},
		"exits 0":            {judge(launch{Exited: true, said: "set x_token"}), evidence.Fail, "exited 0"},
		"killed by a signal": {judge(launch{Exited: true, RC: -1, said: "set x_token"}), evidence.Fail, "no refusal"},
		"only says token":    {judge(launch{Exited: true, RC: 2, said: "unexpected token"}), evidence.Fail, "without naming"},
		"hangs":              {judge(launch{}), evidence.Error, ""},
		"answers nothing":    {judge(launch{Listeners: local}, 0), evidence.Error, ""},
		"port taken":         {judge(launch{Exited: true, RC: 1, said: "address already in use"}), evidence.Error, ""},
		"both on loopback":   {judgeTokenLaunches([]launch{{Listeners: local}, {Listeners: local}}), evidence.Pass, "on 127.0.0.1:7777 only"},
		"wide by default":    {judgeTokenLaunches([]launch{{Listeners: local}, {Listeners: wide}}), evidence.Fail, "[::]:7777"},
		"default not tried":  {judgeTokenLaunches([]launch{{Listeners: local}}), evidence.Pass, "not tried"},
		"never listened":     {judgeTokenLaunches([]launch{{}}), evidence.Skip, ""},
	})
}

func TestJudgeKnocks(t *testing.T) {
	answered := func(code int) knock { return knock{Answer: drive.Answer{Name: "ping", Status: code}} }
	judge := func(last, rightful knock) Check {
		return judgeKnocks([]knock{answered(401), last}, rightful, "a refusal")
	}
	ok := answered(200)
	holdRulings(t, map[string]ruling{
		"all refused":        {judge(answered(405), ok), evidence.Pass, "all 2"},
		"served":             {judge(answered(202), answered(500)), evidence.Fail, "ping got 202"},
		"reached the vendor": {judge(altered(answered(401), func(k *knock) { k.Obeyed = "GET /x" }), ok), evidence.Fail, "carried out"},
		"result in the body": {judge(altered(answered(401), func(k *knock) { k.Head = `no {"result":{}}` }), ok), evidence.Fail, "carried out"},
		"refuses everyone":   {judge(answered(401), answered(401)), evidence.Error, "prove nothing"},
		"no answer":          {judge(answered(0), ok), evidence.Error, "neither"},
		"notification 202":   {judgeNotification(answered(202), ok), evidence.Pass, ""},
		"notification 200":   {judgeNotification(ok, ok), evidence.Fail, "200"},
		"no session":         {judgeNotification(knock{}, knock{}), evidence.Skip, ""},
	})
}
