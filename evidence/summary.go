package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// NotRun starts the reason of a feature that a problem of the whole run kept from being driven.
const NotRun = "not run: "

// DoesNotApply starts the reason of a feature whose claim a standalone server does not make.
const DoesNotApply = "does not apply: "

var exitMeanings = []string{"every feature passed or was skipped", "a feature failed", "something could not be judged"}

// Summary is the run as a person reads it. It is safe to print on a terminal.
func (r *Run) Summary() string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(term.Line(fmt.Sprintf(format, args...)) + "\n") }
	origin := "press " + r.PressVersion
	if r.Source != nil {
		origin = strings.Join(strings.Fields(fmt.Sprintf("%s %.19s", r.Source.Kind, r.Source.Digest)), " ") + strings.TrimSuffix(", MCP "+r.Protocol, ", MCP ")
	}
	line("%s (%s) at %s on %s", strings.TrimSpace(r.Slug+" "+r.ConnectorVersion), origin, r.Head, r.Host)
	proof := "not proved"
	if r.EgressGuard.Proved {
		proof = "proved"
	}
	paths := fmt.Sprintf("; %d of %d real paths changed", len(r.Isolation.Changed), r.Isolation.RealPathsChecked)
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
		case strings.HasPrefix(result.Reason, NotRun) && len(r.HarnessProblems) > 0:
			line("  %-*s %2d %-14s not run; see the problem below", width, result.Label(), f.Number, f.ID)
		default:
			line("  %-*s %2d %s", width, result.Label(), f.Number, f.ID)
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
	line("  evidence: %s", r.RunDir)
	line("  exit %d: %s", r.ExitCode(), exitMeanings[r.ExitCode()])
	return out.String()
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

// findingsShown bounds the lines of one sub-check; the verdict has them all.
const findingsShown = 5

// details pairs a label with a text for all that explains a FAIL or an ERROR.
func (r *Run) details(result FeatureResult) [][2]string {
	var details [][2]string
	add := func(label, text string) {
		if text != "" {
			details = append(details, [2]string{label, text})
		}
	}
	explain := func(check string, o Outcome) {
		prefix := strings.TrimPrefix(check+": ", ": ")
		findings := pick.Only(result.Findings, func(f Finding) bool { return f.Check == check })
		for _, f := range findings[:min(len(findings), findingsShown)] {
			add("seen", fmt.Sprintf("%s%s [%s]", prefix, f.Seen, f.Severity))
			add("call", f.Repeat)
		}
		if more := len(findings) - findingsShown; more > 0 {
			add("seen", fmt.Sprintf("%sand %d more, which %s lists", prefix, more, VerdictFile))
		}
		if len(findings) == 0 {
			add("seen", prefix+o.Reason)
		}
		add("wanted", o.Wanted)
		if o.File != "" {
			add("file", filepath.Join(cmp.Or(r.ReusedFrom, r.RunDir), o.File))
		}
	}
	// One cause may keep several sub-checks from being judged.
	told := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(result.Checks)) {
		if check := result.Checks[name]; check.Verdict == Fail || check.Verdict == Error && !told[check.Reason] {
			told[check.Reason] = check.Verdict == Error
			explain(name, check)
		}
	}
	if len(details) == 0 {
		explain("", result.Outcome)
	}
	add("repeat", result.Repeat)
	return details
}
