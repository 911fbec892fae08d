package agent

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/check/stdio"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe"
)

func TestEachServerIsJudgedByItsRevision(t *testing.T) {
	testtime.Slow(t)
	type verdicts = map[string]evidence.Verdict
	const fail, skip = evidence.Fail, evidence.Skip
	// Each row has the sub-checks that do not pass.
	for _, c := range []struct {
		revision, quirks string
		want             verdicts
	}{
		{"2024-11-05", "crashes miscounts", verdicts{"output schema": skip}},
		{"2025-03-26", "presumes", verdicts{"output schema": skip}},
		{"2025-06-18", "presumes miscounts", verdicts{"server requests": fail, "output schema": fail}},
		{"2025-11-25", "", verdicts{}},
		{"2025-11-25", "hasty", verdicts{"server requests": fail}},
		{"2025-11-25", "loops", verdicts{"": fail, "paged lists": fail}},
		{"2025-11-25", "no-tools", verdicts{"tool names": skip, "tool schemas": skip, "output schema": skip, "server requests": skip}},
		{statelessRevision, "", verdicts{}},
		{statelessRevision, "uncached presumes", verdicts{"revision": fail, "server requests": fail}},
	} {
		t.Run(c.revision+" "+c.quirks, func(t *testing.T) {
			d := speaking(t, c.revision, c.quirks)
			seen := probe.Run(d)
			if seen.Halt != nil {
				t.Fatal(seen.Halt)
			}
			got := verdicts{}
			for _, r := range stdio.Protocol(&observation.Run{Secrets: d.Secrets, Probes: []*observation.Probe{&seen}}, &seen) {
				if t.Log(r.Name, r.Verdict, r.Reason); r.Verdict != evidence.Pass {
					got[r.Name] = r.Verdict
				}
			}
			if diff := cmp.Diff(got, c.want); diff != "" {
				t.Error(diff)
			}
		})
	}
}
