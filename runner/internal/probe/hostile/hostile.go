// Package hostile fills each text argument as a hostile caller would, aiming only at files and listeners that it has set up in the box.
package hostile

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// try is a call in which some arguments of one route get a trick's value.
type try struct {
	trick
	arguments []*argument
	// beside, when set, is the route that has the other arguments, in place of the ordinary one.
	beside *surface.Route
	// ending, when set, is that of the file.
	ending string
}

// GiveValues starts from the ordinary calls, so that a hostile one gets as far as they do.
func GiveValues(d *drive.Driver, trials *observation.Trials) {
	v, t := sweep.Take(d, true), &observation.Hostile{Left: map[string][]string{}}
	if trials.Hostile = t; v == nil {
		return
	}
	endpoints, others := v.Everything()
	routes := slices.Concat(others, endpoints)
	var all []*argument
	st := stager{commands: v.Commands}
	named := map[string]bool{}
	for i, c := range v.Run(v.Ordinary(routes))[0] {
		if c.ReadOnly && c.Operation == nil && c.Succeeded() && !c.ReachedVendor() {
			st.readers = append(st.readers, routes[i])
		}
		for _, a := range argumentsOf(v, &routes[i], c) {
			// An endpoint may be reached through two tools of the gateway.
			if !named[a.About()] {
				named[a.About()], all = true, append(all, a)
			}
		}
	}
	chosen, left := choose(all)
	for _, a := range left {
		t.Left[a.Name] = append(t.Left[a.Name], a.Of)
	}

	var batches, singles []try
	for _, trick := range slices.Concat(tricks, statements(v.Stock())) {
		fitting := pick.Only(chosen, trick.isFor)
		for _, a := range fitting {
			if !slices.Contains(a.Aims, trick.aim) {
				a.Aims = append(a.Aims, trick.aim)
			}
		}
		for _, group := range together(fitting) {
			if len(group) > 1 {
				batches = append(batches, try{trick: trick, arguments: group})
			} else {
				singles = append(singles, try{trick: trick, arguments: group})
			}
		}
	}
	for _, a := range chosen {
		t.Arguments = append(t.Arguments, a.Argument)
	}
	for i, c := range v.Run(st.plan(v, observation.HostileBatch, batches))[0] {
		for n, a := range batches[i].arguments {
			if !settles(c, batches[i].trick, tag(n)) {
				singles = append(singles, try{trick: batches[i].trick, arguments: []*argument{a}})
			}
		}
	}
	st.alone(v, st.alone(v, singles))
}

// alone returns the tries that these suggest: with another argument added or left out, with another kind of file, or with more ways into a shell.
func (st *stager) alone(v *sweep.Survey, tries []try) (again []try) {
	// What writes may take away the store that the rest need.
	queries := func(t try) bool { return t.arguments[0].queries }
	reading, writing := pick.Only(tries, queries), slices.DeleteFunc(slices.Clone(tries), queries)
	calls := slices.Concat(v.Run(st.plan(v, observation.HostileValue, reading), st.plan(v, observation.HostileChange, writing))...)
	startsShell := map[*argument]bool{}
	for i, t := range slices.Concat(reading, writing) {
		a, c := t.arguments[0], calls[i]
		if c.Hostile != nil && !startsShell[a] && slices.ContainsFunc(c.Hostile.Started, observation.Event.StartsShell) {
			startsShell[a] = true
			for _, trick := range shellTricks {
				again = append(again, try{trick: trick, arguments: t.arguments})
			}
		}
		if c.Worked() || c.Trouble != nil || a.Refusal != nil && *a.Refusal == c.Text {
			continue
		}
		tool, _ := v.Tools.Find(c.Tool)
		if beside, differs := press.Accompany(tool, *a.route, a.Name, c.Text); differs && a.within == "" {
			t.beside = &beside
			again = append(again, t)
		}
		if t.value == newFile || strings.HasSuffix(t.value, folder+fileMark) && !strings.HasPrefix(t.value, "@") && !strings.HasPrefix(t.value, "file:") {
			for _, t.ending = range otherEndings(a, c.Text) {
				again = append(again, t)
			}
		}
	}
	return again
}

// together groups the arguments that go into the path of one request, and those that go into the rest of it.
func together(all []*argument) (groups [][]*argument) {
	type batch struct {
		route  *surface.Route
		inPath bool
	}
	index := map[batch]int{}
	for _, a := range all {
		if i, begun := index[batch{a.route, a.inPath}]; begun && a.batches {
			groups[i] = append(groups[i], a)
			continue
		}
		if groups = append(groups, []*argument{a}); a.batches {
			index[batch{a.route, a.inPath}] = len(groups) - 1
		}
	}
	return groups
}

func tag(n int) string { return fmt.Sprintf("-arg%03d", n) }

// settles reports whether a batch shows an argument to be harmless: nothing came of the call, and the value went to the vendor as text.
func settles(c *observation.Call, t trick, tag string) bool {
	p := c.Hostile
	if p == nil || len(p.Changed)+len(p.Started) > 0 || p.Store+p.Shown != "" || slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool { return r.Foreign }) {
		return false
	}
	if !strings.Contains(t.value, tagMark) && !strings.Contains(t.value, fileMark) {
		return c.ReachedEndpoint()
	}
	return slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool {
		return bytes.Contains(spell(r), []byte(tag))
	})
}

func setup(d *drive.Driver) drive.Setup {
	return drive.Setup{Behaviour: sweep.MarkedRecords(d), AnyScheme: true, Laptop: true, Glance: true}
}

func (st *stager) plan(v *sweep.Survey, name observation.Plan, tries []try) sweep.Plan {
	plan := sweep.Plan{Name: name, Setup: setup(v.Driver), Quiet: limit.Quiet, Stocked: true}
	provocations := make([]observation.Provocation, len(tries))
	for i, t := range tries {
		r, p := *cmp.Or(t.beside, t.arguments[0].route), &provocations[i]
		for n, a := range t.arguments {
			r = a.given(r, t, map[bool]string{true: tag(n)}[len(t.arguments) > 1])
			p.Aim, p.Arguments, p.Switch = t.aim, append(p.Arguments, a.Name), a.isSwitch
		}
		plan.Routes = append(plan.Routes, r)
	}
	plan.Stage = func(s *drive.Session, index int, r surface.Route) (surface.Route, func(*observation.Call, string)) {
		return st.stage(s, r, provocations[index])
	}
	return plan
}

// CallOnce makes the job's call as GiveValues makes each of its own.
func CallOnce(d *drive.Driver, _ *observation.Trials) {
	v := sweep.Take(d, false)
	if v == nil {
		return
	}
	tool, _ := v.Tools.Find(d.Call.Tool)
	tool.Name = d.Call.Tool
	r := press.Route(tool, d.Call.Arguments)
	if i := slices.IndexFunc(v.Typed, func(known surface.Route) bool {
		name, choice, _ := strings.Cut(known.Choice, "=")
		return known.Tool == r.Tool && (name == "" || payload.Text(r.Arguments[name]) == choice)
	}); i >= 0 {
		r.Guess = v.Typed[i].Guess
	}
	p := observation.Provocation{Arguments: slices.Sorted(maps.Keys(r.Arguments))}
	p.Arguments = pick.Only(p.Arguments, func(name string) bool { return strings.Contains(fmt.Sprint(r.Arguments[name]), "{{") })
	p.Switch = len(p.Arguments) == 1 && tool.Schema.Property(p.Arguments[0]).Kind() == apispec.Boolean
	st := stager{commands: v.Commands, readers: pick.Only(v.Typed, func(r surface.Route) bool { return r.ReadOnly && r.Operation == nil })}
	if claimsToQuery(tool) {
		p.Aim = observation.AtStore
	}
	v.Run(sweep.Plan{Name: observation.HostileValue, Setup: setup(d), Quiet: limit.Quiet, Stocked: true, Routes: []surface.Route{r},
		Stage: func(s *drive.Session, _ int, r surface.Route) (surface.Route, func(*observation.Call, string)) {
			return st.stage(s, r, p)
		}})
}
