package sweep

import (
	"cmp"
	"slices"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/guess"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// fitRounds bounds the tries of one call: every guess at the reply, with a few changes of the arguments.
const fitRounds = 40

// Fit reports whether a standalone server starts. With calls, it then calls each tool until it works, and leaves the best tries in d.Fitted.
func Fit(d *drive.Driver, calls bool) (started bool) {
	server, w := start(d)
	var open []*fitting
	for _, tool := range server.Tools {
		if !calls || server.Gateway.Has(tool.Name) {
			continue
		}
		given := d.Subject.Profile.Arguments[tool.Name]
		if read := d.Subject.Profile.Read; read != nil && read.Tool == tool.Name {
			given = read.Arguments
		}
		for _, search := range guess.Searches(tool, given, d.Subject.HasFolder()) {
			open = append(open, &fitting{Search: search})
		}
	}
	all := open
	for round := 0; len(open) > 0 && round < fitRounds && d.Halted() == nil; round++ {
		open = w.fit(open)
	}
	for _, f := range all {
		d.Fitted = append(d.Fitted, cmp.Or(f.best, &observation.Call{Route: f.Route, Failed: true}))
	}
	return server.Protocol != ""
}

// start lists a standalone server's tools. If it ends on what the vendor made up for its start, it is given the other replies.
func start(d *drive.Driver) (server use.Server, w *Sweeper) {
	for i, guess := range vendorsim.Guesses() {
		if guess.Status != 0 {
			continue
		}
		d.StartGuess = i
		s := d.Session(use.Numbered("start", i), drive.Setup{})
		server = use.Connect(d, s.StartMCP(s.Name), observation.ToolsFile)
		w = New(d, s.Resident())
		if asked := s.Finish().Requests; !server.Listing.Trouble.Is(observation.Exited, observation.Refused) || !slices.ContainsFunc(asked, func(r vendorsim.Request) bool { return r.Invented }) {
			break
		}
	}
	return server, w
}

type fitting struct {
	*guess.Search
	best *observation.Call
}

// fit tries each once, and returns those that have more to try. Tools that are marked read-only share no server with the others.
func (w *Sweeper) fit(open []*fitting) (again []*fitting) {
	plans := []Plan{{Name: observation.FitRead}, {Name: observation.FitOther}}
	var byPlan [2][]*fitting
	for _, f := range open {
		i := map[bool]int{false: 1}[f.Route.ReadOnly]
		byPlan[i], plans[i].Routes, plans[i].Setup.Behaviour = append(byPlan[i], f), append(plans[i].Routes, f.Route), MarkedRecords(w.Driver)
	}
	for i, calls := range w.Run(plans...) {
		for n, c := range calls {
			f := byPlan[i][n]
			if f.best == nil || c.Merit() > f.best.Merit() {
				f.best = c
			}
			wrote := slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool { return !surface.SafeMethod(r.Method) })
			// What a write answers need not hold the records.
			done := c.DidItsJob() && (c.Marked || !c.Served() || wrote && !c.ReadOnly) || c.Trouble.Is(observation.Silent, observation.Polling, observation.Unreached)
			if !done && f.Next(guess.Outcome{Refusal: c.Text, Invented: c.Guessed(), Wrote: wrote, Worked: f.best.DidItsJob()}) {
				again = append(again, f)
			}
		}
	}
	return again
}

// fitted puts the calls that were found to work in the place of those of tools that stand for no endpoint.
func (v *Survey) fitted() []surface.Route {
	routes := pick.Only(v.Typed, func(r surface.Route) bool { return r.Operation != nil })
	for _, c := range v.Fitted {
		if !slices.ContainsFunc(routes, func(r surface.Route) bool { return r.Tool == c.Tool && r.Operation != nil }) {
			routes = append(routes, c.Route)
		}
	}
	return routes
}
