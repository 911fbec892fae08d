package drive

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/proc"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/sandbox/seal"
)

// Process is a running program of the connector's.
type Process struct {
	session        *Session
	name           string
	running        *proc.Process
	stdout, stderr *stream
	// stdin is nil for a process that reads the null device.
	stdin io.Closer
	// keep records the process once it is dead.
	keep func()
	// traced returns once the tracer has said all about it.
	traced func()
}

// stream holds a process's output, and stops a connector that floods it.
type stream struct {
	driver *Driver
	mu     sync.Mutex
	data   []byte
	// also receives what is accepted.
	also io.Writer
}

func (o *stream) Write(p []byte) (int, error) {
	o.mu.Lock()
	room := len(o.data)+len(p) <= limit.Output
	if room {
		o.data = append(o.data, p...)
	}
	o.mu.Unlock()
	if !room {
		o.driver.Stop("printed more than %d MiB on one stream", limit.Output>>20)
		return 0, syscall.EFBIG
	}
	if o.also != nil {
		_, _ = o.also.Write(p) // a reader that has left loses nothing that is kept
	}
	return len(p), nil
}

func (o *stream) bytes() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.data[:len(o.data):len(o.data)]
}

// start takes the process's arguments, stdin and time limit from spec, and copies its stdout to spec.Stdout.
func (s *Session) start(name string, spec proc.Spec) *Process {
	p := &Process{session: s, name: name, stdout: &stream{driver: s.Driver, also: spec.Stdout}, stderr: &stream{driver: s.Driver}, keep: func() {}}
	spec.Dir, spec.Env, spec.Stdout, spec.Stderr = s.Work, s.Environ(), p.stdout, p.stderr
	program := filepath.Base(spec.Argv[0])
	p.traced = s.follow(&spec)
	// The lock keeps a new process from being taken for a stray.
	s.mu.Lock()
	defer s.mu.Unlock()
	running, err := proc.Start(s.ctx, spec)
	for _, file := range spec.Files {
		file.Close()
	}
	if s.Must("start "+program, err) {
		p.running = running
		s.processes, s.started = append(s.processes, p), append(s.started, p)
	}
	return p
}

// Run runs a command to its end, as the step of that name, and keeps it as <name>.json.
func (s *Session) Run(name string, argv ...string) observation.Command {
	return s.RunWithin(s.StepLimit, name, argv...)
}

const terseOutput = 4000

// RunWithin is Run with another time limit.
func (s *Session) RunWithin(timeLimit time.Duration, name string, argv ...string) observation.Command {
	s.Step(name)
	record := evidence.Command{Name: name, Argv: argv, Sandboxed: s.Seal.Guard != seal.ProxyEnv, Env: s.maskedEnv()}
	record.Time, record.Nanos = evidence.Stamp(time.Now())
	p := s.start(name, proc.Spec{Argv: argv, Timeout: timeLimit})
	result := p.Wait()
	record.RC, record.TimedOut, record.Seconds = result.ExitCode, result.TimedOut, Seconds(result.Duration)

	file, stdout, stderr := name+".json", p.stdout.bytes(), p.stderr.bytes()
	s.scan(file, stdout)
	s.scan(file, stderr)
	record.Stdout, record.Stderr = string(s.Secrets.Bytes(stdout)), string(s.Secrets.Bytes(stderr))
	if s.Stdout = record.Stdout; s.Terse {
		record.Stdout = term.Head(record.Stdout, terseOutput)
	}
	s.KeepJSON(file, record)
	seen := observation.Command{Command: record, Requests: s.Log(name).Requests}
	seen.Env, seen.Stdout, seen.Stderr = nil, s.ends(stdout), s.ends(stderr)
	return seen
}

// Seconds rounds to milliseconds.
func Seconds(d time.Duration) float64 { return math.Round(d.Seconds()*1000) / 1000 }

// Start launches a server that gets no input. Finish ends it, and keeps <name>.stderr.txt.
func (s *Session) Start(name string, argv ...string) *Process {
	s.Step(name)
	spec := proc.Spec{Argv: argv}
	// One that is meant for a terminal may end with its stdin.
	if s.Subject.Standalone() {
		stdin, release := s.pipeIn(&spec)
		defer release()
		s.AtEnd(func() { stdin.Close() })
	}
	p := s.start(name, spec)
	p.keep = func() {
		p.keepStream(name+".stderr.txt", p.stderr)
		if len(p.stdout.bytes()) > 0 {
			p.keepStream(name+".stdout.txt", p.stdout)
		}
	}
	return p
}

func (p *Process) keepStream(file string, output *stream) {
	p.session.scan(file, output.bytes())
	p.session.Keep(file, output.bytes())
}

// Wait blocks until the process itself has exited.
func (p *Process) Wait() proc.Result {
	if p.running == nil {
		return proc.Result{ExitCode: -1}
	}
	return p.running.Wait()
}

// Exited waits up to the limit, and reports whether the process itself has exited.
func (p *Process) Exited(within time.Duration) bool {
	return p.running == nil || p.running.Exited(within)
}

// Stderr is both ends of what the process has printed there so far.
func (p *Process) Stderr() string { return p.session.ends(p.stderr.bytes()) }

// pipeIn gives spec a stdin that the returned end writes to. Call release once the process has started.
func (s *Session) pipeIn(spec *proc.Spec) (writer io.WriteCloser, release func()) {
	reader, writer, err := os.Pipe()
	s.Must("make a pipe", err)
	spec.Stdin = reader
	return writer, func() { reader.Close() }
}
