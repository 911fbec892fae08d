package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/schedule"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

// ErrBoxEnded is for a box that is gone with all its processes. After any other error, the sandbox is of no more use.
var ErrBoxEnded = errors.New("the sandbox ended without a result")

// NeedsTurns is the error of a job that cannot be observed beside others. It says why.
type NeedsTurns string

func (why NeedsTurns) Error() string { return string(why) }

// Attendant follows a job. Each field may be nil.
type Attendant struct {
	// Started is called before the job is sent.
	Started func(pid int)
	// Slot learns what the box takes of the machine.
	Slot *schedule.Slot
	// Keys and Screen are a shell's input and output.
	Keys   <-chan wire.Keys
	Screen func(wire.Screen)
	// Taken gets what a shell has sent to the simulator.
	Taken func(vendorsim.Taken)
}

// Do has box i prove its seal and do the job. It fills in the job's paths and network. It is safe for concurrent use.
func (d *Dispatcher) Do(ctx context.Context, i int, job wire.Job, attendant Attendant) (wire.Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(d.ctx, func() { cancel(context.Cause(d.ctx)) })()
	box, err := d.sandbox.Box(ctx, i)
	if err != nil {
		return wire.Result{}, fmt.Errorf("start a sandbox: %w", err)
	}
	defer box.Stdin.Close()
	if attendant.Started != nil {
		attendant.Started(box.PID)
	}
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
	if err := d.ask(wire.Call{Op: wire.OpLink}, &job.Link); err != nil {
		return wire.Result{}, err
	}
	wiring := d.sandbox.Wiring()
	job.Paths, job.Seal, job.SimulatorHost = box.Paths, d.canary.Guarding(wiring.Seal), wiring.SimulatorHost
	if job.SideBySide = d.Layout.SideBySide; job.SideBySide && job.SimulatorHost == "" {
		job.Address = netip.MustParseAddr(d.Layout.Resolver(i))
	}

	var result wire.Result
	done := make(chan error, 1)
	go func() { done <- d.converse(box, job, attendant, extend, &result) }()
	select {
	case err = <-done:
	case <-ctx.Done():
	case <-overdue.C:
		return wire.Result{}, errors.New("the sandbox stopped answering")
	}
	// A result that was reached while the simulator died is not to be trusted.
	if cause := cmp.Or(context.Cause(d.ctx), context.Cause(ctx)); cause != nil {
		return wire.Result{}, cause
	}
	if _, again := errors.AsType[NeedsTurns](err); again {
		return wire.Result{}, err
	}
	box.Stdin.Close()
	// This closes whatever ports the probe left open.
	if broken := d.ask(wire.Call{Op: wire.OpForget, Spec: &vendorsim.SessionSpec{Feature: job.Feature}}, nil); broken != nil {
		return wire.Result{}, broken
	}
	return result, err
}

func (d *Dispatcher) converse(box *sandbox.Box, job wire.Job, attendant Attendant, extend func(time.Duration), result *wire.Result) error {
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
			calls = append(calls, d.common.shrink(message.Seen))
		case message.MoreTime > 0:
			extend(message.MoreTime)
		case message.Load != nil && attendant.Slot != nil:
			attendant.Slot.Uses(message.Load.CPUs, message.Load.Memory)
		case message.NeedsTurns != "":
			return NeedsTurns(message.NeedsTurns)
		case message.Screen != nil && attendant.Screen != nil:
			attendant.Screen(*message.Screen)
		case message.Taken != nil && attendant.Taken != nil:
			attendant.Taken(*message.Taken)
		case message.WantKeys && attendant.Keys != nil:
			go func() {
				if keys, more := <-attendant.Keys; more {
					_ = box.Send(wire.Message{Keys: &keys})
				}
			}()
		case message.Call != nil:
			granted := message.Call.Memory
			if attendant.Slot != nil {
				granted = attendant.Slot.Reserve(granted)
			}
			go box.Send(wire.Message{Reply: &wire.Reply{ID: message.Call.ID, Value: strconv.AppendInt(nil, granted, 10)}}) //nolint:errcheck // as above
		}
	}
}

func (d *Dispatcher) ask(call wire.Call, answer any) error {
	ctx, cancel := context.WithTimeoutCause(d.ctx, answerLimit, errors.New("the simulator stopped answering"))
	defer cancel()
	reply, err := d.simulator.Do(ctx, call)
	if err != nil {
		return err
	}
	return reply.Decode(answer)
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
