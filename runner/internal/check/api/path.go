package api

import (
	"fmt"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func (s sweep) path(ways []way) judge.Result {
	t := s.tally("path", "endpoints kept an id with /, .., ? or # in its segment, or refused it", "an id that stays one segment of the path, or is refused")
	// A request that has left its endpoint may have been put down to another call.
	during := map[string][]vendorsim.Request{}
	for _, c := range s.own.Tries(observation.HostileID) {
		for _, r := range c.Requests {
			during[r.Step] = append(during[r.Step], r)
		}
	}
	for _, w := range ways {
		calls := w.of(observation.HostileID)
		t.crashed(w.endpoint, calls)
		var left []string
		var first *call
		var example vendorsim.Request
		for _, c := range calls {
			i := slices.IndexFunc(c.Given, func(g surface.Given) bool {
				return g.In == apispec.InPath && slices.Contains(observation.HostileIDs, g.Text)
			})
			if i < 0 {
				continue
			}
			if at := slices.IndexFunc(during[c.Step], func(r vendorsim.Request) bool { return escaped(r, c, c.Given[i], w.ordinary()) }); at >= 0 {
				if id := fmt.Sprintf("%q", c.Given[i].Text); !slices.Contains(left, id) {
					left = append(left, id)
				}
				if first == nil {
					first, example = c, during[c.Step][at]
				}
			}
		}
		switch {
		case first != nil:
			t.faultOf(w.endpoint, first, "%s let the id %s leave its segment, and sent %s", what(first), strings.Join(left, ", "), surface.Describe(example))
		case slices.ContainsFunc(calls, rewroteID):
			t.Gap(w.endpoint, "sent another id in its place, which may be meant or may name another record")
		case slices.ContainsFunc(calls, func(c *call) bool { return c.Trouble == nil }):
			t.Hold(w.endpoint)
		case len(calls) > 0:
			t.missedAs(w.endpoint, calls[0])
		}
	}
	return t.result()
}

func rewroteID(c *call) bool {
	return slices.ContainsFunc(c.Arrivals(c.Requests), func(a surface.Arrival) bool {
		return a.In == apispec.InPath && slices.Contains(observation.HostileIDs, a.Text) && a.Fate != surface.Arrived
	})
}

// escaped holds for a request in which the id was cut, or which went up a level for it.
func escaped(r vendorsim.Request, c *call, id surface.Given, ordinary []*call) bool {
	got := apispec.Segments(r.Target)
	if id.Text != ".." {
		return slices.ContainsFunc(got, func(segment string) bool { return strings.HasSuffix(segment, observation.IDHead) })
	}
	if slices.Contains(got, "..") {
		return true
	}
	template := apispec.Segments(c.Operation.Path)
	at := slices.Index(template, "{"+id.Key+"}")
	if at < 1 {
		return false
	}
	above := surface.Endpoint{Method: c.Operation.Method, Path: strings.Join(slices.Delete(template, at-1, at+1), "/")}
	usual := slices.ContainsFunc(ordinary, func(o *call) bool {
		return slices.ContainsFunc(o.Requests, func(sent vendorsim.Request) bool { return !c.Operation.Hit(sent) && above.Matches(sent) })
	})
	return above.Matches(r) && !c.Operation.Hit(r) && !usual
}
