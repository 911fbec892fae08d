// Package drive runs a subject inside a box as a user would, and records
// what it does. It judges nothing.
//
// When the harness breaks or the subject passes a limit, the Driver halts: its
// processes die and later calls return empty results at once. The probe's trials
// are then discarded, so probes need no error handling for either.
package drive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/wire"
)

// Host is the runner and the simulator, as a box sees them.
type Host interface {
	// Do calls the simulator.
	Do(context.Context, wire.Call) (wire.Reply, error)
	// Waiting reports whether such a call has no reply yet.
	Waiting() bool
	Reserve(ctx context.Context, memory int64) (granted int64, err error)
	Send(wire.Message) error
}

// Driver is a probe's hold on the subject. It is safe for concurrent use.
type Driver struct {
	wire.Job
	// Secrets finds the run's credentials and tokens.
	Secrets *redact.Redactor
	// Heard, when set before the first session, gets the text and the whole result of each tool call, on any goroutine.
	Heard func(call *observation.Call, answer string, result json.RawMessage)

	// Fitted has, for a standalone server, the best try at each thing that its tools do.
	Fitted []*observation.Call
	// StartGuess is the index of the way in which the vendor answers what such a server asks at its start.
	StartGuess int

	// gate is nil unless the vendor has hosts of its own.
	gate   *gate
	ctx    context.Context
	cancel context.CancelCauseFunc
	host   Host
	// marker finds the vendor's also where a binary reply comes back encoded.
	marker *redact.Redactor
	// recorder and decoyValues are nil in a box that is not traced. decoys has the paths of those that are in place.
	recorder    *recorder
	decoyValues *redact.Redactor
	decoys      sync.Map
	trial       trial
	// killedByOthers says that a process died of a SIGKILL that was not the agent's.
	killedByOthers atomic.Bool

	mu        sync.Mutex
	sessions  map[string]*Session
	processes []*Process
	files     map[string][]byte
	fileBytes int
	// planted are the files that the harness wrote.
	planted   map[string]bool
	timeLimit time.Duration
	seen      observation.Probe
}

// New makes the driver of a job.
func New(ctx context.Context, job wire.Job, host Host) *Driver {
	d := &Driver{
		Job: job, Secrets: redact.NewAnyCase(job.StandIns.Secrets...), host: host, marker: redact.New(redact.Secret{Name: "marker", Value: job.StandIns.Marker}),
		sessions: map[string]*Session{}, files: map[string][]byte{}, planted: map[string]bool{}, timeLimit: limit.StepsAFeature * job.StepLimit,
	}
	if d.ctx, d.cancel = context.WithCancelCause(ctx); job.Traced {
		d.startTracing()
	}
	d.openGate()
	return d
}

// Observe adds to what the probe has seen.
func (d *Driver) Observe(add func(*observation.Probe)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	add(&d.seen)
}

// Context ends when the driver halts.
func (d *Driver) Context() context.Context { return d.ctx }

// Must halts the driver for an error of the harness's own, and reports whether err was nil.
func (d *Driver) Must(action string, err error) bool {
	if err != nil {
		d.cancel(&observation.Halt{Cause: evidence.CauseHarness, Reason: fmt.Sprintf("the harness could not %s: %v", action, err)})
	}
	return err == nil
}

// Stop halts the driver for something that the connector did.
func (d *Driver) Stop(format string, args ...any) {
	d.cancel(&observation.Halt{Cause: evidence.CauseConnector, Reason: "the connector was stopped: it " + fmt.Sprintf(format, args...)})
}

// Halted is nil while all is well.
func (d *Driver) Halted() *observation.Halt {
	cause := context.Cause(d.ctx)
	if halt, ok := errors.AsType[*observation.Halt](cause); ok || cause == nil {
		return halt
	}
	return &observation.Halt{Cause: evidence.CauseHarness, Reason: cause.Error()}
}

// Note adds a remark to the verdict that changes no outcome.
func (d *Driver) Note(format string, args ...any) {
	d.Observe(func(p *observation.Probe) { p.Notes = append(p.Notes, fmt.Sprintf(format, args...)) })
}

// CLI is the path of the built command-line program.
func (d *Driver) CLI() string { return filepath.Join(d.Paths.Bin, d.Subject.CLI.Name) }

// Server is the path of the built server.
func (d *Driver) Server() string { return filepath.Join(d.Paths.Bin, d.Subject.Server) }
