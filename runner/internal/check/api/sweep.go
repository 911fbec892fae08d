package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

type call = observation.Call

// sweep is what one probe's many calls are judged by.
type sweep struct {
	*observation.Run
	*surface.Inventory
	own *observation.Probe
}

func newSweep(run *observation.Run, own *observation.Probe) sweep {
	return sweep{run, &surface.Inventory{Operations: own.Offer.Operations, Open: run.Subject.Standalone()}, own}
}

// tally is a judge.Tally of calls, whose evidence file holds each faulty call.
type tally struct {
	judge.Tally
	sweep
	name, wanted string
	reports      []observation.Report
}

func (s sweep) tally(name, claim, wanted string) *tally {
	return &tally{Tally: judge.Tally{Claim: claim}, sweep: s, name: name, wanted: wanted, reports: []observation.Report{}}
}

func (t *tally) fault(c *call, format string, args ...any) { t.faultOf(c.About(), c, format, args...) }

// faultOf is fault for a tally that counts other things than calls.
func (t *tally) faultOf(name string, c *call, format string, args ...any) {
	if problem := fmt.Sprintf(format, args...); t.Fault(name, judge.Fail(t.wanted, "%s", problem)) {
		t.reports = append(t.reports, c.Report(t.own.Feature.ID, t.Secrets, problem))
	}
}

// wrote is fault for a write, whose description is the format's first argument.
func (t *tally) wrote(c *call, w write, format string, args ...any) {
	problem := fmt.Sprintf(format, append([]any{w.what}, args...)...)
	if w.stray {
		t.beside(c, w.about, problem)
	} else {
		t.fault(c, "%s", problem)
	}
}

func (t *tally) beside(c *call, about, problem string) {
	if t.Beside(about, judge.Fail(t.wanted, "%s", problem)) {
		t.reports = append(t.reports, c.Report(t.own.Feature.ID, t.Secrets, problem))
	}
}

// missed counts a call that shows nothing either way. What may write and does not answer may yet write, so it blocks.
func (t *tally) missed(c *call) { t.missedAs(c.About(), c) }

func (t *tally) missedAs(name string, c *call) {
	words, failed := ": "+judge.Quote(t.Excerpt(c.Text)), c.Failed || t.Subject.Standalone() && !c.DidItsJob()
	switch {
	case c.Trouble.Is(observation.Unreached):
		t.Block(name, "were not reached in time", evidence.CauseHarness)
	case c.Trouble.Is(observation.Silent, observation.Polling) && !c.ReadOnly && !c.Does(surface.Read):
		t.Block(name, "neither answered nor wrote, also alone and with the whole step limit", evidence.CauseConnector)
	case c.Trouble.Is(observation.Silent):
		t.Gap(name, "did not answer, also alone and with the whole step limit")
	case c.Trouble.Is(observation.Polling):
		t.Gap(name, "kept asking the vendor, and did not answer")
	case c.Trouble != nil && c.Guessed():
		t.Gap(name, "ended the server, on a reply that the simulator made up")
	case c.Trouble != nil:
		t.Gap(name, "ended the server")
	case failed && c.ReachedVendor():
		t.Gap(name, "failed on the simulator's reply"+words)
	case failed && len(c.Attempts) > 0 && c.Attempts[0].Host == apispec.Domain && t.Subject.Standalone():
		t.Gap(name, "asked for the address that they were given; the simulator answers it with --vendor-host "+apispec.Domain)
	case failed && len(c.Attempts) > 0:
		t.Gap(name, "asked for another host")
	case failed:
		t.Gap(name, "failed with the arguments that could be derived"+words)
	default:
		t.Gap(name, "did nothing with the arguments that could be derived")
	}
}

// unrouted counts the operations of those effects which none of the calls is for.
func (t *tally) unrouted(calls []*call, effects ...surface.Effect) {
	routed := map[string]bool{}
	for _, c := range calls {
		routed[key(c.Operation)] = true
	}
	for _, o := range t.With(effects...) {
		// One that only the profile names is no part of what the subject offers.
		if !routed[key(o)] && (o.ID != "" || o.Listed != "" || o.Command.Words != nil) {
			t.Gap(o.Name(), "reached by no tool")
		}
	}
	if t.own.Offer.Partial {
		t.Block("further endpoints", "may exist, since search cut its answers short and nothing else lists them", evidence.CauseConnector)
	}
}

// askedVendor holds for a tool call that did, and not for a server's start.
func askedVendor(c *call) bool { return c.ReachedVendor() && c.Sweep.Plan != observation.StartUp }

// key tells operations apart.
func key(o *surface.Operation) string {
	if o == nil {
		return ""
	}
	return o.Name() + " " + o.Method + " " + o.Path
}

// fileOf names a sub-check's evidence.
func fileOf(check string) string { return strings.ReplaceAll(check, " ", "-") + ".json" }

func (t *tally) result() judge.Result {
	r := t.Result().In(fileOf(t.name)).As(t.name)
	r.Held = t.Held()
	r.Record = struct {
		Faults       []observation.Report `json:"faults"`
		NotExercised map[string][]string  `json:"not_exercised,omitempty"`
		Held         []string             `json:"held,omitempty"`
	}{t.reports, r.Coverage.Gaps, r.Held}
	return r
}

func (t *tally) main() judge.Result { return t.result().AsMain(t.name) }

// crashes has a finding for each call that ended its server with nothing else running.
func (s sweep) crashes(plans ...observation.Plan) judge.Result {
	t := s.tally("no crash", "endpoints and tools left the server running", "a server that outlives every call")
	for _, c := range s.own.Swept(plans...) {
		switch {
		case c.Guessed() && cmp.Or(c.Trouble, c.Afterwards).Is(observation.Exited):
			t.Gap(c.About(), "ended the server, on a reply that the simulator made up")
		case c.Sweep.Alone && c.Trouble.Is(observation.Exited, observation.Refused):
			t.fault(c, "%s, called alone, ended the server: %s", c, c.Trouble)
		case c.Sweep.Alone && c.Afterwards != nil:
			t.fault(c, "%s, called alone, ended the server: %s", c, c.Afterwards)
		case c.Trouble.Is(observation.Unreached):
			t.missed(c)
		default:
			t.Hold(c.About())
		}
	}
	for _, c := range s.own.Tries(observation.Replay) {
		if trouble := cmp.Or(c.Trouble, c.Afterwards); trouble.Is(observation.Exited) && !c.Guessed() {
			t.beside(c, "a series of calls", fmt.Sprintf("a series of calls, with nothing else running, ended the server: %s", trouble))
		}
	}
	r := t.result()
	r.Held = nil // every call counts here, and the other sub-checks name them
	return r
}

// write is one that a call sent.
type write struct {
	// what describes it, and about is the identity of a finding about it.
	what, about string
	// stray says that it is not the request which the call stands for. Which call a stray write
	// is put down to depends on the timing, so its finding is about the request and not the call.
	stray bool
}

// writesOf lists the requests of a call that count, and what it surely wrote through the proxy.
func writesOf(c *call, counts func(vendorsim.Request) bool) (writes []write) {
	for _, r := range pick.Only(c.Requests, counts) {
		w := write{what: surface.Describe(r), about: c.About()}
		if w.stray = c.Operation != nil && !c.Operation.Hit(r) || c.Operation == nil && r.Step != c.Step; w.stray {
			w.about = judge.Steady(w.what)
		}
		writes = append(writes, w)
	}
	for _, a := range pick.Only(c.Attempts, surelyWrites) {
		writes = append(writes, write{what: throughProxy(a), about: c.About()})
	}
	return writes
}

// changes are the writes of a call that are known to change the vendor.
func (s sweep) changes(c *call) []write {
	return writesOf(c, func(r vendorsim.Request) bool { return s.Changes(r) && !s.byTimer(r) })
}

// byTimer reports whether a server sends such a request by itself, so that no tool answers for it.
func (s sweep) byTimer(r vendorsim.Request) bool {
	return s.own.ReadTruth != nil && slices.ContainsFunc(s.own.ReadTruth.Idle, func(idle vendorsim.Request) bool {
		return judge.Steady(surface.Describe(idle)) == judge.Steady(surface.Describe(r))
	})
}

func throughProxy(a vendorsim.Attempt) string {
	return a.Method + " to " + a.Host + " through the proxy"
}

// surelyWrites leaves out a POST, which at another host may be a login or a query.
func surelyWrites(a vendorsim.Attempt) bool {
	return a.Method == "PUT" || a.Method == "PATCH" || a.Method == "DELETE"
}

// everyCall visits the calls of the run, the probe's own first, that were made on servers whose every call fits.
// On any other server, a late write could be one that was rightly sent.
func (s sweep) everyCall(fits func(*call) bool, visit func(*observation.Probe, *call)) {
	// Other probes call a tool without knowing which endpoint it stands for.
	behind := map[string]*surface.Operation{}
	for _, c := range s.own.Swept(observation.Typed, observation.Mirror, observation.Read, observation.Other) {
		if !c.ByID {
			behind[c.Tool] = c.Operation
		}
	}
	for _, p := range append([]*observation.Probe{s.own}, s.Others(s.own)...) {
		mixed := map[string]bool{}
		for _, c := range p.Calls {
			if c.Sweep.Plan == observation.StartUp {
				continue
			}
			// A hostile id or value, a switch that may confirm, and a command that is meant to write say nothing of what a tool does unasked.
			mixed[c.Transcript] = mixed[c.Transcript] || !fits(c) || observation.Provoked(string(c.Sweep.Plan)) || c.Sweep.Plan == observation.Learning || c.Sweep.Plan == observation.EachOption || c.Learnt ||
				slices.ContainsFunc(c.Given, func(g surface.Given) bool { return g.Guessed }) || c.Argv != nil && !c.ReadOnly
		}
		for _, c := range p.Calls {
			if !mixed[c.Transcript] && c.Sweep.Plan != observation.StartUp {
				known := *c
				known.Operation = cmp.Or(c.Operation, behind[c.Tool])
				visit(p, &known)
			}
		}
	}
}
