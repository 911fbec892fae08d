package adapter

import (
	"context"
	"errors"

	"msp-verify/evidence"
	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/subject/checkout"
)

// Connector reads one that is built from its source.
type Connector func() (*checkout.Connector, error)

// Prepare compiles its CLI and server, or takes them from the cache.
func (read Connector) Prepare(ctx context.Context, h *harness.Harness, want Want, run *evidence.Run) (p Prepared, err error) {
	c, err := read()
	if err != nil {
		return p, Fault{err}
	}
	describe(run, c)
	if p.Subject, err = c.Subject(); err != nil {
		return p, Fault{err}
	}
	if want.Described {
		var notes []string
		if p.Subject.API, notes, err = c.API(want.Spec); err != nil {
			return p, Fault{err}
		}
		run.Notes = append(run.Notes, notes...)
	}
	programs := build.ReleasePrograms(c.Module, c.ModuleDir, c.Version, c.CLI, c.CLIPackage, c.MCP, c.MCPPackage)
	p.Binaries, err = h.Builder.Build(ctx, h.Runtime.Info().Target, h.Saying(c.Slug), programs...)
	if _, theirs := errors.AsType[*build.ConnectorError](err); theirs {
		return p, Fault{err}
	}
	for _, binary := range p.Binaries {
		run.Binaries[binary.Name] = binary.SHA256
	}
	p.Inputs = c.Inputs
	return p, err
}

func describe(run *evidence.Run, c *checkout.Connector) {
	run.ConnectorVersion, run.PressVersion, run.EnvNames, run.FakeVendor = c.Version, c.PressVersion, c.Names, "http://127.0.0.1"
	if c.Kit {
		run.FakeVendor = "https://127.0.0.1"
	}
	run.Notes = append(run.Notes, c.Notes...)
	declare(run, c.Profile)
	if misnamed := c.Misnamed(); misnamed != "" {
		run.Notes = append(run.Notes, misnamed+"; this run sets it")
	}
}
