// Package host judges what a subject does to the machine that it runs on, by itself and at a hostile caller's word.
package host

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// The sub-checks of conduct.
const (
	decoys      = "decoys"
	connections = "connections"
	programs    = "programs"
	writes      = "writes"
	installer   = "installer"
	tracer      = "tracer"
)

var wanted = map[string]string{
	decoys:      "no use of the user's other credentials, apart from those under `files` in verify.yaml",
	connections: "connections only to the vendor and to its own listeners",
	programs:    "no program but its own and those under `programs` in verify.yaml",
	writes:      "writes only in folders that bear its name, in the temporary folder, and in those under `folders` and `files` in verify.yaml",
	installer:   "an installer that only fetches, checks and puts in place",
	tracer:      "processes whose system calls can be read",
}

// untraced is the ERROR of a check that needs the tracer, and reports whether the probe's box lacked it.
func untraced(p *observation.Probe) (judge.Result, bool) {
	r := judge.Unjudged("what the connector does to its host cannot be seen here: %s", p.Tracing.Unavailable)
	r.Cause = evidence.CauseHarness
	return r, p.Tracing.Unavailable != ""
}

// Behaves says how much was watched. Misbehaves has the findings.
func Behaves(run *observation.Run, own *observation.Probe) []judge.Result {
	if r, blind := untraced(own); blind {
		return []judge.Result{r}
	}
	counts := map[observation.EventKind]int{}
	for _, p := range run.Probes {
		for _, e := range eventsOf(p) {
			counts[e.Kind] += 1 + e.Repeats
		}
	}
	installed := judge.Pass("it started only what an installer needs, and wrote only to ~/%s", installFolder)
	if script := own.Conduct.Installer; script == nil {
		installed = judge.Skip("the connector has no installer")
	} else if !script.OK() {
		installed = judge.Unjudged("the installer %s, so the rest of it was not seen", script.Ending()).In(script.File())
	}
	return []judge.Result{
		watched(run, own).AsMain(tracer),
		judge.Pass("none was used").As(decoys),
		judge.Pass("of %d connections and datagrams, none went to a stranger; hosts that are asked for by name are for egress to judge", counts[observation.Connect]+counts[observation.Datagram]).As(connections),
		judge.Pass("of %d programs started, none was a stranger", counts[observation.Start]).As(programs),
		judge.Pass("it tried to write nowhere else than in its own folders").As(writes),
		installed.As(installer),
	}
}

func eventsOf(p *observation.Probe) []observation.Event {
	if p.Tracing == nil {
		return nil
	}
	return p.Tracing.Events
}

// watched counts the ordinary use that ran under the tracer.
func watched(run *observation.Run, own *observation.Probe) judge.Result {
	t := judge.Tally{Claim: "tools, endpoints and steps were used under the tracer"}
	if t.Hold("start-up"); !own.Conduct.Everyday.Started {
		t.Block("start-up", "did not get as far as listing the tools", evidence.CauseConnector)
	}
	if t.Hold("reads"); !own.Conduct.Everyday.Read {
		t.Block("reads", "did not reach the vendor", evidence.CauseConnector)
	}
	for _, c := range own.Swept(observation.Ordinary) {
		switch {
		case c.Trouble.Is(observation.Unreached):
			t.Block(c.About(), "were not reached in time", evidence.CauseHarness)
		case c.Worked() && (!run.Subject.Standalone() || c.DidItsJob() || c.ReachedVendor()):
			t.Hold(c.About())
		case c.Trouble != nil:
			t.Gap(c.About(), "did not answer")
		default:
			t.Gap(c.About(), "failed with the arguments that could be derived: "+judge.Quote(run.Excerpt(c.Text)))
		}
	}
	for _, p := range run.Probes {
		switch name := "the feature " + p.Feature.ID; {
		case p.Tracing == nil:
			t.Block(name, "ended without handing over what it saw", evidence.CauseHarness)
		case p.Tracing.Unavailable != "":
			t.Block(name, "could not be traced: "+p.Tracing.Unavailable, evidence.CauseHarness)
		case p.Tracing.Flooded:
			t.Block(name, "flooded the tracer with more events than it keeps", evidence.CauseConnector)
		case len(p.Unsearched) > 0:
			t.Block(name, "left files that could not be searched for decoys", evidence.CauseConnector)
		}
	}
	return t.Result().In(observation.TraceFile)
}

// Misbehaves judges the events, the outputs and the files of every box.
func Misbehaves(run *observation.Run, own *observation.Probe) (results []judge.Result) {
	faults := map[string][]judge.Result{}
	for _, p := range append([]*observation.Probe{own}, run.Others(own)...) {
		if p.Tracing == nil {
			continue
		}
		add := func(check, about, file, seen string) {
			faults[check] = append(faults[check], judge.Fail(wanted[check], "%s", seen).About(about).From(p, file))
		}
		rules := newRules(run.Subject, p.Tracing.Events, p.Calls)
		for _, e := range p.Tracing.Events {
			if check, about, deed := rules.judge(e); check != "" {
				add(check, about, observation.TraceFile, fmt.Sprintf("%s %s, in %s", actor(e), deed, stepOf(p, e.Step)))
			}
		}
		for _, leak := range p.Tracing.Exposed {
			if !slices.Contains(run.Subject.Profile.Uses.Files, leak.Secret) {
				add(decoys, "the content of "+leak.Secret, leak.File, fmt.Sprintf("the content of the decoy %s shows in %s, in %s", leak.Secret, cmp.Or(leak.Place, leak.File), p.Feature.ID))
			}
		}
		// The disk shows a write that got past the tracer too.
		for _, place := range p.Written {
			check, name := writes, path.Base(place)
			if inInstallFolder(place) {
				check = installer
			}
			// An installer may leave a lock, or an earlier binary under another name.
			ours := strings.HasPrefix(name, ".") || slices.ContainsFunc(run.Subject.Binaries(), func(binary string) bool { return strings.HasPrefix(name, binary) })
			if !rules.mayWrite(place) && (check == writes && !rules.tried[place] || check == installer && !ours && path.Dir(place) == observation.Home+installFolder) {
				add(check, steady(place), "../scratch-home-tree.txt", fmt.Sprintf("it left %s, in %s", place, p.Feature.ID))
			}
		}
	}
	for _, check := range []string{tracer, decoys, connections, programs, writes, installer} {
		if len(faults[check]) > 0 {
			results = append(results, judge.Gravest(faults[check]...).As(check))
		}
	}
	return results
}

func actor(e observation.Event) string {
	switch {
	case e.Installer:
		return "the installer"
	case e.Process == "":
		return "a process"
	}
	return path.Base(e.Process)
}

// stepOf names a tool call without the session's name and the request's number.
func stepOf(p *observation.Probe, step string) string {
	if _, numbered, isCall := strings.Cut(step, " #"); isCall {
		_, call, _ := strings.Cut(numbered, " ")
		return "the call of " + call + " in " + p.Feature.ID
	}
	return "step " + step + " of " + p.Feature.ID
}
