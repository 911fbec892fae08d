// Package recordas spells the command under which work is recorded for a task.
// A failed row is cleared by a pass of the same command, so the spelling holds
// only what bears on the result, and is the same from the command line and over MCP.
package recordas

import (
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner"
	"msp-verify/runner/chain"
)

// Run is the command for a connector run. What --changed-since and --failed select can
// shrink while the tree stays the same, so they are spelled as what they selected.
func Run(o runner.Options, runs []*evidence.Run) []string {
	if o.Failed {
		o.Features, o.Deep = featuresOf(runs), false
	}
	if o.Failed || o.ChangedSince != "" {
		o.Slugs, o.All, o.Press, o.Shard = nil, false, "", ""
		if o.Dir == "" {
			for _, run := range runs {
				o.Slugs = append(o.Slugs, run.Slug)
			}
		}
	}
	return append(line{"msp-verify", "run"}.
		with("--slug", o.Slugs...).with("--dir", o.Dir).when(o.All, "--all").with("--press", o.Press).with("--shard", o.Shard).
		with("--features", strings.Join(o.Features, ",")).when(o.Deep, "--deep").with("--spec", o.Spec).with("--runtime", o.Runtime).
		with("--image", o.Image).with("--bundle", o.Bundle).with("--mcp-config", o.MCPConfig).with("--env", o.Env...).with("--vendor-host", o.VendorHosts...).
		when(len(o.Command) > 0, "--"), o.Command...)
}

func featuresOf(runs []*evidence.Run) (ids []string) {
	for _, feature := range evidence.Features() {
		if slices.ContainsFunc(runs, func(run *evidence.Run) bool { return slices.Contains(run.FeaturesRequested, feature.Number) }) {
			ids = append(ids, feature.ID)
		}
	}
	return ids
}

// Check is the command for a check chain.
func Check(o chain.Options) []string {
	return line{"msp-verify", "check", "run"}.
		when(o.Base != "", "--base="+o.Base).when(o.Runtime != "", "--runtime="+o.Runtime).when(o.Strict, "--strict=true")
}

type line []string

func (l line) with(flag string, values ...string) line {
	for _, value := range values {
		if value != "" {
			l = append(l, flag, value)
		}
	}
	return l
}

func (l line) when(set bool, flag string) line {
	if set {
		return append(l, flag)
	}
	return l
}
