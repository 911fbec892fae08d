package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"msp-verify/evidence/baseline"
	"msp-verify/internal/cause"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// These bound each list and the notes: GitHub drops a step summary of more than 1 MiB.
const (
	markdownListBytes = 120 << 10
	markdownNotes     = 50
	markdownCauses    = 100
)

// Of the findings of one cause, markdownUnfolded show at once and markdownLines after a click.
const markdownUnfolded, markdownLines = 5, 150

func (r *Report) writeMarkdown(w io.Writer) error {
	var out strings.Builder
	out.WriteString("## msp-verify\n\n")
	a := r.attention()
	if r.gate != nil {
		fmt.Fprintf(&out, "**%s**\n\n", baseline.Summary(r.decisions()))
		for _, note := range first(r.gateNotes(), markdownNotes) {
			fmt.Fprintf(&out, "Note: %s\n\n", code(note, reasonLimit))
		}
	}
	if !r.Empty() {
		fmt.Fprintf(&out, "**%s** ", a.headline)
	}
	fmt.Fprintf(&out, "%s\n\n", count(r.rows))
	if slugs := r.uncovered(); len(slugs) > 0 {
		fmt.Fprintf(&out, "**No run or shard covered %s:** %s\n\n", term.Plural(len(slugs), "connector"), code(strings.Join(slugs, ", "), 4*reasonLimit))
	}

	markdownGroups(&out, "### Needs attention", a.fresh)
	var issues, changes []string
	for _, issue := range a.issues {
		issues = append(issues, fmt.Sprintf("**%s** %s: %s", issue.label, code(issue.subject(), nameLimit), code(issue.text, 500)))
	}
	markdownList(&out, "### Other matters", issues)
	markdownGroups(&out, "### "+a.othersTitle, a.others)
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
	_, err := io.WriteString(w, out.String())
	return err
}

// markdownGroups shares the room of one list among the causes, so that each is told.
func markdownGroups(out *strings.Builder, heading string, groups []cause.Group) {
	if len(groups) > 0 {
		fmt.Fprintf(out, "%s\n\n", heading)
	}
	for _, g := range pick.First(groups, markdownCauses) {
		fmt.Fprintf(out, "#### %s: %s\n\n", capital(g.Severity), markdownTitle(g.Cause))
		if g.Why != "" {
			fmt.Fprintf(out, "%s ", g.Why)
		}
		if g.Advice() != "" {
			fmt.Fprintf(out, "**Cure:** %s\n\n", g.Advice())
		}
		end, folded := out.Len()+markdownListBytes/min(len(groups), markdownCauses), len(g.Findings) > markdownUnfolded+1
		for i, f := range g.Findings {
			if folded && i == markdownUnfolded {
				fmt.Fprintf(out, "\n<details><summary>and %d more</summary>\n\n", len(g.Findings)-i)
			}
			if out.Len() > end && i > 0 || i == markdownLines {
				fmt.Fprintf(out, "- %s; the JSON report has them all\n", code(g.Rest(i), 500))
				folded = folded && i >= markdownUnfolded
				break
			}
			fmt.Fprintf(out, "- %s: %s\n", code(g.Name(f), 4*nameLimit), code(f.Seen, 500))
		}
		if folded {
			out.WriteString("\n</details>\n")
		}
		out.WriteString("\n")
		if first := g.Findings[0]; first.Gate != "" {
			fmt.Fprintf(out, "Gate: %s\n\n", code(first.Gate, 500))
		}
		if repeat := cmp.Or(g.Findings[0].Call, g.Findings[0].Repeat); repeat != "" {
			fmt.Fprintf(out, "Repeat: %s\n\n", code(repeat, reasonLimit))
		}
	}
	if more := len(groups) - markdownCauses; more > 0 {
		fmt.Fprintf(out, moreInJSON+"\n\n", more)
	}
}

// markdownTitle takes care with a cause that this version does not know, whose title holds a stored name.
func markdownTitle(c cause.Cause) string {
	if c.Why == "" {
		return code(c.Title, 2*nameLimit)
	}
	return c.Title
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
	if text = prose(text, limit); strings.TrimSpace(text) == "" {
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
