// Package evidencetest spells a feature's result in one line, for tests.
package evidencetest

import (
	"slices"
	"strings"

	"msp-verify/evidence"
)

// Set gives the run a result such as "FAIL execute:FAIL,+list,!delete,?import mirror:SKIP".
// The first word is the verdict, and each other a sub-check with its verdict and its names:
// + held, ! has a finding, !NAME@FEATURE has one that another feature showed, ? is a gap.
// A word =NAME is a name that only exists. All names join the run's surface.
func Set(run *evidence.Run, feature, spelled string) *evidence.Run {
	words := strings.Fields(spelled)
	result := evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Verdict(words[0]), Reason: "why " + feature}}
	for _, word := range words[1:] {
		if name, exists := strings.CutPrefix(word, "="); exists {
			run.Surface = append(run.Surface, name)
			continue
		}
		check, rest, _ := strings.Cut(word, ":")
		parts := strings.Split(rest, ",")
		outcome := evidence.Outcome{Verdict: evidence.Verdict(parts[0]), Reason: "why " + check}
		for _, part := range parts[1:] {
			name, shownBy, _ := strings.Cut(part[1:], "@")
			run.Surface = append(run.Surface, name)
			count(&result.Outcome, name, part[0] == '?')
			count(&outcome, name, part[0] == '?')
			switch part[0] {
			case '+':
				result.Held = with(result.Held, name, append(result.Held[name], check))
			case '!':
				result.Findings = append(result.Findings, evidence.Finding{
					Feature: feature, Check: check, About: name, Severity: evidence.Critical, Seen: name + " was sent", Wanted: "a preview", ShownBy: shownBy,
				})
			}
		}
		result.Checks = with(result.Checks, check, outcome)
	}
	slices.Sort(run.Surface)
	run.Features = with(run.Features, feature, result)
	return run
}

func count(o *evidence.Outcome, name string, gap bool) {
	if o.Coverage == nil {
		o.Coverage = &evidence.Coverage{}
	}
	o.Coverage.Total++
	if gap {
		o.Coverage.Gaps = with(o.Coverage.Gaps, "needs a file", append(o.Coverage.Gaps["needs a file"], name))
	} else {
		o.Coverage.Exercised++
	}
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}
