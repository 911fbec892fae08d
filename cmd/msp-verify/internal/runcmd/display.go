package runcmd

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	xterm "golang.org/x/term"

	"msp-verify/evidence"
	"msp-verify/internal/term"
	"msp-verify/runner"
)

// fewConnectors is how many get a summary each. The findings of more are told together, at the end.
const fewConnectors = 3

// display shows a run as it goes: results on stdout, and progress on stderr as a live line or as plain ones.
type display struct {
	results, progress io.Writer
	live              bool
	bar               *progressbar.ProgressBar
	// summaries counts those that were printed, and told has the notes in them.
	summaries int
	told      map[string]bool
}

func newDisplay(cmd *cobra.Command, quiet bool) *display {
	d := &display{results: cmd.OutOrStdout(), progress: cmd.ErrOrStderr(), told: map[string]bool{}}
	if quiet {
		d.results = io.Discard
	}
	file, isFile := d.progress.(*os.File)
	d.live = isFile && xterm.IsTerminal(int(file.Fd()))
	return d
}

func (d *display) show(e runner.Event) {
	message := term.Line(strings.TrimPrefix(e.Slug+": "+e.Message, ": "))
	switch {
	case e.Run != nil:
		d.clear()
		if e.Total <= fewConnectors && d.results != io.Discard {
			d.summarise(*e.Run)
		}
		message = e.Slug + ": done"
		if !d.live && e.Total > 1 {
			fmt.Fprintf(d.progress, "[%d/%d] %s\n", e.Done, e.Total, message)
		}
	case e.Slow:
		d.clear()
		fmt.Fprintln(d.progress, message)
	}
	if d.live && e.Total > 0 {
		d.draw(e, message)
	}
}

// summarise leaves out the notes that another connector had too.
func (d *display) summarise(run evidence.Run) {
	run.Notes = d.untold(run.Notes)
	fmt.Fprintln(d.results, run.Summary())
	d.summaries++
}

func (d *display) untold(notes []string) (fresh []string) {
	for _, note := range notes {
		if !d.told[note] {
			d.told[note], fresh = true, append(fresh, note)
		}
	}
	return fresh
}

// draw ignores errors: a terminal that has gone costs only the progress line.
func (d *display) draw(e runner.Event, message string) {
	if d.bar == nil {
		d.bar = progressbar.NewOptions(e.Total, progressbar.OptionSetWriter(d.progress), progressbar.OptionSetWidth(15),
			progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(e.Total > 1), progressbar.OptionShowDescriptionAtLineEnd(),
			progressbar.OptionClearOnFinish())
	}
	_ = d.bar.Set(e.Done)
	d.bar.Describe(term.Head(message, 32))
}

func (d *display) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}
