package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/adapter"
	"msp-verify/runner/internal/check"
	"msp-verify/runner/internal/dispatch"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/wire"
)

// observing is a built subject, and where what is seen of it goes.
type observing struct {
	run       *evidence.Run
	state     *State
	subject   subject.Subject
	provision harness.Provision
	features  []evidence.Feature
}

// observeAndJudge also judges what was seen before a run-level problem.
func observeAndJudge(ctx context.Context, h *harness.Harness, s Settings, o observing) error {
	var probed []evidence.Feature
	for _, f := range o.features {
		if result, settled := check.Unprobed(o.subject, f, o.features); settled {
			o.run.Features[f.ID] = result
		} else {
			probed = append(probed, f)
		}
	}
	if o.features = probed; len(probed) == 0 {
		return nil
	}
	seen, err := observe(ctx, h, s, o)
	if seen == nil {
		return err
	}
	defer timed(o.run, "checks")()
	o.run.Surface, o.run.Protocol = check.Surface(seen), check.Revision(seen)
	for _, p := range seen.Probes {
		result, records := check.Judge(seen, p)
		for i, found := range result.Findings {
			if found.Repeat != "" {
				result.Findings[i].Repeat = s.RepeatCall(o.run.Slug, found.Repeat)
			}
		}
		o.run.Features[p.Feature.ID] = result
		for name, record := range records {
			err = errors.Join(err, keep(o.run, name, record, seen.Secrets))
		}
		for _, note := range check.Notes(seen, p) {
			o.run.Notes = append(o.run.Notes, seen.Secrets.String(note))
		}
	}
	if err != nil {
		redacted := errors.New(seen.Secrets.String(err.Error()))
		if _, theirs := errors.AsType[adapter.Fault](err); theirs {
			return adapter.Fault{Err: redacted}
		}
		return redacted
	}
	return nil
}

// observe runs each feature's probe in a fresh box, one at a time: that is what ties a look-up or a listener to its feature.
// It stops at the first run-level problem, and keeps the logs either way.
func observe(ctx context.Context, h *harness.Harness, s Settings, o observing) (seen *observation.Run, err error) {
	job, world, err := h.Prepare(o.subject, o.provision.Binaries, s.StepLimit)
	if err != nil {
		return nil, err
	}
	job.KeepHome, o.state.Containers = s.KeepScratch, h.Engine != nil
	if err := o.state.save(o.run.RunDir); err != nil {
		return nil, err
	}
	tracing := check.Tracing(o.features)
	if len(tracing) == 0 {
		world.Decoys = nil
	}
	var folders []string
	for _, f := range o.features {
		folders = append(folders, f.Folder())
	}
	layout, err := dispatch.Lay(o.state.ID(), folders...)
	if err != nil {
		return nil, err
	}
	stop := timed(o.run, "sandbox")
	sandbox, err := h.Start(ctx, layout, world, o.provision)
	if stop(); err != nil {
		return nil, err
	}
	defer func() {
		defer timed(o.run, "teardown")()
		if left := sandbox.Close(); left != nil {
			err = errors.Join(err, fmt.Errorf("%w; run `msp-verify cleanup --stale`", left))
		} else {
			o.state.Containers = false
		}
	}()
	defer timed(o.run, "features")()
	problem(o.run, o.state.add(o.run.RunDir, sandbox.SidecarPID()))

	seen = &observation.Run{Subject: job.Subject, Secrets: redact.New(job.StandIns.Secrets...), OwnNetwork: h.Runtime.Info().Guard.Private()}
	var homeTree strings.Builder
	for i := 0; i < len(o.features) && err == nil; i++ {
		var result wire.Result
		f := o.features[i]
		s.Probing(o.run.Slug, f.ID)
		job.Traced = slices.Contains(tracing, f)
		if job.Feature, job.Probe, job.Subject.API = f.ID, check.Of(f).For(o.subject).Probe, nil; f.Deep() {
			job.Subject.API = o.subject.API
		}
		if result, err = o.probe(ctx, sandbox, i, job, seen); err == nil {
			result.Probe.Feature = f
			seen.Probes = append(seen.Probes, &result.Probe)
			// Every further feature would only show the same, and slowly.
			if why := check.NeverStarted(seen); why != "" {
				seen.Probes, err = nil, adapter.Fault{Err: errors.New(why)}
			}
		}
		for _, path := range result.HomeTree {
			fmt.Fprintf(&homeTree, "%s/%s\n", f.Folder(), seen.Secrets.String(path))
		}
	}
	return seen, errors.Join(err, keepLogs(o.run, sandbox, seen, homeTree.String()))
}

// probe has box i do the job, and collects its evidence. A box that is lost is a halt of its probe, and no error.
func (o observing) probe(ctx context.Context, sandbox *dispatch.Dispatcher, i int, job wire.Job, seen *observation.Run) (wire.Result, error) {
	lost := func(err error) wire.Result {
		return wire.Result{Probe: observation.Probe{Halt: &observation.Halt{Cause: evidence.CauseHarness, Reason: "the harness broke: " + err.Error(), Lost: true}}}
	}
	var attendant dispatch.Attendant
	if !seen.OwnNetwork {
		attendant.Started = func(pid int) { problem(o.run, o.state.add(o.run.RunDir, pid)) }
	}
	if !seen.OwnNetwork && (job.Probe == observation.LaunchHTTP || job.Probe == observation.AskAsStranger) {
		unlock, err := lockDefaultPort(ctx)
		if err != nil {
			return lost(err), ctx.Err()
		}
		defer unlock()
	}
	result, err := sandbox.Do(i, job, attendant)
	if errors.Is(err, dispatch.ErrBoxEnded) {
		return lost(err), nil
	}
	if err != nil {
		return result, err
	}
	if o.run.EgressGuard.Proved, o.run.EgressGuard.Detail = result.Seal.Proved, result.Seal.Detail; result.Seal.Broken {
		return result, errors.New("the seal is broken, so nothing is driven: " + result.Seal.Detail)
	}
	if err := dispatch.Collect(sandbox.Layout.BoxDirs[i], result.Files, filepath.Join(o.run.RunDir, o.features[i].Folder()), seen.Secrets); err != nil {
		return result, fmt.Errorf("collect the evidence of %s: %w", job.Feature, err)
	}
	return result, keepTrace(filepath.Join(o.run.RunDir, o.features[i].Folder()), result.Probe.Tracing, seen.Secrets)
}

func keepTrace(folder string, tracing *observation.Tracing, secrets *redact.Redactor) error {
	if tracing == nil {
		return nil
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, e := range tracing.Events {
		_ = encoder.Encode(e) // they came as JSON
	}
	return errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, observation.TraceFile), secrets.Bytes(lines.Bytes()), 0o644))
}

func keepLogs(run *evidence.Run, sandbox *dispatch.Dispatcher, seen *observation.Run, homeTree string) error {
	var errs [4]error
	var complete bool
	run.VendorRequests, errs[0] = sandbox.CopyLog(evidence.VendorLog, run.RunDir, seen.Secrets)
	_, errs[1] = sandbox.CopyLog(evidence.EgressLog, run.RunDir, seen.Secrets)
	run.EgressAttempts, complete, errs[2] = sandbox.Attempts()
	seen.Attempts, seen.MoreAttempts = run.EgressAttempts, !complete || errs[2] != nil
	errs[3] = os.WriteFile(filepath.Join(run.RunDir, "scratch-home-tree.txt"), []byte(homeTree), 0o644)
	if err := errors.Join(errs[:]...); err != nil {
		return fmt.Errorf("keep the simulator's logs: %w", err)
	}
	return nil
}
