// Package verify takes one connector from its source to its verdict: it builds it, has
// the probes observe it in a sandbox, has the checks judge that, and writes the run folder.
package verify

import (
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
	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/check"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/subject/checkout"
)

// Target is a connector and the features to drive on it.
type Target struct {
	Slug     string
	Features []evidence.Feature
	Read     func() (*checkout.Connector, error)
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
	// Head names the commit, and Repeat is the command that runs some features again. RepeatCall lacks only a tool and its arguments.
	Head       func() string
	Repeat     func(slug string, features []evidence.Feature) string
	RepeatCall func(slug string) string
	// Say tells of what takes long, and Probing of each feature's start.
	Say, Probing func(slug, message string)
}

// errInterrupted stands for whatever broke because the user stopped the run.
var errInterrupted = errors.New("the run was interrupted")

// connectorFault is a run-level problem that lies in the connector's own files.
type connectorFault struct{ error }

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
	run.Verifier, err = selfproof.ExecutableHash()
	problem(run, err)
	run.CanFailDemonstrated, run.Head = selfproof.Connectors.Holds(), s.Head()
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
	connector, err := t.Read()
	if err != nil {
		return connectorFault{err}
	}
	describe(run, connector)
	subject, err := connector.Subject()
	if err != nil {
		return connectorFault{err}
	}
	if slices.ContainsFunc(t.Features, evidence.Feature.Deep) {
		var notes []string
		if subject.API, notes, err = connector.API(s.Spec); err != nil {
			return connectorFault{err}
		}
		run.Notes = append(run.Notes, notes...)
	}
	if s.Script {
		stop := timed(run, "gates")
		run.Gates = runScript(ctx, s, run)
		stop()
	}
	binaries, err := buildTimed(ctx, h, connector, run)
	if err != nil {
		return errors.Join(err, keepBuildRecords(run, binaries))
	}
	if run.InputsKey, err = inputsKey(run, connector, subject, h.Runtime.Info(), s.StepLimit); err != nil {
		return err
	}
	// An earlier result has no scratch to keep.
	if s.Reuse && !s.KeepScratch && reuse(run, s.EvidenceRoot) {
		return nil
	}
	if err := keepBuildRecords(run, binaries); err != nil {
		return err
	}
	if err := s.SandboxTurn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.SandboxTurn.Release(1)
	return isolated(run, subject, s.KeepScratch, func(state *State) error {
		return observeAndJudge(ctx, h, s, observing{run: run, state: state, subject: subject, binaries: binaries, features: t.Features})
	})
}

func describe(run *evidence.Run, c *checkout.Connector) {
	run.ConnectorVersion, run.PressVersion, run.EnvNames, run.FakeVendor = c.Version, c.PressVersion, c.Names, "http://127.0.0.1"
	if c.Kit {
		run.FakeVendor = "https://127.0.0.1"
	}
	for _, settled := range c.Profile.Settled {
		run.Declarations = append(run.Declarations, "verify.yaml calls "+settled.String())
	}
	for _, uses := range []struct {
		verb  string
		names []string
	}{{"start", c.Profile.Uses.Programs}, {"write in", c.Profile.Uses.Folders}, {"use", c.Profile.Uses.Files}} {
		for _, name := range uses.names {
			run.Declarations = append(run.Declarations, "verify.yaml lets it "+uses.verb+" "+name)
		}
	}
	if misnamed := c.Misnamed(); misnamed != "" {
		run.Notes = append(run.Notes, misnamed+"; this run sets it")
	}
}

func buildTimed(ctx context.Context, h *harness.Harness, c *checkout.Connector, run *evidence.Run) ([]build.Binary, error) {
	defer timed(run, "build")()
	binaries, err := h.Build(ctx, c)
	if _, theirs := errors.AsType[*build.ConnectorError](err); theirs {
		return binaries, connectorFault{err}
	}
	for _, binary := range binaries {
		run.Binaries[binary.Name] = binary.SHA256
	}
	return binaries, err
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
	if _, theirs := errors.AsType[connectorFault](err); theirs {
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
