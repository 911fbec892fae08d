// Package verify takes one connector from its source to its verdict: it builds it, has
// the probes observe it in a sandbox, has the checks judge that, and writes the run folder.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"msp-verify/evidence"
	"msp-verify/internal/selfproof"
	"msp-verify/runner/internal/adapter"
	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/check"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/subject"
)

// Target is a connector and the features to drive on it.
type Target struct {
	Slug     string
	Features []evidence.Feature
	// Size is that of its catalogue, in bytes, if that is known before it is prepared.
	Size int64
	adapter.Adapter
}

// Settings are the same for all connectors of a run.
type Settings struct {
	// Root is the checkout, or the folder of a freshly generated connector.
	Root, EvidenceRoot string
	// Spec, when set, describes the vendor in place of the connector's own.
	Spec      string
	StepLimit time.Duration
	// Script asks for the checkout's own verify_all.sh too.
	KeepScratch, Reuse, Script bool
	// SandboxTurn bounds the connectors that hold a sandbox, while further ones build. ScriptTurn does so for the script, which shares the checkout.
	SandboxTurn, ScriptTurn *semaphore.Weighted
	// Keys are those that sign a run, and that must have signed one for it to be reused.
	Keys Keys
	// Head names the commit, in short and in full, and Repeat is the command that runs some features again. RepeatCall makes one call, given as a tool and its arguments.
	Head       func() (head, commit string)
	Repeat     func(slug string, features []evidence.Feature) string
	RepeatCall func(slug, call string) string
	// Say tells of what takes long, and Probing of each feature's start.
	Say, Probing func(slug, message string)
}

// errInterrupted stands for whatever broke because the user stopped the run.
var errInterrupted = errors.New("the run was interrupted")

// Connector fails only when the evidence cannot be written.
func Connector(ctx context.Context, h *harness.Harness, s Settings, t Target) (*evidence.Run, error) {
	started := time.Now()
	runDir, err := evidence.Create(s.EvidenceRoot, t.Slug, started)
	if err != nil {
		return nil, fmt.Errorf("make the evidence folder: %w; choose another with --evidence-root", err)
	}
	run := blankRun(h, t, runDir, started)
	if err := examine(ctx, h, s, t, run); err != nil {
		if ctx.Err() != nil {
			err = errInterrupted
		}
		abandon(run, t.Features, err)
	}
	problem(run, referToRepeats(run))
	run.Verifier, err = selfproof.ExecutableHash()
	problem(run, err)
	run.CanFailDemonstrated = selfproof.Connectors.Holds()
	run.Head, run.Commit = s.Head()
	for _, feature := range t.Features {
		result := run.Features[feature.ID]
		result.Repeat = s.Repeat(t.Slug, check.RestsOn(run, feature))
		run.Features[feature.ID] = result
	}
	run.FinishedAt, run.Timings["total"] = time.Now().UTC().Truncate(time.Second), seconds(started)
	if err := evidence.Finish(run); err != nil {
		return nil, fmt.Errorf("write the verdict: %w; free some space, or choose another --evidence-root", err)
	}
	// Clean-up came before this, and must have left the evidence alone.
	if _, err := evidence.Open(runDir); err != nil {
		return nil, fmt.Errorf("the evidence is gone: %w", err)
	}
	return run, nil
}

func blankRun(h *harness.Harness, t Target, runDir string, started time.Time) *evidence.Run {
	info := h.Runtime.Info()
	run := &evidence.Run{
		FormatVersion: evidence.FormatVersion, Slug: t.Slug, PressVersion: "unknown", Host: runtime.GOOS + "/" + runtime.GOARCH,
		RunDir: runDir, StartedAt: started.UTC().Truncate(time.Second), ScratchRemoved: true,
		Runtime: info.Name, Network: info.Network, ImageID: info.ImageID,
		EgressGuard: evidence.EgressGuard{Guard: string(info.Guard), Detail: "no sandbox was started"},
		// Programs read these as lists and objects, never as null.
		HarnessProblems: []string{}, Notes: append([]string{}, h.Notes...), EgressAttempts: []evidence.EgressEntry{},
		Features: map[string]evidence.FeatureResult{}, Binaries: map[string]string{}, Timings: map[string]float64{},
		Isolation: evidence.Isolation{Changed: []string{}, ExistingBefore: []string{}},
	}
	for _, feature := range t.Features {
		run.FeaturesRequested = append(run.FeaturesRequested, feature.Number)
	}
	return run
}

// examine returns the run-level problem that kept features from being driven.
func examine(ctx context.Context, h *harness.Harness, s Settings, t Target, run *evidence.Run) error {
	if s.Script {
		stop := timed(run, "gates")
		run.Gates = runScript(ctx, s, run)
		stop()
	}
	stop := timed(run, "build")
	p, err := t.Prepare(ctx, h, adapter.Want{Spec: s.Spec, Described: slices.ContainsFunc(t.Features, evidence.Feature.Deep), EvidenceRoot: s.EvidenceRoot}, run)
	stop()
	defer func() { problem(run, p.Release()) }()
	if err != nil {
		skipInapplicable(run, p.Subject, t.Features)
		return errors.Join(err, keepBuildRecords(run, p.Binaries))
	}
	if err := s.Keys.checkUnseen(p); err != nil {
		return err
	}
	info := h.Runtime.Info()
	info.ImageID = cmp.Or(p.Image, info.ImageID)
	run.ImageID = info.ImageID
	if run.InputsKey, err = inputsKey(run, p.Inputs, p.Subject, info, s.StepLimit); err != nil {
		return err
	}
	// An earlier result has no scratch to keep.
	if s.Reuse && !s.KeepScratch && reuse(run, s) {
		return nil
	}
	if err := keepBuildRecords(run, p.Binaries); err != nil {
		return err
	}
	if err := s.SandboxTurn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.SandboxTurn.Release(1)
	return isolated(run, h.NewScratch(), p.Subject, s.KeepScratch, func(state *State) error {
		state.Staged = p.Staged
		return observeAndJudge(ctx, h, s, observing{run: run, state: state, subject: p.Subject, provision: p.Provision, features: t.Features})
	})
}

// skipInapplicable keeps a standalone server's problem from being told for features that it does not have.
func skipInapplicable(run *evidence.Run, s subject.Subject, features []evidence.Feature) {
	if !s.Standalone() {
		return
	}
	for _, f := range features {
		if result, settled := check.Unprobed(s, f, features); settled && strings.HasPrefix(result.Reason, evidence.DoesNotApply) {
			run.Features[f.ID] = result
		}
	}
}

func keepBuildRecords(run *evidence.Run, binaries []build.Binary) error {
	var errs []error
	for _, binary := range binaries {
		errs = append(errs, keep(run, "build/go-build-"+binary.Name+".json", binary.Record, nil))
	}
	return errors.Join(errs...)
}

// abandon records a run-level problem, and gives ERROR to each feature that has no result.
func abandon(run *evidence.Run, features []evidence.Feature, err error) {
	problem(run, err)
	outcome := evidence.Outcome{Verdict: evidence.Error, Cause: evidence.CauseHarness}
	if _, theirs := errors.AsType[adapter.Fault](err); theirs {
		outcome.Cause = evidence.CauseConnector
	}
	summary, _, _ := strings.Cut(err.Error(), "\n")
	outcome.Reason = evidence.NotRun + summary
	for _, feature := range features {
		if _, judged := run.Features[feature.ID]; !judged {
			run.Features[feature.ID] = evidence.FeatureResult{Outcome: outcome}
		}
	}
}
