package dispatch

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/wire"
)

// ErrBoxEnded is for a box that is gone with all its processes. After any other error, the sandbox is of no more use.
var ErrBoxEnded = errors.New("the sandbox ended without a result")

// Attendant follows a job. Each field may be nil.
type Attendant struct {
	// Started is called before the job is sent.
	Started func(pid int)
	// Keys and Screen are a shell's input and output.
	Keys   <-chan wire.Keys
	Screen func(wire.Screen)
}

// Do has box i prove its seal and do the job. It fills in the job's paths and network.
func (d *Dispatcher) Do(i int, job wire.Job, attendant Attendant) (wire.Result, error) {
	box, err := d.sandbox.Box(d.ctx, i)
	if err != nil {
		return wire.Result{}, fmt.Errorf("start a sandbox: %w", err)
	}
	defer box.Stdin.Close()
	if attendant.Started != nil {
		attendant.Started(box.PID)
	}
	ctx, cancel := context.WithCancel(d.ctx)
	defer cancel()
	// The agent keeps the real limit; this one is for an agent or an engine that hangs.
	deadline := time.Now().Add(limit.StepsAFeature*job.StepLimit + answerLimit)
	overdue := time.NewTimer(time.Until(deadline))
	defer overdue.Stop()
	if job.Shell != nil {
		overdue.Stop()
	}
	extend := func(more time.Duration) {
		deadline = deadline.Add(more)
		overdue.Reset(time.Until(deadline))
	}
	wiring := d.sandbox.Wiring()
	job.Paths, job.Seal, job.SimulatorHost = box.Paths, d.canary.Guarding(wiring.Seal), wiring.SimulatorHost

	var result wire.Result
	done := make(chan error, 1)
	go func() { done <- d.converse(ctx, box, job, attendant, extend, &result) }()
	select {
	case err = <-done:
	case <-d.ctx.Done():
	case <-overdue.C:
		return wire.Result{}, errors.New("the sandbox stopped answering")
	}
	// A result that was reached while the simulator died is not to be trusted.
	if d.ctx.Err() != nil {
		return wire.Result{}, context.Cause(d.ctx)
	}
	if broken := d.forget(); broken != nil {
		return wire.Result{}, broken
	}
	return result, err
}

func (d *Dispatcher) converse(ctx context.Context, box *sandbox.Box, job wire.Job, attendant Attendant, extend func(time.Duration), result *wire.Result) error {
	var calls []*observation.Call
	var events []observation.Event
	// A send fails only when the box has gone, which Receive then reports with the cause.
	_ = box.Send(wire.Message{Job: &job})
	for {
		switch message, err := box.Receive(); {
		case err != nil:
			return fmt.Errorf("%w: %s", ErrBoxEnded, lastWords(box, err))
		case message.Result != nil:
			*result = *message.Result
			if result.Probe.Calls = calls; result.Probe.Tracing != nil {
				result.Probe.Tracing.Events = events
			}
			return nil
		case message.Events != nil:
			events = append(events, message.Events...)
		case message.Seen != nil:
			calls = append(calls, message.Seen)
		case message.MoreTime > 0:
			extend(message.MoreTime)
		case message.Screen != nil && attendant.Screen != nil:
			attendant.Screen(*message.Screen)
		case message.WantKeys && attendant.Keys != nil:
			go func() {
				if keys, more := <-attendant.Keys; more {
					_ = box.Send(wire.Message{Keys: &keys})
				}
			}()
		case message.Call != nil:
			go func() {
				if reply, err := d.simulator.Do(ctx, *message.Call); err == nil {
					_ = box.Send(wire.Message{Reply: &reply})
				}
			}()
		}
	}
}

// forget closes whatever ports a probe left open, so that nothing carries over.
func (d *Dispatcher) forget() error {
	ctx, cancel := context.WithTimeoutCause(d.ctx, answerLimit, errors.New("the simulator stopped answering"))
	defer cancel()
	_, err := d.simulator.Do(ctx, wire.Call{Op: wire.OpForget})
	return err
}

// crashCause is the first line of a stack dump. Only the end of a long dump is kept.
var crashCause = regexp.MustCompile(`(?m)^(panic|fatal error|SIG[A-Z]+): .*`)

// lastWords says why a box has gone.
func lastWords(box *sandbox.Box, cause error) string {
	stderr := string(box.Stderr())
	if strings.Contains(stderr, "\ngoroutine ") {
		return strings.TrimSuffix("its agent crashed: "+crashCause.FindString(stderr), ": ")
	}
	if complaint, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n"); complaint != "" {
		return complaint
	}
	return fmt.Sprintf("it was killed, or the engine stopped (%v)", cause)
}
