package install

import (
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

func TestWorks(t *testing.T) {
	with := func(check string, change func(*observation.Install)) judge.Result {
		seen := observation.Install{
			Installation: observation.Installation{Script: jt.Exited(0, "Release: v1 (sealed)"), Requests: []string{"GET /"}},
			Health:       surface.Health{IsObject: true},
		}
		change(&seen)
		return jt.Named(Works(jt.Run(), &observation.Probe{Trials: observation.Trials{Install: &seen}}), check)
	}
	jt.Hold(t, map[string]jt.Row{
		"sound":               jt.Is(with("install.sh", func(*observation.Install) {}), evidence.Pass, "immutable release"),
		"asked nobody":        jt.Is(with("", func(i *observation.Install) { i.Requests = nil }), evidence.Error, "never asked"),
		"failed":              jt.Is(with("", func(i *observation.Install) { i.Script.RC, i.Script.Stderr = 1, "it said so" }), evidence.Fail, "exited 1: it said so"),
		"hung":                jt.Is(with("", func(i *observation.Install) { i.Script.TimedOut = true }), evidence.Fail, "still running"),
		"wrong file":          jt.Is(with("", func(i *observation.Install) { i.Wrong = []string{"x is missing"} }), evidence.Fail, "x is missing"),
		"says so on stderr":   jt.Is(with("install.sh", func(i *observation.Install) { i.Script.Stdout, i.Script.Stderr = "", "(sealed)" }), evidence.Fail, "did not report"),
		"version exits 1":     jt.Is(with("--version", func(i *observation.Install) { i.Version.RC = 1 }), evidence.Fail, "exited 1"),
		"help hangs":          jt.Is(with("mcp --help", func(i *observation.Install) { i.Help = jt.Hung }), evidence.Fail, "still running after 60 s"),
		"doctor reports":      jt.Is(with("doctor", func(*observation.Install) {}), evidence.Pass, "JSON object"),
		"doctor fails":        jt.Is(with("doctor", func(i *observation.Install) { i.Doctor.RC = 1 }), evidence.Fail, "exited 1"),
		"doctor prints prose": jt.Is(with("doctor", func(i *observation.Install) { i.Health.IsObject = false }), evidence.Fail, "no JSON object"),
	})
}
