// Package sweep makes many calls, and finds out beforehand which there are to make.
package sweep

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
)

const (
	// A server may run its CLI, so a slot is two processes. Together the slots take at most three quarters of the memory, or what the machine can spare.
	fewestSlots, mostSlots = 2, limit.Processes / 16
	// laneInterval is how long calls must stay waiting before another server joins in. On a crowded machine they wait for a CPU, and more servers would only cost more.
	laneInterval, crowdedInterval, swampedInterval = 100 * time.Millisecond, time.Second, 5 * time.Second
	// A server makes way for a fresh one before it passes what a stream or the simulator's log may hold.
	laneCalls, laneBytes = 500, limit.Output / 2
	// hangsAmongOthers and hangsAlone bound the calls that each take a whole step limit. After that, the rest are not reached.
	hangsAmongOthers, hangsAlone = 4 * mostSlots, 5
)

// Plan is a series of calls that may share sessions.
type Plan struct {
	Name   observation.Plan
	Setup  drive.Setup
	Routes []surface.Route
	// Rehearse makes each call twice: as it is, and then confirmed. Repeat then makes it a third time, as it is.
	Rehearse, Repeat bool
	// Mend tries a refused call again: after a sync, and with the arguments that the refusal asks for. Routes then has those.
	Mend bool
	// Quiet is how long each session is watched after its last call.
	Quiet time.Duration
	// Answered, when set, gets each whole answer, on any goroutine.
	Answered func(index int, answer string)
	// Stage, when set, prepares the session for each call. It returns the route to call, and a function that gets the call and all that was answered.
	Stage func(s *drive.Session, index int, route surface.Route) (surface.Route, func(*observation.Call, string))
	// Stocked starts each session with what a sync has stored, and with the inputs: the files that the routes name.
	Stocked bool

	inputs map[string][]byte
}

// Sweeper makes calls in sessions side by side, since servers pace themselves. A call that has trouble
// there is repeated alone, so that neither load nor another call decides what it shows.
type Sweeper struct {
	*drive.Driver
	slots chan struct{}
	hangs atomic.Int64
	// survey is nil until the subject's offer is known. stock is made when a call first needs it.
	survey *Survey
	stock  *stock

	mu       sync.Mutex
	sessions map[observation.Plan]int
}

// New takes the memory that one server holds.
func New(d *drive.Driver, serverBytes int64) *Sweeper {
	slotBytes := max(2*serverBytes, 1)
	slots := d.Reserve(min(mostSlots*slotBytes, limit.Memory*3/4)) / slotBytes
	return &Sweeper{Driver: d, slots: make(chan struct{}, min(max(slots, fewestSlots), mostSlots)), sessions: map[observation.Plan]int{}}
}

// Go runs f, in the background, once there is room for another server.
func (w *Sweeper) Go(running *sync.WaitGroup, f func()) {
	w.slots <- struct{}{}
	running.Go(func() {
		f()
		<-w.slots
	})
}

// task is a route of a plan.
type task struct {
	plan  *Plan
	index int
	// call is the last try, and nil before the first.
	call *observation.Call
	// suspect says that its server was lost during or after it. before is the task that came just earlier on that server.
	suspect bool
	before  *task
	mender  *press.Mender
}

// Run runs the plans at the same time, within a budget that grows with their size. It returns each one's last tries, in the order of its routes.
func (w *Sweeper) Run(plans ...Plan) [][]*observation.Call {
	tasks := make([][]*task, len(plans))
	for i := range plans {
		for index := range plans[i].Routes {
			tasks[i] = append(tasks[i], &task{plan: &plans[i], index: index})
		}
	}
	for again, round := tasks, 0; len(slices.Concat(again...)) > 0; round++ {
		w.run(again)
		again = w.refused(again, slices.Concat(tasks...), round)
	}

	last := make([][]*observation.Call, len(plans))
	for i, own := range tasks {
		for _, t := range own {
			if t.call == nil {
				t.call = t.unreached()
				w.Report(t.call)
			}
			last[i] = append(last[i], t.call)
		}
	}
	return last
}

// run takes the tasks of each plan.
func (w *Sweeper) run(tasks [][]*task) {
	all := slices.Concat(tasks...)
	for _, own := range tasks {
		if len(own) > 0 && own[0].plan.Stocked {
			w.survey.Stock()
			own[0].plan.inputs = map[string][]byte{}
			for _, t := range own {
				maps.Copy(t.plan.inputs, surface.InputFiles(t.plan.Routes[t.index].Arguments))
			}
		}
	}
	deadline := w.Allow(hangsAmongOthers/mostSlots*w.StepLimit + time.Duration(len(all))*limit.ACall)
	var running sync.WaitGroup
	for _, own := range tasks {
		running.Go(func() { w.together(own, deadline) })
	}
	running.Wait()
	w.alone(pick.Only(all, func(t *task) bool { return t.suspect }))
}

func (t *task) unreached() *observation.Call {
	route := t.plan.Routes[t.index]
	route.Operation = route.Operation.Brief()
	return &observation.Call{
		Route: route, Failed: true, Sweep: observation.Sweep{Plan: t.plan.Name, Index: t.index},
		Trouble: &observation.Trouble{Kind: observation.Unreached, Text: "the time ran out"},
	}
}

func (w *Sweeper) together(tasks []*task, deadline time.Time) {
	var taken atomic.Int64
	waiting := func() bool {
		return int(taken.Load()) < len(tasks) && w.Halted() == nil && time.Now().Before(deadline) && w.hangs.Load() < hangsAmongOthers
	}
	next := func() *task {
		if !waiting() {
			return nil
		}
		if i := int(taken.Add(1)) - 1; i < len(tasks) {
			return tasks[i]
		}
		return nil
	}
	var lanes sync.WaitGroup
	for waiting() {
		done := make(chan struct{})
		w.Go(&lanes, func() {
			if first := next(); first != nil {
				w.lane(first, next, false)
			}
			close(done)
		})
		awaitLane(done)
	}
	lanes.Wait()
}

func awaitLane(done <-chan struct{}) {
	for waited := laneInterval; ; waited += laneInterval {
		select {
		case <-done:
			return
		case <-time.After(laneInterval):
		}
		if waited >= intervalFor(drive.Crowd()) {
			return
		}
	}
}

func intervalFor(crowd float64) time.Duration {
	switch {
	case crowd > drive.Swamped:
		return swampedInterval
	case crowd > 1:
		return crowdedInterval
	}
	return laneInterval
}
