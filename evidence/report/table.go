package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// tableIssues is as many lines of one list as leave the rest in sight.
const tableIssues = 30

func (r *Report) writeTable(w io.Writer) error {
	var out strings.Builder
	r.printAttention(&out)
	r.printGrid(&out)
	r.printRemarks(&out)
	if r.comparedWith != "" {
		r.printChanges(&out)
	}
	fmt.Fprintln(&out, count(r.rows))
	r.printGate(&out)
	return writeLog(w, out.String())
}

// WriteGrid writes the table without the findings and the remarks.
func (r *Report) WriteGrid(w io.Writer) error {
	var out strings.Builder
	r.printGrid(&out)
	fmt.Fprintln(&out, count(r.rows))
	return writeLog(w, out.String())
}

// WriteFindings writes the connectors that have no result, and all that stops the gate.
func (r *Report) WriteFindings(w io.Writer) error {
	var out strings.Builder
	if r.gate == nil {
		r.printUncovered(&out)
	} else {
		r.printAttention(&out)
	}
	r.printGate(&out)
	return writeLog(w, out.String())
}

func (r *Report) printAttention(out io.Writer) {
	a := r.attention()
	if !r.Empty() {
		fmt.Fprintf(out, "%s\n\n", a.headline)
	}
	for _, group := range a.fresh {
		fmt.Fprintln(out, group.Terminal())
	}
	r.printUncovered(out)
	shown := a.issues
	if r.gate == nil {
		shown = pick.First(shown, tableIssues)
	}
	for _, issue := range shown {
		fmt.Fprintf(out, "%-9s  %s: %s\n", issue.label, line(issue.subject(), nameLimit), prose(issue.flat(), 600))
	}
	if more := len(a.issues) - len(shown); more > 0 {
		fmt.Fprintf(out, "and %d more; `msp-verify report --format html` has them all\n", more)
	}
	if len(shown)+len(r.uncovered()) > 0 {
		fmt.Fprintln(out)
	}
	if len(a.others) > 0 {
		fmt.Fprintf(out, "%s:\n\n", a.othersTitle)
	}
	for _, group := range a.others {
		fmt.Fprintln(out, group.Terminal())
	}
}

func (r *Report) printUncovered(out io.Writer) {
	if slugs := r.uncovered(); len(slugs) > 0 {
		fmt.Fprintf(out, "No run or shard covered %s: %s\n", term.Plural(len(slugs), "connector"), line(strings.Join(slugs, ", "), 4*reasonLimit))
	}
}

func (r *Report) printGate(out io.Writer) {
	if r.gate == nil {
		return
	}
	for _, note := range r.gateNotes() {
		fmt.Fprintf(out, "%-9s  %s\n", "note", line(note, reasonLimit))
	}
	fmt.Fprintln(out, baseline.Summary(r.decisions()))
}

func (r *Report) printGrid(out io.Writer) {
	groups, columns := r.groups(), r.columns()
	if len(groups) == 0 {
		return
	}
	headings, key := headings(columns)

	// All rows are aligned together, and the groups' titles set between them afterwards.
	var grid strings.Builder
	aligned := tabwriter.NewWriter(&grid, 0, 0, 2, ' ', 0)
	fmt.Fprintf(aligned, "%s\t%s\t%s\t\n", nounFor(r.rows), originHeading(r.rows), strings.Join(headings, "\t"))
	for _, g := range groups {
		for _, row := range g.rows {
			fmt.Fprintf(aligned, "%s\t%s\t", line(row.slug, nameLimit), line(row.origin(), nameLimit))
			for _, feature := range columns {
				fmt.Fprint(aligned, row.label(feature.ID), "\t")
			}
			fmt.Fprintln(aligned, line(strings.Join(row.marks(), ", "), 2*nameLimit))
		}
	}
	_ = aligned.Flush() // a strings.Builder cannot fail

	lines := strings.Split(grid.String(), "\n")
	header, lines := lines[0], lines[1:]
	for _, g := range groups {
		fmt.Fprintf(out, "%s: %s\n", g.title(), g.summary())
		for _, text := range append([]string{header}, lines[:len(g.rows)]...) {
			fmt.Fprintf(out, "  %s\n", strings.TrimRight(text, " "))
		}
		lines = lines[len(g.rows):]
		fmt.Fprintln(out)
	}
	if key = append(key, r.legend()...); len(key) > 0 {
		fmt.Fprintf(out, "%s\n\n", strings.Join(key, "\n"))
	}
}

// headings names the columns. Beyond six, names are too wide, so it numbers them and returns a key.
func headings(columns []evidence.Feature) (headings, key []string) {
	var entries []string
	for _, feature := range columns {
		heading := line(feature.ID, nameLimit)
		if len(columns) > 6 && feature.Number > 0 {
			heading = strconv.Itoa(feature.Number)
			entries = append(entries, heading+" "+feature.ID)
		}
		headings = append(headings, heading)
	}
	for some := range slices.Chunk(entries, 6) {
		key = append(key, strings.Join(some, ", "))
	}
	return headings, key
}

// label is a cell as the table and Markdown show it; legend explains it.
func (r *row) label(id string) string {
	c := r.cells[id]
	if c == nil {
		return "-"
	}
	label := c.label()
	if r.accepted(id) {
		label = "(" + label + ")"
	}
	if c.from.otherCommit {
		label += "*"
	}
	return label
}

func (r *row) accepted(id string) bool { return r.ruling(id).Kind == baseline.Accepted }

func (r *Report) legend() []string {
	var accepted, otherCommit bool
	for _, row := range r.rows {
		for id, cell := range row.cells {
			accepted = accepted || row.accepted(id)
			otherCommit = otherCommit || cell.from.otherCommit
		}
	}
	var legend []string
	if accepted {
		legend = append(legend, "( ) accepted by the baseline")
	}
	if otherCommit {
		legend = append(legend, "* from another commit than "+line(r.head, nameLimit))
	}
	return legend
}

func (r *Report) printRemarks(out io.Writer) {
	for _, list := range r.remarks() {
		fmt.Fprintln(out, list.Title)
		for _, text := range first(list.Lines, tableIssues) {
			fmt.Fprintf(out, "  %s\n", prose(text, remarkLimit))
		}
		fmt.Fprintln(out)
	}
}

func (r *Report) printChanges(out io.Writer) {
	changes := r.changes()
	fmt.Fprintf(out, "%s since %s\n", term.Plural(len(changes), "change"), line(r.comparedWith, reasonLimit))
	for _, change := range changes {
		fmt.Fprintf(out, "  %s: %s\n", line(change.slug, nameLimit), prose(change.String(), 240))
	}
	fmt.Fprintln(out)
}
