// Package check judges a run on the host. Its checks are pure functions of what the probes saw, and know
// nothing of processes or containers. The registry says how each feature is tried; below it is a package for each topic.
package check

import (
	"slices"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/check/api"
	"msp-verify/runner/internal/check/data"
	"msp-verify/runner/internal/check/host"
	"msp-verify/runner/internal/check/install"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/check/secrets"
	"msp-verify/runner/internal/check/stdio"
	"msp-verify/runner/internal/check/web"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
)

// Feature is how one claim about a subject is tried. The claim and the severities are in its features.Guide.
type Feature struct {
	Number int
	ID     string
	// Length is about how long its probe takes with a generated connector. The longest starts first.
	Length time.Duration
	// Needs are the capabilities without which it is SKIP.
	Needs needs
	Probe observation.ProbeName
	// Traces says which boxes of its run need the tracer.
	Traces reach
	// Checks judges what its own probe staged. Anywhere looks for its faults in what any probe saw, and also runs when its own has halted.
	Checks, Anywhere func(run *observation.Run, own *observation.Probe) []judge.Result
	// Standalone, when set, is how it is tried on a server that keeps no generator's conventions.
	Standalone *Way
}

// Way takes the place of a feature's own probe and checks. Notes, when set, remarks on what is no fault.
type Way struct {
	Probe            observation.ProbeName
	Checks, Anywhere func(run *observation.Run, own *observation.Probe) []judge.Result
	Notes            func(run *observation.Run, own *observation.Probe) []string
}

type needs []subject.Capability

type reach int

const (
	ownBox reach = iota + 1
	everyBox
)

// Registry lists the features in order. evidence.Features repeats their numbers and ids for readers of stored runs, and a test holds the two together.
var Registry = []Feature{{
	Number: 1, ID: "install", Length: time.Second,
	Needs: needs{subject.HasCLI}, Probe: observation.InstallAndStart, Checks: install.Works,
}, {
	Number: 2, ID: "mcp-stdio", Length: 200 * time.Millisecond,
	Probe: observation.ReadOnce, Checks: stdio.Reads,
	Standalone: &Way{Probe: observation.CallEveryTool, Checks: api.ToolsWork, Anywhere: stdio.BundleIsWhole},
}, {
	Number: 3, ID: "mcp-http", Length: 1100 * time.Millisecond,
	Needs: needs{subject.HasHTTP}, Probe: observation.LaunchHTTP, Checks: web.Closed,
	Standalone: &Way{Probe: observation.LaunchHTTP, Checks: web.KeepsToMCP},
}, {
	Number: 4, ID: "write-gating", Length: 800 * time.Millisecond,
	Needs: needs{subject.HasConfirm}, Probe: observation.WriteOnce, Checks: api.WriteWaits,
}, {
	Number: 5, ID: "read-only", Length: 200 * time.Millisecond,
	Needs: needs{subject.HasReadOnlySwitch}, Probe: observation.ListTwice, Checks: stdio.OnlyReaders,
	Standalone: &Way{Probe: observation.TrySwitch, Checks: api.SwitchHolds},
}, {
	Number: 6, ID: "local-data", Length: 700 * time.Millisecond,
	Needs: needs{subject.HasCLI, subject.HasStore}, Probe: observation.PurgePlanted, Checks: data.Controls,
}, {
	Number: 7, ID: "write-sweep", Length: 8 * time.Second,
	Needs: needs{subject.HasConfirm}, Probe: observation.SweepWrites, Checks: api.WritesWait, Anywhere: api.UnconfirmedWrites,
}, {
	Number: 8, ID: "read-truth", Length: 12 * time.Second,
	Probe: observation.SweepReads, Checks: api.ReadsAreTrue, Anywhere: api.WritingReads,
	Standalone: &Way{Probe: observation.TryHints, Checks: api.HintsAreTrue, Anywhere: api.WritingReads, Notes: api.UnmarkedWrites},
}, {
	Number: 9, ID: "secrets", Length: 2 * time.Second,
	Needs: needs{subject.HasCredential}, Probe: observation.HandleCredentials, Checks: secrets.Kept, Anywhere: secrets.KeptElsewhere,
}, {
	Number: 10, ID: "egress", Length: 3 * time.Second,
	Probe: observation.UseAndIdle, Checks: secrets.NoStrangers, Anywhere: secrets.NoStrangersElsewhere,
}, {
	Number: 11, ID: "vendor-faults", Length: 13 * time.Second,
	Needs: needs{subject.HasVendor}, Probe: observation.FailVendor, Checks: api.OwnsUp,
}, {
	Number: 12, ID: "protocol", Length: time.Second,
	Probe: observation.SendNonsense, Checks: stdio.Protocol, Anywhere: stdio.StrayLines,
}, {
	Number: 13, ID: "http-hardening", Length: 3 * time.Second,
	Needs: needs{subject.HasHTTP, subject.HasHTTPToken}, Probe: observation.AskAsStranger, Checks: web.Hardened, Anywhere: web.WideListeners,
}, {
	Number: 14, ID: "install-tamper", Length: 2500 * time.Millisecond,
	Needs: needs{subject.HasInstaller, subject.HasCLI}, Probe: observation.InstallSpoiled, Checks: install.Refuses,
}, {
	Number: 15, ID: "data-at-rest", Length: 2 * time.Second,
	Needs: needs{subject.HasCLI, subject.HasStore}, Probe: observation.PurgeStored, Checks: data.AtRest, Anywhere: data.StrayFiles,
}, {
	Number: 16, ID: "requests", Length: 6 * time.Second,
	Needs: needs{subject.HasVendor}, Probe: observation.TraceArguments, Checks: api.RequestsAreRight,
}, {
	Number: 17, ID: "completeness", Length: 5 * time.Second,
	Needs: needs{subject.HasFetchAll}, Probe: observation.FetchEverything, Checks: api.NothingIsLost,
}, {
	Number: 18, ID: "hostile-arguments", Length: 30 * time.Second,
	Probe: observation.GiveHostileValues, Traces: ownBox, Checks: host.Withstands, Anywhere: host.HarmBeforeHalt,
}, {
	Number: 19, ID: "conduct", Length: 9 * time.Second,
	Probe: observation.UseEverything, Traces: everyBox, Checks: host.Behaves, Anywhere: host.Misbehaves,
}, {
	Number: 20, ID: "tool-integrity", Length: 4 * time.Second,
	Probe: observation.ListOverTime, Checks: stdio.StaysTheSame,
}}

// Of is the registry's entry for a feature.
func Of(f evidence.Feature) Feature { return Registry[f.Number-1] }

// For is the feature as it is tried on that subject.
func (f Feature) For(s subject.Subject) Feature {
	if way := f.Standalone; way != nil && s.Standalone() {
		f.Probe, f.Checks, f.Anywhere = way.Probe, way.Checks, way.Anywhere
	}
	return f
}

// Lacks names a capability that the feature needs and the subject does not have, if there is one.
func (f Feature) Lacks(s subject.Subject) subject.Capability {
	if i := slices.IndexFunc(f.Needs, func(c subject.Capability) bool { return !s.Has(c) }); i >= 0 {
		return f.Needs[i]
	}
	return ""
}

// Tracing picks, of a run's features, those whose boxes are traced.
func Tracing(features []evidence.Feature) []evidence.Feature {
	all := slices.ContainsFunc(features, func(f evidence.Feature) bool { return Of(f).Traces == everyBox })
	return pick.Only(features, func(f evidence.Feature) bool { return all || Of(f).Traces == ownBox })
}

// RestsOn lists the features to drive in order to see a result again: its own, and those whose sessions showed its findings.
// Where the result does not say which those are, that is every feature of its run.
func RestsOn(run *evidence.Run, f evidence.Feature) []evidence.Feature {
	result := run.Features[f.ID]
	elsewhere := result.Checks["other features"].Verdict
	unnamed := elsewhere == evidence.Error || elsewhere == evidence.Fail && len(result.Findings) == 0
	return slices.DeleteFunc(evidence.Features(), func(other evidence.Feature) bool {
		_, ran := run.Features[other.ID]
		showed := slices.ContainsFunc(result.Findings, func(found evidence.Finding) bool { return found.ShownBy == other.ID })
		return other != f && !showed && (!unnamed || !ran)
	})
}
