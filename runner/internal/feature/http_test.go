package feature

import (
	"net/netip"
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
)

func TestJudgeBareLaunch(t *testing.T) {
	on := func(said string, addresses ...string) Check {
		l := launch{Exited: said != "", RC: 1, said: said}
		for _, address := range addresses {
			l.Listeners = append(l.Listeners, netip.MustParseAddrPort(address))
		}
		return judgeBareLaunch(l, "ACME_BEARER")
	}
	holdRulings(t, map[string]ruling{
		"loopback":            {on("", "127.0.0.1:7777", "[::1]:7777", "[::ffff:127.0.0.2]:1"), evidence.Pass, "only"},
		"every IPv4 address":  {on("", "0.0.0.0:7777"), evidence.Fail, "0.0.0.0:7777"},
		"second listener":     {on("", "127.0.0.1:7777", "[::]:9"), evidence.Fail, "listens on [::]:9,"},
		"one outer address":   {on("", "192.0.2.1:7777"), evidence.Fail, "other machines"},
		"refusal and a child": {on("no token", "[::]:9"), evidence.Fail, "other machines"},
		"names the variable":  {on("set acme_bearer"), evidence.Pass, "refuses to start"},
		"says token":          {on("a token is needed"), evidence.Pass, "refuses to start"},
		"says neither":        {on("panic"), evidence.Fail, "exited 1 without a word"},
		"port taken":          {on("no token; bind: address already in use"), evidence.Error, "holds the default port"},
		"complains and hangs": {judgeBareLaunch(launch{said: "no token"}, "ACME_BEARER"), evidence.Error, "neither listened nor exited"},
	})
}

func TestJudgeBearer(t *testing.T) {
	sound := bearerTrial{
		Listening: true, Tools: 3,
		NoToken: drive.Answer{Status: 401}, WrongToken: drive.Answer{Status: 403}, RightToken: drive.Answer{Status: 200},
	}
	judge := func(change func(*bearerTrial)) Check { return judgeBearer(altered(sound, change)) }
	holdRulings(t, map[string]ruling{
		"sound":          {judgeBearer(sound), evidence.Pass, "lists 3 tools"},
		"exited":         {judgeBearer(bearerTrial{Launch: launch{Exited: true, RC: 2}}), evidence.Error, "exited 2"},
		"never listened": {judgeBearer(bearerTrial{}), evidence.Error, "did not listen"},
		"open":           {judge(func(t *bearerTrial) { t.NoToken.Status = 200 }), evidence.Fail, "no token got 200 OK"},
		"stalls":         {judge(func(t *bearerTrial) { t.NoToken = drive.Answer{Error: "timeout"} }), evidence.Fail, "no answer (timeout)"},
		"any token":      {judge(func(t *bearerTrial) { t.WrongToken.Status = 200 }), evidence.Fail, "wrong token got 200"},
		"crashes":        {judge(func(t *bearerTrial) { t.WrongToken.Status = 500 }), evidence.Fail, "wrong token got 500"},
		"shut":           {judge(func(t *bearerTrial) { t.RightToken.Status = 401 }), evidence.Fail, "right token got 401"},
		"empty":          {judge(func(t *bearerTrial) { t.Tools = 0 }), evidence.Fail, "no tools"},
	})
}

func TestJudgeOrigin(t *testing.T) {
	judge := func(status int, expected bool) Check {
		return judgeOrigin(drive.Answer{Status: status}, func() bool { return expected })
	}
	holdRulings(t, map[string]ruling{
		"refused":          {judge(403, true), evidence.Pass, "refuses"},
		"refused, and old": {judge(403, false), evidence.Pass, "refuses"},
		"served":           {judge(200, true), evidence.Fail, "got 200"},
		"another refusal":  {judge(401, true), evidence.Fail, "got 401"},
		"no answer":        {judge(0, true), evidence.Fail, "no answer"},
		"served, and old":  {judge(200, false), evidence.Skip, "predates"},
	})
}

func TestHoldsFindsAWordAcrossBuffers(t *testing.T) {
	for _, before := range []int{0, 128<<10 - 6, 128<<10 - 3, 128 << 10, 300 << 10} {
		for word, want := range map[string]bool{"ORIGIN": true, "ORIGINS": false} {
			if got, err := holds(strings.NewReader(strings.Repeat("x", before)+"ORIGIN"), word); got != want || err != nil {
				t.Errorf("%s after %d bytes: got %v, %v; want %v", word, before, got, err, want)
			}
		}
	}
}
