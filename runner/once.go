package runner

import (
	"context"

	"msp-verify/runner/internal/dispatch"
	"msp-verify/runner/internal/wire"
)

// once builds the one connector that o selects, and has do give its job to a box. It leaves no evidence.
// described has the vendor answer as its spec says.
func once(ctx context.Context, o Options, command string, described bool, do func(*dispatch.Dispatcher, wire.Job) (wire.Result, error)) (result wire.Result, err error) {
	if o, err = o.withDefaults(); err != nil {
		return result, err
	}
	if len(o.Slugs) != 1 && o.Dir == "" {
		return result, usagef("%s takes one --slug, or --dir", command)
	}
	p, err := makePlan(ctx, o)
	if err != nil {
		return result, err
	}
	connector, err := p.targets[0].Read()
	if err != nil {
		return result, err
	}
	subject, err := connector.Subject()
	if err != nil {
		return result, err
	}
	if described {
		if subject.API, _, err = connector.API(o.Spec); err != nil {
			return result, err
		}
	}
	h, err := o.open(ctx, (&progress{to: o.Progress, total: 1}).say)
	if err != nil {
		return result, err
	}
	defer h.Close()
	binaries, err := h.Build(ctx, connector)
	if err != nil {
		return result, err
	}
	job, world, err := h.Prepare(subject, binaries, o.StepTimeout)
	if err != nil {
		return result, err
	}
	job.Feature = command
	return h.Once(ctx, world, binaries, func(d *dispatch.Dispatcher) (wire.Result, error) { return do(d, job) })
}
