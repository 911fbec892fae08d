package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"msp-verify/evidence"
	"msp-verify/internal/selfproof"
	"msp-verify/runner/internal/check"
	"msp-verify/runner/internal/leftover"
	"msp-verify/runner/internal/subject/checkout"
	"msp-verify/runner/internal/subject/standalone"
	"msp-verify/runner/internal/verify"
)

// The scheduler decides how many connectors run. These bound only how many may wait.
const jobsACPU, mostJobs = 8, 32

// Run verifies the connectors that o selects, and returns their verdicts in slug order.
// A connector's trouble is in its verdict. With an error, some have no verdict; the others are still returned.
func Run(ctx context.Context, o Options) ([]*evidence.Run, error) {
	o, err := o.withDefaults()
	if err != nil {
		return nil, err
	}
	keys, err := verify.ReadKeys(o.SignKey, o.Key)
	if err != nil {
		return nil, usageError{err}
	}
	p, err := makePlan(ctx, o)
	p.keys = keys
	for _, omission := range p.omissions {
		o.Progress(Event{Message: "warning: " + omission, Slow: true})
	}
	switch {
	case err != nil:
		return nil, err
	case len(p.targets) == 0 && o.EvidenceRoot != "" && !o.Failed:
		// An empty shard leaves a root all the same, for report to merge.
		return nil, os.MkdirAll(p.evidenceRoot, 0o755)
	case len(p.targets) == 0:
		return nil, nil
	}
	if o.Save {
		return carryOutAndSave(ctx, p, o)
	}
	return carryOut(ctx, p, o)
}

// carryOutAndSave writes verify.yaml last, since a wrong one would stand in the way of the next --save.
func carryOutAndSave(ctx context.Context, p plan, o Options) ([]*evidence.Run, error) {
	draft, err := standalone.NewDraft(o.request(), o.Spec)
	if err != nil {
		return nil, usageError{err}
	}
	runs, err := carryOut(ctx, p, o)
	if err != nil || !slices.ContainsFunc(runs, func(run *evidence.Run) bool { return len(run.HarnessProblems) == 0 }) {
		o.Progress(Event{Message: draft.Path + " is not written, since no server could be driven", Slow: true})
		return runs, err
	}
	if err := draft.Write(); err != nil {
		return runs, fmt.Errorf("--save: %w", err)
	}
	o.Progress(Event{Message: "wrote " + draft.Path + "; `msp-verify run --dir .` repeats this run", Slow: true})
	return runs, nil
}

func carryOut(ctx context.Context, p plan, o Options) ([]*evidence.Run, error) {
	// Both are needed only for the verdict, so they get a head start.
	head := sync.OnceValues(func() (string, string) { return checkout.HeadAndCommit(context.WithoutCancel(ctx), p.root) })
	go head()
	go selfproof.ExecutableHash() //nolint:errcheck // its user gets the error

	told := &progress{to: o.Progress, total: len(p.targets)}
	h, err := o.open(ctx, told.say)
	if err != nil {
		return nil, err
	}
	defer h.Close()
	if err := p.keys.CheckHidden(h.Runtime.Info().Guard); err != nil {
		return nil, usageError{err}
	}
	defer leftover.Sweep(ctx, h.Engine, p.evidenceRoot, h.Saying("")).Wait()
	p.ignoreEvidence()
	jobs := cmp.Or(o.Jobs, min(jobsACPU*h.Scheduler.Machine.CPUs, mostJobs))
	settings := verify.Settings{
		Root: p.root, Spec: o.Spec, EvidenceRoot: p.evidenceRoot, StepLimit: o.StepTimeout, KeepScratch: o.KeepScratch, Reuse: o.Reuse, Script: o.Gates,
		SandboxTurn: semaphore.NewWeighted(int64(jobs)), ScriptTurn: semaphore.NewWeighted(1), Keys: p.keys, Head: head, Say: told.say,
		Probing: func(slug, feature string) { told.tell(Event{Slug: slug, Message: feature}) },
		Repeat: func(slug string, features []evidence.Feature) string {
			return repeat(o, h, p.root, slug, "run", features, "")
		},
		RepeatCall: func(slug, call string) string { return repeat(o, h, p.root, slug, "call", nil, call) },
	}
	runs, errs := make([]*evidence.Run, len(p.targets)), make([]error, len(p.targets))
	var workers errgroup.Group
	workers.SetLimit(jobs + min(jobs, h.Scheduler.Machine.CPUs)) // the others build meanwhile
	for turn, i := range longestFirst(p.targets) {
		workers.Go(func() error {
			// The first connector always gets a verdict, so that an interruption is on record.
			t := p.targets[i]
			if ctx.Err() != nil && turn > 0 {
				return nil
			}
			if run, err := verify.Connector(ctx, h, settings, t); err != nil {
				errs[i] = fmt.Errorf("%s: %w", t.Slug, err)
			} else {
				runs[i], errs[i] = run, p.keys.Sign(run)
				told.tell(Event{Slug: t.Slug, Run: run})
			}
			return nil
		})
	}
	_ = workers.Wait() // one connector's failure never stops the rest
	if err := h.Builder.Trim(); err != nil {
		told.say("", err.Error())
	}
	runs = slices.DeleteFunc(runs, func(run *evidence.Run) bool { return run == nil })
	if signer := p.keys.Signer(); signer != "" && errors.Join(errs...) == nil {
		told.say("", "the evidence is signed by the key "+signer)
	}
	if ctx.Err() != nil {
		errs = append(errs, fmt.Errorf("interrupted; %d of %d connectors have a verdict, whole or partial", len(runs), len(p.targets)))
	}
	return runs, errors.Join(errs...)
}

// longestFirst orders the targets' indexes, so that the run does not end on a long one alone.
func longestFirst(targets []verify.Target) []int {
	order, lengths := make([]int, len(targets)), make([]time.Duration, len(targets))
	for i, t := range targets {
		order[i] = i
		for _, f := range t.Features {
			lengths[i] += check.Of(f).Length
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(lengths[b], lengths[a]), cmp.Compare(targets[b].Size, targets[a].Size))
	})
	return order
}

// progress passes events on one at a time, and counts the connectors that are finished.
type progress struct {
	to          func(Event)
	mu          sync.Mutex
	done, total int
}

func (p *progress) tell(e Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.Run != nil {
		p.done++
	}
	e.Done, e.Total = p.done, p.total
	p.to(e)
}

func (p *progress) say(slug, message string) { p.tell(Event{Slug: slug, Message: message, Slow: true}) }
