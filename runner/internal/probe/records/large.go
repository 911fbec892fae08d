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

// mostTried bounds the large pages, which a server may cache, and mostLarge the answers over the limit, which the evidence holds. batch are tried at a time.
const mostTried, mostLarge, batch = 64, 4, 8

// serveLargePages gives a large page to each tool's lists. It returns those that it left out.
func serveLargePages(v *sweep.Survey) (untried []string) {
	setup := drive.Setup{Behaviour: sweep.MarkedRecords(v.Driver)}
	routes := pick.Only(v.EndpointReads(), func(r surface.Route) bool { return r.Operation != nil && r.Operation.Lists() })
	// A small page shows which of them are lists. The tools take turns, since one may reach a thousand.
	var turns [][]surface.Route
	ofTool := map[string]int{}
	for i, c := range v.Run(sweep.Plan{Name: "small-page", Setup: setup, Routes: routes})[0] {
		if c.Succeeded() && c.Marked && slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool { return r.Page != nil }) {
			if ofTool[c.Tool]++; ofTool[c.Tool] > len(turns) {
				turns = append(turns, nil)
			}
			turns[ofTool[c.Tool]-1] = append(turns[ofTool[c.Tool]-1], routes[i])
		}
	}
	setup.Behaviour.Stage = &vendorsim.Stage{PageBytes: observation.LargePageBytes}
	tried, large := 0, 0
	for some := range slices.Chunk(slices.Concat(turns...), batch) {
		if tried >= mostTried || large >= mostLarge {
			for _, r := range some {
				untried = append(untried, r.About())
			}
			continue
		}
		calls := v.Run(sweep.Plan{Name: observation.LargePage, Setup: setup, Routes: some})[0]
		tried, large = tried+len(some), large+len(pick.Only(calls, func(c *observation.Call) bool { return c.Bytes > observation.MaxAnswerBytes }))
	}
	return untried
}
