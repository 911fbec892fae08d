package report

import (
	"fmt"
	"maps"
	"slices"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// remarkList is what a reader must know to weigh the verdicts, though it stops nothing.
type remarkList struct {
	Title string
	Lines []string
}

const remarkLimit = 500

func (r *Report) remarks() []remarkList {
	var gaps, declarations, inapplicable []string
	columns := r.columns()
	for _, row := range r.rows {
		for _, feature := range columns {
			if c := row.cells[feature.ID]; c != nil {
				for _, gap := range first(c.gapLines(), 3) {
					gaps = append(gaps, fmt.Sprintf("%s %s %s: %s", row.slug, feature.ID, c.label(), gap))
				}
			}
		}
		if ids := row.inapplicableLine(); ids != "" {
			inapplicable = append(inapplicable, row.slug+": "+ids)
		}
		for _, declaration := range row.declarations() {
			declarations = append(declarations, row.slug+": "+declaration)
		}
	}
	lists := []remarkList{{"Passed over", r.PassedOver()}, {"Declared", declarations}, {"Not exercised", gaps}, {"Does not apply", inapplicable}}
	return slices.DeleteFunc(lists, func(list remarkList) bool { return len(list.Lines) == 0 })
}

// gapLines has a line for each cause, the commonest first. The sub-checks' gaps are given where the feature names none.
func (c *cell) gapLines() []string {
	lines := gapLines("", c.Coverage)
	if len(lines) == 0 {
		for _, name := range slices.Sorted(maps.Keys(c.Checks)) {
			lines = append(lines, gapLines(" in "+name, c.Checks[name].Coverage)...)
		}
	}
	if len(lines) == 0 && c.Coverage != nil && c.Coverage.Exercised < c.Coverage.Total {
		return []string{fmt.Sprintf("%d with no cause given", c.Coverage.Total-c.Coverage.Exercised)}
	}
	return lines
}

func gapLines(where string, coverage *evidence.Coverage) []string {
	if coverage == nil {
		return nil
	}
	gaps := coverage.Gaps
	var lines []string
	for _, cause := range pick.Commonest(gaps) {
		lines = append(lines, fmt.Sprintf("%s (%d%s: %s)", term.Cut(cause, 200), len(gaps[cause]), where, term.Some(gaps[cause], 3)))
	}
	return lines
}

// declarations are those of all the runs that the row shows, each once.
func (r *row) declarations() []string {
	declared := map[string]bool{}
	for _, from := range r.sources {
		for _, declaration := range from.Declarations {
			declared[declaration] = true
		}
	}
	return slices.Sorted(maps.Keys(declared))
}

// gateNotes are the gate's own, and its rulings on stale lines that stop nothing.
func (r *Report) gateNotes() []string {
	notes := slices.Clone(r.gate.Notes())
	for _, decision := range r.decisions() {
		for _, ruling := range decision.Findings {
			if ruling.Kind == baseline.Gone {
				notes = append(notes, fmt.Sprintf("%s %s: %s", decision.Slug, ruling.Feature, ruling.Message))
			}
		}
	}
	return notes
}

func (r *row) rulingLines(id string) []string {
	var lines []string
	for _, ruling := range r.rulings[id] {
		text := ruling.Message
		if ruling.Kind == baseline.Unchecked {
			text = rulingText(ruling) // no other line of the cell has its reason
		}
		lines = append(lines, fmt.Sprintf("%s: %s", ruling.Kind, text))
	}
	return lines
}
