package feature

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
)

// tally is a sub-check over many calls: what held, what did not, and what could not be tried.
type tally struct {
	name, wanted string
	// claim follows "3 of 4", such as "writes were previewed".
	claim  string
	held   []string
	faults []sweepFault
	// gaps lists, under each cause, what was not exercised.
	gaps map[string][]string
}

type sweepFault struct {
	problem string
	call    sweptCall
}

func (t *tally) hold(c sweptCall) { t.held = append(t.held, c.String()) }

func (t *tally) fault(c sweptCall, format string, args ...any) {
	t.faults = append(t.faults, sweepFault{fmt.Sprintf(format, args...), c})
}

func (t *tally) gap(cause, name string) {
	if t.gaps == nil {
		t.gaps = map[string][]string{}
	}
	t.gaps[cause] = append(t.gaps[cause], name)
}

// missed counts a call that shows nothing either way.
func (t *tally) missed(c sweptCall) {
	cause := "did nothing with the arguments that could be derived"
	switch {
	case errors.Is(c.err, errOutOfBudget):
		cause = "not reached within the time budget"
	case errors.Is(c.err, drive.ErrSilent):
		cause = "did not answer in time"
	case c.err != nil:
		cause = "lost the server"
	case c.Failed && slices.ContainsFunc(c.Requests, notLogin):
		cause = "failed on the simulator's reply"
	case c.Failed && len(c.attempts) > 0:
		cause = "asked for another host"
	case c.Failed:
		cause = "failed with the arguments that could be derived"
	}
	t.gap(cause, c.String())
}

func (t tally) file() string { return strings.ReplaceAll(t.name, " ", "-") + ".json" }

func (t tally) check() Check {
	total, gaps := len(t.held)+len(t.faults), ""
	for _, cause := range slices.Sorted(maps.Keys(t.gaps)) {
		total += len(t.gaps[cause])
		gaps += fmt.Sprintf("; %d %s (%s)", len(t.gaps[cause]), cause, some(t.gaps[cause]))
	}
	count := fmt.Sprintf("%d of %d %s%s", len(t.held), total, t.claim, gaps)
	c := pass("%s", count)
	switch {
	case len(t.faults) > 1:
		c = fail(t.wanted, "%s, and %d more like it; %s", t.faults[0].problem, len(t.faults)-1, count)
	case len(t.faults) == 1:
		c = fail(t.wanted, "%s; %s", t.faults[0].problem, count)
	case total == 0:
		c = skip("there is nothing of the kind to try")
	case len(t.held) == 0:
		c = skip("nothing was exercised%s", gaps)
	}
	return c.as(t.name).in(t.file())
}

// skipPasses leaves the checks alone if one of them failed.
func skipPasses(why string, checks []Check) []Check {
	if slices.ContainsFunc(checks, func(c Check) bool { return c.Verdict == evidence.Fail }) {
		return checks
	}
	for i, c := range checks {
		if c.Verdict == evidence.Pass {
			checks[i] = skip("%s, though %s", why, c.Reason).as(c.Name).in(c.File)
		}
	}
	return checks
}

// sweptRecord is a call as the evidence of a sweep holds it.
type sweptRecord struct {
	Problem string `json:"problem,omitempty"`
	evidence.ToolCall
	// Preview is the answer to the same call without confirm.
	Preview    string   `json:"preview,omitempty"`
	OtherHosts []string `json:"other_hosts,omitempty"`
	NoAnswer   string   `json:"no_answer,omitempty"`
	Transcript string   `json:"transcript"`
}

func (c sweptCall) record(b *drive.Driver, problem string) sweptRecord {
	record := sweptRecord{Problem: problem, ToolCall: b.Record(c.Call), Preview: b.Head(c.rehearsal.Text, 1500), Transcript: c.transcript}
	for _, attempt := range c.attempts {
		record.OtherHosts = append(record.OtherHosts, attempt.Method+" "+b.Head(attempt.Target, 300))
	}
	if c.err != nil {
		record.NoAnswer = c.err.Error()
	}
	return record
}

// keepTallies writes each one's file, and returns their checks.
func keepTallies(b *drive.Driver, tallies []tally) []Check {
	var checks []Check
	for _, t := range tallies {
		faults := []sweptRecord{}
		for _, f := range t.faults {
			faults = append(faults, f.call.record(b, f.problem))
		}
		b.KeepJSON(t.file(), struct {
			Faults       []sweptRecord       `json:"faults"`
			NotExercised map[string][]string `json:"not_exercised,omitempty"`
			Held         []string            `json:"held,omitempty"`
		}{faults, t.gaps, t.held})
		checks = append(checks, t.check())
	}
	return checks
}
