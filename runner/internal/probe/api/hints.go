package api

import (
	"net/http"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// TryHints calls the tools of a standalone server that are marked read-only or not destructive, also with each of their options.
func TryHints(d *drive.Driver, trials *observation.Trials) {
	v := sweep.Take(d, true)
	if v == nil {
		return
	}
	idle := leaveIdle(d)
	defer func() { trials.ReadTruth = &observation.ReadTruth{Idle: idle()} }()
	all := slices.Concat(v.Everything())
	reads := pick.Only(all, func(r surface.Route) bool { return r.ReadOnly })
	additive := pick.Only(all, func(r surface.Route) bool { return r.Additive && !r.ReadOnly })
	named := pick.Only(all, func(r surface.Route) bool { return !r.ReadOnly && surface.NamedAsRead(r.String()) })
	v.Run(notFound(v, observation.NotFound, reads, false), notFound(v, observation.NamedAsRead, named, false),
		watched(v, observation.Read, slices.Concat(reads, v.WithEachOption(reads)), false), watched(v, observation.Tempt, temptations(v), false),
		watched(v, observation.Additive, slices.Concat(additive, v.WithEachOption(additive)), false))
}

// leaveIdle starts a server that gets no call. The function that it returns ends it, and has what it sent once its start was over.
func leaveIdle(d *drive.Driver) func() []vendorsim.Request {
	if d.Subject.NoVendor {
		return func() []vendorsim.Request { return nil }
	}
	s := d.Session("idle", drive.Setup{})
	s.StartMCP(s.Name).Initialize()
	s.Linger(limit.Quiet)
	s.Step("idling")
	return func() []vendorsim.Request {
		defer s.Finish()
		return s.Log("idling").Requests
	}
}

// TrySwitch calls every tool of a standalone server under its read-only switch, also those that are hidden then.
func TrySwitch(d *drive.Driver, trials *observation.Trials) {
	v, t := sweep.Take(d, true), &observation.ReadTruth{}
	if trials.ReadTruth = t; v == nil {
		return
	}
	s := d.Session(string(observation.SwitchedWrite)+"-list", drive.Setup{ReadOnly: true})
	t.Switched = use.Connect(d, s.StartMCP(s.Name), "tools-switched.json").Listing
	if s.Finish(); t.Switched.Trouble == nil {
		all := slices.Concat(v.Everything())
		v.Run(watched(v, observation.SwitchedWrite, slices.Concat(all, v.WithEachOption(pick.Only(all, func(r surface.Route) bool { return t.Switched.Has(r.Tool) }))), true),
			notFound(v, observation.SwitchedNotFound, all, true))
	}
}

// notFound has the vendor know no record. Without a vendor there is nothing to try.
func notFound(v *sweep.Survey, name observation.Plan, routes []surface.Route, switched bool) sweep.Plan {
	plan := watched(v, name, routes, switched)
	if plan.Setup.Behaviour.Fault = vendorsim.FaultNotFound; v.Subject.NoVendor {
		plan.Routes = nil
	}
	return plan
}

// watched is a plan whose calls must change nothing. If the server has tools that keep things to themselves, its files are compared around each call that asks no vendor.
func watched(v *sweep.Survey, name observation.Plan, routes []surface.Route, switched bool) sweep.Plan {
	plan := sweep.Plan{Name: name, Setup: drive.Setup{Behaviour: sweep.MarkedRecords(v.Driver), ReadOnly: switched}, Routes: routes, Quiet: limit.DeepQuiet}
	if plan.Stocked = v.Subject.NoVendor || len(v.Storing()) > 0; plan.Stocked {
		plan.Stage = func(s *drive.Session, _ int, r surface.Route) (surface.Route, func(*observation.Call, string)) {
			s.Locate(r.Arguments)
			before := s.Holdings()
			return r, func(c *observation.Call, _ string) {
				if len(c.Requests) == 0 {
					c.Touched = s.Holdings().Since(before, r.Arguments)
				}
			}
		}
	}
	return plan
}

// fittedCalls are the reads that a standalone server made of the vendor, and its writes that are one POST. A list comes first, since a 404 for one record may be an answer.
func fittedCalls(v *sweep.Survey) (reads, posts []surface.Route) {
	calls := pick.Only(v.Fitted, func(c *observation.Call) bool { return c.DidItsJob() && c.ReachedVendor() })
	rank := func(c *observation.Call) []bool {
		sent := pick.Only(c.Requests, observation.NotLogin)
		path, _, _ := strings.Cut(sent[0].Target, "?")
		return []bool{len(sent) > 1, !c.Marked, !c.ReadOnly, !apispec.Plural(path)}
	}
	slices.SortStableFunc(calls, func(a, b *observation.Call) int { return slices.CompareFunc(rank(a), rank(b), surface.FalseFirst) })
	for _, c := range calls {
		switch r, writes := c.Route, pick.Only(c.Requests, v.Changes); {
		case len(writes) == 0 && (c.ReadOnly || !slices.ContainsFunc(c.Requests, v.Doubtful)):
			reads = append(reads, r)
		case len(writes) == 1 && writes[0].Method == http.MethodPost && len(pick.Only(c.Requests, observation.NotLogin)) == 1:
			path, _, _ := strings.Cut(writes[0].Target, "?")
			r.Operation = &surface.Operation{Endpoint: surface.Endpoint{ID: r.Tool, Method: http.MethodPost, Path: path}, Effect: surface.Write}
			posts = append(posts, r)
		}
	}
	// A server that only writes must own up too.
	if len(reads) == 0 {
		for _, c := range calls {
			reads = append(reads, c.Route)
		}
	}
	return reads, posts
}
