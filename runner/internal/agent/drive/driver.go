// Package drive runs a connector inside a sandbox as a user would, and records
// what it does. It judges nothing.
//
// When the harness breaks or the connector passes a limit, the Driver halts: its
// processes die and later calls return empty results at once. The feature's own
// verdict is then discarded, so features need no error handling for either.
package drive

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/wire"
)

// Simulator answers calls to the simulated outside world.
type Simulator interface {
	Do(context.Context, wire.Call) (wire.Reply, error)
}

// Driver is one feature's workplace. It is safe for concurrent use.
type Driver struct {
	wire.Job
	// Secrets finds the run's credentials and tokens.
	Secrets *redact.Redactor

	ctx       context.Context
	cancel    context.CancelCauseFunc
	simulator Simulator
	folder    string

	mu        sync.Mutex
	sessions  []*Session
	processes []*Process
	files     map[string][]byte
	fileBytes int
	leaks     []wire.Leak
	notes     []string
}

// Halt is why a feature could not go on.
type Halt struct {
	// Cause is evidence.CauseHarness or evidence.CauseConnector.
	Cause, Reason string
}

func (h *Halt) Error() string { return h.Reason }

// New makes a driver whose files go to the run's folder of that name.
func New(ctx context.Context, job wire.Job, folder string, simulator Simulator) *Driver {
	d := &Driver{Job: job, Secrets: redact.New(job.StandIns.Secrets...), simulator: simulator, folder: folder, files: map[string][]byte{}}
	d.ctx, d.cancel = context.WithCancelCause(ctx)
	return d
}

// Context ends when the driver halts.
func (d *Driver) Context() context.Context { return d.ctx }

// Must halts the driver for an error of the harness's own, and reports whether err was nil.
func (d *Driver) Must(action string, err error) bool {
	if err != nil {
		d.cancel(&Halt{evidence.CauseHarness, fmt.Sprintf("the harness could not %s: %v", action, err)})
	}
	return err == nil
}

// Stop halts the driver for something that the connector did.
func (d *Driver) Stop(format string, args ...any) {
	d.cancel(&Halt{evidence.CauseConnector, "the connector was stopped: it " + fmt.Sprintf(format, args...)})
}

// Halted is nil while all is well.
func (d *Driver) Halted() *Halt {
	cause := context.Cause(d.ctx)
	if halt, ok := errors.AsType[*Halt](cause); ok || cause == nil {
		return halt
	}
	return &Halt{evidence.CauseHarness, cause.Error()}
}

// Note adds a remark to the verdict that changes no outcome.
func (d *Driver) Note(format string, args ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.notes = append(d.notes, d.Secrets.String(fmt.Sprintf(format, args...)))
}

// Notes lists the remarks.
func (d *Driver) Notes() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.notes
}

// CLI is the path of the built command-line program.
func (d *Driver) CLI() string { return filepath.Join(d.Paths.Bin, d.Connector.CLI) }

// MCP is the path of the built server.
func (d *Driver) MCP() string { return filepath.Join(d.Paths.Bin, d.Connector.MCP) }
