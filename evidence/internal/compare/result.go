package compare

import (
	"cmp"
	"maps"
	"slices"

	"msp-verify/evidence"
)

// Result is one feature's result in one run, indexed.
type Result struct {
	evidence.FeatureResult
	Feature string
	// Holds has the feature and each sub-check that passed, and each name that was exercised without fault.
	Holds map[Item]bool
	Found map[Item]evidence.Finding

	run     *evidence.Run
	surface map[string]bool
	// gaps has the cause of each gap, under its sub-check and under the feature.
	gaps map[Item]string
	// exercised has the names that held or have a finding in any sub-check.
	exercised map[string]bool
	// faulted has those that have a finding.
	faulted map[string]bool
}

// Index reads a feature's result. The run says which names exist and which other features were driven.
func Index(run *evidence.Run, feature string, result evidence.FeatureResult) *Result {
	r := &Result{
		FeatureResult: result, Feature: feature, Holds: map[Item]bool{}, Found: map[Item]evidence.Finding{},
		run: run, surface: map[string]bool{}, gaps: map[Item]string{}, exercised: map[string]bool{}, faulted: map[string]bool{},
	}
	for _, name := range run.Surface {
		r.surface[name] = true
	}
	r.addOutcome("", result.Outcome)
	for _, check := range slices.Sorted(maps.Keys(result.Checks)) {
		r.addOutcome(check, result.Checks[check])
	}
	for name, checks := range result.Held {
		if len(checks) == 0 {
			checks = []string{""}
		}
		for _, check := range checks {
			r.Holds[Item{feature, check, name}], r.exercised[name] = true, true
		}
	}
	for _, finding := range result.Findings {
		item := ItemOf(feature, finding)
		r.Found[item], r.exercised[item.About], r.faulted[item.About] = finding, true, true
		for _, scope := range item.Scopes() {
			delete(r.Holds, scope)
		}
	}
	return r
}

func (r *Result) addOutcome(check string, o evidence.Outcome) {
	if o.Verdict == evidence.Pass {
		r.Holds[Item{Feature: r.Feature, Check: check}] = true
	}
	if o.Coverage == nil {
		return
	}
	for _, cause := range slices.Sorted(maps.Keys(o.Coverage.Gaps)) {
		for _, name := range o.Coverage.Gaps[cause] {
			r.gaps[Item{r.Feature, check, name}], r.gaps[Item{r.Feature, "", name}] = cause, cmp.Or(r.gaps[Item{r.Feature, "", name}], cause)
		}
	}
}

// Opaque reports whether the result is a FAIL that names no finding, as those of older versions are.
func (r *Result) Opaque() bool { return r.Verdict == evidence.Fail && len(r.Found) == 0 }

// Bare reports whether the result says nothing of what was exercised or exists, as those of older versions do.
func (r *Result) Bare() bool {
	return r.Coverage == nil && len(r.exercised)+len(r.gaps)+len(r.surface) == 0
}

// drove reports whether the run had a session of the feature. A report passes on
// a run without the results that newer ones replaced, so what was requested counts too.
func (r *Result) drove(id string) bool {
	if result, ran := r.run.Features[id]; ran {
		return result.Verdict != evidence.Error
	}
	return slices.Contains(r.run.FeaturesRequested, featureNumbers[id])
}
