package stdio

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/subject/surface"
)

// routesATool is for a gateway's tool, which has one for each endpoint.
const routesATool = 3

// callForOutputs calls the tools that have an outputSchema. No other session may be open.
func callForOutputs(d *drive.Driver, tools surface.Tools) (outputs []observation.Exchange) {
	left := map[string]int{}
	for _, tool := range tools {
		if tool.OutputSchema() != nil {
			left[tool.Name] = routesATool
		}
	}
	if len(left) == 0 {
		return nil
	}
	var results sync.Map
	d.Heard = func(call *observation.Call, _ string, result json.RawMessage) { results.Store(call.Step, result) }
	v := sweep.Take(d, false)
	if v == nil {
		return nil
	}
	plan := v.Ordinary(pick.Only(slices.Concat(v.Everything()), func(r surface.Route) bool {
		left[r.Tool]--
		return left[r.Tool] >= 0
	}))
	for _, call := range apart(v, plan, v.Run(plan)[0]) {
		e := observation.Exchange{Method: string(mcp.MethodToolsCall), About: call.Tool, Transcript: call.Transcript, Guessed: true, Trouble: call.Trouble}
		if result, heard := results.Load(call.Step); heard && call.Succeeded() {
			e.Result, _ = result.(json.RawMessage)
		} else if e.Trouble == nil {
			e.Error = &observation.RPCError{Message: d.Excerpt(call.Text)}
		}
		outputs = append(outputs, e)
	}
	return outputs
}

// apart repeats each call that needed no vendor on a fresh server, which can have kept nothing that the vendor gave to another.
func apart(v *sweep.Survey, plan sweep.Plan, calls []*observation.Call) []*observation.Call {
	asked := func(c *observation.Call) bool { return len(c.Requests)+len(c.Attempts) > 0 }
	if !slices.ContainsFunc(calls, asked) {
		return calls
	}
	var plans []sweep.Plan
	var places []int
	for i, call := range calls {
		if call.Succeeded() && !asked(call) {
			own := v.Ordinary([]surface.Route{plan.Routes[i]})
			own.Mend, own.Quiet = false, 0
			plans, places = append(plans, own), append(places, i)
		}
	}
	for i, again := range v.Run(plans...) {
		if again[0].Succeeded() {
			calls[places[i]] = again[0]
		}
	}
	return calls
}
