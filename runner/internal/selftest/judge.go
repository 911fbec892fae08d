package selftest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/secrets"
)

// Row is what became of one case.
type Row struct {
	Case    string `json:"case"`
	Feature string `json:"feature"`
	Check   string `json:"check,omitempty"`
	// Got and Reason are the sub-check's when there is one.
	Want   evidence.Verdict `json:"want"`
	Got    evidence.Verdict `json:"got"`
	Reason string           `json:"reason"`
	OK     bool             `json:"ok"`
	// Problem says why the row is not OK.
	Problem string `json:"problem,omitempty"`
	// NotRun means that the harness broke, so the row says nothing about its check.
	NotRun bool `json:"not_run,omitempty"`
}

// Judge compares a run with what the case demands.
func (c Case) Judge(run *evidence.Run) Row {
	feature := run.Features[c.Feature]
	outcome, shown := feature.Checks[c.Check]
	if !shown {
		outcome = feature.Outcome
	}
	row := Row{Case: c.Name, Feature: c.Feature, Check: c.Check, Want: c.Want, Got: outcome.Verdict, Reason: outcome.Reason}
	switch {
	case len(run.HarnessProblems) > 0:
		row.NotRun, row.Problem = true, strings.Join(run.HarnessProblems, "; ")
	// Where look-ups cannot be seen, that is the best that a sound connector can get.
	case c.Want == evidence.Pass && feature.Verdict == evidence.Error && feature.Coverage != nil && feature.Coverage.Gaps[secrets.Blind] != nil:
		row.Want, row.OK = evidence.Error, true
	case feature.Cause == evidence.CauseHarness:
		row.NotRun, row.Problem = true, feature.Reason
	case c.Check != "" && !shown:
		row.Problem = fmt.Sprintf("the feature shows no sub-check %q: %s", c.Check, feature.Reason)
	case outcome.Verdict != c.Want:
		row.Problem = fmt.Sprintf("got %s, want %s: %s", outcome.Verdict, c.Want, outcome.Reason)
	case !strings.Contains(outcome.Reason, c.Reason):
		row.Problem = fmt.Sprintf("the reason lacks %q: %s", c.Reason, outcome.Reason)
	case feature.Verdict != c.Want && (!green(c.Want) || !green(feature.Verdict)):
		row.Problem = fmt.Sprintf("the feature as a whole is %s: %s", feature.Verdict, feature.Reason)
	case feature.Verdict == evidence.Fail && len(feature.Findings) == 0:
		row.Problem = "the FAIL has no finding: " + feature.Reason
	case feature.Verdict == evidence.Fail && run.RunDir != "":
		row.Problem = understated(run, c.Feature)
		row.OK = row.Problem == ""
	default:
		row.OK = true
	}
	return row
}

func green(v evidence.Verdict) bool { return v == evidence.Pass || v == evidence.Skip }

// Gaps names each feature of the sound connector's run, and each sub-check of it, that no case was seen to fail.
func Gaps(sound *evidence.Run, rows []Row) []string {
	var gaps []string
	for _, feature := range evidence.Features() {
		result, driven := sound.Features[feature.ID]
		if !driven {
			continue
		}
		failed := map[string]bool{}
		for _, row := range rows {
			if row.OK && row.Want == evidence.Fail && row.Feature == feature.ID {
				failed[row.Check] = true
			}
		}
		if len(failed) == 0 {
			gaps = append(gaps, feature.ID)
			continue
		}
		for _, check := range slices.Sorted(maps.Keys(result.Checks)) {
			if !failed[check] {
				gaps = append(gaps, feature.ID+": "+check)
			}
		}
	}
	return gaps
}
