package report

import (
	"fmt"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/evidence/internal/compare"
)

// issue is something that a person has to act on.
type issue struct {
	slug, feature string
	// label is our own word: a verdict, a kind of ruling, or PROBLEM.
	label string
	text  string
}

func (i issue) subject() string { return strings.TrimSpace(i.slug + " " + i.feature) }

// flat is the text for one line of a table, where a compiler's line breaks would show as escapes.
func (i issue) flat() string { return strings.ReplaceAll(i.text, "\n", " ") }

// issues lists what stops the gate. With no gate it lists problems, ERRORs and
// the FAILs that a reprint does not explain.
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
				if ruling.Kind.ExitCode() > 0 && !explained(ruling.Reason) {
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
			c := row.cells[feature.ID]
			if c != nil && !c.holds() && !c.reprintCures(feature.ID) && !explained(c.Reason) {
				for _, fault := range c.faults() {
					issues = append(issues, issue{row.slug, feature.ID, string(c.verdict()), fault})
				}
			}
		}
	}
	return fold(issues)
}

// issuesOfAKind keeps a feature with thousands of findings from pushing the others out of sight.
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

// faults has a line for each finding, gravest first, or else the reason.
func (c *cell) faults() []string {
	if len(c.Findings) == 0 {
		return []string{c.Reason}
	}
	return c.findingLines()
}

func (c *cell) findingLines() []string {
	var lines []string
	for _, finding := range compare.GravestFirst(c.Findings) {
		lines = append(lines, compare.Title(finding)+": "+finding.Seen)
	}
	return lines
}

func rulingText(ruling baseline.Ruling) string {
	if ruling.Reason == "" || ruling.Kind == baseline.Stale {
		return ruling.Message
	}
	return ruling.Message + ": " + ruling.Reason
}
