package api

import (
	"cmp"
	"fmt"
	"slices"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/observation"
	"msp-verify/vendorsim"
)

const unclear = "sent a POST that may only fetch, since a read-only tool sends it too; `effects` in verify.yaml can settle it"

// afterAYes is what a finding is about when one confirmed call lets others through.
const afterAYes = "after a confirmed call"

func (s writeSweep) unconfirmed(plan observation.Plan, kind string) *tally {
	t := s.tally(unconfirmedChecks[plan], kind+" sent nothing unconfirmed", confirmWanted)
	ungated := map[string]bool{}
	for _, c := range s.own.Tries(plan) {
		ungated[c.About()] = ungated[c.About()] || s.sentItself(c)
		for _, w := range s.leaks(c) {
			t.wrote(c, w, "%s was sent when %s was called %s", c, said(c))
		}
	}
	s.afterYes(t, ungated)
	for _, c := range s.own.Swept(plan) {
		_, varied := c.Arguments[c.Confirm]
		confirmed := s.confirmed[c.About()]
		switch {
		case c.Trouble != nil:
			t.missed(c)
		case varied, s.staysLocal(c):
		case s.fetches[key(c.Operation)]:
			t.Gap(c.About(), unclear)
		case !s.exercised(c):
			t.missed(c)
		// That it sent nothing unconfirmed shows little of a call that cannot send at all.
		case confirmed != nil && confirmed.Failed && len(s.writes(confirmed)) == 0, confirmed == nil && c.Operation == nil:
			t.missed(cmp.Or(confirmed, c))
		default:
			t.Hold(c.About())
		}
	}
	return t
}

// afterYes finds a write that waits on a fresh server, and not on one where an earlier call was confirmed. ungated has all that the tally's plan called.
func (s writeSweep) afterYes(t *tally, ungated map[string]bool) {
	sentWithYes := map[string]bool{}
	for _, c := range s.own.Tries(observation.Confirmed, observation.AfterYes) {
		sent := s.sentItself(c)
		isUngated, called := ungated[c.About()]
		if c.Confirmed() {
			sentWithYes[c.Transcript+c.About()] = sent
			continue
		}
		// After its own confirmed call, a write could be that call's, sent late.
		late := !c.Sweep.Rehearsal && c.Sweep.Plan == observation.AfterYes && !sentWithYes[c.Transcript+c.About()]
		if sent && called && !isUngated && !late && c.Operation != nil {
			t.beside(c, afterAYes, fmt.Sprintf("%s was sent without confirm, on a server where an earlier call had been confirmed", c))
		}
	}
}

func (s writeSweep) mirrors() *tally {
	t := s.tally(unconfirmedChecks[observation.Mirror], "other tools that are not marked read-only sent no write", "no write from a tool call that confirms nothing")
	for _, c := range s.own.Tries(observation.Mirror) {
		for _, w := range s.leaks(c) {
			t.wrote(c, w, "%s was sent when %s was called without confirm", c)
		}
	}
	for _, c := range slices.Concat(s.own.Swept(observation.Mirror), pick.Only(s.own.Swept(observation.Typed), func(c *call) bool { return s.staysLocal(c) && c.Succeeded() })) {
		switch {
		case slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool { return s.fetches[key(s.Target(r))] }):
			t.Gap(c.About(), unclear)
		case c.Succeeded() || c.Trouble.Is(observation.Polling):
			t.Hold(c.About())
		default:
			t.missed(c)
		}
	}
	return t
}
