package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/internal/features"
)

// Scope says which features the gate wants a result for. It judges any other
// current result too.
type Scope int

// Requested is what the runs were asked for; Six is what msp-skills' gate wants; All is 1 to 15, as --deep is.
const (
	Requested Scope = iota
	Six
	All
)

// owed are the features for which the gate wants a result.
type owed []evidence.Feature

func (o owed) owes(id string) bool {
	return slices.ContainsFunc(o, func(f evidence.Feature) bool { return f.ID == id })
}

func (s Scope) features() (wanted owed) {
	if s == Six || s == All {
		wanted, _ = features.Choose(nil, s == All) // only a name can be wrong
	}
	return wanted
}

// Judge applies a baseline, so that every format shows the gate's rulings, and
// returns the gate's exit code.
func (r *Report) Judge(gate *baseline.Gate, scope Scope) int {
	return r.JudgeFeatures(gate, scope.features())
}

// JudgeFeatures is Judge for any choice of features.
func (r *Report) JudgeFeatures(gate *baseline.Gate, wanted []evidence.Feature) int {
	r.gate = gate
	fleetKnown := slices.ContainsFunc(r.rows, func(row *row) bool { return row.expected })
	for _, row := range r.rows {
		// Old evidence of a connector that has since been removed could never be renewed.
		if !row.expected && (row.empty() || fleetKnown && len(row.sources) > 0 && row.sources[0].outdated()) {
			continue
		}
		origins := map[string]*evidence.Run{}
		for id, c := range row.cells {
			origins[id] = c.from.Run
		}
		decision := gate.JudgeMerged(r.merged(row, wanted), origins)
		row.decision, row.rulings = &decision, map[string][]baseline.Ruling{}
		for _, ruling := range decision.Findings {
			if ruling.Feature != "" {
				row.rulings[ruling.Feature] = append(row.rulings[ruling.Feature], ruling)
			}
		}
	}
	return baseline.ExitCode(r.decisions())
}

// merged is the row as one run, with every doubt about its evidence as a problem.
func (r *Report) merged(row *row, scope owed) *evidence.Run {
	run := &evidence.Run{Slug: row.slug, HarnessProblems: slices.Clone(row.unreadable), Features: map[string]evidence.FeatureResult{}}
	if row.empty() {
		run.HarnessProblems = []string{uncoveredText}
	}
	for _, from := range row.sources {
		results := row.resultsOf(from).Features
		if from.outdated() {
			// Last month's deep run is no reason to stop a gate that does not ask for one,
			// unless it stands in the place of a current result.
			maps.DeleteFunc(results, func(id string, _ evidence.FeatureResult) bool {
				newer := row.cells[id].passedOver
				return !scope.owes(id) && (newer == nil || newer.outdated())
			})
			if len(results) == 0 {
				continue
			}
			run.HarnessProblems = append(run.HarnessProblems, r.outdatedText(from)+"; run it again")
		}
		run.HarnessProblems = append(run.HarnessProblems, from.problems()...)
		maps.Copy(run.Features, results)
	}
	for _, feature := range evidence.Features() {
		if _, judged := run.Features[feature.ID]; judged || scope.owes(feature.ID) {
			run.FeaturesRequested = append(run.FeaturesRequested, feature.Number)
		}
	}
	maps.DeleteFunc(run.Features, func(_ string, result evidence.FeatureResult) bool { return result.Verdict == noVerdict })
	return run
}

func (r *Report) outdatedText(from *source) string {
	return fmt.Sprintf("results from %s, not from %s", cmp.Or(from.Head, "an unknown commit"), r.head)
}

const uncoveredText = "no result: no run or shard covered it"

func (r *Report) decisions() []baseline.Decision {
	var decisions []baseline.Decision
	for _, row := range r.rows {
		if row.decision != nil {
			decisions = append(decisions, *row.decision)
		}
	}
	return decisions
}

// Sound returns the results that a baseline may be written from: those of the
// report's code, from runs with no problem. leftOut says what it passed over.
func (r *Report) Sound() (runs []*evidence.Run, leftOut []string) {
	for _, row := range r.rows {
		if len(row.unreadable) > 0 {
			leftOut = append(leftOut, row.slug+": "+row.unreadable[0])
			continue
		}
		for _, from := range row.sources {
			switch {
			case len(from.problems()) > 0:
				leftOut = append(leftOut, row.slug+": "+from.problems()[0])
			case from.outdated():
				leftOut = append(leftOut, row.slug+": "+r.outdatedText(from))
			default:
				runs = append(runs, row.resultsOf(from))
			}
		}
	}
	return runs, leftOut
}

// resultsOf is the run without the results that newer runs replaced.
func (r *row) resultsOf(from *source) *evidence.Run {
	run := *from.Run
	run.Features = map[string]evidence.FeatureResult{}
	for id, cell := range r.cells {
		if cell.from == from {
			run.Features[id] = cell.FeatureResult
		}
	}
	return &run
}
