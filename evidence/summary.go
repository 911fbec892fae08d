package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/internal/cause"
	"msp-verify/internal/term"
)

// NotRun starts the reason of a feature that a problem of the whole run kept from being driven.
const NotRun = "not run: "

// DoesNotApply starts the reason of a feature whose claim a standalone server does not make.
const DoesNotApply = "does not apply: "

// Summary is the run as a person reads it: what was found, the gravest first, and then each feature. It is safe to print on a terminal.
func (r *Run) Summary() string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(term.Line(fmt.Sprintf(format, args...)) + "\n") }
	origin := "press " + r.PressVersion
	if r.Source != nil {
		origin = strings.Join(strings.Fields(fmt.Sprintf("%s %.19s", r.Source.Kind, r.Source.Digest)), " ") + strings.TrimSuffix(", MCP "+r.Protocol, ", MCP ")
	}
	groups, name := cause.Groups(r.told()), strings.TrimSpace(r.Slug+" "+r.ConnectorVersion)
	line("%s: %s%s", name, cause.Count(groups, "finding"), r.unjudged())
	for _, group := range groups {
		out.WriteString("\n" + group.Terminal())
	}
	line("")
	line("%s (%s)%s on %s", name, origin, strings.TrimSuffix(" at "+r.Head, " at unknown"), r.Host)
	proof := "not proved"
	if r.EgressGuard.Proved {
		proof = "proved"
	}
	paths := fmt.Sprintf("; %d of %d watched paths outside it changed", len(r.Isolation.Changed), r.Isolation.RealPathsChecked)
	if r.Source != nil {
		paths = ""
	}
	line("  runtime %s, guard %s (%s)%s", r.Runtime, r.EgressGuard.Guard, proof, paths)
	// The deep features have a column of their own, wide enough for their coverage.
	widths := map[bool]int{false: len(Error), true: len(Error)}
	for _, f := range Features() {
		widths[f.Deep()] = max(widths[f.Deep()], len(r.Features[f.ID].Label()))
	}
	var inapplicable []string
	for _, f := range Features() {
		result, ran := r.Features[f.ID]
		width := widths[f.Deep()]
		switch {
		case !ran:
		case result.Verdict == Skip && strings.HasPrefix(result.Reason, DoesNotApply):
			inapplicable = append(inapplicable, f.ID)
		case result.Verdict != Fail && result.Verdict != Error:
			line("  %-*s %2d %-14s %s", width, result.Label(), f.Number, f.ID, result.brief())
		case len(result.Findings) > 0:
			line("  %-*s %2d %-14s %s", width, result.Label(), f.Number, f.ID, term.Plural(len(result.Findings), "finding"))
		case strings.HasPrefix(result.Reason, NotRun) && len(r.HarnessProblems) > 0:
			line("  %-*s %2d %-14s not run; see the problem below", width, result.Label(), f.Number, f.ID)
		default:
			line("  %-*s %2d %s", width, result.Label(), f.Number, f.ID)
		}
		if result.Verdict == Fail || result.Verdict == Error && (!strings.HasPrefix(result.Reason, NotRun) || len(r.HarnessProblems) == 0) {
			for _, detail := range r.details(result) {
				line("           %-7s %s", detail[0]+":", detail[1])
			}
		}
	}
	if len(inapplicable) > 0 {
		line("  %-*s    do not apply to this server: %s", widths[false], Skip, strings.Join(inapplicable, ", "))
	}
	for _, declaration := range r.Declarations {
		line("  declared: %s", declaration)
	}
	for _, problem := range r.HarnessProblems {
		out.WriteString("  problem: " + strings.ReplaceAll(term.Text(problem), "\n", "\n    ") + "\n")
	}
	for _, note := range r.Notes {
		line("  note: %s", note)
	}
	if r.Gates != nil {
		line("  gates: %s (exit %d) %s", r.Gates.Verdict, r.Gates.RC, r.Gates.Detail)
	}
	if r.ReusedFrom != "" {
		line("  reused from: %s", r.ReusedFrom)
	}
	if r.RunDir != "" {
		line("  evidence: %s", r.RunDir)
	}
	return out.String()
}

func (r *Run) told() (told []cause.Finding) {
	for _, feature := range Features() {
		result := r.Features[feature.ID]
		for _, f := range result.Findings {
			told = append(told, cause.Finding{
				Feature: feature.ID, Check: f.Check, About: f.About, Severity: string(f.Severity), Seen: f.Seen, Wanted: f.Wanted,
				File: r.path(f.File), Call: f.Repeat, Repeat: result.Repeat, Shortcut: cause.Reprint(r.PressVersion, feature.ID),
			})
		}
	}
	return told
}

// unjudged keeps "no findings" from passing for a clean run.
func (r *Run) unjudged() string {
	var ids []string
	for _, feature := range Features() {
		if result, ran := r.Features[feature.ID]; ran && result.Verdict != Pass && result.Verdict != Skip && len(result.Findings) == 0 {
			ids = append(ids, feature.ID)
		}
	}
	switch {
	case len(r.HarnessProblems) > 0:
		return "; the run had a problem, which is told below"
	case len(ids) > 0:
		return "; see below why " + term.Some(ids, 5) + " did not pass"
	}
	return ""
}

func (r *Run) path(file string) string {
	if folder := cmp.Or(r.ReusedFrom, r.RunDir); file != "" && folder != "" {
		return filepath.Join(folder, file)
	}
	return ""
}

// brief names the sub-checks of a feature that held, and leaves their reasons to the verdict.
func (f FeatureResult) brief() string {
	if len(f.Checks) == 0 {
		return f.Reason
	}
	names := slices.Sorted(maps.Keys(f.Checks))
	for i, name := range names {
		switch check := f.Checks[name]; {
		case check.Coverage != nil && check.Coverage.Total > 0:
			names[i] += fmt.Sprintf(" %d/%d", check.Coverage.Exercised, check.Coverage.Total)
		case check.Verdict == Skip:
			names[i] += " (skipped)"
		}
	}
	return strings.Join(names, ", ")
}

// details pairs a label with a text for what did not hold and has no finding.
func (r *Run) details(result FeatureResult) (details [][2]string) {
	add := func(label, text string) {
		if text != "" {
			details = append(details, [2]string{label, text})
		}
	}
	explain := func(check string, o Outcome) {
		add("seen", strings.TrimPrefix(check+": ", ": ")+o.Reason)
		add("wanted", o.Wanted)
		add("file", r.path(o.File))
	}
	// One cause may keep several sub-checks from being judged.
	told := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(result.Checks)) {
		if check := result.Checks[name]; check.Verdict == Fail && len(result.Findings) == 0 || check.Verdict == Error && !told[check.Reason] {
			told[check.Reason] = check.Verdict == Error
			explain(name, check)
		}
	}
	if len(result.Findings) > 0 {
		return details
	}
	if len(details) == 0 {
		explain("", result.Outcome)
	}
	add("repeat", result.Repeat)
	return details
}
