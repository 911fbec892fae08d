package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/dispatch"
	"msp-verify/runner/internal/wire"
)

// driver takes one connector through its features, one at a time: that is what
// ties a request, a look-up or a listener to its feature.
type driver struct {
	*verification
	site     *dispatch.Dispatcher
	job      wire.Job
	secrets  *redact.Redactor
	homeTree strings.Builder
}

func newDriver(v *verification, s *dispatch.Dispatcher, job wire.Job) *driver {
	return &driver{verification: v, site: s, job: job, secrets: redact.New(job.StandIns.Secrets...)}
}

// driveAll stops at the first run-level problem, and keeps the logs either way.
func (d *driver) driveAll(ctx context.Context, features []evidence.Feature) (err error) {
	defer d.time("features")()
	for i := 0; i < len(features) && err == nil; i++ {
		d.tell(Event{Slug: d.slug, Message: features[i].ID})
		err = d.drive(ctx, i, features[i])
	}
	if err = errors.Join(err, d.keepLogs()); err != nil {
		return errors.New(d.secrets.String(err.Error()))
	}
	return nil
}

func (d *driver) drive(ctx context.Context, i int, feature evidence.Feature) error {
	job, attendant := d.job, dispatch.Attendant{}
	job.Feature = feature.ID
	attempts, complete, err := d.site.Attempts()
	if err != nil {
		return fmt.Errorf("read the simulator's log: %w", err)
	}
	job.Earlier.Attempts, job.Earlier.MoreAttempts = attempts, !complete
	if !d.runtime.Info().Guard.Private() {
		attendant.Started = d.recordProcess
		if feature.ID == "mcp-http" {
			unlock, err := lockDefaultPort(ctx)
			if err != nil {
				d.unjudged(feature, err)
				return ctx.Err()
			}
			defer unlock()
		}
	}
	result, err := d.site.Do(i, job, attendant)
	if errors.Is(err, dispatch.ErrBoxEnded) {
		d.unjudged(feature, err)
		return nil
	}
	if err != nil {
		return err
	}
	d.run.EgressGuard.Proved, d.run.EgressGuard.Detail = result.Seal.Proved, result.Seal.Detail
	if result.Seal.Broken {
		return errors.New("the seal is broken, so nothing is driven: " + result.Seal.Detail)
	}
	if err := dispatch.Collect(d.site.Layout.BoxDirs[i], result.Files, filepath.Join(d.run.RunDir, feature.Folder()), d.secrets); err != nil {
		return fmt.Errorf("collect the evidence of %s: %w", feature.ID, err)
	}
	d.accept(feature, result)
	return nil
}

func (d *driver) unjudged(feature evidence.Feature, err error) {
	d.run.Features[feature.ID] = evidence.FeatureResult{Outcome: evidence.Outcome{
		Verdict: evidence.Error, Cause: evidence.CauseHarness, Reason: "the harness broke: " + d.secrets.String(err.Error()),
	}}
}

// accept redacts once more: the agent has, but the host answers for what rests in evidence.
func (d *driver) accept(feature evidence.Feature, result wire.Result) {
	result.Feature.Reason = d.secrets.String(result.Feature.Reason)
	for name, check := range result.Feature.Checks {
		check.Reason = d.secrets.String(check.Reason)
		result.Feature.Checks[name] = check
	}
	d.run.Features[feature.ID] = result.Feature
	for _, note := range result.Notes {
		d.run.Notes = append(d.run.Notes, d.secrets.String(note))
	}
	for _, path := range result.HomeTree {
		fmt.Fprintf(&d.homeTree, "%s/%s\n", feature.Folder(), d.secrets.String(path))
	}
	d.job.Earlier.Features = append(d.job.Earlier.Features, feature.ID)
	d.job.Earlier.Leaks = append(d.job.Earlier.Leaks, result.Leaks...)
}

func (d *driver) keepLogs() error {
	var errs [4]error
	d.run.VendorRequests, errs[0] = d.site.CopyLog(evidence.VendorLog, d.run.RunDir, d.secrets)
	_, errs[1] = d.site.CopyLog(evidence.EgressLog, d.run.RunDir, d.secrets)
	d.run.EgressAttempts, _, errs[2] = d.site.Attempts()
	errs[3] = os.WriteFile(filepath.Join(d.run.RunDir, "scratch-home-tree.txt"), []byte(d.homeTree.String()), 0o644)
	if err := errors.Join(errs[:]...); err != nil {
		return fmt.Errorf("keep the simulator's logs: %w", err)
	}
	return nil
}

const (
	// defaultPortLock is in /tmp, whatever TMPDIR says, because the port belongs to the whole host.
	defaultPortLock = "/tmp/msp-verify.default-port.lock"
	defaultPortWait = 120 * time.Second
)

// lockDefaultPort is for sandboxes that share the host's loopback.
func lockDefaultPort(ctx context.Context) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, defaultPortWait)
	defer cancel()
	lock := flock.New(defaultPortLock, flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("wait for the default port's lock %s: %w", defaultPortLock, err)
	}
	return func() { lock.Close() }, nil
}
