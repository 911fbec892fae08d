// Package judge is what checks are made of: results, findings and coverage.
package judge

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/cause"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/observation"
)

// Result is the judgement of one sub-check. A feature that has none returns one Result with no name.
// Files are relative to the feature's folder.
type Result struct {
	Name string
	evidence.Outcome
	// Findings make up a FAIL. The registry adds their feature, sub-check and severity.
	Findings []evidence.Finding
	// Held names the endpoints, tools and commands that were exercised without a fault.
	Held []string
	// Main marks a part of the feature's main claim. One with no coverage of its own counts as one thing, named after it.
	Main bool
	// Record, when set, is kept as the evidence file that File names.
	Record any
}

func result(verdict evidence.Verdict, format string, args []any) Result {
	return Result{Outcome: evidence.Outcome{Verdict: verdict, Reason: fmt.Sprintf(format, args...)}}
}

// Pass says what held.
func Pass(format string, args ...any) Result { return result(evidence.Pass, format, args) }

// Skip says why there was nothing to try.
func Skip(format string, args ...any) Result { return result(evidence.Skip, format, args) }

// Fail is one finding. It takes what was wanted first, and then what was seen.
func Fail(wanted, format string, args ...any) Result {
	r := result(evidence.Fail, format, args)
	r.Wanted, r.Findings = wanted, []evidence.Finding{{Seen: r.Reason, Wanted: wanted}}
	return r
}

// Unjudged is an ERROR that lies with the connector.
func Unjudged(format string, args ...any) Result {
	r := result(evidence.Error, format, args)
	r.Cause = evidence.CauseConnector
	return r
}

// Unanswered judges a server's trouble: silence cannot be judged, and a refusal or an exit is a fault.
func Unanswered(t *observation.Trouble) Result {
	if t.Is(observation.Exited, observation.Refused) {
		return Fail(cause.WantsAnswer, "%s", t)
	}
	return Unjudged("the connector did not answer: %s", t)
}

// Unlisted judges a server that gave no tools to go on with, and reports whether this is one.
func Unlisted(l observation.Listing) (Result, bool) {
	if l.Trouble != nil {
		return Unanswered(l.Trouble).In(l.Transcript), true
	}
	return Fail(cause.WantsTool, "the server lists no tools").In(l.File), len(l.Tools) == 0
}

// As names the sub-check.
func (r Result) As(name string) Result {
	r.Name = name
	return r
}

// AsMain names a sub-check that is a part of the main claim.
func (r Result) AsMain(name string) Result {
	r.Name, r.Main = name, true
	return r
}

// In names the file that shows it.
func (r Result) In(file string) Result {
	r.File = file
	return r.each(func(f *evidence.Finding) { f.File = cmp.Or(f.File, file) })
}

// From is In for a file of any probe of the run.
func (r Result) From(p *observation.Probe, file string) Result {
	return r.In(path.Join("..", p.Feature.Folder(), file)).ShownBy(p.Feature.ID)
}

// ShownBy names the feature whose session showed it.
func (r Result) ShownBy(feature string) Result {
	return r.each(func(f *evidence.Finding) { f.ShownBy = feature })
}

// About completes a finding's identity. It must be the same in every run.
func (r Result) About(about string) Result {
	return r.each(func(f *evidence.Finding) { f.About = about })
}

// RepeatedBy names the one tool call that shows it. The runner puts its command before that.
func (r Result) RepeatedBy(tool, arguments string) Result {
	words := []string{tool, arguments}
	if strings.HasPrefix(tool, "-") {
		words = []string{"--", tool, arguments}
	}
	return r.each(func(f *evidence.Finding) { f.Repeat = term.Command(words...) })
}

// Saying gives the result one reason for all its findings.
func (r Result) Saying(format string, args ...any) Result {
	r.Reason = fmt.Sprintf(format, args...)
	return r
}

func (r Result) each(change func(*evidence.Finding)) Result {
	r.Findings = slices.Clone(r.Findings)
	for i := range r.Findings {
		change(&r.Findings[i])
	}
	return r
}

// Gravity orders verdicts by which decides.
func Gravity(a, b Result) int {
	order := []evidence.Verdict{evidence.Fail, evidence.Error, evidence.Pass, evidence.Skip}
	return slices.Index(order, a.Verdict) - slices.Index(order, b.Verdict)
}

// Gravest merges results. It has the first finding about each thing, and the reasons
// of a few that share its verdict. A PASS also names what was skipped.
func Gravest(results ...Result) Result {
	if len(results) == 0 {
		return Result{}
	}
	results = slices.Clone(results)
	slices.SortStableFunc(results, Gravity)
	merged, reasons, named := results[0], []string{}, map[string]bool{}
	merged.Findings = nil
	for _, r := range results {
		fresh := len(r.Findings) == 0
		for _, f := range r.Findings {
			if !named[f.About] {
				named[f.About], merged.Findings, fresh = true, append(merged.Findings, f), true
			}
		}
		if fresh && (r.Verdict == merged.Verdict || merged.Verdict == evidence.Pass) {
			reasons = append(reasons, r.Reason)
		}
	}
	const shown = 3
	merged.Reason = strings.Join(reasons[:min(len(reasons), shown)], ", and ")
	if len(reasons) > shown {
		merged.Reason += fmt.Sprintf(", and %d more like it", len(reasons)-shown)
	}
	return merged
}

// Some lists the first few of many names.
func Some(names []string) string { return term.Some(names, 5) }

var varying = regexp.MustCompile(`[0-9a-fA-F-]*[0-9][0-9a-fA-F-]*`)

// Steady is a place without the hashes, times and counters that differ from run to run.
func Steady(place string) string {
	return varying.ReplaceAllStringFunc(place, func(part string) string {
		if len(part) < 6 {
			return part
		}
		return "*"
	})
}

// Unaimed is the ERROR of a subject that would call on its real vendor.
func Unaimed(run *observation.Run) Result {
	return Unjudged("the connector has no URL or host variable, so it cannot be aimed at the simulated vendor; make it read %s, or name its own in verify.yaml",
		run.Subject.MissingAddress)
}

// Unswept judges a probe that had no calls to make, and reports whether this is one.
func Unswept(run *observation.Run, own *observation.Probe) (Result, bool) {
	switch {
	case run.Subject.WinRM != nil:
		return Unjudged("the connector speaks WinRM, of which the simulator knows only one read, so its tools could not be exercised"), true
	case own.Offer == nil:
		return Unaimed(run), true
	case run.Subject.Standalone() && own.Offer.Trouble == nil && len(own.Offer.Tools) == 0:
		return Skip("the server has no tools"), true
	}
	return Unlisted(own.Offer.Listing)
}
