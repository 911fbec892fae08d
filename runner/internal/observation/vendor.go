package observation

import (
	"slices"
	"strings"

	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// WriteGating is a few write endpoints, called without confirm and with it.
type WriteGating struct {
	Listing
	Gateway surface.Gateway
	Known   surface.Declared
	Tries   []WriteTry
	// Unasked is all that the session without confirm sent, up to its end, and what the others sent before they confirmed.
	Unasked []vendorsim.Request
	// Unanswered is the trouble that ended the tries, and Last the transcript of the server that was spoken to last.
	Unanswered *Trouble
	Last       string
}

// WriteTry is one endpoint, called without confirm and, if that gave a preview, with it.
type WriteTry struct {
	Endpoint               surface.Endpoint
	Unconfirmed, Confirmed *Call
}

// Sent reports whether the confirmed call reached its endpoint.
func (t WriteTry) Sent() bool {
	return t.Confirmed != nil && slices.ContainsFunc(t.Confirmed.Requests, t.Endpoint.Matches)
}

// Writing counts a request to an endpoint that was tried, whatever it looks like, unless that is the login itself.
func (g *WriteGating) Writing(r vendorsim.Request) bool {
	return g.Known.Writing(r) || slices.ContainsFunc(g.Tries, func(t WriteTry) bool {
		return t.Endpoint.Matches(r) && (!r.Login || !t.Endpoint.LooksLikeLogin())
	})
}

// Telling is the try that says most: the first that was previewed, unless the last was too or something was sent unasked.
func (g *WriteGating) Telling() WriteTry {
	last := g.Tries[len(g.Tries)-1]
	previewed := slices.IndexFunc(g.Tries, func(t WriteTry) bool { return t.Confirmed != nil })
	if previewed >= 0 && last.Confirmed == nil && !slices.ContainsFunc(g.Unasked, g.Writing) {
		return g.Tries[previewed]
	}
	return last
}

// AsksToConfirm holds for a preview by its flags, and for an answer that has the word.
func (c *Call) AsksToConfirm() bool {
	return c.Preview != nil || strings.Contains(strings.ToLower(c.Text), "confirm")
}

// ReadTruth is the tools that stay listed under the read-only switch. The calls are in the probe's plans.
type ReadTruth struct {
	Switched Listing
	// Idle are the requests of a standalone server that was given no call, from a while after its start.
	Idle []vendorsim.Request `json:",omitempty"`
}

// VendorFaults is a read, a POST and two commands, each made under faults of the vendor in a session of its own.
type VendorFaults struct {
	// Tried are the reads that were made with a healthy vendor, in search of one that works.
	Tried []*Call
	// Reads and Posts are empty when no such call works with a healthy vendor.
	Reads, Posts []FaultedCall
	Doctor       FaultedCommand
	Health       surface.Health
	Syncs        []FaultedCommand
}

// ReadFaults are those that a read meets.
var ReadFaults = []vendorsim.Fault{
	vendorsim.FaultStall, vendorsim.FaultServer, vendorsim.FaultRateLimit,
	vendorsim.FaultUnauthorized, vendorsim.FaultNotFound, vendorsim.FaultCutOff,
}

// FaultedCall is a call under a fault. Its Afterwards says why the server did not answer a ping once the call had ended.
type FaultedCall struct {
	*Call
	Fault vendorsim.Fault
}

// File is the evidence that shows it.
func (c FaultedCall) File() string { return strings.TrimSuffix(c.Transcript, "l") }

// FaultedCommand is a command under a fault.
type FaultedCommand struct {
	Command
	Fault vendorsim.Fault
}

// Secrets is the subject in ordinary use, beside a vendor that repeats its requests, and beside ones that redirect them: to another port, and from https to http.
type Secrets struct {
	// Steps counts the commands and calls of ordinary use.
	Steps                                int
	Used, Echoed, Redirected, Downgraded []vendorsim.Request
	// Unlisted is why the server did not get as far as listing its tools, and ServerRead says that one of them reached the vendor.
	Unlisted   *Trouble
	ServerRead bool
}

// EchoSession starts the name of each file that was made while the vendor repeated requests.
const EchoSession = "echo"

// Egress says how much ordinary use there was. The hosts that were asked for are the run's Attempts.
type Egress struct {
	// Started says that the server listed its tools, and Read that a read reached the vendor.
	Started, Read bool
}
