package runcmd

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"msp-verify/evidence"
	"msp-verify/evidence/report"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// notesShown bounds those of a fleet. Each run's summary has all of its own.
const notesShown = 10

func exitLine(code int, gated bool) string {
	meanings := []string{"every feature passed or was skipped", "a feature failed", "something could not be judged"}
	if gated {
		meanings = []string{"the gate passed", "the gate failed", "the gate cannot decide"}
	}
	return fmt.Sprintf("exit %d: %s", code, meanings[code])
}

// conclude prints what the display has not told. It ignores errors: the verdicts are on disk, and a closed pipe must not change their code.
func (d *display) conclude(w io.Writer, results *report.Report, runs []*evidence.Run) {
	switch made := pick.Only(runs, func(run *evidence.Run) bool { return run != nil }); {
	case d.summaries == 0 && len(made) > 0:
		_ = results.Write(w, report.Table)
		d.printNotes(w, made)
	case len(runs) > 1:
		_ = results.WriteGrid(w)
	}
}

func (d *display) printNotes(w io.Writer, runs []*evidence.Run) {
	var notes []string
	for _, run := range runs {
		for _, note := range d.untold(run.Notes) {
			if slices.ContainsFunc(runs, func(other *evidence.Run) bool { return !slices.Contains(other.Notes, note) }) {
				note = run.Slug + ": " + note
			}
			notes = append(notes, note)
		}
		if run.Gates != nil {
			fmt.Fprintln(w, term.Line(fmt.Sprintf("gates: %s: %s (exit %d) %s", run.Slug, run.Gates.Verdict, run.Gates.RC, run.Gates.Detail)))
		}
	}
	for _, note := range pick.First(notes, notesShown) {
		fmt.Fprintln(w, "note:", term.Line(note))
	}
	if more := len(notes) - notesShown; more > 0 {
		fmt.Fprintf(w, "note: %d more are in each run's %s\n", more, evidence.SummaryFile)
	}
	folder := runs[0].RunDir
	if len(runs) > 1 {
		folder = filepath.Dir(filepath.Dir(folder))
	}
	fmt.Fprintln(w, "evidence:", term.Line(folder))
}
