package feature

import (
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	// A server may run its CLI, so a slot is two processes. Together the slots take at most three quarters of the memory.
	fewestSlots, mostSlots = 2, limit.Processes / 16
	// laneInterval is how long calls must stay waiting before another server joins in.
	laneInterval = 100 * time.Millisecond
	// sweepPatience is the time that a call gets at the default step limit.
	sweepPatience = 5 * time.Second
	// sweepBudget is the time within which a feature's calls must begin, at the default step limit.
	sweepBudget = 2 * time.Minute
)

var errOutOfBudget = errors.New("the time budget ran out")

// sweeper makes many calls, in sessions side by side, since connectors pace themselves.
type sweeper struct {
	*drive.Driver
	slots    chan struct{}
	deadline time.Time
}

// newSweeper starts the budget, which grows with the step limit and stays within the feature's own limit.
func newSweeper(b *drive.Driver, v survey) sweeper {
	slots := limit.Memory * 3 / 4 / max(2*v.serverBytes, 1)
	budget := min(max(sweepBudget, 2*b.StepLimit), limit.StepsAFeature*b.StepLimit/2)
	return sweeper{b, make(chan struct{}, min(max(slots, fewestSlots), mostSlots)), time.Now().Add(budget)}
}

// patienceFor grows with the step limit, and never exceeds it.
func patienceFor(b *drive.Driver, atDefault time.Duration) time.Duration {
	return min(b.StepLimit, max(atDefault, b.StepLimit/(limit.Step/atDefault)))
}

// sweepPlan is a series of calls that may share sessions.
type sweepPlan struct {
	name   string
	setup  drive.Setup
	routes []route
	// rehearse makes each call twice: as it is, and then confirmed.
	rehearse bool
	// quiet is how long each session is watched after its last call.
	quiet time.Duration
}

// sweptCall is a route and what came of it. Its Requests include those that came after the answer.
type sweptCall struct {
	route
	drive.Call
	rehearsal drive.Call
	attempts  []vendorsim.Attempt
	// err says why there is no answer.
	err        error
	transcript string
}

func (c sweptCall) succeeded() bool { return c.err == nil && !c.Failed }

// all runs the plans at the same time, and returns each one's calls in the order of its routes.
func (w sweeper) all(plans ...sweepPlan) [][]sweptCall {
	results := make([][]sweptCall, len(plans))
	var running sync.WaitGroup
	for i, plan := range plans {
		running.Go(func() { results[i] = w.run(plan) })
	}
	running.Wait()
	return results
}

func (w sweeper) run(plan sweepPlan) []sweptCall {
	calls := make([]sweptCall, len(plan.routes))
	queue := make(chan *sweptCall, len(calls))
	for i, r := range plan.routes {
		calls[i] = sweptCall{route: r, Call: drive.Call{Tool: r.tool.Name, Arguments: r.arguments}, err: errOutOfBudget}
		queue <- &calls[i]
	}
	close(queue)
	var lanes sync.WaitGroup
	for lane := 0; len(queue) > 0 && w.inBudget(); lane++ {
		w.slots <- struct{}{}
		first, waiting := <-queue
		done := make(chan struct{})
		lanes.Go(func() {
			if waiting {
				w.lane(numbered(plan.name, lane), plan, first, queue)
			}
			<-w.slots
			close(done)
		})
		select {
		case <-done:
		case <-time.After(laneInterval):
		}
	}
	lanes.Wait()
	return calls
}

func (w sweeper) inBudget() bool { return w.Halted() == nil && time.Now().Before(w.deadline) }

// sweepSession lets as many tools run as possible: one that cannot find its CLI or its input file would hide what it sends.
func sweepSession(b *drive.Driver, name string, setup drive.Setup) *drive.Session {
	s := b.Session(name, setup)
	s.Env[b.Connector.Names.Prefix+"_CLI_PATH"] = b.CLI()
	s.WriteFile(filepath.Join(s.Tmp, surface.ProbeFile), []byte(`{"name":"probe"}`+"\n"), 0o600)
	return s
}

// lane takes calls until there are none, or its server is lost.
func (w sweeper) lane(name string, plan sweepPlan, call *sweptCall, queue <-chan *sweptCall) {
	s := sweepSession(w.Driver, name, plan.setup)
	client := s.StartMCP(name)
	err := client.Initialize()
	client.Limit = patienceFor(w.Driver, sweepPatience)
	var made []*sweptCall
	for more := true; more; call, more = <-queue {
		r := call.route
		if err == nil && plan.rehearse {
			call.rehearsal, err = client.Call(r.String(), r.tool.Name, r.arguments)
			r = r.confirmed()
		}
		if err == nil {
			call.Call, err = client.Call(r.String(), r.tool.Name, r.arguments)
		}
		if plan.rehearse && err == nil && !call.Failed && !call.reachedVendor() {
			client.Exited(limit.Quiet) // a queued write must not run into the next call's
		}
		call.err, call.transcript, made = err, client.File(), append(made, call)
		if err != nil || !w.inBudget() {
			break
		}
	}
	if errors.Is(err, drive.ErrSilent) {
		shareOut(s.Abandon(), made)
		return
	}
	// Linger would read the process table over and over, in every lane at once. Finish waits for what outlives the server.
	client.Exited(plan.quiet)
	shareOut(s.Finish(), made)
}

// shareOut gives every event of a session to one of its calls. A request that comes late bears a later
// call's step, so it goes to the last call, up to that step, that asked for its endpoint.
func shareOut(log vendorsim.Log, made []*sweptCall) {
	during := func(step string) int {
		return max(0, slices.IndexFunc(made, func(c *sweptCall) bool { return c.Step == step || c.rehearsal.Step == step }))
	}
	for _, call := range made {
		call.Requests = nil
	}
	for _, r := range log.Requests {
		at := during(r.Step)
		owner := made[at]
		for _, call := range slices.Backward(made[:at+1]) {
			if call.operation == nil && call == owner || call.operation != nil && call.operation.Hit(r) {
				owner = call
				break
			}
		}
		owner.Requests = append(owner.Requests, r)
	}
	for _, attempt := range log.Attempts {
		owner := made[during(attempt.Step)]
		owner.attempts = append(owner.attempts, attempt)
	}
}
