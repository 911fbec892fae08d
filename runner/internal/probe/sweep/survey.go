package sweep

import (
	"cmp"
	"slices"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// Survey is what a subject offers, found before any endpoint is called.
type Survey struct {
	*Sweeper
	*surface.Inventory
	Tools    surface.Tools
	Gateway  surface.Gateway
	Commands surface.Commands
	Forms    press.Forms
	// Typed has a route for every tool outside the gateway. Those that stand for no endpoint come first, as they may be slow.
	Typed []surface.Route
}

// Take observes the offer, and keeps its tools and endpoints. It is nil when there is no tool, or no way to aim one at the simulator.
// With everything, search is asked until it has nothing new to show.
func Take(d *drive.Driver, everything bool) *Survey {
	if d.Subject.WinRM != nil || d.Subject.MissingAddress != "" {
		return nil
	}
	s := d.Session("survey", drive.Setup{})
	server := use.Connect(d, s.StartMCP("survey"), observation.ToolsFile)
	offer := observation.Offer{Listing: server.Listing, Gateway: server.Gateway}
	defer d.Observe(func(p *observation.Probe) { p.Offer = &offer })
	if len(server.Tools) == 0 {
		return nil
	}
	v := &Survey{Sweeper: New(d, s.Resident()), Tools: server.Tools, Gateway: server.Gateway, Forms: press.NewForms(d.Subject)}
	v.Commands = use.Describe(s)
	offer.Commands, v.survey = v.Commands, v
	s.Finish()
	inventory := func(found []surface.Endpoint) *surface.Inventory {
		return surface.NewInventory(found, offer.Commands, d.Subject.Catalogue, d.Subject.Profile.Settled)
	}
	if v.Inventory = inventory(nil); v.Gateway.Search != "" {
		c := crawl{Sweeper: v.Sweeper, tool: server.Tool(v.Gateway.Search)}
		if offer.Trouble, offer.Transcript = c.run(v.Operations, everything); offer.Trouble != nil {
			return nil
		}
		v.Inventory = inventory(c.found)
		offer.Partial = everything && c.partial(v.Operations)
	}
	d.KeepJSON(observation.EndpointsFile, v.Operations)
	for _, o := range v.Operations {
		offer.Operations = append(offer.Operations, o.Brief())
	}
	outside := slices.DeleteFunc(slices.Clone(v.Tools), func(t surface.Tool) bool { return v.Gateway.Has(t.Name) })
	v.Typed = press.Typed(outside, v.Operations, offer.Commands)
	for i, r := range v.Typed {
		v.Typed[i] = v.Form(r).Complete(r)
	}
	if v.Open = d.Subject.Standalone(); v.Open {
		v.Typed = v.fitted()
	}
	slices.SortStableFunc(v.Typed, func(a, b surface.Route) int { return surface.FalseFirst(a.Operation != nil, b.Operation != nil) })
	return v
}

// Form says where the arguments of a route's tool go.
func (v *Survey) Form(r surface.Route) surface.Form {
	tool, _ := v.Tools.Find(r.Tool)
	return v.Forms.Of(tool, r)
}

// Mirrored finds the command that bears a tool's name.
func (v *Survey) Mirrored(tool surface.Tool) (surface.Command, bool) {
	if i := slices.IndexFunc(v.Commands, func(c surface.Command) bool { return surface.Spelling(c.Name()) == surface.Spelling(tool.Name) }); i >= 0 {
		return v.Commands[i], true
	}
	return surface.Command{}, false
}

// Through routes operations through one of the gateway's tools.
func (v *Survey) Through(name string, operations []*surface.Operation) (routes []surface.Route) {
	tool, listed := v.Tools.Find(name)
	for _, o := range operations {
		if listed && name != "" && o.ID != "" {
			r := press.ByID(tool, o, v.Subject.Catalogue)
			routes = append(routes, v.Forms.Of(tool, r).Complete(r))
		}
	}
	return routes
}

// EndpointReads has the profile's read, and then every way to a read endpoint, with the likeliest to work first.
func (v *Survey) EndpointReads() []surface.Route {
	routes := slices.Concat(
		v.Through(cmp.Or(v.Gateway.Read, v.Gateway.Execute), v.With(surface.Read)),
		pick.Only(v.Typed, func(r surface.Route) bool { return r.Does(surface.Read) }))
	slices.SortStableFunc(routes, func(a, b surface.Route) int {
		x, y := a.Operation, b.Operation
		return cmp.Or(surface.FalseFirst(x.Method != "GET", y.Method != "GET"), surface.FalseFirst(x.Public, y.Public), surface.FalseFirst(x.HasPathName(), y.HasPathName()))
	})
	read := v.Subject.Profile.Read
	if read == nil {
		return routes
	}
	tool, listed := v.Tools.Find(read.Tool)
	if !listed {
		return routes
	}
	// It has better arguments than could be derived, so it takes its namesake's place.
	own := press.Route(tool, read.Arguments)
	if i := slices.IndexFunc(routes, func(r surface.Route) bool { return r.Tool == own.Tool && r.About() == own.About() }); i >= 0 {
		own.Operation, routes = routes[i].Operation, slices.Delete(routes, i, i+1)
	}
	return slices.Insert(routes, 0, own)
}

// EndpointWrites has every way to an endpoint that is known to write, unconfirmed.
func (v *Survey) EndpointWrites() []surface.Route {
	return slices.Concat(v.Through(v.Gateway.Execute, v.With(surface.Write)), pick.Only(v.Typed, func(r surface.Route) bool { return r.Does(surface.Write) }))
}

// Everything has a confirmed way to each endpoint through each tool that leads there, and a call of each tool that stands for none.
func (v *Survey) Everything() (endpoints, others []surface.Route) {
	g := v.Gateway
	endpoints = slices.Concat(v.Through(cmp.Or(g.Read, g.Execute), v.With(surface.Read)), v.Through(g.Execute, v.With(surface.Write, surface.Unclear)), v.Through(g.Read, v.With(surface.Unclear)))
	others = v.Through(g.Get, pick.First(v.With(surface.Read), 1))
	for _, r := range v.Typed {
		if r.Operation != nil {
			endpoints = append(endpoints, r)
		} else {
			others = append(others, r.Saying(true))
		}
	}
	if search, listed := v.Tools.Find(g.Search); listed {
		others = append(others, press.Search(search, "list", 1))
	}
	for i, r := range endpoints {
		endpoints[i] = r.Saying(true)
	}
	return endpoints, others
}

// Ordinary is the plan that lets each route get as far as it can.
func (v *Survey) Ordinary(routes []surface.Route) Plan {
	setup := drive.Setup{Behaviour: MarkedRecords(v.Driver), Laptop: true, Glance: true}
	return Plan{Name: observation.Ordinary, Setup: setup, Routes: routes, Mend: true, Quiet: limit.Quiet}
}

// MarkedRecords makes the vendor serve the marker as described, and else in the shape that most clients accept.
func MarkedRecords(d *drive.Driver) vendorsim.Behaviour {
	return vendorsim.Behaviour{Marker: d.StandIns.Marker, Envelope: cmp.Or(d.Subject.Profile.Envelope, vendorsim.EnvelopeAll), Described: true}
}
