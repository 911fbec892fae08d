package mcpcmd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"msp-verify/evidence"
	"msp-verify/evidence/report"
	"msp-verify/internal/term"
)

const findingsPerPage = 15

// worstFirst orders verdicts. A connector with a PASS and a SKIP counts as passed, as in its exit code.
var worstFirst = []evidence.Verdict{evidence.Error, evidence.Fail, evidence.Pass, evidence.Skip}

// overview is a report cut down to what an agent acts on, so that it barely grows with the fleet.
type overview struct {
	// Connectors lists each slug under its worst verdict. A harness problem or damaged evidence is an ERROR.
	Connectors map[evidence.Verdict][]string `json:"connectors"`
	NoResult   []string                      `json:"noResult,omitempty"`
	// OtherCommit lists the connectors with a result that did not test the checkout's commit.
	OtherCommit []string                            `json:"otherCommit,omitempty"`
	Features    map[string]map[evidence.Verdict]int `json:"features"`
	// Findings is a page of all that is no PASS.
	Findings     []finding `json:"findings"`
	MoreFindings int       `json:"moreFindings,omitempty"`
	// Coverage has the results that range over many things, the least covered first.
	Coverage     []covered `json:"coverage,omitempty"`
	MoreCoverage int       `json:"moreCoverage,omitempty"`
	Declarations []string  `json:"declarations,omitempty"`
	// PassedOver says where a result stands against a newer run of fewer features.
	PassedOver []string `json:"passedOver,omitempty"`
}

// reportRow is the part of a row of `report --json` that an overview needs.
type reportRow struct {
	Slug         string   `json:"slug"`
	Problems     []string `json:"harness_problems"`
	Declarations []string `json:"declarations"`
	Results      map[string]struct {
		evidence.FeatureResult
		RunDir            string `json:"run_dir"`
		ReusedFrom        string `json:"reused_from"`
		OtherCommit       bool   `json:"other_commit"`
		ReprintShouldCure bool   `json:"reprint_should_cure"`
	} `json:"results"`
}

// summarise passes over the first skip findings. expected are the slugs that should have a result.
func summarise(results *report.Report, expected []string, skip int) (overview, error) {
	var text bytes.Buffer
	var rows []reportRow
	if err := cmp.Or(results.Write(&text, report.JSON), json.Unmarshal(text.Bytes(), &rows)); err != nil {
		return overview{}, err
	}
	o := overview{Connectors: map[evidence.Verdict][]string{}, Features: map[string]map[evidence.Verdict]int{}, NoResult: slices.Clone(expected)}
	findings := []finding{}
	for _, row := range rows {
		o.count(row)
		findings, o.Coverage = append(findings, row.findings()...), append(o.Coverage, row.coverage()...)
		for _, declaration := range row.Declarations {
			o.Declarations = append(o.Declarations, row.Slug+": "+declaration)
		}
	}
	slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Or(a.rank()-b.rank(), a.gravity()-b.gravity()) })
	findings = findings[min(skip, len(findings)):]
	o.Findings = findings[:min(findingsPerPage, len(findings))]
	o.MoreFindings = len(findings) - len(o.Findings)
	slices.SortStableFunc(o.Coverage, leastCoveredFirst)
	o.MoreCoverage = max(0, len(o.Coverage)-findingsPerPage)
	o.Coverage = o.Coverage[:len(o.Coverage)-o.MoreCoverage]
	o.Declarations, o.PassedOver = few(o.Declarations, findingsPerPage, 200), few(results.PassedOver(), 5, 500)
	return o, nil
}

func (o *overview) count(row reportRow) {
	o.NoResult = slices.DeleteFunc(o.NoResult, func(slug string) bool { return slug == row.Slug })
	seen := map[evidence.Verdict]bool{evidence.Error: len(row.Problems) > 0 || len(row.Results) == 0}
	otherCommit := false
	for id, result := range row.Results {
		if o.Features[id] == nil {
			o.Features[id] = map[evidence.Verdict]int{}
		}
		o.Features[id][result.Verdict]++
		seen[result.Verdict], otherCommit = true, otherCommit || result.OtherCommit
	}
	worst := worstFirst[slices.IndexFunc(worstFirst, func(v evidence.Verdict) bool { return seen[v] })]
	o.Connectors[worst] = append(o.Connectors[worst], row.Slug)
	if otherCommit {
		o.OtherCommit = append(o.OtherCommit, row.Slug)
	}
}

// few gives the first texts, each cut to a number of characters, and then a count of the rest.
func few(texts []string, count, characters int) []string {
	var shown []string
	for _, text := range texts[:min(len(texts), count)] {
		shown = append(shown, term.Cut(text, characters))
	}
	if more := len(texts) - count; more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return shown
}
