package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sync/errgroup"

	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/checkout"
	"msp-verify/runner/internal/dispatch"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/scratch"
	"msp-verify/runner/internal/subject/standin"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

// cast draws a run's random values. It returns the job that all features share, and the simulator's part.
func (h *harness) cast(c *checkout.Connector, binaries []build.Binary) (job wire.Job, world vendorsim.Config, err error) {
	if c.Kit && c.CACertVar == "" && h.runtime.Info().Target.OS != "linux" {
		return job, world, fmt.Errorf("%s needs https and has no *_CA_CERT variable, and on %s Go ignores SSL_CERT_FILE; use --runtime docker", c.Slug, runtime.GOOS)
	}
	job = wire.Job{StepLimit: h.StepTimeout, KeepHome: h.KeepScratch, Binaries: map[string]string{}}
	for _, binary := range binaries {
		job.Binaries[binary.Name] = binary.SHA256
	}
	if job.Installer, err = readInstaller(c.Installer); err != nil {
		return job, world, connectorFault{err}
	}
	if job.Connector, job.StandIns, err = standin.Draw(c.Connector); err != nil {
		return job, world, err
	}
	certificate, err := vendorsim.NewCertificate()
	job.Certificate = vendorsim.Certificate{CertPEM: certificate.CertPEM, SHA256: certificate.SHA256}
	return job, vendorsim.Config{Certificate: certificate, Tokens: job.StandIns.Tokens, Secrets: job.StandIns.Secrets, Replies: c.Profile.Replies}, err
}

// maxInstaller keeps a job within one message.
const maxInstaller = 1 << 20

// readInstaller keeps the bytes as they are: bash would get the same from a user's download.
func readInstaller(path string) (wire.Installer, error) {
	if path == "" {
		return wire.Installer{}, nil
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return wire.Installer{Expected: true}, nil
	case err == nil && info.Size() > maxInstaller:
		return wire.Installer{}, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxInstaller>>20)
	}
	script, err := os.ReadFile(path)
	return wire.Installer{Expected: true, Found: true, Script: script}, err
}

// openSite starts the sandboxes, and meanwhile checks the binaries' hashes and puts them in place.
func (h *harness) openSite(ctx context.Context, layout sandbox.Layout, world vendorsim.Config, binaries []build.Binary) (*dispatch.Dispatcher, error) {
	agent, err := h.agent()
	if err != nil {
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
	for _, binary := range binaries {
		placing.Go(func() error { return place(binary, layout.BinDir) })
	}
	s, err := dispatch.Open(ctx, h.runtime, layout, world)
	if misplaced := placing.Wait(); err == nil && misplaced != nil {
		return nil, errors.Join(misplaced, s.Close())
	}
	return s, err
}

// once opens a site with one box for a job that leaves no evidence. A broken seal is an error.
func (h *harness) once(ctx context.Context, world vendorsim.Config, binaries []build.Binary, do func(*dispatch.Dispatcher) (wire.Result, error)) (result wire.Result, err error) {
	id := scratch.NewID()
	defer func() { err = errors.Join(err, scratch.Remove(id.Path())) }()
	layout, err := dispatch.Lay(id, "box")
	if err != nil {
		return result, err
	}
	s, err := h.openSite(ctx, layout, world, binaries)
	if err != nil {
		return result, err
	}
	if result, err = do(s); err == nil && result.Seal.Broken {
		err = errors.New("the seal is broken: " + result.Seal.Detail)
	}
	return result, errors.Join(err, s.Close())
}
