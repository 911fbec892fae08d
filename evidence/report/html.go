package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// page is what page.html shows. The grid is plain HTML; a script draws a cell's details on demand.
type page struct {
	Policy                 string
	Style                  template.CSS
	Script                 template.JS
	Head, Finished, Totals string
	Connectors, Reprint    int
	Standalone             bool
	Counts                 []pageCount
	Gate                   string
	GateCode               int
	Notes, Uncovered       []string
	Problems, Changes      []string
	Remarks                []remarkList
	ComparedWith           string
	Columns                []evidence.Feature
	Width                  int
	Groups                 []pageGroup
	Details                map[string]*detail
}

type pageCount struct {
	Verdict evidence.Verdict
	N       int
}

type pageGroup struct {
	Era            era
	Title, Summary string
	Rows           []pageRow
}

type pageRow struct {
	Slug, Origin string
	Marks        []string
	Attention    bool
	Cells        []pageCell
}

// pageCell has no Verdict where there is no result.
type pageCell struct {
	Key, Feature         string
	Verdict              evidence.Verdict
	Label                string
	Ruling               baseline.Kind
	Reprint, OtherCommit bool
}

// pageListLimit bounds the lists of notes, problems, remarks and changes.
const pageListLimit = 1000

func (r *Report) writeHTML(w io.Writer) error {
	layout, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return layout.Execute(w, r.page())
}

func (r *Report) page() page {
	t, columns := count(r.rows), r.columns()
	p := page{
		// Only our own script and style can run, and nothing can be fetched.
		Policy: fmt.Sprintf("default-src 'none'; script-src '%s'; style-src '%s'; img-src data:; base-uri 'none'; form-action 'none'", cspHash(pageScript), cspHash(pageStyle)),
		Style:  template.CSS(pageStyle), Script: template.JS(pageScript),
		Head: line(r.head, nameLimit), Totals: t.String(), Connectors: t.connectors, Reprint: t.reprint, Standalone: onlyStandalone(r.rows),
		Uncovered: r.uncovered(), ComparedWith: line(r.comparedWith, 300),
		Width: len(columns) + 3, Details: r.details(columns),
	}
	for _, feature := range columns {
		p.Columns = append(p.Columns, evidence.Feature{Number: feature.Number, ID: line(feature.ID, nameLimit)})
	}
	for _, verdict := range []evidence.Verdict{evidence.Pass, evidence.Fail, evidence.Error, evidence.Skip} {
		p.Counts = append(p.Counts, pageCount{verdict, t.verdicts[verdict]})
	}
	if r.gate != nil {
		p.Gate, p.GateCode = baseline.Summary(r.decisions()), baseline.ExitCode(r.decisions())
		for _, note := range first(r.gateNotes(), pageListLimit) {
			p.Notes = append(p.Notes, line(note, reasonLimit))
		}
	}
	for _, row := range r.rows {
		if row.empty() {
			continue
		}
		if finished := row.newest().FinishedAt; !finished.IsZero() {
			p.Finished = max(p.Finished, finished.UTC().Format("2006-01-02 15:04 UTC"))
		}
		for _, problem := range row.blockers() {
			p.Problems = append(p.Problems, line(row.slug+": "+problem, 500))
		}
	}
	for _, change := range r.changes() {
		p.Changes = append(p.Changes, line(change.slug+": "+change.String(), 300))
	}
	p.Problems, p.Changes = first(p.Problems, pageListLimit), first(p.Changes, pageListLimit)
	for _, list := range r.remarks() {
		list.Lines = first(list.Lines, pageListLimit)
		for i, text := range list.Lines {
			list.Lines[i] = line(text, remarkLimit)
		}
		p.Remarks = append(p.Remarks, list)
	}

	attention := map[string]bool{}
	for _, issue := range r.issues() {
		attention[issue.slug] = true
	}
	for _, g := range r.groups() {
		group := pageGroup{Era: g.era, Title: g.title(), Summary: g.summary()}
		for _, row := range g.rows {
			group.Rows = append(group.Rows, row.pageRow(columns, attention[row.slug]))
		}
		p.Groups = append(p.Groups, group)
	}
	return p
}

func (r *row) pageRow(columns []evidence.Feature, attention bool) pageRow {
	out := pageRow{Slug: line(r.slug, nameLimit), Origin: line(r.origin(), nameLimit), Attention: attention}
	for _, mark := range r.marks() {
		out.Marks = append(out.Marks, line(mark, nameLimit))
	}
	for _, feature := range columns {
		shown := pageCell{Key: cellKey(r.slug, feature.ID), Feature: line(feature.ID, nameLimit), Ruling: r.ruling(feature.ID).Kind}
		if c := r.cells[feature.ID]; c != nil {
			shown.Verdict, shown.Label, shown.Reprint, shown.OtherCommit = c.verdict(), c.label(), c.reprintCures(feature.ID), c.from.otherCommit
		}
		out.Cells = append(out.Cells, shown)
	}
	return out
}

// cellKey names a cell in the page's data and in its address.
func cellKey(slug, id string) string { return line(slug, 255) + "/" + line(id, nameLimit) }

// cspHash takes line ends as a browser does, which matters in a checkout with CRLF.
func cspHash(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
