package stdio

import (
	"testing"

	"msp-verify/evidence"
	"msp-verify/internal/mcplint"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
)

func TestJudgeProtocol(t *testing.T) {
	faults := []mcplint.Finding{{Kind: mcplint.Schema, Tool: "a", Problem: "one"}, {Kind: mcplint.Schema, Tool: "a", Problem: "two"}}
	own, other := jt.Probe("protocol"), jt.Probe("write-sweep")
	other.Servers = []observation.Server{{Lines: 2}, {Lines: 1, Stray: "bye\n"}}
	jt.Hold(t, map[string]jt.Row{
		"a stray line elsewhere": jt.Is(jt.Named(StrayLines(jt.Run(other, own), own), "stdout"), evidence.Fail, `"bye"`),
		"sound names":            jt.Is(lint(faults, mcplint.Name, 3), evidence.Pass, "3 tools"),
		"bad schema":             jt.Is(lint(faults, mcplint.Schema, 3), evidence.Fail, "1 of 3 tools would be rejected; a: one"),
		"no tools":               jt.Is(lint(nil, mcplint.Name, 0), evidence.Skip, ""),
		"refused":                jt.Is(nonsense(observation.Nonsense{Refused: true}, "tool"), evidence.Pass, ""),
		"served":                 jt.Is(nonsense(observation.Nonsense{}, "tool"), evidence.Fail, "reported success"),
		"ignored":                jt.Is(nonsense(observation.Nonsense{Trouble: jt.Silence, Alive: true}, "tool"), evidence.Fail, "never answered"),
		"stalled":                jt.Is(nonsense(observation.Nonsense{Trouble: jt.Silence}, "tool"), evidence.Error, ""),
		"crashed":                jt.Is(nonsense(observation.Nonsense{Trouble: jt.Exit}, "tool"), evidence.Fail, "exited 2"),
		"exits":                  jt.Is(hangUp(&observation.Protocol{Left: true}), evidence.Pass, ""),
		"stays":                  jt.Is(hangUp(&observation.Protocol{}), evidence.Fail, "still running"),
		"starves":                jt.Is(hangUp(&observation.Protocol{Starved: true}), evidence.Error, "too busy"),
		"polls":                  jt.Is(hangUp(&observation.Protocol{Busy: &observation.Trouble{Kind: observation.Polling}}), evidence.Skip, "not tried"),
		"hangs":                  jt.Is(hangUp(&observation.Protocol{Busy: jt.Silence}), evidence.Error, "silent"),
		"died too early":         jt.Is(hangUp(&observation.Protocol{Busy: jt.Exit}), evidence.Fail, "exited 2"),
	})
}
