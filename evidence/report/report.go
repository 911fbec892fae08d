// Package report merges run folders into a row for each connector, and writes
// the rows for terminals, programs, CI systems and browsers.
package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
)

// Report is the standing result of each feature of each connector.
type Report struct {
	// rows is in order of slug.
	rows []*row
	head string
	// gate is nil until a baseline is applied.
	gate *baseline.Gate
	// comparedWith is the older evidence root, once rows hold changes.
	comparedWith string
	// signature is nil unless one is demanded.
	signature *Signature
}

// The formats that Write knows.
const (
	Table    = "table"
	JSON     = "json"
	JUnit    = "junit"
	Markdown = "markdown"
	HTML     = "html"
	GitHub   = "github"
	// Card and CardMarkdown need a report on one connector, from sound evidence.
	Card         = "card"
	CardMarkdown = "card-markdown"
)

// Formats lists those that suit any report.
func Formats() []string {
	return []string{Table, JSON, JUnit, Markdown, HTML, GitHub}
}

// FromRuns reports on runs that were just made, and takes them on trust.
func FromRuns(runs []*evidence.Run) *Report {
	r := &Report{}
	for _, run := range slices.Backward(runs) {
		if run != nil {
			r.row(run.Slug).take(&source{Run: run, details: cmp.Or(run.ReusedFrom, run.RunDir)})
		}
	}
	return r
}

// Write writes the report in one of Formats, or as a card.
func (r *Report) Write(w io.Writer, format string) error {
	switch format {
	case Table:
		return r.writeTable(w)
	case JSON:
		return r.writeJSON(w)
	case JUnit:
		return r.writeJUnit(w)
	case Markdown:
		return r.writeMarkdown(w)
	case HTML:
		return r.writeHTML(w)
	case GitHub:
		return r.writeAnnotations(w)
	case Card:
		return r.writeCard(w)
	case CardMarkdown:
		return r.writeCardMarkdown(w)
	}
	return fmt.Errorf("unknown format %q; the formats are %s", format, strings.Join(Formats(), ", "))
}

// Empty reports whether there is no run to speak of.
func (r *Report) Empty() bool { return count(r.rows).connectors == 0 }

// uncovered lists the expected connectors that no evidence root holds a run of.
func (r *Report) uncovered() []string {
	var slugs []string
	for _, row := range r.rows {
		if row.expected && row.empty() {
			slugs = append(slugs, row.slug)
		}
	}
	return slugs
}

// row finds the slug's row, and adds it if need be.
func (r *Report) row(slug string) *row {
	i, found := slices.BinarySearchFunc(r.rows, slug, func(row *row, slug string) int { return cmp.Compare(row.slug, slug) })
	if !found {
		r.rows = slices.Insert(r.rows, i, &row{slug: slug, cells: map[string]*cell{}})
	}
	return r.rows[i]
}

// columns lists a connector's six features, and every other that applies and has a result or a ruling.
// One that this version does not know has the number 0.
func (r *Report) columns() []evidence.Feature {
	seen := map[string]bool{}
	for _, row := range r.rows {
		for id := range row.cells {
			seen[id] = seen[id] || !row.inapplicable(id)
		}
		for id := range row.rulings {
			seen[id] = true
		}
	}
	var columns []evidence.Feature
	for _, feature := range evidence.Features() {
		if !feature.Deep() && !onlyStandalone(r.rows) || seen[feature.ID] {
			columns = append(columns, feature)
		}
		delete(seen, feature.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(seen)) {
		columns = append(columns, evidence.Feature{ID: id})
	}
	return columns
}
