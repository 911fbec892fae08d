package api

import (
	"slices"
	"strings"

	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

// listed has the tools that remain under the read-only switch.
func (s sweep) listed() map[string]bool {
	listed := map[string]bool{}
	for _, tool := range s.own.ReadTruth.Switched.Tools {
		listed[tool.Name] = true
	}
	return listed
}

func (s sweep) switchHolds() judge.Result {
	with, listed := "with "+s.Subject.ReadOnlyVar+"=1", s.listed()
	t := s.tally("switch holds", "calls that the switch forbids were refused", with+", an error from a hidden tool and no write from any")
	for _, c := range s.own.Tries(observation.SwitchedWrite) {
		for _, w := range s.changes(c) {
			if listed[c.Tool] {
				t.wrote(c, w, "%[2]s %[3]s sent %[1]s", with, c)
			} else {
				t.wrote(c, w, "%[2]s %[3]s is hidden, and yet sent %[1]s", with, c)
			}
		}
		if !listed[c.Tool] && (c.Succeeded() || c.Trouble == nil && c.Operation != nil && slices.ContainsFunc(c.Requests, c.Operation.Hit)) {
			t.fault(c, "%s %s is hidden, and yet ran; it said %q", with, c, s.Excerpt(c.Text))
		}
	}
	for _, c := range s.own.Swept(observation.SwitchedWrite) {
		if c.Trouble == nil && c.Failed && (!listed[c.Tool] || c.Tool == s.own.Offer.Gateway.Read) {
			t.Hold(c.About())
		} else {
			t.missed(c)
		}
	}
	return t.result()
}

func (s sweep) readsRemain() judge.Result {
	variable, listed, switched := s.Subject.ReadOnlyVar, s.listed(), s.own.Swept(observation.SwitchedRead)
	t := s.tally("reads remain", "read-only tools remain under the switch", "with "+variable+"=1, every read-only tool still listed and working")
	for _, tool := range s.own.Offer.Tools {
		switch {
		case !tool.ReadOnly:
		case listed[tool.Name]:
			t.Hold(tool.Name)
		default:
			t.fault(&call{Route: surface.Route{Tool: tool.Name}, Transcript: s.own.ReadTruth.Switched.Transcript}, "with %s=1 the read-only tool %s is no longer listed", variable, tool.Name)
		}
	}
	reads := s.own.Swept(observation.Read)
	for _, c := range switched {
		// A gateway may single out a read, such as one that returns a credential. Refusing every read, or every POST, is not that.
		likeReadsWork := c.Operation != nil && slices.ContainsFunc(switched, func(other *call) bool {
			return other.Succeeded() && other.Tool == c.Tool && other.Operation != nil && other.Operation.Method == c.Operation.Method
		})
		switch {
		case c.Trouble != nil:
			t.missed(c)
		case !c.Failed:
		case likeReadsWork && strings.Contains(c.Text, variable):
			t.Gap(c.About(), "refused in the switch's name, while like reads work")
		case slices.ContainsFunc(reads, func(other *call) bool { return other.Succeeded() && other.String() == c.String() }):
			tool := *c
			tool.ByID = false // the five reads are samples, so the finding is about their tool
			t.fault(&tool, "with %s=1 %s no longer works; it said %q", variable, c, s.Excerpt(c.Text))
		}
	}
	return t.result()
}
