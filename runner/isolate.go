package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/checkout"
	"msp-verify/runner/internal/dispatch"
	"msp-verify/runner/internal/realpaths"
	"msp-verify/runner/internal/scratch"
)

const keptNote = "the binaries and each feature's home are kept in "

// isolated drives the features in fresh scratch, between two fingerprints of the user's real paths.
func (v *verification) isolated(ctx context.Context, c *checkout.Connector, binaries []build.Binary) error {
	before := realpaths.Take(c.Connector)
	if err := v.keep("isolation-before.json", before); err != nil {
		return err
	}
	id := scratch.NewID()
	v.run.Scratch, v.state = id.Path(), state{FormatVersion: evidence.FormatVersion, Slug: v.slug, Scratch: id.Path(), OwnerPID: os.Getpid(), PIDs: []statePID{}}
	err := v.inScratch(ctx, id, c, binaries)

	stop := v.time("cleanup")
	if v.KeepScratch {
		v.run.ScratchRemoved = false
		v.run.Notes = append(v.run.Notes, keptNote+id.Path())
		v.problem(scratch.Reclaim(id.Path()))
	} else if err := scratch.Remove(id.Path()); err != nil {
		v.run.ScratchRemoved = false
		v.problem(fmt.Errorf("remove the scratch folder: %w", err))
	}
	stop()
	v.state.Cleaned = v.run.ScratchRemoved
	v.problem(v.keepState())

	after := realpaths.Take(c.Connector)
	v.problem(v.keep("isolation-after.json", after))
	if v.run.Isolation = realpaths.Compare(before, after); len(v.run.Isolation.Changed) > 0 {
		v.problem(fmt.Errorf("your own copy of the connector changed during the run: %s; if you were using it, run again", strings.Join(v.run.Isolation.Changed, ", ")))
	}
	return err
}

func (v *verification) inScratch(ctx context.Context, id scratch.ID, c *checkout.Connector, binaries []build.Binary) error {
	job, world, err := v.cast(c, binaries)
	if err != nil {
		return err
	}
	order := drivingOrder(v.features)
	var folders []string
	for _, feature := range order {
		folders = append(folders, feature.Folder())
	}
	v.state.Containers = v.engine != nil
	if err := v.keepState(); err != nil {
		return err
	}
	layout, err := dispatch.Lay(id, folders...)
	if err != nil {
		return err
	}
	stop := v.time("sandbox")
	s, err := v.openSite(ctx, layout, world, binaries)
	stop()
	if err != nil {
		return err
	}
	v.recordProcess(s.SidecarPID())
	err = newDriver(v, s, job).driveAll(ctx, order)
	defer v.time("teardown")()
	if left := s.Close(); left != nil {
		return errors.Join(err, fmt.Errorf("%w; run `msp-verify cleanup --stale`", left))
	}
	v.state.Containers = false
	return err
}
