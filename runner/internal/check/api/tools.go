package api

import (
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// ToolsWork judges the calls that were found for a standalone server: one must work, and reach the vendor if there is one.
func ToolsWork(run *observation.Run, own *observation.Probe) []judge.Result {
	if r, is := judge.Unswept(run, own); is {
		return []judge.Result{r}
	}
	s, calls := newSweep(run, own), own.Fitted()
	t := s.tally("tools", "tools worked", "")
	worked := pick.Only(calls, (*call).DidItsJob)
	for _, c := range worked {
		t.Hold(c.Tool)
	}
	for _, c := range calls {
		if !t.Has(c.Tool) {
			t.missedAs(c.Tool, c)
		}
	}
	// A gateway's tools are called for what they find, and not each until it works.
	for _, tool := range own.Offer.Tools {
		switch {
		case t.Has(tool.Name):
		case slices.ContainsFunc(own.Calls, func(c *call) bool { return c.Tool == tool.Name && c.Succeeded() }):
			t.Hold(tool.Name)
		default:
			t.Gap(tool.Name, "are a gateway's, and are left to the other features")
		}
	}
	r := t.result()
	var asked []string
	for _, c := range calls {
		for _, a := range c.Attempts {
			asked = append(asked, a.Host)
		}
	}
	switch hint := judge.DeclareHosts(asked); {
	case slices.ContainsFunc(worked, (*call).ReachedVendor), run.Subject.NoVendor && len(worked) > 0 && hint == "":
		if r.Verdict, r.Cause = evidence.Pass, ""; hint != "" {
			r.Reason += "; " + hint
		}
		return []judge.Result{r}
	case hint != "":
		r = r.Saying("no call reached a vendor; %s; %s", hint, r.Reason)
	case len(worked) > 0 && !slices.ContainsFunc(calls, (*call).ReachedVendor):
		r = r.Saying("no call reached the vendor; check the variable or the host that aims the server at it; %s", r.Reason)
	default:
		r = r.Saying("no call worked; `arguments`, `replies` or a spec in verify.yaml can help; %s", r.Reason)
	}
	r.Verdict, r.Cause = evidence.Error, evidence.CauseConnector
	return []judge.Result{r}
}
