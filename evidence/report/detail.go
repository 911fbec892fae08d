package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"msp-verify/evidence"
	"msp-verify/evidence/report/internal/timeline"
	"msp-verify/internal/features"
)

// detailBytes is shared among the cells of a page, so that its size does not grow with the fleet.
const (
	detailBytes = 8 << 20
	// A cell that did not hold gets this many shares of it, since that is the one that people open.
	failingShares = 5
)

// detail is what page.js shows of one cell.
type detail struct {
	Slug    string           `json:"slug"`
	Feature string           `json:"feature"`
	Verdict evidence.Verdict `json:"verdict"`
	Label   string           `json:"label"`
	// Causes have the findings, each with the events that show it.
	Causes []detailCause `json:"causes,omitempty"`
	// Facts are pairs of a label and its text.
	Facts  [][2]string   `json:"facts"`
	Checks []detailCheck `json:"checks"`
	Events []detailEvent `json:"events"`
	// Note says what is not shown.
	Note string `json:"note,omitempty"`
}

type detailCheck struct {
	Name    string `json:"name"`
	Verdict string `json:"verdict"`
	Label   string `json:"label"`
	Reason  string `json:"reason"`
}

type detailEvent struct {
	Time  string `json:"time,omitempty"`
	Kind  string `json:"kind"`
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
	File  string `json:"file"`
	// Cited is set when a check that did not hold points to the event's file.
	Cited bool `json:"cited,omitempty"`
}

func (c *cell) shares() int {
	if c.holds() {
		return 1
	}
	return failingShares
}

func (r *Report) details(columns []evidence.Feature) map[string]*detail {
	shares := 0
	for _, row := range r.rows {
		for _, c := range row.cells {
			shares += c.shares()
		}
	}
	details := map[string]*detail{}
	for _, row := range r.rows {
		for _, from := range row.sources {
			records, err := timeline.Open(from.details)
			for _, feature := range columns {
				c := row.cells[feature.ID]
				if c == nil || c.from != from {
					continue
				}
				budget := detailBytes * c.shares() / shares
				d := row.detail(feature.ID, budget)
				if err == nil {
					d.addExhibits(records, budget/2)
					d.addEvents(records, feature, c, budget-encodedSize(d))
				} else {
					d.Note = "The folder with this result's records is not in the evidence roots."
				}
				details[cellKey(row.slug, feature.ID)] = d
			}
			if err == nil {
				records.Close()
			}
		}
	}
	return details
}

// detail shortens the cell's texts until they fit the budget, or are as short as is still useful.
func (r *row) detail(id string, budget int) *detail {
	for limit := reasonLimit; ; limit /= 2 {
		if d := r.detailWithin(id, limit); encodedSize(d) <= budget || limit < nameLimit {
			return d
		}
	}
}

func (r *row) detailWithin(id string, limit int) *detail {
	c := r.cells[id]
	d := &detail{Slug: line(r.slug, nameLimit), Feature: line(id, nameLimit), Verdict: c.verdict(), Label: c.label(), Checks: []detailCheck{}, Events: []detailEvent{}}
	fact := func(label, text string) {
		if text != "" {
			d.Facts = append(d.Facts, [2]string{label, block(text, limit)})
		}
	}
	// A list gives up lines as the limit shrinks, and keeps each readable.
	list := func(label string, texts []string) {
		if len(texts) > 0 {
			texts = first(texts, max(1, limit/40))
			for i, text := range texts {
				texts[i] = line(text, min(remarkLimit, 2*limit))
			}
			d.Facts = append(d.Facts, [2]string{label, strings.Join(texts, "\n")})
		}
	}
	d.Causes = r.detailCauses(id, limit)
	// A feature's reason only joins those of its sub-checks, or of its findings.
	if len(c.Checks) == 0 && len(d.Causes) == 0 {
		fact("Seen", c.Reason)
	}
	list("Gaps", c.gapLines())
	fact("Not judged because of", c.Cause)
	fact("Claim", features.About(id).Claim)
	list("Gate", r.rulingLines(id))
	if c.passedOver != nil {
		fact("Passed over", c.standsAgainst())
	}
	fact("Problem", strings.Join(c.from.problems(), "\n"))
	fact("Repeat", c.Repeat)
	commit := c.from.Head
	if c.from.otherCommit {
		commit += ", another commit than the report's"
	}
	fact("Commit", commit)
	fact("Runtime", strings.TrimSpace(c.from.Runtime+" "+c.from.Host))
	// Folders are named from the evidence root, since the page is read on other machines.
	fact("Evidence", filepath.Join(r.slug, filepath.Base(c.from.RunDir)))
	if c.from.ReusedFrom != "" {
		fact("Reused from", filepath.Join(r.slug, filepath.Base(c.from.ReusedFrom)))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Checks)) {
		check := c.Checks[name]
		if check.Wanted != "" {
			check.Reason += "\nWanted: " + check.Wanted
		}
		d.Checks = append(d.Checks, detailCheck{line(name, nameLimit), line(string(check.Verdict), 5), line(check.Label(), 20), block(check.Reason, limit)})
	}
	return d
}

// cited lists the files that the cell's verdict rests on.
func (c *cell) cited() []string {
	var files []string
	for _, outcome := range append(slices.Collect(maps.Values(c.Checks)), c.Outcome) {
		if outcome.File != "" && (outcome.Verdict == evidence.Fail || outcome.Verdict == evidence.Error) {
			files = append(files, outcome.File)
		}
	}
	for _, finding := range c.Findings {
		if finding.File != "" {
			files = append(files, finding.File)
		}
	}
	if strings.HasPrefix(c.Reason, evidence.NotRun) {
		files = append(files, "build")
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// addEvents fits the timeline into budget bytes: first by shortening the bodies,
// then by leaving events out, those in cited files last.
func (d *detail) addEvents(records *timeline.Run, feature evidence.Feature, c *cell, budget int) {
	cited := c.cited()
	events, omitted := records.Events(feature, cited)
	bodyLimit := max(200, budget/max(1, len(events))-200)
	chosen := make([]*detailEvent, len(events))
	for _, wantCited := range []bool{true, false} {
		for i, e := range events {
			if slices.Contains(cited, e.File) != wantCited {
				continue
			}
			if budget > 0 {
				shown := eventOf(e, bodyLimit)
				shown.Cited = wantCited
				if budget -= encodedSize(shown) + 1; budget >= 0 {
					chosen[i] = &shown
					continue
				}
			}
			omitted++
		}
	}
	for _, shown := range chosen {
		if shown != nil {
			d.Events = append(d.Events, *shown)
		}
	}
	if omitted > 0 {
		d.Note = fmt.Sprintf("%d more in the run folder; a report with --slug shows more. ", omitted)
	}
	if c.from.FormatVersion == 0 {
		d.Note += "The Python harness gave commands no time, and tied only tool calls' requests to a feature; the rest are in " + evidence.VendorLog + "."
	}
}

func eventOf(e timeline.Event, bodyLimit int) detailEvent {
	shown := detailEvent{Kind: e.Kind, Title: line(e.Title, 200), Body: block(e.Body, bodyLimit), File: line(e.File, 200)}
	if !e.Time.IsZero() {
		shown.Time = e.Time.UTC().Format(time.TimeOnly + ".000")
	}
	return shown
}

func encodedSize(v any) int {
	text, _ := json.Marshal(v) // strings and slices of them always encode
	return len(text)
}
