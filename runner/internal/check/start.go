package check

import (
	"cmp"
	"fmt"
	"slices"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/check/stdio"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
)

// Unprobed gives the verdict of a feature that needs no box, and reports whether this is one. all are those of the run.
func Unprobed(s subject.Subject, f evidence.Feature, all []evidence.Feature) (evidence.FeatureResult, bool) {
	skip := func(reason string) evidence.FeatureResult {
		return evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Skip, Reason: reason}}
	}
	switch lacking := Of(f).Lacks(s); {
	case lacking != "" && s.Standalone():
		return skip(evidence.DoesNotApply + "the server has no " + string(lacking)), true
	case lacking != "":
		return skip("the connector has no " + string(lacking)), true
	case s.Launch.Lacks() == "":
		return evidence.FeatureResult{}, false
	case f != all[slices.IndexFunc(all, func(other evidence.Feature) bool { return Of(other).Lacks(s) == "" })]:
		return skip(evidence.DoesNotApply + "the bundle has no server to start"), true
	}
	// The first feature that applies says why.
	run := &observation.Run{Subject: s}
	return combine([]judge.Result{Of(f).complete(run, f.Folder(), stdio.BundleIsWhole(run, nil)[0])}), true
}

// NeverStarted says why no server of a standalone subject has got through the handshake, or nothing. That is no FAIL: it may only lack a setting.
func NeverStarted(run *observation.Run) string {
	servers := run.Probes[0].Servers
	if !run.Subject.Standalone() || len(servers) == 0 || servers[0].Unopened == nil || Revision(run) != "" {
		return ""
	}
	return fmt.Sprintf("the server did not start: %s; %s", servers[0].Unopened,
		cmp.Or(judge.DeclareHosts(servers[0].Asked), "give it what it needs with --env, its arguments, or `replies` in verify.yaml; `msp-verify shell` runs it by hand"))
}

// Revision is the one that the run's first server agreed to.
func Revision(run *observation.Run) string {
	for _, p := range run.Probes {
		for _, server := range p.Servers {
			if server.Revision != "" {
				return server.Revision
			}
		}
	}
	return ""
}
