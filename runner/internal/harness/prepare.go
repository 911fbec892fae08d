package harness

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/dispatch"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/sandbox/seal"
	"msp-verify/runner/internal/schedule"
	"msp-verify/runner/internal/scratch"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/standin"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

// Provision is what a sandbox needs in order to start a subject.
type Provision struct {
	Binaries []build.Binary
	sandbox.Extras
}

// Prepare draws a run's random values. It returns the job that all probes share, and the simulator's part.
func (h *Harness) Prepare(s subject.Subject, binaries []build.Binary, stepLimit time.Duration) (job wire.Job, world vendorsim.Config, err error) {
	if s.HTTPSOnly && s.CACertVar == "" && h.Runtime.Info().Target.OS != "linux" {
		return job, world, fmt.Errorf("%s needs https and has no *_CA_CERT variable, and on %s Go ignores SSL_CERT_FILE; use --runtime docker", s.Slug, runtime.GOOS)
	}
	job = wire.Job{StepLimit: stepLimit, Binaries: map[string]string{}}
	for _, binary := range binaries {
		job.Binaries[binary.Name] = binary.SHA256
	}
	if job.Subject, job.StandIns, err = standin.Draw(s); err != nil {
		return job, world, err
	}
	world = vendorsim.Config{Tokens: job.StandIns.Tokens, Secrets: job.StandIns.Secrets, Decoys: job.StandIns.Decoys, Replies: s.Profile.Replies, API: s.API, Hosts: s.VendorHosts()}
	if s.Standalone() {
		world.Certificate, job.Certificate.CertPEM, err = certify(world.Hosts)
		return job, world, err
	}
	world.Certificate, err = vendorsim.NewCertificate()
	job.Certificate = vendorsim.Certificate{CertPEM: world.Certificate.CertPEM, SHA256: world.Certificate.SHA256}
	return job, world, err
}

// opening comes after every feature that is ready, and before any build.
var opening = schedule.Work{Length: time.Millisecond, CPUs: 2, Memory: 128 << 20}

// Start opens a sandbox in its turn, and meanwhile checks the binaries' hashes and puts them in place.
func (h *Harness) Start(ctx context.Context, layout sandbox.Layout, world vendorsim.Config, p Provision) (*dispatch.Dispatcher, error) {
	agent, err := h.agent() // before the turn, since its build needs one too
	if err != nil {
		return nil, err
	}
	turn := h.Scheduler.Ask(opening)
	defer turn.Done()
	if err := turn.Wait(ctx); err != nil {
		return nil, err
	}
	place := func(binary build.Binary, dir string) error {
		err := binary.Place(dir)
		if errors.Is(err, syscall.ENOSPC) {
			return fmt.Errorf("%w; set TMPDIR to a folder with room", err)
		}
		return err
	}
	if err := place(agent, layout.AgentDir); err != nil {
		return nil, err
	}
	var placing errgroup.Group
	for _, binary := range p.Binaries {
		placing.Go(func() error { return place(binary, layout.BinDir) })
	}
	layout.Extras = p.Extras
	d, err := dispatch.Open(ctx, h.Runtime, layout, world)
	if misplaced := placing.Wait(); err == nil && misplaced != nil {
		return nil, errors.Join(misplaced, d.Close())
	}
	return d, err
}

// NewScratch names a folder that the runtime's sandboxes can see.
func (h *Harness) NewScratch() scratch.Folder {
	return scratch.New(scratch.Parent(h.Engine != nil && h.Engine.Virtual))
}

// Once opens a sandbox with one box for a job that leaves no evidence. A broken seal is an error.
func (h *Harness) Once(ctx context.Context, world vendorsim.Config, p Provision, do func(*dispatch.Dispatcher) (wire.Result, error)) (result wire.Result, err error) {
	folder := h.NewScratch()
	defer func() { err = errors.Join(err, scratch.Remove(string(folder))) }()
	layout, err := dispatch.Lay(folder, "box")
	if err != nil {
		return result, err
	}
	layout.Unjudged = true
	d, err := h.Start(ctx, layout, world, p)
	if err != nil {
		return result, err
	}
	if result, err = do(d); err == nil && result.Seal.Broken {
		err = errors.New("the seal is broken: " + result.Seal.Detail)
	}
	return result, errors.Join(err, d.Close())
}

// ProveSeal opens an empty sandbox.
func (h *Harness) ProveSeal(ctx context.Context) (seal.Proof, error) {
	result, err := h.Once(ctx, vendorsim.Config{}, Provision{}, func(d *dispatch.Dispatcher) (wire.Result, error) {
		return d.Do(ctx, 0, wire.Job{}, dispatch.Attendant{})
	})
	return result.Seal, err
}
