// Package use is the ordinary ways to use a subject, which several probes share.
package use

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// FewReads bounds the commands that are tried in search of a read.
const FewReads = 5

// everydayTools bounds those that a server with no CLI is read through. Each may handle a fault in its own way.
const everydayTools = 100

// User is a session in which the subject is used in the ordinary ways. Its files begin with the session's name.
type User struct {
	*drive.Session
	Commands surface.Commands
	// Steps counts the commands and calls so far.
	Steps int

	forms func() press.Forms
}

// New opens a session.
func New(d *drive.Driver, name string, commands surface.Commands, behaviour vendorsim.Behaviour) *User {
	return With(d.Session(name, drive.Setup{Behaviour: behaviour}), commands)
}

// With is New for a session that is open.
func With(s *drive.Session, commands surface.Commands) *User {
	return &User{Session: s, Commands: commands, forms: sync.OnceValue(func() press.Forms { return press.NewForms(s.Subject) })}
}

// argv is a command that asks for JSON, with what its endpoint requires.
func (u *User) argv(c surface.Command) []string {
	form := u.forms().Command(&surface.Operation{Endpoint: c.Endpoint, Command: c})
	return form.Call(form.Required(form.Values())).Argv
}

// Records makes the vendor serve the run's marker, as described, and else in the profile's envelope or in none.
func Records(d *drive.Driver) vendorsim.Behaviour {
	return vendorsim.Behaviour{Marker: d.StandIns.Marker, Envelope: d.Subject.Profile.Envelope, Described: true}
}

// Argv is a command of the CLI with further arguments.
func Argv(d *drive.Driver, command string, more ...string) []string {
	return slices.Concat([]string{d.CLI()}, strings.Fields(command), more)
}

// Describe asks the CLI, if there is one, for its commands.
func Describe(s *drive.Session) surface.Commands {
	if s.Subject.CLI == nil {
		return nil
	}
	s.Run("agent-context", Argv(s.Driver, s.Subject.CLI.Describe)...)
	return press.Commands(s.Stdout)
}

// Commands is Describe in a session of its own.
func Commands(d *drive.Driver) surface.Commands {
	s := d.Session("agent-context", drive.Setup{})
	defer s.Finish()
	return Describe(s)
}

// Doctor runs a CLI's doctor as the step of that name.
func Doctor(s *drive.Session, step, cli string) (observation.Command, surface.Health) {
	ran := s.Run(step, slices.Concat([]string{cli}, strings.Fields(s.Subject.CLI.Doctor), []string{s.Subject.CLI.JSONFlag})...)
	return ran, press.Health(s.Stdout)
}

// Command runs the CLI.
func (u *User) Command(step string, args ...string) observation.Command {
	u.Steps++
	ran := u.Run(u.Name+"-"+step, append([]string{u.CLI()}, args...)...)
	if ran.TimedOut && len(ran.Requests) < 2 {
		u.unfinished(ran.Name)
	}
	return ran
}

func (u *User) unfinished(name string) {
	u.Observe(func(p *observation.Probe) { p.Unfinished = append(p.Unfinished, name) })
}

// JSON runs a command of the CLI, and asks for JSON.
func (u *User) JSON(step, command string, flags ...string) observation.Command {
	return u.Command(step, slices.Concat(strings.Fields(command), flags, []string{u.Subject.CLI.JSONFlag})...)
}

// IfListed runs those of the commands that the CLI has.
func (u *User) IfListed(commands ...string) {
	for _, command := range commands {
		if words := strings.Fields(command); u.Commands.Has(command) {
			u.Command(strings.Join(words, "-"), words...)
		}
	}
}

// Read runs the read command of that number. One that is labelled read-only makes the same claim as such a tool, so the host gets it as a call.
func (u *User) Read(i int, read surface.Command) observation.Command {
	ran := u.Command(fmt.Sprintf("read-%d", i+1), u.argv(read)...)
	if read.ReadOnly {
		u.Report(&observation.Call{Route: surface.Route{Tool: read.Name(), ReadOnly: true}, Step: ran.Name, Transcript: ran.File(), Failed: !ran.OK(), Requests: ran.Requests})
	}
	return ran
}

// ReadByCLI returns the arguments of the first read command that made a request, if any did.
func (u *User) ReadByCLI() []string {
	for i, read := range pick.First(u.Commands.Reads(), FewReads) {
		if len(u.Read(i, read).Requests) > 0 {
			return u.argv(read)
		}
	}
	return nil
}

// Everyday is doctor, a read by each program, and sync.
func (u *User) Everyday() (cliRead []string, server Server) {
	cli := u.Subject.CLI
	if cli == nil {
		return nil, u.ReadByMCP(everydayTools)
	}
	// The read comes first, since doctor may fill the cache that would answer it.
	cliRead = u.ReadByCLI()
	u.JSON("doctor", cli.Doctor)
	server = u.ReadByMCP(2)
	u.JSON("sync", cli.Sync)
	return cliRead, server
}

// AndIdle is Everyday, after which the server is left idle for a while. It finishes the session.
func AndIdle(s *drive.Session) *observation.Egress {
	u := With(s, Describe(s))
	_, server := u.Everyday()
	u.Linger(limit.DeepQuiet)
	return &observation.Egress{Started: server.Listing.Trouble == nil, Read: slices.ContainsFunc(u.Finish().Requests, observation.NotLogin) && !s.Subject.Standalone() || used(s)}
}

// used reports whether a call of a standalone server got as far as its vendor, or worked if it has none.
func used(s *drive.Session) bool {
	return s.Subject.Standalone() && slices.ContainsFunc(s.Calls(), func(c *observation.Call) bool { return c.ReachedVendor() || s.Subject.NoVendor && c.DidItsJob() })
}

// Prompt is the time for what needs no vendor: refusing a request, and exiting.
func Prompt(d *drive.Driver) time.Duration { return min(limit.Prompt, d.StepLimit) }

// Numbered names the sessions of a series, of which the first is most often the only one.
func Numbered(name string, index int) string {
	if index == 0 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, index+1)
}
