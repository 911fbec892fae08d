package secrets

import (
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
)

func TestAllowedHostsCoverOnlyWhatTheyName(t *testing.T) {
	for target, want := range map[string]bool{
		"login.a.invalid:443":                     true,
		"LOGIN.A.invalid.":                        true,
		"http://eu.1.cdn.invalid/x?y":             true,
		"http://127.0.0.1:80/":                    true,
		"[::1]:443":                               true,
		"cdn.invalid":                             false,
		"evilcdn.invalid":                         false,
		"x.login.a.invalid":                       false,
		"http://login.a.invalid@b.invalid/":       false,
		"http://b.invalid/login.a.invalid":        false,
		"http://b.invalid/%zz/pretty.cdn.invalid": false,
		"192.0.2.1:443":                           false,
	} {
		if got := covers(jt.Run().Subject.Profile.Hosts, askedHost(target)); got != want {
			t.Errorf("%s: allowed is %t, want %t", target, got, want)
		}
	}
}

func TestJudgeEgress(t *testing.T) {
	with := func(check string, change func(run *observation.Run, own, other *observation.Probe)) judge.Result {
		own, other := jt.Probe("egress"), jt.Probe("install")
		own.Egress = &observation.Egress{Started: true, Read: true}
		run := jt.Run(other, own)
		run.Attempts = []evidence.EgressEntry{{Feature: "egress", Target: "login.a.invalid"}, {Feature: "install", Target: "eu.cdn.invalid"}}
		change(run, own, other)
		return jt.Named(append(NoStrangers(run, own), NoStrangersElsewhere(run, own)...), check)
	}
	asks := func(feature string) func(*observation.Run, *observation.Probe, *observation.Probe) {
		return func(run *observation.Run, _, _ *observation.Probe) {
			run.Attempts = append(run.Attempts, evidence.EgressEntry{Feature: feature, Step: "doctor", Method: "DNS", Target: "b.invalid"})
		}
	}
	const own, others = "own session", "other features"
	jt.Hold(t, map[string]jt.Row{
		"allowed":            jt.Is(with(own, asks("install")), evidence.Pass, "3 of 3"),
		"stranger":           jt.Is(with(own, asks("egress")), evidence.Fail, "b.invalid (DNS in egress, by the time of step doctor)"),
		"no read":            jt.Is(with(own, func(_ *observation.Run, own, _ *observation.Probe) { own.Egress.Read = false }), evidence.Error, "1 did not reach the vendor"),
		"blind to DNS":       jt.Is(with(own, func(run *observation.Run, _, _ *observation.Probe) { run.OwnNetwork = false }), evidence.Error, Blind),
		"too many to list":   jt.Is(with(own, func(run *observation.Run, _, _ *observation.Probe) { run.MoreAttempts = true }), evidence.Error, "further hosts"),
		"a command hung":     jt.Is(with(own, func(_ *observation.Run, own, _ *observation.Probe) { own.Unfinished = []string{"own-sync"} }), evidence.Error, "own-sync"),
		"quiet elsewhere":    jt.Is(with(others, asks("egress")), evidence.Pass, "1 of 1"),
		"stranger elsewhere": jt.Is(with(others, asks("install")), evidence.Fail, "b.invalid"),
		"a box was lost":     jt.Is(with(others, func(_ *observation.Run, _, other *observation.Probe) { other.Halt = &observation.Halt{Lost: true} }), evidence.Error, "install"),
	})
}
