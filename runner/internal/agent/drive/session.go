package drive

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/scratch"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

// Setup says how a session differs from an ordinary one.
type Setup struct {
	// Env is added to the wired environment.
	Env map[string]string
	// ReadOnly turns on the server's read-only switch.
	ReadOnly  bool
	Behaviour vendorsim.Behaviour
	Release   *vendorsim.Release
	WinRM     *vendorsim.WinRM
	// HTTPS aims the subject at an https address, at which the vendor speaks http too.
	HTTPS bool
	// AnyScheme has the simulator speak both, wherever the subject is aimed.
	AnyScheme bool
	// Laptop starts the subject among the user's documents. In a box that is traced, every program that it looks for then exists.
	Laptop bool
	// Glance gives a tool that is known to poll only a moment.
	Glance bool
}

// Session is one user of the connector, with an empty home and vendor ports of its own.
// Sessions can run side by side; each is for one goroutine.
type Session struct {
	*Driver
	// Name is unique in the probe, and is also the first step.
	Name string
	// Work is the working folder: Tmp, or on a Laptop the user's documents.
	Home, Tmp, Work string
	Ports           vendorsim.Session
	// Env is the whole environment of the processes that start from now on.
	Env map[string]string
	// Stdout is the whole of the last command's, for a probe to parse.
	Stdout string
	// Terse keeps only the start of each command's output as evidence, for those that print thousands of records.
	Terse bool
	// Installing marks the events of the processes that start from now on.
	Installing bool

	https, glance bool
	modeArgs      []string
	ownPort       int
	// watched says that a probe collects its listeners, and abandoned that the agent has killed its processes.
	watched, abandoned bool
	clients            []*Client
	// calls has the tool calls and the invoked commands.
	calls, invoked []*observation.Call
	behaviour      vendorsim.Behaviour
	relays         []*relay
	started        []*Process
	finish         func() vendorsim.Log
	atEnd          []func()
	// stubs is their folder, if the session has them.
	stubs     string
	stubsMade atomic.Int64
	// The recorder's lock guards step, and the programs that were started in each.
	step     string
	programs map[string][]observation.Event
}

// Session opens a session.
func (d *Driver) Session(name string, setup Setup) *Session {
	s := &Session{Driver: d, Name: name, Home: filepath.Join(d.Paths.Home, name), Tmp: filepath.Join(d.Paths.Tmp, name), behaviour: setup.Behaviour, glance: setup.Glance}
	scheme := Scheme(d.Subject)
	if s.https = d.Subject.HTTPSOnly || setup.HTTPS; setup.HTTPS || setup.AnyScheme {
		scheme = vendorsim.Both
	}
	s.finish = sync.OnceValue(s.end)
	d.Must("make a home", cmp.Or(os.Mkdir(s.Home, 0o700), os.Mkdir(s.Tmp, 0o700)))
	if s.Work = s.Tmp; setup.Laptop {
		s.Work = filepath.Join(s.Home, "Documents")
		d.Must("make a home", os.Mkdir(s.Work, 0o700))
	}
	s.open(vendorsim.SessionSpec{
		Feature: d.Feature, Step: name, Scheme: scheme, Behaviour: s.toward(nil), Release: setup.Release, WinRM: setup.WinRM,
	})
	d.gate.expectFirst(s)
	s.wireEnvironment(scheme, setup.Env)
	if setup.ReadOnly {
		s.Set(d.Subject.ReadOnly.Variables)
		s.modeArgs = d.Subject.ReadOnly.Args
	}
	if d.Subject.Standalone() {
		s.showFolder()
	}
	if d.recorder != nil && d.recorder.tracer != nil {
		s.prepareTracing(setup.Laptop)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sessions[name] = s
	return s
}

// relayTries is ample: a port is taken here only by the chance of an outgoing connection.
const relayTries = 5

func (s *Session) open(spec vendorsim.SessionSpec) {
	if s.SideBySide {
		spec.Address = s.Address.String()
	}
	for try := 1; ; try++ {
		s.call(wire.Call{Op: wire.OpOpen, Spec: &spec}, &s.Ports)
		if s.SimulatorHost == "" {
			return
		}
		var err error
		s.relays, err = openRelays(s.SimulatorHost, s.Ports.Vendor, s.Ports.Proxy, s.Ports.Foreign, s.Ports.Release, s.Ports.WinRM)
		if err == nil || try == relayTries {
			s.Must("relay the simulator's ports", err)
			return
		}
	}
}

func (s *Session) call(call wire.Call, answer any) {
	if s.Halted() != nil {
		return
	}
	call.Session = s.Ports.ID
	reply, err := s.host.Do(s.ctx, call)
	if err == nil && reply.Flooded {
		s.Stop("sent the simulator more than it keeps")
		return
	}
	if s.Must("reach the simulator", err) {
		s.Must("use the simulator", reply.Decode(answer))
	}
}

// Step names what happens next, in the simulator's logs.
func (s *Session) Step(step string) { s.Behave(step, s.behaviour) }

// Behave is Step, and also changes how the vendor answers.
func (s *Session) Behave(step string, behaviour vendorsim.Behaviour) {
	s.behaviour = behaviour
	s.StepOf(step, nil)
}

// StepOf is Step for a tool call, or with a nil route for anything else.
func (s *Session) StepOf(step string, route *surface.Route) {
	s.began(step)
	s.gate.expect(s)
	s.call(wire.Call{Op: wire.OpSet, Step: step, Behaviour: s.toward(route)}, nil)
}

// toward is how the vendor answers a route. A standalone server may ask it at its start, as others log in, and gets the reply that suits the call.
func (s *Session) toward(route *surface.Route) vendorsim.Behaviour {
	b := s.behaviour
	if !s.Subject.Standalone() {
		return b
	}
	if b.Marker == "" {
		b.Marker, b.Envelope, b.Described = s.StandIns.Marker, s.Subject.Profile.Envelope, true
	}
	if route == nil && !b.FaultLogins {
		b.Fault = ""
	}
	if route = cmp.Or(route, &surface.Route{Guess: s.StartGuess}); s.Subject.Profile.Envelope == "" && !route.ByID {
		b.Guess = &vendorsim.Guesses()[route.Guess]
	}
	return b
}

// Log is what the simulator has seen of one step so far, or of all with an empty step.
// It can show that something was sent; only Finish can show that nothing was.
func (s *Session) Log(step string) vendorsim.Log {
	var log vendorsim.Log
	s.call(wire.Call{Op: wire.OpLog, Step: step}, &log)
	return log
}

// Linger gives processes that still run a window in which to misbehave.
func (s *Session) Linger(window time.Duration) {
	s.awaitGone(window)
}

// Finish closes stdin, waits for the session's whole process tree to exit, ends what
// stays, and returns all that the simulator saw. Further calls return the same.
func (s *Session) Finish() vendorsim.Log { return s.finish() }

// AtEnd has Finish call f once the session's processes are dead, before its calls go to the host.
func (s *Session) AtEnd(f func()) { s.atEnd = append(s.atEnd, f) }

func (s *Session) end() vendorsim.Log {
	s.lookForOwnPorts()
	s.endProcesses()
	for _, f := range s.atEnd {
		f()
	}
	s.Must("flush the vendor's ports", s.gate.flush(s))
	for _, r := range s.relays {
		s.Must("flush a relay", r.close())
	}
	if s.Work != s.Tmp {
		_ = scratch.Remove(s.Work) // what a caller had it write is not the subject's own; the tracer has the rest
	}
	var log vendorsim.Log
	s.call(wire.Call{Op: wire.OpClose}, &log)
	if s.exposedInRequests(log); log.StrayLookUp {
		s.needTurns("a look-up went to another resolver than its box's own")
	}
	for _, c := range s.clients {
		s.calls = append(s.calls, c.handOver(log)...)
	}
	for _, call := range s.invoked {
		s.Report(call)
	}
	// A session outlives its use, and a sweep has thousands.
	s.clients, s.started, s.invoked, s.atEnd = nil, nil, nil, nil
	return log
}

// Calls finishes the session, and lists its tool calls, each with what it sent up to the end.
func (s *Session) Calls() []*observation.Call {
	s.Finish()
	return s.calls
}

// Abandon is Finish for a session whose server is stuck in a call: it does not wait for an exit that will not come.
func (s *Session) Abandon() vendorsim.Log {
	s.lookForOwnPorts()
	s.abandoned = true
	s.signal(syscall.SIGKILL)
	return s.Finish()
}

// Resident is the memory that the session's processes hold now, in bytes.
func (s *Session) Resident() (total int64) {
	for _, m := range s.living() {
		total += m.Resident
	}
	return total
}

// Close finishes every session, and returns once no process of the connector's is left.
func (d *Driver) Close() {
	var finishing sync.WaitGroup
	for _, s := range d.sessions {
		finishing.Go(func() { s.Finish() })
	}
	finishing.Wait()
	if d.killAll(); d.recorder != nil {
		d.recorder.clear()
	}
	d.gate.close()
}
