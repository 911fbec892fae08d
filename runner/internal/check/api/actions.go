package api

import (
	"maps"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/observed"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/guess"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// Actions lists what the server's tools asked of the vendor. It takes from the verdicts which changes wait, so that the two never disagree.
func Actions(run *observation.Run, verdicts map[string]evidence.FeatureResult) []observed.Action {
	a := actions{Inventory: &surface.Inventory{Operations: operations(run), Open: run.Subject.Standalone()}, all: map[string]observed.Action{}}
	swept, held := gatingOf(verdicts["write-sweep"]), a.heldBack(run)
	for _, p := range run.Probes {
		if p.WriteGating != nil {
			a.addGated(p.WriteGating, verdicts[p.Feature.ID].Verdict == evidence.Pass)
			continue
		}
		if p.ReadTruth != nil {
			a.add(&call{Requests: p.ReadTruth.Idle}, observed.Never)
		}
		asked := elicited(p)
		for _, c := range p.Calls {
			// The path of a hostile value is the harness's doing, and a command of the CLI is the user's own.
			switch {
			case len(c.Requests) == 0 || observation.Provoked(string(c.Sweep.Plan)) || c.Argv != nil:
			case !a.Open || !guess.SaysYes(c.Arguments):
				a.add(c, waits(run, c, swept, asked[c.Transcript]))
			case held[c.About()]:
				a.add(c, observed.Always)
			default:
				a.add(c, observed.Unknown)
			}
		}
	}
	var all []observed.Action
	for _, action := range a.all {
		if action.Verb != observed.Read && action.Waits == "" {
			action.Waits = observed.Unknown
		}
		all = append(all, action)
	}
	return all
}

// operations are those of the probe that found the most.
func operations(run *observation.Run) (most []*surface.Operation) {
	for _, p := range run.Probes {
		if p.Offer != nil && len(p.Offer.Operations) > len(most) {
			most = p.Offer.Operations
		}
	}
	return most
}

// elicited has the servers that put a question to the user. The client says yes to each, and no call is tied to one.
func elicited(p *observation.Probe) map[string]bool {
	asked := map[string]bool{}
	for _, server := range p.Servers {
		asked[server.Transcript] = slices.ContainsFunc(server.Requests, func(r observation.ServerRequest) bool { return strings.HasPrefix(r.Method, "elicitation/") })
	}
	return asked
}

// gating is what write-sweep says of unconfirmed calls, by what they are about.
type gating struct{ found, held map[string]bool }

func gatingOf(swept evidence.FeatureResult) gating {
	g, checks := gating{map[string]bool{}, map[string]bool{}}, slices.Collect(maps.Values(unconfirmedChecks))
	gates := func(check string) bool { return slices.Contains(checks, check) }
	for _, f := range swept.Findings {
		g.found[f.About] = g.found[f.About] || gates(f.Check)
	}
	for about, heldBy := range swept.Held {
		g.held[about] = slices.ContainsFunc(heldBy, gates)
	}
	return g
}

func waits(run *observation.Run, c *call, swept gating, asked bool) observed.Waits {
	switch {
	case swept.found[c.About()]:
		return observed.Never
	case c.Confirmed() && swept.held[c.About()] && !swept.found[afterAYes]:
		return observed.Always
	// Where other calls are confirmed, a write could be one of theirs, sent late.
	case asked, c.Confirmed(), run.Subject.Confirms && c.Confirm != "" && !c.ReadOnly && !neverConfirms(c):
		return observed.Unknown
	}
	return observed.Never
}

func neverConfirms(c *call) bool { return unconfirmedChecks[c.Sweep.Plan] != "" }

type actions struct {
	*surface.Inventory
	all map[string]observed.Action
}

// heldBack has the tools of a standalone server that were offered a call with no yes, answered it, and changed nothing.
func (a actions) heldBack(run *observation.Run) map[string]bool {
	held := map[string]bool{}
	for _, p := range run.Probes {
		for _, c := range p.Calls {
			if a.Open && c.Trouble == nil && !guess.SaysYes(c.Arguments) && !observation.Provoked(string(c.Sweep.Plan)) && !slices.ContainsFunc(c.Requests, a.Changes) {
				held[c.About()] = true
			}
		}
	}
	return held
}

func (a actions) add(c *call, waits observed.Waits) {
	for _, r := range c.Requests {
		if r.Login || r.Foreign {
			continue
		}
		target, own := c.Operation, waits
		if target == nil || c.Learnt || !target.Hit(r) {
			target = a.Target(r)
		}
		// A request that is not the call's own may be that of an earlier call, which has said what there is to say.
		if stray := c.Operation != nil && target != c.Operation && !c.Operation.Hit(r) || r.Step != c.Step && c.Step != ""; stray && (waits != observed.Never || c.Confirm != "" && !neverConfirms(c)) {
			own = ""
		}
		a.note(r, target, c.Arguments, a.Changes(r), own)
	}
}

// addGated takes the word of write-gating, whose probe has read the CLI's own labels.
func (a actions) addGated(t *observation.WriteGating, passed bool) {
	note := func(r vendorsim.Request, waits observed.Waits) {
		target := a.Target(r)
		if i := slices.IndexFunc(t.Tries, func(try observation.WriteTry) bool { return try.Endpoint.Matches(r) }); i >= 0 && target == nil {
			target = &surface.Operation{Endpoint: t.Tries[i].Endpoint}
		}
		if t.Writing(r) {
			a.note(r, target, nil, true, waits)
		}
	}
	for _, r := range t.Unasked {
		note(r, observed.Never)
	}
	for _, try := range t.Tries {
		if passed && try.Sent() {
			for _, r := range try.Confirmed.Requests {
				note(r, observed.Always)
			}
		}
	}
}

func (a actions) note(r vendorsim.Request, target *surface.Operation, given surface.Arguments, changes bool, waits observed.Waits) {
	topic := surface.TopicOf(r, target, given)
	action := observed.Action{Request: topic.Request, Kind: topic.Kind, Detail: topic.Detail, Verb: observed.Other}
	switch {
	case !changes && a.Doubtful(r):
		action.Verb = observed.Unclear
	case !changes:
		action.Verb, waits = observed.Read, ""
	case a.Removes(r):
		action.Verb = observed.Delete
	case topic.Replaces():
		action.Verb = observed.Update
	case topic.Adds():
		action.Verb = observed.Create
	}
	action.Waits = a.all[action.Key()].Waits.And(waits)
	a.all[action.Key()] = action
}
