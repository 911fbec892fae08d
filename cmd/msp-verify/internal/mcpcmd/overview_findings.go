package mcpcmd

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"msp-verify/evidence"
)

// finding is an evidence.Finding, or a result that is no PASS and names none.
type finding struct {
	Slug     string            `json:"slug"`
	Feature  string            `json:"feature,omitempty"`
	Check    string            `json:"check,omitempty"`
	About    string            `json:"about,omitempty"`
	Severity evidence.Severity `json:"severity,omitempty"`
	Repeat   string            `json:"repeat,omitempty"`
	evidence.Outcome
	ReprintShouldCure bool `json:"reprintShouldCure,omitempty"`
}

// findings gives a feature's findings and its other failing checks one by one, or else the feature itself.
func (row reportRow) findings() (findings []finding) {
	for _, problem := range row.Problems {
		findings = append(findings, finding{Slug: row.Slug, Outcome: evidence.Outcome{Verdict: evidence.Error, Reason: problem}})
	}
	for _, feature := range evidence.Features() {
		result, ran := row.Results[feature.ID]
		if !ran || result.Verdict == evidence.Pass {
			continue
		}
		add := func(f finding) {
			if f.File != "" {
				f.File = filepath.Join(cmp.Or(result.ReusedFrom, result.RunDir), f.File)
			}
			// Coverage can name thousands of gaps, and the overview has it in short.
			f.Slug, f.Feature, f.ReprintShouldCure, f.Coverage = row.Slug, feature.ID, result.ReprintShouldCure, nil
			findings = append(findings, f)
		}
		checks := maps.Clone(result.Checks)
		maps.DeleteFunc(checks, func(_ string, o evidence.Outcome) bool {
			return o.Verdict != evidence.Fail && o.Verdict != evidence.Error
		})
		for _, f := range result.Findings {
			delete(checks, f.Check)
			add(finding{Check: f.Check, About: f.About, Severity: f.Severity, Repeat: f.Repeat, Outcome: evidence.Outcome{Verdict: evidence.Fail, Reason: f.Seen, Wanted: f.Wanted, File: f.File}})
		}
		if len(checks)+len(result.Findings) == 0 {
			add(finding{Outcome: result.Outcome})
		}
		for _, name := range slices.Sorted(maps.Keys(checks)) {
			add(finding{Check: name, Outcome: checks[name]})
		}
	}
	return findings
}

// rank puts the failures that only need a reprint, of which a fleet has hundreds, after those that need a look.
func (f finding) rank() int {
	rank := 2 * slices.Index(worstFirst, f.Verdict)
	if f.ReprintShouldCure {
		rank++
	}
	return rank
}

// gravity is lowest for the gravest. A FAIL with no severity could be anything, so it comes early.
func (f finding) gravity() int {
	return slices.Index([]evidence.Severity{evidence.Critical, "", evidence.High, evidence.Medium, evidence.Low}, f.Severity)
}
