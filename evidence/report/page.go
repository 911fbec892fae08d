package report

import (
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/evidence/report/internal/card"
	"msp-verify/internal/cause"
	"msp-verify/internal/features"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// page is what page.html shows. The findings and the grid are plain HTML; a script draws a cell's details on demand.
type page struct {
	frame
	Head, Finished, Totals string
	Connectors             int
	Standalone             bool
	Counts                 []pageCount
	Gate                   string
	GateCode               int
	Headline               string
	// Fresh has the gravest causes, and Folded the rest, which FoldedCount counts.
	Fresh, Folded, Others    []pageCause
	FoldedCount, OthersTitle string
	Notes, Uncovered         []string
	Problems, Changes        []string
	Remarks                  []remarkList
	ComparedWith             string
	Columns                  []pageColumn
	Width                    int
	Groups                   []pageGroup
	Details                  map[string]*detail
}

type pageCount struct {
	Verdict evidence.Verdict
	N       int
}

type pageColumn struct {
	evidence.Feature
	Catches string
}

// pageCause is a cause across the fleet. Each of its lines leads to a cell.
type pageCause struct {
	cause.Cause
	Severity, Reach, Rest string
	Lines                 []pageLine
}

type pageLine struct{ Key, Where, Seen string }

type pageGroup struct {
	Era            era
	Title, Summary string
	Rows           []pageRow
}

// pageRow has no Card where its evidence is in doubt.
type pageRow struct {
	Slug, Key, Origin string
	Marks             []string
	Attention         bool
	Cells             []pageCell
	Card              *card.Card
	History           history
}

// pageCell has no Verdict where there is no result. Severity is that of its gravest finding.
type pageCell struct {
	Key, Feature    string
	Verdict         evidence.Verdict
	Label, Severity string
	Ruling          baseline.Kind
	OtherCommit     bool
}

// pageListLimit bounds the lists of notes, problems, remarks and changes, and pageCauseLines the findings that are listed under a cause.
const (
	pageListLimit  = 1000
	pageCauseLines = 150
)

// pageUnfolded is as many causes as leave the grid in sight.
const pageUnfolded = 5

func (r *Report) page() page {
	t, columns, a := count(r.rows), r.columns(), r.attention()
	p := page{
		frame: frameOf(baseStyle+cardStyle+pageStyle, pageScript),
		Head:  line(strings.TrimPrefix(r.head, "unknown"), nameLimit), Totals: t.String(), Connectors: t.connectors, Standalone: onlyStandalone(r.rows),
		Headline: a.headline, Fresh: pageCauses(a.fresh), Others: pageCauses(a.others), OthersTitle: a.othersTitle,
		Uncovered: r.uncovered(), ComparedWith: line(r.comparedWith, 300),
		Width: len(columns) + 3, Details: r.details(columns),
	}
	if len(p.Fresh) > pageUnfolded+1 {
		p.Fresh, p.Folded, p.FoldedCount = p.Fresh[:pageUnfolded], p.Fresh[pageUnfolded:], cause.Count(a.fresh[pageUnfolded:], "more finding")
	}
	for _, feature := range columns {
		p.Columns = append(p.Columns, pageColumn{evidence.Feature{Number: feature.Number, ID: line(feature.ID, nameLimit)}, features.About(feature.ID).Catches})
	}
	for _, verdict := range []evidence.Verdict{evidence.Pass, evidence.Fail, evidence.Error, evidence.Skip} {
		p.Counts = append(p.Counts, pageCount{verdict, t.verdicts[verdict]})
	}
	if r.gate != nil {
		p.Gate, p.GateCode = baseline.Summary(r.decisions()), baseline.ExitCode(r.decisions())
		p.Notes = pageList(r.gateNotes(), reasonLimit)
	}
	attention := map[string]bool{}
	for _, issue := range a.issues {
		attention[issue.slug], p.Problems = true, append(p.Problems, issue.label+" "+issue.subject()+": "+issue.flat())
	}
	for _, g := range slices.Concat(a.fresh, a.others) {
		for _, slug := range g.Subjects() {
			attention[slug] = true
		}
	}
	for _, change := range r.changes() {
		p.Changes = append(p.Changes, change.slug+": "+change.String())
	}
	p.Problems, p.Changes = pageList(p.Problems, remarkLimit), pageList(p.Changes, 300)
	for _, list := range r.remarks() {
		p.Remarks = append(p.Remarks, remarkList{list.Title, pageList(list.Lines, remarkLimit)})
	}
	for _, g := range r.groups() {
		group := pageGroup{Era: g.era, Title: g.title(), Summary: g.summary()}
		for _, row := range g.rows {
			group.Rows = append(group.Rows, r.pageRow(row, columns, attention[row.slug]))
			if finished := row.newest().FinishedAt; !finished.IsZero() {
				p.Finished = max(p.Finished, finished.UTC().Format("2006-01-02 15:04 UTC"))
			}
		}
		p.Groups = append(p.Groups, group)
	}
	return p
}

func pageList(texts []string, limit int) (lines []string) {
	for _, text := range first(texts, pageListLimit) {
		lines = append(lines, prose(text, limit))
	}
	return lines
}

func pageCauses(groups []cause.Group) (causes []pageCause) {
	for _, g := range pick.First(groups, pageListLimit) {
		c := pageCause{
			Cause: cause.Cause{Title: line(g.Title, 2*nameLimit), Why: g.Why, Cure: g.Advice()}, Severity: g.Severity, Rest: line(g.Rest(pageCauseLines), remarkLimit),
			Reach: term.Plural(len(g.Findings), "finding") + " in " + line(term.Some(g.Subjects(), 2), 2*nameLimit),
		}
		for _, f := range pick.First(g.Findings, pageCauseLines) {
			c.Lines = append(c.Lines, pageLine{cellKey(f.Subject, f.Feature), line(g.Name(f), 4*nameLimit), prose(f.Seen, 200)})
		}
		causes = append(causes, c)
	}
	return causes
}

func (r *Report) pageRow(row *row, columns []evidence.Feature, attention bool) pageRow {
	out := pageRow{Slug: line(row.slug, nameLimit), Key: line(row.slug, 255), Origin: line(row.origin(), nameLimit), Attention: attention, History: r.history(row, columns)}
	if c, err := r.cardOf(row, row.before != nil); err == nil {
		out.Card = &c
	}
	for _, mark := range row.marks() {
		out.Marks = append(out.Marks, line(mark, nameLimit))
	}
	for _, feature := range columns {
		shown := pageCell{Key: cellKey(row.slug, feature.ID), Feature: line(feature.ID, nameLimit), Ruling: row.ruling(feature.ID).Kind}
		if c := row.cells[feature.ID]; c != nil {
			shown.Verdict, shown.Label, shown.OtherCommit = c.verdict(), c.label(), c.from.otherCommit
		}
		if groups := cause.Groups(row.findings(feature.ID)); len(groups) > 0 {
			shown.Severity = groups[0].Severity
		}
		out.Cells = append(out.Cells, shown)
	}
	return out
}

// cellKey names a cell in the page's data and in its address.
func cellKey(slug, id string) string { return line(slug, 255) + "/" + line(id, nameLimit) }
