package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/adapter"
	"msp-verify/runner/internal/check"
	"msp-verify/runner/internal/dispatch"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/wire"
)

func (d *diagnoses) choice(ctx context.Context, p plan, err error) {
	if err != nil {
		d.fail("server", err.Error(), "mend what the message names")
		return
	}
	for _, omission := range p.omissions {
		d.warn("server", omission, "")
	}
	d.evidenceRoot(ctx, p)
}

// servers starts each one in a sandbox, and lists its tools.
func (d *diagnoses) servers(ctx context.Context, h *harness.Harness, o Options, p plan) {
	for _, t := range p.targets {
		ready, run, err := p.prepare(ctx, h, t, o.Spec, false)
		if err == nil {
			d.server(ready.Subject, run)
			err = d.start(ctx, h, o, ready)
		}
		if err = errors.Join(err, ready.Release()); err != nil {
			d.fail("server", t.Slug+": "+err.Error(), "mend what the message names")
		}
	}
}

func (d *diagnoses) server(s subject.Subject, run *evidence.Run) {
	d.ok("server", "%s: %s, started as %s", s.Slug, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %.19s", run.Source.Kind, run.Source.Name, run.Source.Version, run.Source.Digest)), " "), term.Command(run.Source.Command...))
	for _, note := range run.Notes {
		d.warn("server", s.Slug+": "+note, "")
	}
	for _, missing := range s.Launch.Missing {
		if missing.String() != s.Launch.Lacks() {
			d.fail("server", s.Slug+": "+missing.String(), "add the file to the bundle, or correct its manifest")
		}
	}
	var variables []string
	for _, v := range s.Variables {
		variables = append(variables, fmt.Sprintf("%s (%s)", v.Name, v.Kind))
	}
	d.ok("variables", "%s: %s", s.Slug, cmp.Or(strings.Join(variables, ", "), "none"))
	if s.NoVendor {
		d.warn("vendor", s.Slug+": it is given no vendor", "if it has one, pass --env NAME='{{vendor}}' or --vendor-host HOST")
	} else {
		d.ok("vendor", "%s: the simulator answers at %s", s.Slug, strings.Join(append([]string{subject.VendorMark}, s.Launch.Hosts...), ", "))
	}
}

func (d *diagnoses) start(ctx context.Context, h *harness.Harness, o Options, ready adapter.Prepared) error {
	var run observation.Run
	result, err := give(ctx, h, ready, o.StepTimeout, "doctor", func(box *dispatch.Dispatcher, job wire.Job) (wire.Result, error) {
		job.Probe, run = observation.ListOnce, observation.Run{Subject: job.Subject, Secrets: redact.NewAnyCase(job.StandIns.Secrets...)}
		return box.Do(ctx, 0, job, dispatch.Attendant{})
	})
	run.Probes = []*observation.Probe{&result.Probe}
	switch seen := result.Probe; {
	case err != nil:
		return err
	case check.NeverStarted(&run) != "":
		return errors.New(run.Secrets.String(check.NeverStarted(&run)))
	case seen.Halt != nil:
		return seen.Halt
	case seen.Offer.Trouble != nil:
		return errors.New(seen.Offer.Trouble.Text)
	}
	tools := len(result.Probe.Offer.Tools)
	d.ok("start", "%s: it speaks MCP %s, and lists %d %s", ready.Subject.Slug, check.Revision(&run), tools, map[bool]string{true: "tool", false: "tools"}[tools == 1])
	return nil
}
