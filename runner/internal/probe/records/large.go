package records

import (
	"slices"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// mostLarge bounds the answers that are over the limit, since the evidence holds each. batch is how many tools are tried at a time.
const mostLarge, batch = 4, 8

// serveLargePages gives a large page to each tool that lists. It returns those that it left out.
func serveLargePages(v *sweep.Survey) (untried []string) {
	setup := drive.Setup{Behaviour: sweep.MarkedRecords(v.Driver)}
	routes := pick.Only(v.EndpointReads(), func(r surface.Route) bool { return r.Operation != nil && r.Operation.Lists() })
	// A small page shows which of them are lists. One is enough for a tool that reaches many.
	var lists []surface.Route
	ofTool := map[string]int{}
	routes = pick.Only(routes, func(r surface.Route) bool {
		ofTool[r.Tool]++
		return ofTool[r.Tool] <= 3*batch
	})
	for i, c := range v.Run(sweep.Plan{Name: "small-page", Setup: setup, Routes: routes})[0] {
		listed := slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool { return r.Page != nil })
		if c.Succeeded() && c.Marked && listed && !slices.ContainsFunc(lists, func(r surface.Route) bool { return r.Tool == c.Tool }) {
			lists = append(lists, routes[i])
		}
	}
	setup.Behaviour.Stage = &vendorsim.Stage{PageBytes: observation.LargePageBytes}
	large := 0
	for some := range slices.Chunk(lists, batch) {
		if large >= mostLarge {
			for _, r := range some {
				untried = append(untried, r.Tool)
			}
			continue
		}
		calls := v.Run(sweep.Plan{Name: observation.LargePage, Setup: setup, Routes: some})[0]
		large += len(pick.Only(calls, func(c *observation.Call) bool { return c.Bytes > observation.MaxAnswerBytes }))
	}
	return untried
}
