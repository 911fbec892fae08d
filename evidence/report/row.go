package report

import (
	"cmp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/evidence/internal/compare"
)

// source is a run that gave a row at least one result.
type source struct {
	*evidence.Run
	// details is the folder that holds the run's records. For a reused result
	// it is the original's, or empty if that is not at hand.
	details string
	// damage says why the folder cannot be trusted.
	damage string
	// otherCommit is set when the run did not test the report's commit.
	otherCommit bool
	// sameCode is that of Options.
	sameCode func(commit string) bool
}

// outdated reports whether the run tested neither the report's commit nor the same code.
func (s *source) outdated() bool { return s.otherCommit && (s.sameCode == nil || !s.sameCode(s.Head)) }

// problems lists what went wrong with the run or with its evidence.
func (s *source) problems() []string {
	if s.damage != "" {
		return append([]string{s.damage}, s.HarnessProblems...)
	}
	return s.HarnessProblems
}

type cell struct {
	evidence.FeatureResult
	from *source
	// passedOver is the newer run whose greener result this one stands against, if any.
	passedOver *source
}

type row struct {
	slug     string
	expected bool
	cells    map[string]*cell
	// sources is newest first.
	sources []*source
	// unreadable holds the errors of verdicts that may be newer than a result in cells.
	unreadable []string
	decision   *baseline.Decision
	// rulings is the decision's, by feature.
	rulings map[string][]baseline.Ruling
	changes []change
	// before is the row of the evidence that the report is compared with, and found an index of its findings.
	before *row
	found  map[compare.Item]bool
	// past has every run that could be read, newest first.
	past []*evidence.Run
}

// take fills the row's gaps from a run older than all that it has seen.
func (r *row) take(from *source) {
	used := len(r.sources) == 0
	fill := func(id string, result evidence.FeatureResult) {
		// The gate passes over outdated deep results, so they must not hide a current one.
		if held := r.cells[id]; held == nil || !Six.features().owes(id) && held.from.outdated() && !from.outdated() {
			r.cells[id], used = &cell{FeatureResult: result, from: from}, true
		}
	}
	for id, result := range from.Features {
		fill(id, result)
	}
	// An older PASS must not show through where a newer run gave up.
	for _, feature := range evidence.Features() {
		if _, present := from.Features[feature.ID]; !present && slices.Contains(from.FeaturesRequested, feature.Number) {
			fill(feature.ID, evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: noVerdict, Reason: "the run was asked for this feature and gave no result"}})
		}
	}
	if used {
		r.sources = append(r.sources, from)
	}
}

// noVerdict stands for a result that a run owed. Unlike ERROR, no baseline can accept it.
const noVerdict evidence.Verdict = "NONE"

// verdict is one of the four words, whatever the file says.
func (c *cell) verdict() evidence.Verdict {
	switch c.Verdict {
	case evidence.Pass, evidence.Fail, evidence.Skip:
		return c.Verdict
	}
	return evidence.Error
}

// label is the verdict with its coverage.
func (c *cell) label() string {
	return evidence.Outcome{Verdict: c.verdict(), Coverage: c.Coverage}.Label()
}

// ruling is the gate's gravest on the feature, or the zero one.
func (r *row) ruling(id string) baseline.Ruling {
	if len(r.rulings[id]) == 0 {
		return baseline.Ruling{}
	}
	return slices.MaxFunc(r.rulings[id], func(a, b baseline.Ruling) int { return a.Kind.ExitCode() - b.Kind.ExitCode() })
}

func (c *cell) holds() bool { return c.Verdict == evidence.Pass || c.Verdict == evidence.Skip }

func (r *row) empty() bool { return len(r.sources) == 0 && len(r.unreadable) == 0 }

// newest is the newest run, or an empty one.
func (r *row) newest() *evidence.Run {
	if len(r.sources) == 0 {
		return &evidence.Run{}
	}
	return r.sources[0].Run
}

func (r *row) press() string {
	if r.standalone() {
		return ""
	}
	return cmp.Or(r.newest().PressVersion, "unknown")
}

// problems lists what went wrong with the row's runs or with their evidence.
func (r *row) problems() []string {
	problems := append([]string{}, r.unreadable...)
	for _, from := range r.sources {
		problems = append(problems, from.problems()...)
	}
	return problems
}

// otherCommits lists the heads of the results that did not test the report's commit.
func (r *row) otherCommits() []string {
	var heads []string
	for _, from := range r.sources {
		if head := cmp.Or(from.Head, "unknown"); from.otherCommit && !slices.Contains(heads, head) {
			heads = append(heads, head)
		}
	}
	return heads
}

// marks says in a few words what a reader must know before trusting the row.
func (r *row) marks() []string {
	var marks []string
	mark := func(text string, applies func(*source) bool) {
		if slices.ContainsFunc(r.sources, applies) {
			marks = append(marks, text)
		}
	}
	if len(r.unreadable) > 0 {
		marks = append(marks, "unreadable verdict")
	}
	mark("harness problem", func(s *source) bool { return len(s.HarnessProblems) > 0 })
	mark("damaged evidence", func(s *source) bool { return s.damage != "" && !strings.HasPrefix(s.damage, untrusted) })
	mark(untrusted, func(s *source) bool { return strings.HasPrefix(s.damage, untrusted) })
	mark("from "+strings.Join(r.otherCommits(), " and "), func(s *source) bool { return s.otherCommit })
	mark("newer run passed over", func(s *source) bool { return len(r.standingAgainst(s)) > 0 })
	mark("reused", func(s *source) bool { return s.ReusedFrom != "" })
	mark("weak guard", func(s *source) bool { return s.EgressGuard.Guard == "proxy-env" })
	mark("Python harness", func(s *source) bool { return s.FormatVersion == 0 })
	return marks
}
