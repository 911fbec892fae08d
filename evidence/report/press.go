package report

import (
	"fmt"

	"msp-verify/evidence"
	"msp-verify/internal/cause"
	"msp-verify/internal/term"
)

// era places a press version against the one whose reprints cure the old faults.
type era string

const (
	oldPress     era = "old"
	currentPress era = "current"
	unknownPress era = "unknown"
	// noPress is that of a server which no generator made.
	noPress era = "none"
)

func eraOf(press string) era {
	switch old, known := cause.OldPress(press); {
	case !known:
		return unknownPress
	case old:
		return oldPress
	}
	return currentPress
}

func (r *row) era() era {
	if r.standalone() {
		return noPress
	}
	return eraOf(r.press())
}

// reprintCures goes by the press of the cell's own run, which may be older than the row's.
func (c *cell) reprintCures(id string) bool {
	return c.Verdict == evidence.Fail && cause.Reprint(c.from.PressVersion, id) != ""
}

// group is the rows of one era.
type group struct {
	era  era
	rows []*row
}

// groups leaves out rows with nothing to show, and eras with no row.
func (r *Report) groups() []group {
	var groups []group
	for _, era := range []era{oldPress, currentPress, unknownPress, noPress} {
		g := group{era: era}
		for _, row := range r.rows {
			if !row.empty() && row.era() == era {
				g.rows = append(g.rows, row)
			}
		}
		if len(g.rows) > 0 {
			groups = append(groups, g)
		}
	}
	return groups
}

func (g group) title() string {
	switch g.era {
	case oldPress:
		return "Press before " + cause.CuringPress
	case currentPress:
		return "Press " + cause.CuringPress + " or later"
	case noPress:
		return "Standalone"
	}
	return "Press unknown"
}

func (g group) summary() string {
	t := count(g.rows)
	text := term.Plural(len(g.rows), nounFor(g.rows))
	if t.reprint > 0 {
		text += ", " + term.Plural(t.reprint, "FAIL") + " that a reprint should cure"
	}
	switch others := t.verdicts[evidence.Fail] - t.reprint; {
	case others > 0 && g.era == oldPress:
		text += ", " + term.Plural(others, "FAIL") + " that a reprint may not cure"
	case others > 0 && g.era == currentPress:
		text += ", " + term.Plural(others, "FAIL") + " on a current press"
	case others > 0:
		text += ", " + term.Plural(others, "FAIL")
	case t.reprint == 0:
		text += ", no FAIL"
	}
	if errors := t.verdicts[evidence.Error]; errors > 0 {
		text += ", " + term.Plural(errors, "ERROR")
	}
	return text
}

type tally struct {
	verdicts                      map[evidence.Verdict]int
	connectors, reprint, troubled int
	// partial counts the PASSes that have gaps.
	partial int
	noun    string
}

func count(rows []*row) tally {
	t := tally{verdicts: map[evidence.Verdict]int{}, noun: nounFor(rows)}
	for _, row := range rows {
		if !row.empty() {
			t.connectors++
		}
		if len(row.problems()) > 0 {
			t.troubled++
		}
		for id, cell := range row.cells {
			t.verdicts[cell.verdict()]++
			if cell.reprintCures(id) {
				t.reprint++
			}
			if cell.Verdict == evidence.Pass && cell.Coverage != nil && cell.Coverage.Exercised < cell.Coverage.Total {
				t.partial++
			}
		}
	}
	return t
}

func (t tally) String() string {
	if t.connectors == 0 {
		return "No results."
	}
	partial := ""
	if t.partial > 0 {
		partial = fmt.Sprintf(" (%d partial)", t.partial)
	}
	text := fmt.Sprintf("%s: %d PASS%s, %d FAIL, %d SKIP, %d ERROR", term.Plural(t.connectors, t.noun),
		t.verdicts[evidence.Pass], partial, t.verdicts[evidence.Fail], t.verdicts[evidence.Skip], t.verdicts[evidence.Error])
	if t.troubled > 0 {
		text += fmt.Sprintf("; %d with a problem in the run or its evidence", t.troubled)
	}
	return text + "."
}
