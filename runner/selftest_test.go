package runner

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/runner/internal/demo"
	"msp-verify/runner/internal/selftest"
)

func TestOnlyAFullSealedSelftestProvesAnything(t *testing.T) {
	runOf := func(verdict evidence.Verdict, features int, proved bool) *evidence.Run {
		run := &evidence.Run{Features: map[string]evidence.FeatureResult{}, EgressGuard: evidence.EgressGuard{Proved: proved}}
		for _, f := range evidence.Features()[:features] {
			run.Features[f.ID] = evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: verdict}, Findings: []evidence.Finding{{}}}
		}
		return run
	}
	all := len(evidence.Features())
	var cases []selftest.Case
	for _, f := range evidence.Features() {
		cases = append(cases, selftest.Case{Name: demo.Sound, Feature: f.ID, Want: evidence.Pass}, selftest.Case{Name: "defect", Feature: f.ID, Want: evidence.Fail})
	}
	sound, caught := runOf(evidence.Pass, all, true), runOf(evidence.Fail, all, true)
	type conclusion struct {
		OK, Proves bool
		Gaps       int
	}
	for name, test := range map[string]struct {
		cases         []selftest.Case
		sound, defect *evidence.Run
		named         bool
		want          conclusion
	}{
		"all held":             {cases, sound, caught, false, conclusion{OK: true, Proves: true}},
		"a defect passed":      {cases, sound, sound, false, conclusion{Gaps: all}},
		"the sound one failed": {cases, caught, caught, false, conclusion{}},
		"a feature lacks one":  {cases[:len(cases)-1], sound, caught, false, conclusion{Gaps: 1}},
		"no seal":              {cases, sound, runOf(evidence.Fail, all, false), false, conclusion{OK: true}},
		"some features":        {cases[:2], runOf(evidence.Pass, 1, true), caught, false, conclusion{OK: true}},
		"named cases":          {cases[:1], sound, caught, true, conclusion{OK: true}},
	} {
		report := judgeCases(test.cases, map[string]*evidence.Run{demo.Sound: test.sound, "defect": test.defect}, !test.named)
		if diff := cmp.Diff(conclusion{report.OK, report.proves(), len(report.Gaps)}, test.want); diff != "" {
			t.Errorf("%s (-got +want):\n%s", name, diff)
		}
	}
}
