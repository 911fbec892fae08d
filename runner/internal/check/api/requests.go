package api

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

// RequestsAreRight holds what was sent against what was given, and against the spec.
func RequestsAreRight(run *observation.Run, own *observation.Probe) []judge.Result {
	if r, is := judge.Unswept(run, own); is {
		return []judge.Result{r}
	}
	s := newSweep(run, own)
	ways := s.ways()
	arguments, added := s.arguments(ways), s.nothingAdded()
	// Where nothing says which endpoints there are, the tools are all that can be gone through.
	added.Main = len(s.Operations) == 0 || run.Subject.Standalone() && own.Offer.Gateway.Search == ""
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

// leaf tells the given values of one way apart, whatever their flavour.
type leaf struct{ argument, key string }

func leafOf(a surface.Arrival) leaf { return leaf{a.Argument, a.Key} }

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
		if trouble := cmp.Or(c.Trouble, c.Afterwards); c.Sweep.Alone && trouble.Is(observation.Exited) && !c.Guessed() {
			t.faultOf(name, c, "%s, called alone, ended the server: %s", c, trouble)
		} else if trouble.Is(observation.Unreached) {
			t.missedAs(name, c)
		}
	}
}
