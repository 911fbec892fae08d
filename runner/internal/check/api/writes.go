package api

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"

	"msp-verify/internal/pick"
	"msp-verify/internal/standing"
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
	if r, is := judge.Unswept(run, own); is {
		return []judge.Result{r}
	}
	s := newWriteSweep(run, own)
	execute := s.unconfirmed(observation.Execute, "write endpoints")
	fetching := pick.Only(own.Swept(observation.ThroughRead), func(c *call) bool { return s.fetches[key(c.Operation)] })
	execute.unrouted(append(own.Swept(observation.Execute, observation.Typed), fetching...), surface.Write, surface.Unclear)
	if tool := own.Offer.Gateway.Execute; tool != "" && len(s.Operations) == 0 {
		execute.Gap(tool, "takes an endpoint's id, and nothing lists one")
	}
	endpoints, typed, mirrors := execute.main(), s.unconfirmed(observation.Typed, "write tools").main(), s.mirrors().result()
	known, exercised := endpoints.Coverage.Total+typed.Coverage.Total, endpoints.Coverage.Exercised+typed.Coverage.Exercised
	// The other tools may write too, so they count against the claim. They never carry it: alone, or beside too few writes.
	mirrors.Main = standing.Thin(mirrors.Coverage) || known > 0 && 2*exercised >= known
	return []judge.Result{
		endpoints, typed, mirrors, s.previews(), s.sentAsShown(), s.readRefuses(), s.labels(),
		s.crashes(observation.Execute, observation.Typed, observation.Mirror, observation.ThroughRead, observation.Confirmed, observation.AfterYes),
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
		if c.ReadOnly && plans[c.Tool] == "" {
			return
		}
		for _, w := range s.changes(c) {
			name := unconfirmedChecks[cmp.Or(plans[c.Tool], observation.Mirror)]
			results = append(results, judge.Fail(confirmWanted, "%s was sent when %s was called %s", w.what, c, said(c)).About(w.about).From(p, c.Transcript).As(name))
		}
	})
	return byName(results)
}

// byName merges the results of each sub-check.
func byName(results []judge.Result) (merged []judge.Result) {
	for _, r := range results {
		if !slices.ContainsFunc(merged, func(m judge.Result) bool { return m.Name == r.Name }) {
			merged = append(merged, judge.Gravest(pick.Only(results, func(other judge.Result) bool { return other.Name == r.Name })...))
		}
	}
	return merged
}

// writing holds for a request of a call that changes the vendor, or that is the very one it asked for.
func (s writeSweep) writing(c *call, r vendorsim.Request) bool {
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
}

func (s writeSweep) writes(c *call) []vendorsim.Request {
	return pick.Only(c.Requests, func(r vendorsim.Request) bool { return s.writing(c, r) })
}

// leaks are the writes of a call, at the vendor or elsewhere. A tunnel counts only when a write was asked for.
func (s writeSweep) leaks(c *call) []write {
	writes := writesOf(c, func(r vendorsim.Request) bool { return s.writing(c, r) })
	for _, a := range c.Attempts {
		if mayWrite := a.Method == "POST" || a.Method == "CONNECT" && c.Sweep.Plan != observation.Mirror; mayWrite && !s.usualHosts[a.Host] {
			writes = append(writes, write{what: throughProxy(a), about: c.About()})
		}
	}
	return writes
}

// sentItself reports whether a call sent the write that it stands for.
func (s writeSweep) sentItself(c *call) bool {
	return slices.ContainsFunc(s.leaks(c), func(w write) bool { return !w.stray })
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
	return c.Trouble == nil && (previewed(c) || s.sentItself(c) || confirmed != nil && len(s.writes(confirmed)) > 0)
}

// staysLocal holds for a tool that stands for no endpoint, and sends no write even when it is confirmed.
func (s writeSweep) staysLocal(c *call) bool {
	confirmed := s.confirmed[c.About()]
	return c.Operation == nil && confirmed != nil && confirmed.Succeeded() && len(s.leaks(confirmed)) == 0
}
