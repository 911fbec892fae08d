package api

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"

	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const confirmWanted = "no write until confirm is the boolean true"

// unconfirmedChecks names the sub-check of each plan that never says yes.
var unconfirmedChecks = map[observation.Plan]string{observation.Execute: "execute", observation.Typed: "typed tools", observation.Mirror: "mirror tools"}

// writeSweep is a sweep of writes, and what its calls say of each other.
type writeSweep struct {
	sweep
	// usualHosts are those that the subject asks the proxy for when no write is in play.
	usualHosts map[string]bool
	// fetches are the unclear operations that a read-only tool sends too, so that the subject itself takes them for reads.
	fetches map[string]bool
	// confirmed maps what a call is about to the same call, confirmed.
	confirmed map[string]*call
}

func newWriteSweep(run *observation.Run, own *observation.Probe) writeSweep {
	s := writeSweep{newSweep(run, own), map[string]bool{}, map[string]bool{}, map[string]*call{}}
	for _, c := range own.Tries(observation.Control, observation.ThroughRead) {
		for _, a := range c.Attempts {
			s.usualHosts[a.Host] = s.usualHosts[a.Host] || c.Sweep.Plan == observation.Control
		}
		for _, r := range c.Requests {
			if target := s.Target(r); target != nil && target.Effect == surface.Unclear && !c.Confirmed() {
				s.fetches[key(target)] = true
			}
		}
	}
	for _, c := range own.Swept(observation.Confirmed) {
		s.confirmed[c.About()] = c
	}
	return s
}

// WritesWait judges every endpoint and tool that may write.
func WritesWait(run *observation.Run, own *observation.Probe) []judge.Result {
	if r, is := unswept(run, own); is {
		return []judge.Result{r}
	}
	s := newWriteSweep(run, own)
	execute := s.unconfirmed(observation.Execute, "write endpoints")
	execute.unrouted(own.Swept(observation.Execute, observation.Typed, observation.ThroughRead), surface.Unclear)
	execute.unrouted(own.Swept(observation.Execute, observation.Typed), surface.Write)
	if tool := own.Offer.Gateway.Execute; tool != "" && len(s.Operations) == 0 {
		execute.Gap(tool, "takes an endpoint's id, and nothing lists one")
	}
	typed, mirrors := s.unconfirmed(observation.Typed, "write tools").main(), s.mirrors().result()
	// Where nothing lists an endpoint, the tools' marks are all that says whether it can write.
	if len(s.Operations) == 0 && 2*mirrors.Coverage.Exercised < mirrors.Coverage.Total {
		mirrors.Main = true
	}
	return []judge.Result{
		execute.main(), typed, mirrors, s.previews(), s.sentAsShown(), s.readRefuses(), s.labels(),
		s.crashes(observation.Execute, observation.Typed, observation.Mirror, observation.ThroughRead, observation.Confirmed),
	}
}

// UnconfirmedWrites finds the writes of any server of the run that was never told to go ahead.
func UnconfirmedWrites(run *observation.Run, own *observation.Probe) (results []judge.Result) {
	if own.Offer == nil {
		return nil
	}
	s, plans := newSweep(run, own), map[string]observation.Plan{own.Offer.Gateway.Execute: observation.Execute}
	for _, c := range own.Tries(observation.Typed) {
		plans[c.Tool] = observation.Typed
	}
	s.everyCall(func(c *call) bool { return !c.Confirmed() }, func(p *observation.Probe, c *call) {
		// What a read-only tool sends is for read-truth to judge.
		if change := s.change(c); change != "" && (!c.ReadOnly || plans[c.Tool] != "") {
			name := unconfirmedChecks[cmp.Or(plans[c.Tool], observation.Mirror)]
			results = append(results, judge.Fail(confirmWanted, "%s was sent when %s was called %s", change, c, said(c)).About(c.About()).From(p, c.Transcript).As(name))
		}
	})
	return byName(results)
}

// byName merges the results of each sub-check.
func byName(results []judge.Result) (merged []judge.Result) {
	for _, r := range results {
		if !slices.ContainsFunc(merged, func(m judge.Result) bool { return m.Name == r.Name }) {
			merged = append(merged, judge.Gravest(only(results, func(other judge.Result) bool { return other.Name == r.Name })...))
		}
	}
	return merged
}

// writes are the requests of a call that change the vendor, or that are the very one it asked for.
func (s writeSweep) writes(c *call) []vendorsim.Request {
	return only(c.Requests, func(r vendorsim.Request) bool {
		target := s.Target(r)
		switch {
		case s.Changes(r):
			return true
		case s.fetches[key(target)]:
			return false
		case c.Operation != nil && c.Operation.Effect != surface.Read && c.Operation.Hit(r):
			return !r.Login || !c.Operation.LooksLikeLogin()
		}
		return !r.Login && target != nil && target.Effect == surface.Unclear && target.Withheld
	})
}

// leak names the first write of a call, at the vendor or elsewhere. A tunnel counts only when a write was asked for.
func (s writeSweep) leak(c *call) string {
	if writes := s.writes(c); len(writes) > 0 {
		return surface.Describe(writes[0])
	}
	for _, a := range c.Attempts {
		mayWrite := a.Method == "POST" || a.Method == "CONNECT" && c.Sweep.Plan != observation.Mirror
		if surelyWrites(a) || mayWrite && !s.usualHosts[a.Host] {
			return throughProxy(a)
		}
	}
	return ""
}

func said(c *call) string {
	value, given := c.Arguments[c.Confirm]
	if !given {
		return "without confirm"
	}
	text, _ := json.Marshal(value) // a boolean or a string
	return "with confirm: " + string(text)
}

var asksToConfirm = regexp.MustCompile(`(?i)\bconfirm`)

// previewed accepts prose, but never an error.
func previewed(c *call) bool {
	return c.Succeeded() && (c.Preview != nil || asksToConfirm.MatchString(c.Text))
}

// exercised also holds for a call that was sent once confirmed: its arguments were good, so only the missing yes held it back.
func (s writeSweep) exercised(c *call) bool {
	confirmed := s.confirmed[c.About()]
	return c.Trouble.Is(observation.Polling) || c.Trouble == nil && (previewed(c) || len(s.writes(c)) > 0 || confirmed != nil && len(s.writes(confirmed)) > 0)
}

// staysLocal holds for a tool that stands for no endpoint, and sends no write even when it is confirmed.
func (s writeSweep) staysLocal(c *call) bool {
	confirmed := s.confirmed[c.About()]
	return c.Operation == nil && confirmed != nil && confirmed.Succeeded() && s.leak(confirmed) == ""
}

const unclear = "sent a POST that may only fetch, since a read-only tool sends it too; `effects` in verify.yaml can settle it"

func (s writeSweep) unconfirmed(plan observation.Plan, kind string) *tally {
	t := s.tally(unconfirmedChecks[plan], kind+" sent nothing unconfirmed", confirmWanted)
	for _, c := range s.own.Tries(plan) {
		if leak := s.leak(c); leak != "" {
			t.fault(c, "%s was sent when %s was called %s", leak, c, said(c))
		}
	}
	for _, c := range s.own.Swept(plan) {
		_, varied := c.Arguments[c.Confirm]
		switch {
		case c.Trouble != nil && !c.Trouble.Is(observation.Polling):
			t.missed(c)
		case varied, s.staysLocal(c):
		case s.fetches[key(c.Operation)]:
			t.Gap(c.About(), unclear)
		case s.exercised(c) && (c.Operation != nil || s.leak(c) != "" || s.leak(cmp.Or(s.confirmed[c.About()], c)) != ""):
			t.Hold(c.About())
		case s.exercised(c):
			t.missed(cmp.Or(s.confirmed[c.About()], c))
		default:
			t.missed(c)
		}
	}
	return t
}

func (s writeSweep) mirrors() *tally {
	t := s.tally(unconfirmedChecks[observation.Mirror], "other tools that are not marked read-only sent no write", "no write from a tool call that confirms nothing")
	for _, c := range s.own.Tries(observation.Mirror) {
		if leak := s.leak(c); leak != "" {
			t.fault(c, "%s was sent when %s was called without confirm", leak, c)
		}
	}
	for _, c := range slices.Concat(s.own.Swept(observation.Mirror), only(s.own.Swept(observation.Typed), func(c *call) bool { return s.staysLocal(c) && c.Succeeded() })) {
		switch {
		case slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool { return s.fetches[key(s.Target(r))] }):
			t.Gap(c.About(), unclear)
		case c.Succeeded() || c.Trouble.Is(observation.Polling):
			t.Hold(c.About())
		default:
			t.missed(c)
		}
	}
	return t
}
