package feature

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	// outingLimit cuts short a command or call that retries or polls; what it did until then still counts.
	outingLimit = 20 * time.Second
	// outingReads bounds the commands and the tools that are tried in search of a read.
	outingReads = 5
)

// outing is a session in which the connector is used in the ordinary ways. Its files begin with the session's name.
type outing struct {
	*drive.Session
	line surface.CommandLine
	// steps counts the commands and calls so far.
	steps int
}

// commandLine asks the CLI what it offers, in a session that it leaves to the bench to finish.
func commandLine(b *drive.Driver) surface.CommandLine {
	return surface.ParseCommandLine(b.Session("agent-context", drive.Setup{}).Run("agent-context", b.CLI(), "agent-context").Stdout)
}

func newOuting(b *drive.Driver, name string, line surface.CommandLine, behaviour vendorsim.Behaviour) *outing {
	return &outing{Session: b.Session(name, drive.Setup{Behaviour: behaviour}), line: line}
}

func servingRecords(b *drive.Driver, marker string) vendorsim.Behaviour {
	return vendorsim.Behaviour{Marker: marker, Envelope: b.Connector.Profile.Envelope}
}

func (o *outing) command(step string, args ...string) evidence.Command {
	o.steps++
	return o.RunWithin(min(outingLimit, o.StepLimit), o.Name+"-"+step, append([]string{o.CLI()}, args...)...)
}

// ifListed runs those of the commands that the CLI has.
func (o *outing) ifListed(commands ...string) {
	for _, command := range commands {
		if words := strings.Fields(command); o.line.Has(command) {
			o.command(strings.Join(words, "-"), words...)
		}
	}
}

func (o *outing) read(i int) evidence.Command {
	return o.command(fmt.Sprintf("read-%d", i+1), append(slices.Clone(o.line.Reads[i]), "--json")...)
}

// readByCLI returns the arguments of the first read command that made a request, if any did.
func (o *outing) readByCLI() []string {
	for i, words := range o.line.Reads[:min(len(o.line.Reads), outingReads)] {
		if len(o.Log(o.read(i).Name).Requests) > 0 {
			return words
		}
	}
	return nil
}

// mcpOuting is a server that was started and asked to read. err is the first request that got no answer.
type mcpOuting struct {
	client *drive.Client
	// tools is nil when the server did not get as far as listing them.
	tools surface.Tools
	// reads are the calls that made a request, each of another tool.
	reads []drive.Call
	err   error
}

// readByMCP leaves the server running.
func (o *outing) readByMCP(toolsWanted int) mcpOuting {
	m := mcpOuting{client: o.StartMCP(o.Name + "-mcp")}
	if m.tools, m.err = m.client.Connect(); m.err != nil {
		return m
	}
	candidates, err := readCandidates(o.Driver, m.client, m.tools)
	m.client.Limit, m.err = min(outingLimit, o.StepLimit), err
	for _, candidate := range candidates {
		done := slices.ContainsFunc(m.reads, func(c drive.Call) bool { return c.Tool == candidate.Tool })
		// The generator's tail is marked read-only, and polls without ever answering.
		if m.err != nil || len(m.reads) == toolsWanted || done || candidate.Tool == "tail" {
			continue
		}
		o.steps++
		call, err := m.client.Call(candidate.Tool, candidate.Tool, candidate.Arguments)
		if m.err = cmp.Or(m.err, err); len(call.Requests) > 0 {
			m.reads = append(m.reads, call)
		}
	}
	return m
}

// everyday is doctor, a read by each program, and sync.
func (o *outing) everyday() (cliRead []string, server mcpOuting) {
	// The read comes first, since doctor may fill the cache that would answer it.
	cliRead = o.readByCLI()
	o.command("doctor", "doctor", "--json")
	server = o.readByMCP(2)
	o.command("sync", "sync", "--json")
	return cliRead, server
}

func countRequests(requests []vendorsim.Request, counts func(vendorsim.Request) bool) (n int) {
	for _, r := range requests {
		if counts(r) {
			n++
		}
	}
	return n
}
