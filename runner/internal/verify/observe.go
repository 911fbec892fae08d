package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/observed"
	"msp-verify/internal/pick"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/adapter"
	"msp-verify/runner/internal/check"
	"msp-verify/runner/internal/check/summary"
	"msp-verify/runner/internal/dispatch"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/scratch"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/wire"
)

// headStart is how many boxes start with the sidecar, before their turn.
const headStart = 2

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
	err = errors.Join(err, keep(o.run, observed.File, summary.Of(seen, o.run.Features), seen.Secrets))
	if err != nil {
		redacted := errors.New(seen.Secrets.String(err.Error()))
		if _, theirs := errors.AsType[adapter.Fault](err); theirs {
			return adapter.Fault{Err: redacted}
		}
		return redacted
	}
	return nil
}

// observe runs the probes side by side, or if the subject cannot be observed so, again and one at a time.
func observe(ctx context.Context, h *harness.Harness, s Settings, o observing) (*observation.Run, error) {
	seen, err := observeOnce(ctx, h, s, o, len(o.features) > 1 && h.Runtime.Info().Guard.Private())
	why, again := errors.AsType[dispatch.NeedsTurns](err)
	if !again || o.state.Containers {
		return seen, err
	}
	o.run.Notes = append(o.run.Notes, "the features ran one at a time, since "+seen.Secrets.String(string(why)))
	err = scratch.Remove(o.state.Scratch)
	for _, f := range o.features {
		err = errors.Join(err, os.RemoveAll(filepath.Join(o.run.RunDir, f.Folder())))
	}
	if err != nil {
		return nil, err
	}
	return observeOnce(ctx, h, s, o, false)
}

// observeOnce runs each feature's probe in a fresh box of one sandbox. It stops at the first run-level problem, and keeps the logs either way.
func observeOnce(ctx context.Context, h *harness.Harness, s Settings, o observing, sideBySide bool) (seen *observation.Run, err error) {
	job, world, err := h.Prepare(o.subject, o.provision.Binaries, s.StepLimit)
	if err != nil {
		return nil, err
	}
	job.KeepHome, o.state.Containers = s.KeepScratch, h.Engine != nil
	if err := o.state.save(o.run.RunDir); err != nil {
		return nil, err
	}
	if len(check.Tracing(o.features)) == 0 {
		world.Decoys = nil
	}
	var folders []string
	for _, f := range o.features {
		folders = append(folders, f.Folder())
	}
	layout, err := dispatch.Lay(scratch.Folder(o.state.Scratch), folders...)
	if err != nil {
		return nil, err
	}
	stages := arrange(o.subject, o.features, sideBySide)
	layout.SideBySide = sideBySide
	for _, lane := range pick.First(stages[0], headStart) {
		layout.First = append(layout.First, lane[0].box)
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

	seen = &observation.Run{Subject: job.Subject, Secrets: redact.NewAnyCase(job.StandIns.Secrets...), OwnNetwork: h.Runtime.Info().Guard.Private()}
	p := &probing{observing: o, settings: s, scheduler: h.Scheduler, sandbox: sandbox, job: job, seen: seen, results: make([]*wire.Result, len(o.features))}
	for i := 0; i < len(stages) && err == nil; i++ {
		err = p.runStage(ctx, stages[i])
	}
	if _, again := errors.AsType[dispatch.NeedsTurns](err); again {
		return seen, err
	}
	return seen, errors.Join(err, keepLogs(o.run, sandbox, seen, p.homeTree()))
}

func keepLogs(run *evidence.Run, sandbox *dispatch.Dispatcher, seen *observation.Run, homeTree string) error {
	var errs [4]error
	var complete bool
	run.VendorRequests, errs[0] = sandbox.CopyLog(evidence.VendorLog, run.RunDir, seen.Secrets)
	_, errs[1] = sandbox.CopyLog(evidence.EgressLog, run.RunDir, seen.Secrets)
	run.EgressAttempts, complete, errs[2] = sandbox.Attempts()
	numberOf := func(e evidence.EgressEntry) int {
		return slices.IndexFunc(evidence.Features(), func(f evidence.Feature) bool { return f.ID == e.Feature })
	}
	// Which box came first is chance.
	slices.SortStableFunc(run.EgressAttempts, func(a, b evidence.EgressEntry) int { return numberOf(a) - numberOf(b) })
	seen.Attempts, seen.MoreAttempts = run.EgressAttempts, !complete || errs[2] != nil
	errs[3] = os.WriteFile(filepath.Join(run.RunDir, "scratch-home-tree.txt"), []byte(homeTree), 0o644)
	if err := errors.Join(errs[:]...); err != nil {
		return fmt.Errorf("keep the simulator's logs: %w", err)
	}
	return nil
}
