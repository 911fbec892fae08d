package api

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"msp-verify/internal/apispec"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// isLostZero is a matter of the value, also where the schema allows no other.
func isLostZero(a surface.Arrival) bool {
	return a.Fate == surface.Dropped && (a.Text == "0" || a.Text == "false")
}

// mayBeMeant holds for what a server may rightly do with an argument of which nothing says where it goes: leave it out, or rewrite a text
// that needs no encoding. A 0 or a false that an update leaves out is still lost.
func mayBeMeant(c *call, a surface.Arrival) bool {
	inJSON := a.In == apispec.InBody && slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool { return c.Operation.Hit(r) && json.Valid(r.Body) })
	_, isText := strconv.ParseFloat(a.Text, 64)
	switch {
	case isLostZero(a):
		return a.In != apispec.InBody || c.Operation.Method != http.MethodPut && c.Operation.Method != http.MethodPatch
	case a.Fate == surface.Changed:
		return inJSON && isText != nil
	}
	return a.Fate > surface.Changed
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
				if s.Subject.Standalone() && c.Learnt && mayBeMeant(c, a) {
					continue
				}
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
		if c.ReachedEndpoint() && !t.Has(endpoint) {
			t.Gap(endpoint, "sent them in a way that cannot be traced")
		} else if !t.Has(endpoint) {
			t.missedAs(endpoint, c)
		}
	}
	return t.result()
}
