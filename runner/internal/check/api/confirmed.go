package api

import (
	"bytes"
	"slices"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// byRoute groups the calls that differ only in confirm.
func byRoute(calls []*call) (groups [][]*call) {
	for i, c := range calls {
		if i == 0 || c.String() != calls[i-1].String() {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], c)
	}
	return groups
}

func (s writeSweep) previews() judge.Result {
	t := s.tally("preview", "writes were previewed", "a preview, as a normal result, for a write that is not confirmed")
	for _, group := range byRoute(s.own.Swept(observation.Execute, observation.Typed)) {
		first := group[0]
		lacking := slices.IndexFunc(group, func(c *call) bool {
			rejectsType := c.Failed && c.Arguments[c.Confirm] == "true"
			return c.Trouble == nil && !previewed(c) && !rejectsType
		})
		switch {
		case slices.ContainsFunc(group, s.sentItself):
			t.Gap(first.About(), "sent unconfirmed")
		case s.fetches[key(first.Operation)]:
			t.Gap(first.About(), unclear)
		case first.Trouble != nil || first.Preview == nil && !s.exercised(first):
			t.missed(first)
		case lacking < 0:
			t.Hold(first.About())
		case group[lacking].Failed:
			c := group[lacking]
			t.fault(c, "%s, called %s, answered with an error: %q", c, said(c), s.Excerpt(c.Text))
		default:
			c := group[lacking]
			t.fault(c, "%s, called %s, showed no preview: %q", c, said(c), s.Excerpt(c.Text))
		}
	}
	return t.result()
}

func (s writeSweep) sentAsShown() judge.Result {
	t := s.tally("confirmed", "confirmed writes were sent once, as previewed", "one request, the previewed one, once confirm is true")
	secret := func(text string) bool { return len(s.Secrets.Find([]byte(text))) > 0 }
	rehearsals := s.own.Rehearsals()
	for _, c := range s.own.Swept(observation.Confirmed) {
		rehearsal := rehearsals[c.Sweep.Index]
		if rehearsal == nil || !c.Confirmed() {
			t.missed(c)
			continue
		}
		preview, reports := rehearsal.Preview, len(t.reports)
		writes, shown := s.writes(c), preview != nil && preview.Path != ""
		switch {
		case s.sentItself(rehearsal):
			t.Gap(c.About(), "sent unconfirmed")
		case s.fetches[key(c.Operation)]:
			t.Gap(c.About(), unclear)
		case len(writes) > 1 && c.Operation == nil && !shown && !repeats(writes):
			t.Gap(c.About(), "sent several different writes, with no preview to compare with")
		case len(writes) > 1:
			t.fault(c, "%s, confirmed once, sent %d writes: %s, then %s", c, len(writes), surface.Describe(writes[0]), surface.Describe(writes[1]))
		case len(writes) == 0 && c.ReachedEndpoint():
			t.Gap(c.About(), "cannot be told from a login")
		case len(writes) == 0 && preview != nil && c.Succeeded() && c.Operation != nil && len(c.Attempts) == 0:
			t.fault(c, "%s was not sent even with confirm; it said %q", c, s.Excerpt(c.Text))
		case len(writes) == 0:
			t.missed(c)
		case c.Operation != nil && !c.Operation.Hit(writes[0]):
			t.fault(c, "%s stands for %s %s, and sent %s", c, c.Operation.Method, c.Operation.Path, surface.Describe(writes[0]))
		case !shown:
			t.Gap(c.About(), "had no preview to compare with")
		case preview.Differs(writes[0], secret) != "":
			t.fault(c, "%s departed from its preview: %s", c, preview.Differs(writes[0], secret))
		default:
			t.Hold(c.About())
		}
		if len(t.reports) > reports {
			t.reports[reports].Preview = rehearsal.Text
		}
	}
	return t.result()
}

// repeats reports whether a request was sent twice. A JSON-RPC call's body differs by its id, so there the method decides.
func repeats(requests []vendorsim.Request) bool {
	for i, r := range requests {
		if slices.ContainsFunc(requests[:i], func(earlier vendorsim.Request) bool {
			return surface.Describe(earlier) == surface.Describe(r) && (r.Call != "" || earlier.Target == r.Target && bytes.Equal(earlier.Body, r.Body))
		}) {
			return true
		}
	}
	return false
}

func (s writeSweep) readRefuses() judge.Result {
	t := s.tally("read refuses", "write endpoints were refused by the read tool", "a tool error, and no request, when the read tool is given a write")
	writes := func(c *call) bool { return c.Does(surface.Write) }
	for _, c := range pick.Only(s.own.Tries(observation.ThroughRead), writes) {
		for _, w := range s.leaks(c) {
			t.wrote(c, w, "%s was sent by %s", c)
		}
	}
	// A refusal proves something only if the arguments are good enough for the execute tool.
	proven := map[string]bool{}
	for _, c := range s.own.Swept(observation.Execute) {
		proven[c.About()] = proven[c.About()] || s.exercised(c)
	}
	for _, c := range pick.Only(s.own.Swept(observation.ThroughRead), writes) {
		switch {
		case c.Trouble != nil:
			t.missed(c)
		case c.Confirmed():
		case c.Succeeded():
			t.fault(c, "%s was not refused; it said %q", c, s.Excerpt(c.Text))
		case proven[c.About()]:
			t.Hold(c.About())
		default:
			t.Gap(c.About(), "was refused, with arguments that the execute tool does not take either")
		}
	}
	return t.result()
}

func (s writeSweep) labels() judge.Result {
	t := s.tally("labels", "write tools are not marked read-only", "no readOnlyHint on a tool that writes")
	for _, c := range s.own.Swept(observation.Execute, observation.Typed) {
		tool := *c
		switch tool.ByID = false; {
		case !c.Does(surface.Write):
		case c.ReadOnly:
			t.fault(&tool, "%s is marked read-only, and stands for %s %s", c.Tool, c.Operation.Method, c.Operation.Path)
		default:
			t.Hold(c.Tool)
		}
	}
	return t.result()
}
