package check

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/features"
	"msp-verify/internal/standing"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// maxText bounds a reason, whatever a subject names its files and tools.
const maxText = 4000

// Judge gives the feature of one of the run's probes its verdict, redacted. It also returns the evidence files that the checks made, by path in the run folder.
func Judge(run *observation.Run, own *observation.Probe) (evidence.FeatureResult, map[string]any) {
	f := Of(own.Feature).For(run.Subject)
	var results []judge.Result
	if own.Halt == nil {
		results = f.Checks(run, own)
	} else {
		results = []judge.Result{{Outcome: evidence.Outcome{Verdict: evidence.Error, Reason: own.Halt.Reason, Cause: own.Halt.Cause}}}
	}
	if f.Anywhere != nil {
		for _, found := range f.Anywhere(run, own) {
			// A feature that could not be tried, or has no surface, has no sub-checks that hold.
			if found.Verdict == evidence.Fail || results[0].Name != "" {
				results = add(results, found)
			}
		}
	}
	records := map[string]any{}
	for i := range results {
		if results[i] = f.complete(run, own.Feature.Folder(), results[i]); results[i].Record != nil {
			records[results[i].File] = results[i].Record
		}
	}
	verdict := combine(results)
	verdict.Reason, verdict.Seconds = term.Head(verdict.Reason, maxText), own.Seconds
	return verdict, records
}

// Notes are the probe's own, and the feature's remarks on what is no fault.
func Notes(run *observation.Run, own *observation.Probe) []string {
	if way := Of(own.Feature).Standalone; run.Subject.Standalone() && way != nil && way.Notes != nil {
		return slices.Concat(own.Notes, way.Notes(run, own))
	}
	return own.Notes
}

// add merges what any probe showed into the sub-check of that name.
func add(results []judge.Result, found judge.Result) []judge.Result {
	i := slices.IndexFunc(results, func(r judge.Result) bool { return r.Name == found.Name })
	if i < 0 {
		return append(results, found)
	}
	own := &results[i]
	merged := judge.Gravest(*own, found)
	if own.Verdict != evidence.Fail && merged.Verdict == evidence.Fail {
		own.Verdict, own.Reason, own.Wanted, own.Cause = merged.Verdict, merged.Reason, merged.Wanted, ""
		own.File, own.Record = merged.File, merged.Record
	}
	own.Findings = merged.Findings
	own.Held = slices.DeleteFunc(own.Held, func(name string) bool {
		return slices.ContainsFunc(found.Findings, func(f evidence.Finding) bool { return f.About == name })
	})
	return results
}

// complete gives findings their identity and files their folder, and takes out every secret.
func (f Feature) complete(run *observation.Run, folder string, r judge.Result) judge.Result {
	clean := func(text string) string { return term.Head(run.Secrets.String(text), maxText) }
	inFolder := func(file string) string {
		if file == "" {
			return ""
		}
		return path.Join(folder, file)
	}
	r.Reason, r.File = clean(r.Reason), inFolder(r.File)
	for i, found := range r.Findings {
		r.Findings[i] = evidence.Finding{
			Feature: f.ID, Check: r.Name, About: clean(found.About), Severity: features.About(f.ID).SeverityOf(r.Name),
			Seen: clean(found.Seen), Wanted: found.Wanted, File: inFolder(found.File), Repeat: run.Secrets.String(found.Repeat),
		}
		if found.ShownBy != f.ID {
			r.Findings[i].ShownBy = found.ShownBy
		}
	}
	for i, name := range r.Held {
		r.Held[i] = clean(name)
	}
	if r.Coverage != nil {
		gaps := map[string][]string{}
		for cause, names := range r.Coverage.Gaps {
			for _, name := range names {
				gaps[clean(cause)] = append(gaps[clean(cause)], clean(name))
			}
		}
		r.Coverage.Gaps = gaps
	}
	return r
}

// combine is the table of verdicts. Any finding is a FAIL, and else any ERROR an ERROR. A feature
// with a main claim is SKIP if that ranges over nothing, and ERROR if under half of it was exercised.
func combine(results []judge.Result) evidence.FeatureResult {
	main := mainCoverage(results)
	thin := standing.Thin(main)
	for i, r := range results {
		if short := r.Verdict == evidence.Skip && r.Coverage == nil || standing.Thin(r.Coverage); thin && r.Main && short && green(r) {
			results[i].Verdict, results[i].Cause = evidence.Error, evidence.CauseConnector
		}
	}
	slices.SortStableFunc(results, judge.Gravity)
	feature := evidence.FeatureResult{Outcome: results[0].Outcome}
	var reasons []string
	for _, r := range results {
		feature.Findings = append(feature.Findings, r.Findings...)
		for _, name := range r.Held {
			if feature.Held == nil {
				feature.Held = map[string][]string{}
			}
			feature.Held[name] = slices.Sorted(slices.Values(append(feature.Held[name], r.Name)))
		}
		if r.Name == "" {
			reasons = append(reasons, r.Reason)
			continue
		}
		if feature.Checks == nil {
			feature.Checks = map[string]evidence.Outcome{}
		}
		feature.Checks[r.Name], reasons = r.Outcome, append(reasons, fmt.Sprintf("%s %s: %s", r.Name, r.Label(), r.Reason))
	}
	feature.Reason = strings.Join(reasons, "; ")
	if feature.Checks != nil {
		feature.Coverage = main
	}
	switch {
	case thin && feature.Verdict == evidence.Error:
		feature.Reason = fmt.Sprintf("only %d of %d were exercised; %s", main.Exercised, main.Total, feature.Reason)
	case main != nil && main.Total == 0 && feature.Verdict == evidence.Pass:
		feature.Verdict, feature.Reason = evidence.Skip, "the connector has nothing that the claim is about; "+feature.Reason
	}
	return feature
}

func green(r judge.Result) bool { return r.Verdict == evidence.Pass || r.Verdict == evidence.Skip }

// mainCoverage is nil for a feature whose every sub-check simply holds or fails.
func mainCoverage(results []judge.Result) (sum *evidence.Coverage) {
	for _, r := range results {
		if !r.Main {
			continue
		}
		own := r.Coverage
		if own == nil {
			var one judge.Tally
			if one.Hold(r.Name); r.Verdict == evidence.Skip || r.Verdict == evidence.Error {
				one.Gap(r.Name, r.Reason)
			}
			own = one.Result().Coverage
		}
		sum = cmp.Or(sum, &evidence.Coverage{Gaps: map[string][]string{}})
		sum.Exercised, sum.Total = sum.Exercised+own.Exercised, sum.Total+own.Total
		for cause, names := range own.Gaps {
			sum.Gaps[cause] = append(sum.Gaps[cause], names...)
		}
	}
	return sum
}

// Surface names every tool, endpoint and command that the run saw the subject offer, sorted.
func Surface(run *observation.Run) (names []string) {
	for _, p := range run.Probes {
		if p.Offer == nil {
			continue
		}
		for _, tool := range p.Offer.Tools {
			names = append(names, tool.Name)
		}
		for _, o := range p.Offer.Operations {
			names = append(names, o.Name())
		}
		for _, c := range p.Offer.Commands {
			names = append(names, c.Name())
		}
	}
	for i, name := range names {
		names[i] = term.Head(run.Secrets.String(name), maxText)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
