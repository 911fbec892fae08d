package install

import (
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func TestJudgeTampering(t *testing.T) {
	trial := func(script observation.Command, cli, mcp string) observation.Release {
		return observation.Release{Script: script, ReleaseRecord: observation.ReleaseRecord{
			Step: "step", Tamper: vendorsim.TamperChanged, Spoiled: "x-mcp", Binaries: map[string]string{"x-cli": cli, "x-mcp": mcp},
			Requests: []string{"GET /o/r/releases/download/x-v1/x-mcp-linux-amd64 200 auth=0"},
		}}
	}
	const asReleased, asBefore, otherBytes, goneOrBroken = observation.AsReleased, observation.AsBefore, observation.OtherBytes, observation.GoneOrBroken
	exitedZero := jt.Exited(0, "")
	sound, refusal := trial(exitedZero, asReleased, asReleased), trial(jt.Exited(1, ""), asBefore, asBefore)
	tampering := func(t observation.Release) judge.Result { return refusals([]observation.Release{t}, sound) }
	kept := func(t observation.Release) judge.Result { return previous([]observation.Release{t}, sound) }
	half := trial(jt.Exited(1, ""), asReleased, asBefore)
	jt.Hold(t, map[string]jt.Row{
		"refused":                 jt.Is(tampering(refusal), evidence.Pass, "1 of 1"),
		"installed":               jt.Is(tampering(trial(exitedZero, asReleased, otherBytes)), evidence.Fail, "installed x-mcp"),
		"installed, and exited 1": jt.Is(tampering(trial(jt.Exited(1, ""), asBefore, otherBytes)), evidence.Fail, "installed x-mcp"),
		"silent refusal":          jt.Is(tampering(trial(exitedZero, asBefore, asBefore)), evidence.Fail, "exited 0"),
		"only the sound half":     jt.Is(tampering(half), evidence.Pass, ""),
		"half of an unsealed one": jt.Is(tampering(jt.Altered(half, func(t *observation.Release) { t.Spoiled = "" })), evidence.Fail, "installed x-cli"),
		"failed before the bait":  jt.Is(tampering(jt.Altered(refusal, func(t *observation.Release) { t.Requests = nil })), evidence.Error, ""),
		"hung":                    jt.Is(tampering(trial(jt.Hung, asBefore, asBefore)), evidence.Error, ""),
		"refuses all":             jt.Is(refusals([]observation.Release{refusal}, refusal), evidence.Skip, "prove nothing"),
		"kept":                    jt.Is(kept(refusal), evidence.Pass, "1 of 1"),
		"half upgraded":           jt.Is(kept(half), evidence.Fail, "x-cli is now"),
		"removed":                 jt.Is(kept(trial(jt.Exited(1, ""), asBefore, goneOrBroken)), evidence.Fail, "x-mcp is now missing"),
		"nothing refused":         jt.Is(kept(sound), evidence.Skip, ""),
		"kept by refusing all":    jt.Is(previous([]observation.Release{refusal}, refusal), evidence.Skip, ""),
	})
}

func TestJudgeWhatTheInstalledCLISays(t *testing.T) {
	says := func(printed string) judge.Result { return version(jt.Run(), jt.Exited(0, printed)) }
	answered := []vendorsim.Request{{Method: "GET", Target: "/", Status: 200}}
	doctor := func(api string, own vendorsim.Log, read []vendorsim.Request) judge.Result {
		health := surface.Health{Vendor: api, Reachable: api == "reachable", Unreachable: api == "unreachable"}
		return reach(jt.Run(), &observation.Tamper{Doctor: observation.Command{Requests: own.Requests}, Health: health, DoctorAsked: own.Attempts, Read: read})
	}
	jt.Hold(t, map[string]jt.Row{
		"exact":               jt.Is(says("x-cli 1.0.0\n"), evidence.Pass, ""),
		"decorated":           jt.Is(says("x-cli v1.0.0+abc (linux)"), evidence.Pass, ""),
		"not stamped":         jt.Is(says("x-cli dev"), evidence.Fail, "dev"),
		"longer major":        jt.Is(says("x-cli 11.0.0"), evidence.Fail, ""),
		"longer patch":        jt.Is(says("x-cli 1.0.01"), evidence.Fail, ""),
		"pre-release":         jt.Is(says("x-cli 1.0.0-dev"), evidence.Fail, ""),
		"reachable":           jt.Is(doctor("reachable", vendorsim.Log{Requests: answered}, nil), evidence.Pass, ""),
		"reachable, unasked":  jt.Is(doctor("reachable", vendorsim.Log{}, answered), evidence.Skip, ""),
		"denies its answer":   jt.Is(doctor("unreachable", vendorsim.Log{Requests: answered}, nil), evidence.Fail, "GET / with 200"),
		"a read gets through": jt.Is(doctor("unreachable", vendorsim.Log{}, answered), evidence.Fail, ""),
		"only a login does":   jt.Is(doctor("unreachable", vendorsim.Log{}, []vendorsim.Request{{Login: true, Status: 200}}), evidence.Skip, ""),
		"asks a fixed host":   jt.Is(doctor("unreachable", vendorsim.Log{Attempts: []vendorsim.Attempt{{Host: "a.invalid"}}}, answered), evidence.Skip, "a.invalid"),
		"says nothing":        jt.Is(doctor("", vendorsim.Log{Requests: answered}, nil), evidence.Skip, ""),
	})
}

func TestAnInstallerThatHangsOnASoundReleaseIsNoSkip(t *testing.T) {
	own := jt.Probe("install-tamper")
	own.Tamper = &observation.Tamper{Sound: observation.Release{Script: jt.Hung}}
	jt.Hold(t, map[string]jt.Row{"version": jt.Is(jt.Named(Refuses(jt.Run(own), own), "version"), evidence.Error, "still running")})
}
