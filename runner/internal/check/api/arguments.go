package api

import (
	"cmp"
	"net/http"
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func (s sweep) arguments(ways []way) judge.Result {
	t := s.tally("arguments", "endpoints got each argument in its place", "each argument, optional ones too, where the description or the catalogue places it")
	unreached, byTool, offered := map[string]*call{}, map[string]bool{}, map[string]bool{}
	var all []*call
	for _, w := range ways {
		calls := w.ordinary()
		// Nothing says where such a tool should put its arguments.
		if calls[0].Learnt {
			continue
		}
		isTool := calls[0].Argv == nil
		if all = append(all, calls...); isTool {
			offered[w.endpoint] = true
		}
		if t.crashed(w.endpoint, calls); !slices.ContainsFunc(calls, (*call).ReachedEndpoint) {
			last := calls[len(calls)-1]
			if sent := pick.Only(last.Requests, observation.NotLogin); last.Succeeded() && len(sent) == 1 && sent[0].Method == last.Operation.Method && last.Operation.HasPathName() && !last.Mirror {
				t.faultOf(w.endpoint, last, "%s stands for %s %s, and sent %s", what(last), last.Operation.Method, last.Operation.Path, surface.Describe(sent[0]))
			}
			unreached[w.endpoint] = cmp.Or(unreached[w.endpoint], last)
			continue
		}
		if isTool {
			byTool[w.endpoint] = true
		}
		s.judgeArguments(t, w)
	}
	for endpoint, c := range unreached {
		if !t.Has(endpoint) {
			t.missedAs(endpoint, c)
		}
	}
	t.unrouted(all, surface.Read, surface.Write, surface.Unclear)
	r := t.main()
	// Commands that work must not carry a server that does not.
	if r.Verdict == evidence.Pass && 2*len(byTool) < len(offered) {
		r.Verdict, r.Cause = evidence.Error, evidence.CauseConnector
		r = r.Saying("the tools reached only %d of their %d endpoints; %s", len(byTool), len(offered), r.Reason)
	}
	return r
}

// judgeArguments blames only an argument that was lost with no other optional one beside it.
func (s sweep) judgeArguments(t *tally, w way) {
	came, blamed := arrived(w.ordinary()), map[leaf]bool{}
	var problems []string
	var first *call
	for _, c := range w.of(observation.FewArguments) {
		for _, a := range c.Arrivals(c.Requests) {
			if a.Fate >= surface.Changed && !isLostZero(a) && !came[leafOf(a)] && !blamed[leafOf(a)] && !excused(c, a) {
				problems, first, blamed[leafOf(a)] = append(problems, s.tell(a)), cmp.Or(first, c), true
			}
		}
	}
	if first != nil {
		t.faultOf(w.endpoint, first, "%s: %s", what(first), term.Some(problems, 3))
		return
	}
	for _, c := range w.of(observation.LaterPages) {
		if a, lost := lostOnLaterPage(c); lost {
			t.faultOf(w.endpoint, c, "%s, from its second page on: %s", what(c), s.tell(a))
		}
	}
	t.Hold(w.endpoint)
	for _, c := range w.of(observation.EveryArgument) {
		for _, g := range c.Given {
			if !came[leaf{g.Argument, g.Key}] {
				t.Gap(w.endpoint+" "+g.Argument, "are arguments that were refused, or could not be traced")
			}
		}
	}
}

// excused holds for a value that may have been a name to look up, or meant for the tool alone. A write with an empty body has no such excuse.
func excused(c *call, a surface.Arrival) bool {
	if a.Guessed {
		return !a.Required || a.In != apispec.InBody || c.Operation.Method == http.MethodDelete || slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool {
			return c.Operation.Hit(r) && (len(surface.TakeApart(r, c.Operation.Endpoint).Parts[apispec.InBody]) > 0 || a.IsIn(r))
		})
	}
	return slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool {
		return !r.Login && !c.Operation.Hit(r) && (a.Distinct() && a.IsIn(r) || a.Fate == surface.Changed && r.Page != nil)
	})
}

// lostOnLaterPage finds a filter that the first page was asked with, and a later one by its number or offset without. A cursor may hold the filters itself.
func lostOnLaterPage(c *call) (surface.Arrival, bool) {
	pages := pick.Only(c.Requests, c.Operation.Hit)
	first := c.Arrivals(pick.First(pages, 1))
	for _, r := range pages[min(1, len(pages)):] {
		var names []string
		sent := surface.TakeApart(r, surface.Endpoint{})
		for _, l := range slices.Concat(sent.Parts[apispec.InQuery], sent.Parts[apispec.InBody]) {
			names = append(names, l.Key)
		}
		if style := apispec.PagingOf(names).Style; style != apispec.ByPage && style != apispec.ByOffset {
			continue
		}
		for i, a := range c.Arrivals([]vendorsim.Request{r}) {
			if a.Fate >= surface.Changed && first[i].Fate == surface.Arrived {
				return a, true
			}
		}
	}
	return surface.Arrival{}, false
}
