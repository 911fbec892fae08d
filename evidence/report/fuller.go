package report

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/internal/compare"
	"msp-verify/internal/standing"
)

// preferFuller puts back each result that a greener run of fewer features replaced. all is newest first.
func (r *row) preferFuller(all []*source) {
	runs := make([]*evidence.Run, len(all))
	for i, from := range all {
		runs[len(all)-1-i] = from.Run
	}
	used := slices.Clone(r.sources)
	for id, c := range r.cells {
		if c.Verdict == noVerdict {
			continue
		}
		newest := slices.Index(runs, c.from.Run)
		stands := slices.Index(runs, standing.Run(runs[:newest+1], id))
		if stands == newest {
			continue
		}
		from := all[len(all)-1-stands]
		r.cells[id] = &cell{withLaterFindings(runs[stands:newest+1], id), from, c.from}
		used = append(used, from)
	}
	r.sources = slices.DeleteFunc(all, func(from *source) bool { return !slices.Contains(used, from) })
}

// withLaterFindings is the first run's result, with what the others found in the
// same binaries: a run that misses one fault may still show another.
func withLaterFindings(runs []*evidence.Run, id string) evidence.FeatureResult {
	result := runs[0].Features[id]
	result.Findings = slices.Clone(result.Findings)
	known := map[compare.Item]bool{}
	for i, run := range runs {
		if !maps.Equal(run.Binaries, runs[0].Binaries) {
			continue
		}
		for _, finding := range run.Features[id].Findings {
			item := compare.ItemOf(id, finding)
			if i > 0 && !known[item] {
				finding.File = "" // it is in another run's folder
				result.Verdict, result.Cause, result.Findings = evidence.Fail, "", append(result.Findings, finding)
			}
			known[item] = true
		}
	}
	return result
}

// standingAgainst lists the features for which the run's result was passed over.
func (r *row) standingAgainst(newer *source) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.cells)), func(id string) bool { return r.cells[id].passedOver != newer })
}

// passedOver has a line for each result that stands against a newer one.
func (r *row) passedOver() []string {
	var lines []string
	for _, from := range r.sources {
		for _, id := range r.standingAgainst(from) {
			lines = append(lines, fmt.Sprintf("%s %s: %s", r.slug, id, r.cells[id].standsAgainst()))
		}
	}
	return lines
}

// PassedOver has a line for each result that stands though a newer run of fewer features was greener.
func (r *Report) PassedOver() []string {
	var lines []string
	for _, row := range r.rows {
		lines = append(lines, row.passedOver()...)
	}
	return lines
}

func (c *cell) standsAgainst() string {
	var features []string
	for _, feature := range evidence.Features() {
		if _, ran := c.from.Features[feature.ID]; ran {
			features = append(features, feature.ID)
		}
	}
	return fmt.Sprintf("the %s of run %s stands, since the newer %s ran fewer features on the same binaries; a run of all the older one's features replaces it (--features %s)",
		c.verdict(), filepath.Base(c.from.RunDir), filepath.Base(c.passedOver.RunDir), strings.Join(features, ","))
}
