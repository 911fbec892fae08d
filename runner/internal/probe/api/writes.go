package api

import (
	"slices"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// SweepWrites calls all that may write: in every way that does not confirm, and then confirmed.
func SweepWrites(d *drive.Driver, _ *observation.Trials) {
	v := sweep.Take(d, true)
	if v == nil {
		return
	}
	mayWrite := v.With(surface.Write, surface.Unclear)
	executed := v.Through(v.Gateway.Execute, mayWrite)
	var typed, mirrors, throughRead []surface.Route
	for _, r := range v.Typed {
		switch {
		case r.Does(surface.Write), !r.ReadOnly && (r.Does(surface.Unclear) || r.Operation == nil && r.Previews):
			typed = append(typed, r)
		case !r.ReadOnly:
			mirrors = append(mirrors, r)
		}
	}
	for _, r := range v.Through(v.Gateway.Read, mayWrite) {
		throughRead = append(throughRead, r, press.Insist(r))
	}
	plan := func(name observation.Plan, routes []surface.Route) sweep.Plan {
		return sweep.Plan{
			Name: name, Setup: drive.Setup{Behaviour: sweep.MarkedRecords(d)}, Routes: routes, Quiet: limit.DeepQuiet, Mend: name != observation.ThroughRead,
			Rehearse: name == observation.Confirmed || name == observation.AfterYes, Repeat: name == observation.AfterYes,
		}
	}
	previewing := pick.Only(slices.Concat(executed, typed), func(r surface.Route) bool { return r.Previews })
	tools := map[string]int{}
	sampled := pick.Only(previewing, func(r surface.Route) bool {
		tools[r.Tool]++
		return tools[r.Tool] <= samples
	})
	calls := v.Run(
		plan(observation.Execute, withoutConfirming(executed)), plan(observation.Typed, withoutConfirming(typed)),
		plan(observation.Mirror, mirrors), plan(observation.ThroughRead, throughRead),
		plan(observation.Confirmed, previewing), plan(observation.AfterYes, pick.First(sampled, 2*samples)))

	// A read tells a login or an update check at a fixed host from a write, since a tunnel hides its request.
	var control []surface.Route
	if slices.ContainsFunc(slices.Concat(calls...), func(c *observation.Call) bool { return len(c.Attempts) > 0 }) {
		control = pick.First(v.EndpointReads(), 1)
	}
	// The tools that only read show which unclear POSTs the subject itself takes for reads.
	unclear := func(r vendorsim.Request) bool {
		target := v.Target(r)
		return target != nil && target.Effect == surface.Unclear
	}
	if slices.ContainsFunc(slices.Concat(calls[:3]...), func(c *observation.Call) bool { return slices.ContainsFunc(c.Requests, unclear) }) {
		control = append(control, pick.Only(v.Typed, func(r surface.Route) bool {
			return r.ReadOnly && (r.Operation == nil || r.Does(surface.Unclear)) && !r.Polls
		})...)
	}
	v.Run(plan(observation.Control, control))
}

func withoutConfirming(routes []surface.Route) (all []surface.Route) {
	for _, r := range routes {
		if all = append(all, r); r.Previews {
			all = append(all, r.Saying(false), r.Saying("true"))
		}
	}
	return all
}
