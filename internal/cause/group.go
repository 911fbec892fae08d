package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"msp-verify/internal/term"
)

// Finding is what is told of one. Subject is empty where only one is spoken of.
type Finding struct {
	Subject, Feature, Check, About string
	Severity, Seen, Wanted         string
	// File is the evidence, Call the command that makes the one call that shows it, and Repeat the one that runs its feature again.
	File, Call, Repeat string
	// Vague marks a FAIL of a run that named no findings.
	Vague bool
	// Gate is why a baseline does not accept it, and Shortcut a cure that its subject has beside the usual one.
	Gate, Shortcut string
}

// Where names the subject and the sub-check.
func (f Finding) Where() string {
	return strings.TrimSpace(f.Subject + " " + strings.TrimSuffix(f.Feature+" / "+f.Check, " / "))
}

// Group is the findings of one cause. Its severity is that of the gravest, which comes first.
type Group struct {
	Cause
	Severity string
	Findings []Finding
}

// Unrated is the severity of a finding that has none of the four.
const Unrated = "unrated"

// One that is unrated may be as bad as any.
var severities = []string{"critical", Unrated, "high", "medium", "low"}

func rank(severity string) int { return slices.Index(severities, severity) }

// Groups puts the gravest cause first. Within one, each subject and each sub-check has its
// first finding before any has its second, so that a list which is cut short shows the most.
func Groups(findings []Finding) (groups []Group) {
	type placed struct {
		Finding
		inSubject, inCheck int
	}
	findings = slices.Clone(findings)
	for i, f := range findings {
		if rank(f.Severity) < 0 {
			findings[i].Severity = Unrated
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return rank(a.Severity) - rank(b.Severity) })
	members, before := map[Cause][]placed{}, map[[3]string]int{}
	for _, f := range findings {
		c := f.Cause()
		if members[c] == nil {
			groups = append(groups, Group{Cause: c, Severity: f.Severity})
		}
		check, subject := [3]string{c.Title, f.Subject, f.Where()}, [3]string{c.Title, f.Subject}
		members[c] = append(members[c], placed{f, before[subject], before[check]})
		if before[check]++; before[check] == 1 {
			before[subject]++
		}
	}
	for i, g := range groups {
		slices.SortStableFunc(members[g.Cause], func(a, b placed) int { return cmp.Or(a.inCheck-b.inCheck, a.inSubject-b.inSubject) })
		for _, member := range members[g.Cause] {
			groups[i].Findings = append(groups[i].Findings, member.Finding)
		}
	}
	return groups
}

// Distinct lists, once each and in order, the texts that are not empty.
func Distinct(findings []Finding, of func(Finding) string) (texts []string) {
	seen := map[string]bool{"": true}
	for _, f := range findings {
		if text := of(f); !seen[text] {
			seen[text], texts = true, append(texts, text)
		}
	}
	return texts
}

// Subjects names those that have the cause.
func (g Group) Subjects() []string {
	return Distinct(g.Findings, func(f Finding) string { return f.Subject })
}

// Advice is the usual cure, and any shortcut.
func (g Group) Advice() string {
	return strings.TrimSpace(strings.Join(append([]string{g.Cure}, Distinct(g.Findings, func(f Finding) string { return f.Shortcut })...), " "))
}

// Count says how much there is and how bad, as in "7 findings with 3 causes: 1 critical, 2 low".
func Count(groups []Group, noun string) string {
	findings, of := 0, map[string]int{}
	for _, g := range groups {
		findings += len(g.Findings)
		of[g.Severity]++
	}
	var parts []string
	for _, severity := range severities {
		if of[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", of[severity], severity))
		}
	}
	switch {
	case findings == 0:
		return "no " + noun + "s"
	case findings == len(groups):
		return fmt.Sprintf("%s: %s", term.Plural(findings, noun), strings.Join(parts, ", "))
	}
	return fmt.Sprintf("%s with %s: %s", term.Plural(findings, noun), term.Plural(len(groups), "cause"), strings.Join(parts, ", "))
}
