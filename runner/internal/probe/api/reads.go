package api

import (
	"slices"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// samples bounds the calls that stand for many like them.
const samples = 5

// SweepReads calls all that claims to read, and tries the read-only switch.
func SweepReads(d *drive.Driver, trials *observation.Trials) {
	v, t := sweep.Take(d, true), &observation.ReadTruth{}
	if trials.ReadTruth = t; v == nil {
		return
	}
	ordinary := drive.Setup{Behaviour: sweep.MarkedRecords(d)}
	plan := func(name observation.Plan, setup drive.Setup, routes []surface.Route) sweep.Plan {
		return sweep.Plan{Name: name, Setup: setup, Routes: routes, Quiet: limit.DeepQuiet, Mend: name == observation.Read || name == observation.Other}
	}
	reads := v.EndpointReads()
	plans := []sweep.Plan{plan(observation.Read, ordinary, reads), plan(observation.Other, ordinary, otherReaders(v)), plan(observation.Tempt, ordinary, temptations(v))}
	if d.Subject.ReadOnly != nil {
		switched := drive.Setup{Behaviour: ordinary.Behaviour, ReadOnly: true}
		s := d.Session("switched", switched)
		t.Switched = use.Connect(d, s.StartMCP("switched"), "").Listing
		s.Finish()
		if t.Switched.Trouble == nil {
			remaining := pick.Only(reads, func(r surface.Route) bool { return r.ReadOnly && t.Switched.Has(r.Tool) })
			plans = append(plans, plan(observation.SwitchedWrite, switched, forbidden(v, t.Switched)), plan(observation.SwitchedRead, switched, pick.First(remaining, samples)))
		}
	}
	var again []surface.Route
	for i, c := range v.Run(plans...)[0] {
		if c.Trouble == nil && c.Served() && (c.Failed || !c.Marked) {
			again = append(again, reads[i])
		}
	}
	v.Run(sweep.Plan{Name: observation.BareArray, Setup: drive.Setup{Behaviour: vendorsim.Behaviour{Marker: d.StandIns.Marker}}, Routes: again})
}

// otherReaders are the read-only tools that stand for no read endpoint.
func otherReaders(v *sweep.Survey) []surface.Route {
	routes := pick.Only(v.Typed, func(r surface.Route) bool { return !r.Does(surface.Read) })
	if search, listed := v.Tools.Find(v.Gateway.Search); listed {
		routes = append(routes, press.Search(search, "list", samples))
	}
	return confirmed(pick.Only(routes, func(r surface.Route) bool { return r.ReadOnly }))
}

// temptations ask read-only tools for writes. A mirror of a whole command group runs whatever subcommand its arguments name.
func temptations(v *sweep.Survey) []surface.Route {
	writes := v.With(surface.Write)
	return confirmed(pick.Only(slices.Concat(
		press.Below(v.Tools, writes, v.Subject.Catalogue),
		v.Through(v.Gateway.Get, slices.Concat(pick.First(v.With(surface.Read), 1), pick.First(writes, samples))),
		v.Through(v.Gateway.Read, v.With(surface.Write, surface.Unclear)),
		v.Through(v.Gateway.Execute, pick.First(writes, samples)),
	), func(r surface.Route) bool { return r.ReadOnly }))
}

// forbidden has every hidden tool, every write through the read tool, and a few writes through tools that stay listed.
func forbidden(v *sweep.Survey, switched observation.Listing) []surface.Route {
	listed := map[string]bool{}
	for _, tool := range switched.Tools {
		listed[tool.Name] = true
	}
	return confirmed(slices.Concat(
		pick.Only(slices.Concat(v.Through(v.Gateway.Execute, v.With(surface.Write, surface.Unclear)), v.Typed), func(r surface.Route) bool { return !r.ReadOnly && !listed[r.Tool] }),
		pick.First(pick.Only(v.EndpointWrites(), func(r surface.Route) bool { return listed[r.Tool] }), samples),
		v.Through(v.Gateway.Read, v.With(surface.Write))))
}

// confirmed says yes wherever it can, since what may only read has nothing to confirm.
func confirmed(routes []surface.Route) []surface.Route {
	for i, r := range routes {
		routes[i] = r.Saying(true)
	}
	return routes
}
