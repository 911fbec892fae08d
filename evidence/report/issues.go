package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
)

// issue is something that a person has to act on, and that is no finding.
type issue struct {
	slug, feature string
	// label is our own word: ERROR, a kind of ruling, or PROBLEM.
	label string
	text  string
}

func (i issue) subject() string { return strings.TrimSpace(i.slug + " " + i.feature) }

// flat is the text for one line of a table, where a compiler's line breaks would show as escapes.
func (i issue) flat() string { return strings.ReplaceAll(i.text, "\n", " ") }

// issues lists what stops the gate, apart from new findings. With no gate it lists problems and ERRORs.
func (r *Report) issues() []issue {
	var issues []issue
	columns := r.columns()
	for _, row := range r.rows {
		if row.empty() {
			continue // every format names the uncovered together
		}
		problems := row.problems()
		// The problem that kept a feature from running is listed already.
		explained := func(reason string) bool { return len(problems) > 0 && strings.HasPrefix(reason, evidence.NotRun) }
		if row.decision != nil {
			for _, ruling := range row.decision.Findings {
				if ruling.Kind.ExitCode() == 0 || explained(ruling.Reason) || row.isFinding(ruling) {
					continue
				}
				reasons := []string{ruling.Reason}
				if c := row.cells[ruling.Feature]; c != nil && c.verdict() == evidence.Error && c.Reason == ruling.Reason {
					reasons = c.whyUnjudged()
				}
				for _, ruling.Reason = range reasons {
					issues = append(issues, issue{row.slug, ruling.Feature, string(ruling.Kind), rulingText(ruling)})
				}
			}
		}
		if r.gate != nil {
			continue
		}
		for _, problem := range problems {
			issues = append(issues, issue{row.slug, "", "PROBLEM", problem})
		}
		for _, feature := range columns {
			if c := row.cells[feature.ID]; c != nil && !explained(c.Reason) {
				for _, reason := range c.whyUnjudged() {
					issues = append(issues, issue{row.slug, feature.ID, string(evidence.Error), reason})
				}
			}
		}
	}
	return fold(issues)
}

// whyUnjudged has a line for each reason of the sub-checks that are ERROR, also behind a FAIL, or else an ERROR's own reason.
func (c *cell) whyUnjudged() (lines []string) {
	told := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.Checks)) {
		if check := c.Checks[name]; check.Verdict == evidence.Error && !told[check.Reason] {
			told[check.Reason], lines = true, append(lines, name+": "+check.Reason)
		}
	}
	if lines == nil && c.verdict() == evidence.Error {
		return []string{c.Reason}
	}
	return lines
}

// issuesOfAKind keeps a feature with thousands of rulings from pushing the others out of sight.
const issuesOfAKind = 10

// fold counts, in one issue, those of a feature and label beyond the first few.
func fold(issues []issue) []issue {
	kindOf := func(i issue) issue { return issue{i.slug, i.feature, i.label, ""} }
	total, shown := map[issue]int{}, map[issue]int{}
	for _, i := range issues {
		total[kindOf(i)]++
	}
	var folded []issue
	for _, i := range issues {
		kind := kindOf(i)
		switch shown[kind]++; {
		case shown[kind] <= issuesOfAKind || i.feature == "":
			folded = append(folded, i)
		case shown[kind] == issuesOfAKind+1:
			i.text = fmt.Sprintf(moreInJSON, total[kind]-issuesOfAKind)
			folded = append(folded, i)
		}
	}
	return folded
}

func rulingText(ruling baseline.Ruling) string {
	if ruling.Reason == "" || ruling.Kind == baseline.Stale {
		return ruling.Message
	}
	return ruling.Message + ": " + ruling.Reason
}
