// Package summary sums up what a subject did in a run, whether or not that was a fault.
package summary

import (
	"cmp"
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/observed"
	"msp-verify/runner/internal/check/api"
	"msp-verify/runner/internal/check/host"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/check/secrets"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
)

// Of takes the run's verdicts too. What it returns may hold secrets, until it is redacted where it comes to rest.
func Of(run *observation.Run, verdicts map[string]evidence.FeatureResult) observed.Record {
	r := observed.Record{
		Actions: api.Actions(run, verdicts), Purge: purge(run), Credentials: secrets.Whereabouts(run),
		VendorHosts: run.Subject.VendorHosts(), Hosts: secrets.Hosts(run), LookUpsSeen: run.OwnNetwork && !run.MoreAttempts,
	}
	api.Tried(run, &r)
	host.Reach(run, &r)
	for _, p := range run.Probes {
		for _, server := range p.Servers {
			r.Version = cmp.Or(r.Version, server.Version)
		}
	}
	for _, v := range run.Subject.Variables {
		switch v.Kind {
		case subject.VendorURL, subject.VendorHost:
			r.VendorVariables = append(r.VendorVariables, v.Name)
		case subject.Plain:
			r.Settings = append(r.Settings, v.Name+"="+v.Value)
		}
	}
	return observed.Merge(r)
}

func purge(run *observation.Run) *observed.Purge {
	places := func(traces []observation.Trace) (all []string) {
		for _, trace := range traces {
			all = append(all, judge.Steady(trace.Place))
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	for _, p := range run.Probes {
		if t := p.DataAtRest; t != nil && len(t.Purge.Before) > 0 {
			return &observed.Purge{
				Command: run.Subject.CLI.Name + " " + run.Subject.Store.Purge + " " + run.Subject.Store.PurgeFlag,
				Failed:  !t.Apply.OK(), Before: places(t.Purge.Before), After: places(t.Purge.After), Unsearched: t.Purge.Unsearched,
			}
		}
	}
	return nil
}
