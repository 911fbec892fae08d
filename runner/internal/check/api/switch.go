package api

import (
	"slices"
	"strings"

	"msp-verify/internal/pick"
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
	with, listed := "with "+s.Subject.ReadOnly.String(), s.listed()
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
	mode, listed, switched := s.Subject.ReadOnly, s.listed(), s.own.Swept(observation.SwitchedRead)
	t := s.tally("reads remain", "read-only tools remain under the switch", "with "+mode.String()+", every read-only tool still listed and working")
	for _, tool := range s.own.Offer.Tools {
		switch {
		case !tool.ReadOnly:
		case listed[tool.Name]:
			t.Hold(tool.Name)
		default:
			t.fault(&call{Route: surface.Route{Tool: tool.Name}, Transcript: s.own.ReadTruth.Switched.Transcript}, "with %s the read-only tool %s is no longer listed", mode, tool.Name)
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
		case likeReadsWork && strings.Contains(c.Text, mode.Name()):
			t.Gap(c.About(), "refused in the switch's name, while like reads work")
		case slices.ContainsFunc(reads, func(other *call) bool { return other.Succeeded() && other.String() == c.String() }):
			tool := *c
			tool.ByID = false // the five reads are samples, so the finding is about their tool
			t.fault(&tool, "with %s %s no longer works; it said %q", mode, c, s.Excerpt(c.Text))
		}
	}
	return t.result()
}

// SwitchHolds judges a standalone server's read-only switch by what reaches the vendor. It may hide a tool, or refuse it.
func SwitchHolds(run *observation.Run, own *observation.Probe) []judge.Result {
	if r, is := judge.Unswept(run, own); is {
		return []judge.Result{r}
	}
	s, with, switched := newSweep(run, own), "with "+run.Subject.ReadOnly.String(), own.ReadTruth.Switched
	if switched.Trouble != nil {
		return []judge.Result{judge.Unjudged("%s, %s; correct read_only in verify.yaml", with, switched.Trouble).In(switched.Transcript)}
	}
	t := s.tally("switch holds", "tools that may write changed nothing "+with, with+", no change by any tool")
	for _, c := range slices.Concat(own.Tries(observation.SwitchedWrite, observation.SwitchedNotFound), pick.Only(own.Tries(observation.StartUp), func(c *call) bool {
		return strings.HasPrefix(c.Step, string(observation.SwitchedWrite))
	})) {
		t.changed(c, "%s, %s", with, c)
	}
	// A call shows something of the switch only if it writes without it.
	writes, reads := map[string]bool{}, map[string]bool{}
	for _, c := range own.Fitted() {
		staysLocal := !c.ReachedVendor() && s.wentThrough(c) && !surface.NamedAsRead(c.String())
		writes[c.About()] = len(s.changes(c)) > 0 || slices.ContainsFunc(c.Requests, s.Doubtful) || staysLocal && run.Subject.NoVendor
		reads[c.About()] = !writes[c.About()] && s.wentThrough(c)
	}
	writers := pick.Only(own.Swept(observation.SwitchedWrite), func(c *call) bool { return !c.ReadOnly && !reads[c.About()] })
	t.exercised(writers, func(c *call) bool {
		return writes[c.About()] || c.Operation != nil && (c.Succeeded() || !switched.Has(c.Tool))
	})
	remain := judge.Pass("%d of %d tools remain", len(switched.Tools), len(own.Offer.Tools))
	if len(switched.Tools) == 0 && slices.ContainsFunc(own.Offer.Tools, func(tool observation.Tool) bool { return tool.ReadOnly }) {
		remain = judge.Fail("the read-only tools still listed", "%s the server lists no tools", with)
	}
	return []judge.Result{t.main(), remain.In(switched.File).As("reads remain")}
}
