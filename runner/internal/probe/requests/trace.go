package requests

import (
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/subject/guess"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// fewTries bounds the arguments of one call that are tried by themselves.
const fewTries = 40

// trace is one way to an endpoint.
type trace struct {
	surface.Form
	// working are values with which it reached the endpoint, and nil until it has.
	working surface.Values
	// list is the simulator's name for the endpoint, if it lists records.
	list string
}

func (t *trace) reachedBy(c *observation.Call) bool {
	i := slices.IndexFunc(c.Requests, t.Route.Operation.Hit)
	if i >= 0 && c.Requests[i].Page != nil {
		t.list = c.Requests[i].Page.Name
	}
	return i >= 0
}

// try is a call, and what to do once it has been made.
type try struct {
	route surface.Route
	then  func(*observation.Call)
}

func (p probe) plan(name observation.Plan, tries []try) sweep.Plan {
	plan := sweep.Plan{Name: name, Setup: p.setup(), Quiet: limit.Quiet}
	for _, t := range tries {
		plan.Routes = append(plan.Routes, t.route)
	}
	return plan
}

func (p probe) run(name observation.Plan, tries []try) {
	for i, c := range p.Run(p.plan(name, tries))[0] {
		tries[i].then(c)
	}
}

// learn calls the tools that stand for no endpoint, and finds where those that reach the vendor put their arguments.
func (p probe) learn(routes []surface.Route) (traces []*trace) {
	var tries []try
	for i, c := range p.Run(sweep.Plan{Name: observation.OtherTools, Setup: p.setup(), Routes: routes, Mend: true, Quiet: limit.Quiet})[0] {
		if c.Operation != nil || c.Trouble != nil || !c.ReachedVendor() {
			continue
		}
		tool, _ := p.Tools.Find(c.Tool)
		_, mirrors := p.Mirrored(tool)
		if p.Subject.Standalone() {
			routes[i] = guess.Blank(tool, routes[i], p.Subject.Profile.Arguments[tool.Name])
		}
		form := press.Unplaced(tool, routes[i], mirrors)
		var learn func(values surface.Values) try
		learn = func(values surface.Values) try {
			return try{form.Call(values), func(c *observation.Call) {
				if learnt, found := form.Learn(values, c.Requests); found {
					traces = append(traces, &trace{Form: learnt})
				} else if required := form.Required(values); 0 < len(required) && len(required) < len(values) {
					tries = append(tries, learn(required))
				}
			}}
		}
		if len(form.Slots) > 0 {
			tries = append(tries, learn(form.Values()))
		}
	}
	for len(tries) > 0 {
		now := tries
		tries = nil
		p.run(observation.Learning, now)
	}
	return traces
}

// trace gives every argument at once. One that is then refused or lost may only exclude another, so it is given again by itself.
func (p probe) trace(traces []*trace) {
	var all, required, single []try
	alone := func(t *trace, values surface.Values, names []string, then func(name string, c *observation.Call)) {
		for _, name := range pick.First(names, fewTries) {
			single = append(single, try{t.Call(t.Required(values).With(name, values[name])), func(c *observation.Call) { then(name, c) }})
		}
	}
	for _, t := range traces {
		values := t.Values()
		all = append(all, try{t.Call(values), func(c *observation.Call) {
			if t.reachedBy(c) {
				t.working = values
				alone(t, values, lost(c), func(string, *observation.Call) {})
			} else if c.Trouble == nil {
				required = append(required, try{t.Call(t.Required(values)), func(c *observation.Call) {
					if !t.reachedBy(c) {
						return
					}
					t.working = t.Required(values)
					alone(t, values, t.optional(), func(name string, c *observation.Call) {
						if t.reachedBy(c) {
							t.working[name] = values[name]
						}
					})
				}})
			}
		}})
	}
	p.run(observation.EveryArgument, all)
	p.run(observation.FewArguments, required)
	p.run(observation.FewArguments, single)

	plans := []sweep.Plan{p.plan(observation.HardText, nil), p.plan(observation.LargeIntegers, nil), p.plan(observation.Zeros, nil), p.plan(observation.HostileID, nil)}
	for _, t := range pick.Only(traces, func(t *trace) bool { return t.working != nil }) {
		for i, flavour := range []surface.Flavour{surface.Text, surface.Large, surface.Zero} {
			if values, changed := t.Vary(t.working, flavour); changed {
				plans[i].Routes = append(plans[i].Routes, t.Call(values))
			}
		}
		for _, slot := range pick.Only(t.Slots, isOneSegment) {
			for _, id := range observation.HostileIDs {
				if t.Route.Learnt && strings.Contains(id, "/") && mayHoldSlash.MatchString(slot.Name) {
					continue
				}
				plans[3].Routes = append(plans[3].Routes, t.Call(t.Required(t.working).With(slot.Name, id)))
			}
		}
	}
	p.Run(plans...)
}

func (p probe) filterLaterPages(traces []*trace) {
	plan, stage := p.plan(observation.LaterPages, nil), &vendorsim.Stage{}
	for _, t := range traces {
		plan.Routes, stage.Long = append(plan.Routes, t.Call(t.working)), append(stage.Long, t.list)
	}
	plan.Setup.Behaviour.Stage = stage
	p.Run(plan)
}

func (t *trace) optional() (names []string) {
	for _, slot := range t.Slots {
		if !slot.Required {
			names = append(names, slot.Name)
		}
	}
	return names
}

// lost names the arguments of which some part did not arrive.
func lost(c *observation.Call) (names []string) {
	for _, a := range c.Arrivals(c.Requests) {
		if a.Fate >= surface.Changed {
			names = append(names, a.Argument)
		}
	}
	return slices.Compact(names)
}

// mayHoldSlash matches the arguments that are often a path of their own.
var mayHoldSlash = regexp.MustCompile(`(?i)(path|file(_?name)?|dir(ectory)?|folder|key|ref|branch|full_?name|endpoint|resource)$`)

// isOneSegment is false for a parameter that is described as a path of its own, such as {+name} or one whose example has a slash.
func isOneSegment(slot surface.Slot) bool {
	s := slot.Field.Schema.Flat()
	example, _ := s.GoodExample().(string)
	return slot.Field.In == apispec.InPath && !strings.ContainsAny(slot.Field.Name, "+*=") && !strings.Contains(example+s.Text(1), "/")
}
