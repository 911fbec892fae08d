package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/atomicfile"
	"msp-verify/internal/selfproof"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/checkout"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/sandbox/docker"
)

// verification is one connector's run, from its evidence folder's making to its seal.
type verification struct {
	*fleet
	target
	run   *evidence.Run
	state state
}

// errInterrupted stands for whatever broke because the user stopped the run.
var errInterrupted = errors.New("the run was interrupted")

// connectorFault is a run-level problem that lies in the connector's own files.
type connectorFault struct{ error }

// verify fails only when the evidence cannot be written.
func (f *fleet) verify(ctx context.Context, t target) (*evidence.Run, error) {
	started := time.Now()
	runDir, err := evidence.Create(f.evidenceRoot, t.slug, started)
	if err != nil {
		return nil, fmt.Errorf("make the evidence folder: %w; choose another with --evidence-root", err)
	}
	v := &verification{fleet: f, target: t, run: f.blankRun(t, runDir, started)}
	if err := v.examine(ctx); err != nil {
		if ctx.Err() != nil {
			err = errInterrupted
		}
		v.abandon(err)
	}
	v.sign(started)
	if err := evidence.Finish(v.run); err != nil {
		return nil, fmt.Errorf("write the verdict: %w; free some space, or choose another --evidence-root", err)
	}
	// Clean-up came before this, and must have left the evidence alone.
	if _, err := evidence.Open(runDir); err != nil {
		return nil, fmt.Errorf("the evidence is gone: %w", err)
	}
	return v.run, nil
}

func (f *fleet) blankRun(t target, runDir string, started time.Time) *evidence.Run {
	info := f.runtime.Info()
	run := &evidence.Run{
		FormatVersion: evidence.FormatVersion, Slug: t.slug, PressVersion: "unknown", Host: runtime.GOOS + "/" + runtime.GOARCH,
		RunDir: runDir, StartedAt: started.UTC().Truncate(time.Second), ScratchRemoved: true,
		Runtime: info.Name, Network: info.Network, ImageID: info.ImageID,
		EgressGuard: evidence.EgressGuard{Guard: string(info.Guard), Detail: "no sandbox was started"},
		// Programs read these as lists and objects, never as null.
		HarnessProblems: []string{}, Notes: append([]string{}, f.notes...), EgressAttempts: []evidence.EgressEntry{},
		Features: map[string]evidence.FeatureResult{}, Binaries: map[string]string{}, Timings: map[string]float64{},
		Isolation: evidence.Isolation{Changed: []string{}, ExistingBefore: []string{}},
	}
	for _, feature := range t.features {
		run.FeaturesRequested = append(run.FeaturesRequested, feature.Number)
	}
	return run
}

// examine returns the run-level problem that kept features from being driven.
func (v *verification) examine(ctx context.Context) error {
	connector, err := v.read()
	if err != nil {
		return connectorFault{err}
	}
	v.run.ConnectorVersion, v.run.PressVersion, v.run.EnvNames = connector.Version, connector.PressVersion, connector.Names
	v.run.FakeVendor = "http://127.0.0.1"
	if connector.Kit {
		v.run.FakeVendor = "https://127.0.0.1"
	}
	if v.Gates {
		v.run.Gates = v.runGates(ctx)
	}
	binaries, err := v.buildTimed(ctx, connector)
	if err != nil {
		return errors.Join(err, v.keepBuildRecords(binaries))
	}
	if v.run.InputsKey, err = v.inputsKey(connector); err != nil {
		return err
	}
	// An earlier result has no scratch to keep.
	if v.Reuse && !v.KeepScratch && v.reuse() {
		return nil
	}
	if err := v.keepBuildRecords(binaries); err != nil {
		return err
	}
	if err := v.driving.Acquire(ctx, 1); err != nil {
		return err
	}
	defer v.driving.Release(1)
	return v.isolated(ctx, connector, binaries)
}

func (v *verification) buildTimed(ctx context.Context, connector *checkout.Connector) ([]build.Binary, error) {
	defer v.time("build")()
	binaries, err := v.build(ctx, connector)
	if _, theirs := errors.AsType[*build.ConnectorError](err); theirs {
		return binaries, connectorFault{err}
	}
	for _, binary := range binaries {
		v.run.Binaries[binary.Name] = binary.SHA256
	}
	return binaries, err
}

func (v *verification) keepBuildRecords(binaries []build.Binary) error {
	var errs []error
	for _, binary := range binaries {
		errs = append(errs, v.keep("build/go-build-"+binary.Name+".json", binary.Record))
	}
	return errors.Join(errs...)
}

// keep writes a record into the run folder. Nobody reads it before the verdict is there, so it need not be atomic.
func (v *verification) keep(name string, record any) error {
	data, err := atomicfile.EncodeJSON(record)
	if err != nil {
		return err
	}
	path := filepath.Join(v.run.RunDir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

func (v *verification) time(phase string) (stop func()) {
	started := time.Now()
	return func() { v.run.Timings[phase] = drive.Seconds(time.Since(started)) }
}

func (v *verification) problem(err error) {
	if err != nil && !slices.Contains(v.run.HarnessProblems, err.Error()) {
		v.run.HarnessProblems = append(v.run.HarnessProblems, err.Error())
	}
}

// abandon records a run-level problem, and gives ERROR to each feature that has no result.
func (v *verification) abandon(err error) {
	v.problem(err)
	outcome := evidence.Outcome{Verdict: evidence.Error, Cause: evidence.CauseHarness}
	if _, theirs := errors.AsType[connectorFault](err); theirs {
		outcome.Cause = evidence.CauseConnector
	}
	summary, _, _ := strings.Cut(err.Error(), "\n")
	outcome.Reason = evidence.NotRun + summary
	for _, feature := range v.features {
		if _, judged := v.run.Features[feature.ID]; !judged {
			v.run.Features[feature.ID] = evidence.FeatureResult{Outcome: outcome}
		}
	}
}

// sign says who judged, on which commit, and how to do it again.
func (v *verification) sign(started time.Time) {
	var err error
	v.run.Verifier, err = selfproof.ExecutableHash()
	v.problem(err)
	v.run.CanFailDemonstrated, v.run.Head = selfproof.Connectors.Holds(), v.head()
	for _, feature := range v.features {
		if result, judged := v.run.Features[feature.ID]; judged {
			result.Repeat = v.repeat(neededToRepeat(v.run, feature))
			v.run.Features[feature.ID] = result
		}
	}
	v.run.FinishedAt, v.run.Timings["total"] = time.Now().UTC().Truncate(time.Second), drive.Seconds(time.Since(started))
}

func (v *verification) repeat(features []evidence.Feature) string {
	argv := []string{"msp-verify", "run", "--slug", v.slug}
	if v.Dir != "" {
		argv = []string{"msp-verify", "run", "--dir", v.root}
	}
	add := func(flag, value, usual string) {
		if value != usual {
			argv = append(argv, flag, value)
		}
	}
	var ids []string
	for _, feature := range features {
		ids = append(ids, feature.ID)
	}
	add("--features", strings.Join(ids, ","), "")
	if v.Repo != "." && v.Dir == "" {
		add("--repo", v.root, "")
	}
	if name := v.runtime.Info().Name; name == guardProxyEnv {
		add("--egress-guard", name, "")
	} else {
		add("--runtime", name, "")
	}
	add("--network", v.Network, docker.NetworkNone)
	if v.engine != nil {
		add("--base-image", v.BaseImage, "")
	}
	add("--step-timeout", v.StepTimeout.String(), limit.Step.String())
	return term.Command(argv...)
}
