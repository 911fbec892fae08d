package report

import (
	"fmt"
	"io"
	"strings"

	"msp-verify/evidence/baseline"
)

// These bound each list and the notes: GitHub drops a step summary of more than 1 MiB.
const (
	markdownListBytes = 120 << 10
	markdownNotes     = 50
)

func (r *Report) writeMarkdown(w io.Writer) error {
	var out strings.Builder
	out.WriteString("## msp-verify\n\n")
	if r.gate != nil {
		fmt.Fprintf(&out, "**%s**\n\n", baseline.Summary(r.decisions()))
		for _, note := range first(r.gateNotes(), markdownNotes) {
			fmt.Fprintf(&out, "Note: %s\n\n", code(note, reasonLimit))
		}
	}
	fmt.Fprintf(&out, "%s\n\n", count(r.rows))
	if slugs := r.uncovered(); len(slugs) > 0 {
		fmt.Fprintf(&out, "**No run or shard covered %s:** %s\n\n", plural(len(slugs), "connector"), code(strings.Join(slugs, ", "), 4*reasonLimit))
	}

	var issues, changes, reprints []string
	for _, issue := range r.issues() {
		issues = append(issues, fmt.Sprintf("**%s** %s: %s", issue.label, code(issue.subject(), nameLimit), code(issue.text, 500)))
	}
	markdownList(&out, "### Needs attention", issues)
	for _, change := range r.changes() {
		changes = append(changes, code(change.slug, nameLimit)+": "+code(change.String(), 300))
	}
	if r.comparedWith != "" && len(changes) == 0 {
		changes = []string{"none"}
	}
	markdownList(&out, "### Changes since "+code(r.comparedWith, 300), changes)
	r.markdownGrids(&out)
	for _, list := range r.remarks() {
		var items []string
		for _, text := range list.Lines {
			items = append(items, code(text, remarkLimit))
		}
		markdownList(&out, "### "+list.Title, items)
	}
	for _, row := range r.rows {
		for _, id := range curedByReprint {
			if c := row.cells[id]; c != nil && c.reprintCures(id) && r.gate == nil {
				for _, fault := range first(c.faults(), issuesOfAKind) {
					reprints = append(reprints, code(row.slug+" "+id, nameLimit)+": "+code(fault, 300))
				}
			}
		}
	}
	markdownList(&out, "### FAILs that a reprint should cure", reprints)
	_, err := io.WriteString(w, out.String())
	return err
}

func (r *Report) markdownGrids(out io.Writer) {
	columns := r.columns()
	header := "| " + nounFor(r.rows) + " | " + originHeading(r.rows) + " |"
	for _, feature := range columns {
		if feature.Number == 0 {
			feature.ID = tableCode(feature.ID)
		}
		header += " " + feature.ID + " |"
	}
	for _, g := range r.groups() {
		fmt.Fprintf(out, "### %s\n\n%s.\n\n%s notes |\n|%s\n", g.title(), g.summary(), header, strings.Repeat("---|", len(columns)+3))
		for _, row := range g.rows {
			fmt.Fprintf(out, "| %s | %s |", tableCode(row.slug), tableCode(row.origin()))
			for _, feature := range columns {
				label := strings.ReplaceAll(row.label(feature.ID), "*", `\*`)
				if c := row.cells[feature.ID]; c != nil && !c.holds() && !row.accepted(feature.ID) {
					label = "**" + label + "**"
				}
				fmt.Fprintf(out, " %s |", label)
			}
			fmt.Fprintf(out, " %s |\n", tableCode(strings.Join(row.marks(), ", ")))
		}
		fmt.Fprintln(out)
	}
	for _, entry := range r.legend() {
		fmt.Fprintf(out, "%s\n\n", code(entry, 2*nameLimit))
	}
}

func markdownList(out *strings.Builder, heading string, items []string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(out, "%s\n\n", heading)
	end := out.Len() + markdownListBytes
	for i, item := range items {
		if out.Len() > end {
			fmt.Fprintf(out, "- and %d more; the HTML and JSON reports have them all\n", len(items)-i)
			break
		}
		fmt.Fprintf(out, "- %s\n", item)
	}
	out.WriteString("\n")
}

// code puts foreign text in a code span. Escaping would not do: GitHub makes
// links, mentions and emoji of plain text.
func code(text string, limit int) string {
	if text = line(text, limit); strings.TrimSpace(text) == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// tableCode is code for a table, where a bar ends the cell even inside a code
// span, and renderers disagree on one that follows a backslash.
func tableCode(text string) string { return code(strings.ReplaceAll(text, "|", `\x7c`), 2*nameLimit) }
