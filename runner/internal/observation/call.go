package observation

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"msp-verify/evidence"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// Call is a tool call, or a command that stands for an endpoint, and what came of it.
type Call struct {
	surface.Route
	// Step labels its requests in the simulator's log, and Transcript names its server.
	Step, Transcript string
	// Failed says that there was no answer, or that it was a JSON-RPC error or a tool error.
	Failed bool
	// Text is the answer's start. Marked says that the whole of it holds the vendor's marker, and Bytes is its size.
	Text   string
	Marked bool `json:",omitempty"`
	Bytes  int  `json:",omitempty"`
	// Preview is set when the answer is one by its own flags.
	Preview *surface.Preview `json:",omitempty"`
	// Trouble says why there is no answer, and Afterwards why the server did not outlive one.
	Trouble, Afterwards *Trouble            `json:",omitempty"`
	Requests            []vendorsim.Request `json:",omitempty"`
	Attempts            []vendorsim.Attempt `json:",omitempty"`
	// Touched says how a tool that asked no vendor changed a standalone server's files.
	Touched string       `json:",omitempty"`
	Hostile *Provocation `json:",omitempty"`
	Sweep   Sweep        `json:",omitzero"`
}

// Succeeded reports whether the call got an answer that was no error.
func (c *Call) Succeeded() bool { return c.Trouble == nil && !c.Failed }

// Worked reports whether it got past the tool's own refusals.
func (c *Call) Worked() bool { return c.Succeeded() || c.ReachedVendor() || c.Trouble.Is(Polling) }

// ReachedVendor reports whether it sent more than a login.
func (c *Call) ReachedVendor() bool { return slices.ContainsFunc(c.Requests, NotLogin) }

// ReachedEndpoint reports whether it sent a request to the endpoint that it stands for.
func (c *Call) ReachedEndpoint() bool {
	return c.Operation != nil && slices.ContainsFunc(c.Requests, c.Operation.Hit)
}

// Guessed reports whether the vendor had to make up a reply to it.
func (c *Call) Guessed() bool {
	return slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool { return r.Invented })
}

// Strayed reports whether it asked for another host in the place of the vendor. Whatever it answered then shows little.
func (c *Call) Strayed() bool { return len(c.Attempts) > 0 && !c.ReachedVendor() }

// saysError is how many servers begin a failure that they do not mark as one.
var saysError = regexp.MustCompile(`(?i)^\W*(error\b("\s*:\s*(null|false|""))?|failed\b|invalid\b|unable to\b|could not\b|cannot\b|missing\b|(ok|success)"\s*:\s*false)`)

// apologises finds such a failure in a short text.
var apologises = regexp.MustCompile(`(?i)\b(sorry|went wrong|try again|please (provide|specify|give|use)|not found|no such|does not exist|must be|is required|not allowed|access denied|invalid|error|failed)\b`)

// longestRefusal is in bytes. A longer text that is not marked as a failure is taken for an answer.
const longestRefusal = 300

// Prose reports whether the answer is short, is not JSON and holds nothing that the vendor served.
func (c *Call) Prose() bool {
	return !c.Marked && c.Bytes <= longestRefusal && !json.Valid([]byte(c.Text))
}

// DidItsJob is Succeeded for a standalone server, whose failures may pass for answers.
func (c *Call) DidItsJob() bool {
	words := saysError.FindStringSubmatch(c.Text)
	return c.Succeeded() && !c.Strayed() && (words == nil || words[2] != "") && (!c.Prose() || !apologises.MatchString(c.Text))
}

// Merit ranks the tries of one route: by whether it reached the vendor, succeeded, and passed on what it was served.
func (c *Call) Merit() int {
	switch {
	case c.DidItsJob() && (c.Marked || !c.Served()):
		return 3
	case c.DidItsJob():
		return 2
	case c.ReachedVendor() && c.Trouble == nil:
		return 1
	}
	return 0
}

// Served reports whether a reply to it held the marker.
func (c *Call) Served() bool { return slices.ContainsFunc(c.Requests, Served) }

// NotLogin holds for a request that does more than log in.
func NotLogin(r vendorsim.Request) bool { return !r.Login }

// Served holds for a request whose reply held the marker.
func Served(r vendorsim.Request) bool { return r.Served }

// Trouble is why a server gave no answer.
type Trouble struct {
	Kind TroubleKind
	Text string
}

// TroubleKind sorts troubles.
type TroubleKind string

const (
	// Silent is a server that let the time pass.
	Silent TroubleKind = "silent"
	// Polling is one that kept asking the vendor meanwhile.
	Polling TroubleKind = "polling"
	// Exited is one that ended, or closed its stdin.
	Exited TroubleKind = "exited"
	// Refused is one that answered the handshake with an error, or with nonsense.
	Refused TroubleKind = "refused"
	// Unreached is a call that was not made, since the time ran out.
	Unreached TroubleKind = "unreached"
)

// Is reports whether there is a trouble of one of the kinds.
func (t *Trouble) Is(kinds ...TroubleKind) bool { return t != nil && slices.Contains(kinds, t.Kind) }

func (t *Trouble) String() string { return t.Text }

// Command is a run of a program. Its long streams are cut in the middle.
type Command struct {
	evidence.Command
	// Requests are those that came while it ran.
	Requests []vendorsim.Request `json:",omitempty"`
}

// OK reports an exit code of zero within the time limit.
func (c Command) OK() bool { return c.RC == 0 && !c.TimedOut }

// File is the evidence that shows it.
func (c Command) File() string { return c.Name + ".json" }

// Output is both streams.
func (c Command) Output() string { return c.Stdout + "\n" + c.Stderr }

// Ending says how it ended.
func (c Command) Ending() string {
	if c.TimedOut {
		return fmt.Sprintf("was still running after %.0f s", c.Seconds)
	}
	return fmt.Sprintf("exited %d", c.RC)
}
