package api

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// RequestsAreRight holds what was sent against what was given, and against the spec.
func RequestsAreRight(run *observation.Run, own *observation.Probe) []judge.Result {
	if r, is := unswept(run, own); is {
		return []judge.Result{r}
	}
	s := newSweep(run, own)
	ways := s.ways()
	arguments, added := s.arguments(ways), s.nothingAdded()
	// Where nothing says which endpoints there are, the tools are all that can be gone through.
	added.Main = len(s.Operations) == 0
	return []judge.Result{arguments, s.values(ways), s.path(ways), added, s.description()}
}

// way is the calls of one tool or command for one endpoint.
type way struct {
	endpoint string
	calls    map[observation.Plan][]*call
}

func (s sweep) ways() (ways []way) {
	byName := map[string]way{}
	for _, c := range s.own.Tries(observation.EveryArgument, observation.FewArguments, observation.HardText, observation.LargeIntegers, observation.Zeros, observation.HostileID, observation.LaterPages) {
		// Tools come first, since what an agent meets matters most.
		name := fmt.Sprint(c.Argv != nil, c, key(c.Operation))
		if byName[name].calls == nil {
			byName[name] = way{c.Operation.Name(), map[observation.Plan][]*call{}}
		}
		byName[name].calls[c.Sweep.Plan] = append(byName[name].calls[c.Sweep.Plan], c)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		ways = append(ways, byName[name])
	}
	return ways
}

func (w way) of(plans ...observation.Plan) (calls []*call) {
	for _, plan := range plans {
		calls = append(calls, w.calls[plan]...)
	}
	return calls
}

func (w way) ordinary() []*call { return w.of(observation.EveryArgument, observation.FewArguments) }

func reached(c *call) bool { return slices.ContainsFunc(c.Requests, c.Operation.Hit) }

// leaf tells the given values of one way apart, whatever their flavour.
type leaf struct{ argument, key string }

func leafOf(a surface.Arrival) leaf { return leaf{a.Argument, a.Key} }

// isLostZero is a matter of the value, also where the schema allows no other.
func isLostZero(a surface.Arrival) bool {
	return a.Fate == surface.Dropped && (a.Text == "0" || a.Text == "false")
}

// arrived has the leaves that came in any of the calls.
func arrived(calls []*call) map[leaf]bool {
	came := map[leaf]bool{}
	for _, c := range calls {
		for _, a := range c.Arrivals(c.Requests) {
			came[leafOf(a)] = came[leafOf(a)] || a.Fate == surface.Arrived || a.Fate == surface.Respelt
		}
	}
	return came
}

// what names a call's tool or command in a finding.
func what(c *call) string {
	if c.Argv != nil {
		return "the command `" + c.String() + "`"
	}
	return c.String()
}

func (s sweep) tell(a surface.Arrival) string {
	name := cmp.Or(a.Key, a.Argument)
	switch a.Fate {
	case surface.Dropped:
		return fmt.Sprintf("%s=%q is not in the %s", name, s.Excerpt(a.Text), a.In)
	case surface.Misplaced:
		return fmt.Sprintf("%s belongs in the %s and came as %s", name, a.In, s.Excerpt(a.Seen))
	}
	return fmt.Sprintf("%s=%q came as %q", name, s.Excerpt(a.Text), s.Excerpt(a.Seen))
}

// crashed reports a call that ended its server with nothing else running, and blocks for one that was not made.
func (t *tally) crashed(name string, calls []*call) {
	for _, c := range calls {
		if trouble := cmp.Or(c.Trouble, c.Afterwards); c.Sweep.Alone && trouble.Is(observation.Exited) {
			t.faultOf(name, c, "%s, called alone, ended the server: %s", c, trouble)
		} else if trouble.Is(observation.Unreached) {
			t.missedAs(name, c)
		}
	}
}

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
		all, offered[w.endpoint] = append(all, calls...), offered[w.endpoint] || calls[0].Argv == nil
		if t.crashed(w.endpoint, calls); !slices.ContainsFunc(calls, reached) {
			last := calls[len(calls)-1]
			if sent := pick.Only(last.Requests, observation.NotLogin); last.Succeeded() && len(sent) == 1 && sent[0].Method == last.Operation.Method && last.Operation.HasPathName() && !last.Mirror {
				t.faultOf(w.endpoint, last, "%s stands for %s %s, and sent %s", what(last), last.Operation.Method, last.Operation.Path, surface.Describe(sent[0]))
			}
			unreached[w.endpoint] = cmp.Or(unreached[w.endpoint], last)
			continue
		}
		byTool[w.endpoint] = byTool[w.endpoint] || calls[0].Argv == nil
		s.judgeArguments(t, w)
	}
	for endpoint, c := range unreached {
		if !t.Has(endpoint) {
			t.missedAs(endpoint, c)
		}
	}
	t.unrouted(all, surface.Read, surface.Write, surface.Unclear)
	r := t.main()
	maps.DeleteFunc(offered, func(_ string, is bool) bool { return !is })
	maps.DeleteFunc(byTool, func(_ string, is bool) bool { return !is })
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
		return !r.Login && !c.Operation.Hit(r) && (len(a.Text) > len("false") && a.IsIn(r) || a.Fate == surface.Changed && r.Page != nil)
	})
}

// lostOnLaterPage finds a filter that the first page was asked with, and a later one by its number or offset without. A cursor may hold the filters itself.
func lostOnLaterPage(c *call) (surface.Arrival, bool) {
	pages := pick.Only(c.Requests, c.Operation.Hit)
	for _, r := range pages[min(1, len(pages)):] {
		var names []string
		for _, l := range slices.Concat(surface.TakeApart(r, surface.Endpoint{}).Parts[apispec.InQuery], surface.TakeApart(r, surface.Endpoint{}).Parts[apispec.InBody]) {
			names = append(names, l.Key)
		}
		if style := apispec.PagingOf(names).Style; style != apispec.ByPage && style != apispec.ByOffset {
			continue
		}
		first := c.Arrivals(pages[:1])
		for i, a := range c.Arrivals([]vendorsim.Request{r}) {
			if a.Fate >= surface.Changed && first[i].Fate == surface.Arrived {
				return a, true
			}
		}
	}
	return surface.Arrival{}, false
}

func (s sweep) values(ways []way) judge.Result {
	t := s.tally("values", "endpoints got large integers, zeros and awkward text as they were given", "each value exactly as it was given")
	refused := map[string]*call{}
	for _, w := range ways {
		varied, together := w.of(observation.HardText, observation.LargeIntegers, observation.Zeros), arrived(w.of(observation.EveryArgument))
		came := arrived(w.ordinary())
		t.crashed(w.endpoint, varied)
		var problems []string
		var first *call
		for _, c := range slices.Concat(varied, w.ordinary()) {
			isVaried := slices.Contains(varied, c)
			for _, a := range c.Arrivals(c.Requests) {
				// What came only by itself may be excluded by another argument here.
				lost := isVaried && (a.Fate == surface.Changed && came[leafOf(a)] || a.Fate > surface.Changed && together[leafOf(a)])
				if (a.Fate == surface.Respelt || lost || isLostZero(a) && !a.Guessed && c.Sweep.Plan == observation.FewArguments) && !slices.Contains(problems, s.tell(a)) {
					problems, first = append(problems, s.tell(a)), cmp.Or(first, c)
				}
			}
		}
		switch {
		case first != nil:
			t.faultOf(w.endpoint, first, "%s: %s", what(first), term.Some(problems, 3))
		case slices.Contains(slices.Collect(maps.Values(arrived(varied))), true):
			t.Hold(w.endpoint)
		case len(varied) > 0:
			refused[w.endpoint] = varied[0]
		}
	}
	for endpoint, c := range refused {
		if reached(c) && !t.Has(endpoint) {
			t.Gap(endpoint, "sent them in a way that cannot be traced")
		} else if !t.Has(endpoint) {
			t.missedAs(endpoint, c)
		}
	}
	return t.result()
}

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
