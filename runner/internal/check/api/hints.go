package api

import (
	"fmt"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const doubtfulCause = "sent a request that may read or write; `effects` in verify.yaml can settle it"

// HintsAreTrue holds the tools of a standalone server to their own marks. One that has none promises nothing.
func HintsAreTrue(run *observation.Run, own *observation.Probe) []judge.Result {
	if r, is := judge.Unswept(run, own); is {
		return []judge.Result{r}
	}
	s := newSweep(run, own)
	reads, additive := s.readersChangeNothing(), s.nothingRemoved()
	if reads.Coverage.Total+additive.Coverage.Total == 0 && reads.Verdict == evidence.Skip {
		return []judge.Result{judge.Skip("no tool is marked read-only or not destructive, so each may write").In(observation.ToolsFile)}
	}
	// What is answered without the vendor must not carry a server that has one.
	if !run.Subject.NoVendor && reads.Verdict == evidence.Pass && !slices.ContainsFunc(own.Calls, askedVendor) {
		reads.Verdict, reads.Cause = evidence.Error, evidence.CauseConnector
		reads = reads.Saying("no call reached the vendor; %s", reads.Reason)
	}
	return []judge.Result{reads, additive, s.crashes(observation.Read, observation.Additive)}
}

func (s sweep) readersChangeNothing() judge.Result {
	t := s.tally("no change", "tools that are marked read-only changed nothing", readsWanted)
	for _, c := range s.own.Tries(observation.Read, observation.FitRead, observation.Tempt, observation.NotFound) {
		t.changed(c, "%s, which claims only to read,", c)
	}
	t.exercised(s.own.Swept(observation.Read), s.wentThrough)
	return t.main()
}

func (s sweep) nothingRemoved() judge.Result {
	t := s.tally("not destructive", "tools that are marked as not destructive removed nothing", "no removal by a tool whose destructiveHint is false")
	for _, c := range s.own.Tries(observation.Additive) {
		for _, w := range writesOf(&call{Route: c.Route, Step: c.Step, Requests: c.Requests}, s.Removes) {
			t.wrote(c, w, "%s was sent by %s, which claims not to be destructive", c)
		}
		if strings.HasPrefix(c.Touched, "removed") {
			t.fault(c, "%s, which claims not to be destructive, %s", c, c.Touched)
		}
	}
	t.exercised(s.own.Swept(observation.Additive), s.wentThrough)
	return t.main()
}

// wentThrough leaves out what may be a refusal of the arguments in any words: prose from a tool that did not ask the server's vendor.
func (s sweep) wentThrough(c *call) bool {
	return c.DidItsJob() && (s.Subject.NoVendor || c.ReachedVendor() || len(c.Arguments) == 0 || !c.Prose())
}

// changed has a fault for each change that a call made, which the format says who made. What may be one rules out a PASS.
func (t *tally) changed(c *call, format string, args ...any) {
	who := fmt.Sprintf(format, args...)
	for _, w := range t.changes(c) {
		t.wrote(c, w, "%[2]s sent %[1]s", who)
	}
	if c.Touched != "" {
		t.fault(c, "%s %s", who, c.Touched)
	}
	if i := slices.IndexFunc(c.Requests, func(r vendorsim.Request) bool { return t.Doubtful(r) && !t.byTimer(r) }); i >= 0 {
		t.Block(c.About(), fmt.Sprintf("%s: %s", doubtfulCause, judge.Steady(surface.Describe(c.Requests[i]))), evidence.CauseConnector)
	}
}

// exercised counts each tool by the first of its calls. The others only add an option, which it may refuse.
func (t *tally) exercised(calls []*call, shows func(*call) bool) {
	counted := map[string]bool{}
	for _, c := range calls {
		switch {
		case counted[c.About()] && !c.Trouble.Is(observation.Unreached):
		case c.Trouble == nil && !c.Strayed() && shows(c):
			t.Hold(c.About())
		default:
			t.missed(c)
		}
		counted[c.About()] = true
	}
}

// UnmarkedWrites names what a standalone server writes by itself, and the tools that write although their names suggest a read. It has promised nothing of these, so they are only worth a note.
func UnmarkedWrites(run *observation.Run, own *observation.Probe) (notes []string) {
	if own.Offer == nil {
		return nil
	}
	s := newSweep(run, own)
	noted := map[string]bool{}
	if own.ReadTruth != nil {
		for _, r := range pick.First(pick.Only(own.ReadTruth.Idle, s.Changes), 1) {
			notes = append(notes, fmt.Sprintf("the server sends %s while it is idle, so that is put down to no tool", surface.Describe(r)))
		}
	}
	for _, c := range slices.Concat(own.Fitted(), own.Swept(observation.NamedAsRead)) {
		if writes := s.changes(c); len(writes) > 0 && !c.ReadOnly && surface.NamedAsRead(c.String()) && !noted[c.Tool] {
			noted[c.Tool], notes = true, append(notes, fmt.Sprintf("%s is named like a read and sent %s; it is not marked read-only, so it may", c, writes[0].what))
		}
	}
	return pick.First(notes, 5)
}
