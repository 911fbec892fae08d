package mcpcmd

import (
	"cmp"
	"fmt"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// covered is a result's coverage, in a size that does not grow with the connector.
type covered struct {
	Slug      string           `json:"slug"`
	Feature   string           `json:"feature"`
	Verdict   evidence.Verdict `json:"verdict"`
	Exercised int              `json:"exercised"`
	Total     int              `json:"total"`
	// Gaps has the commonest causes, each with its count and first names.
	Gaps []string `json:"gaps,omitempty"`
}

func (row reportRow) coverage() (all []covered) {
	for _, feature := range evidence.Features() {
		result := row.Results[feature.ID]
		if c := result.Coverage; c != nil && c.Total > 0 {
			all = append(all, covered{row.Slug, feature.ID, result.Verdict, c.Exercised, c.Total, commonestGaps(c.Gaps)})
		}
	}
	return all
}

func commonestGaps(gaps map[string][]string) []string {
	var lines []string
	for _, cause := range pick.Commonest(gaps) {
		lines = append(lines, fmt.Sprintf("%s (%d: %s)", term.Cut(cause, 100), len(gaps[cause]), strings.Join(few(gaps[cause], 2, 40), ", ")))
	}
	return few(lines, 3, 220)
}

func leastCoveredFirst(a, b covered) int {
	return cmp.Compare(a.Exercised*b.Total, b.Exercised*a.Total)
}
