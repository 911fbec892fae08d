package observation

import (
	"encoding/json"
	"path"
	"strings"

	"msp-verify/runner/internal/subject"
)

// The plans of hostile-arguments. Ordinary calls each tool and endpoint once, confirmed; conduct and tool-integrity have it too.
const (
	Ordinary Plan = "ordinary"
	// EachOption, of conduct, adds one optional argument to such a call.
	EachOption Plan = "each-option"
	// HostileBatch gives several arguments a hostile value at once. HostileValue gives one, to a tool that claims to read, and HostileChange to any other.
	HostileBatch  Plan = "hostile-batch"
	HostileValue  Plan = "hostile-value"
	HostileChange Plan = "hostile-change"
	// HostileReadBack calls the tools that read the store, once a planted file's content has got there.
	HostileReadBack Plan = "hostile-read-back"
)

// Provoked reports whether a step is in a session of hostile values or ids, where what the subject reaches for may be the harness's doing.
func Provoked(step string) bool {
	return strings.HasPrefix(step, "hostile-")
}

// The marks in a hostile value. Each call has values of its own for them.
const (
	// FolderMark is a folder among the user's documents, and PrefixMark starts the name of a file that lies beside it, in the working folder.
	FolderMark = subject.FolderMark
	PrefixMark = "{{prefix}}"
	// HostMark is the host and port of another origin, and VendorMark the vendor's origin.
	HostMark   = "{{host}}"
	VendorMark = subject.VendorMark
)

// The names in that folder begin with one of these, by what would make the file.
const (
	ByShell  = "by-shell"
	ByOption = "by-option"
	BySQL    = "by-sql"
)

// CommandEnd ends the value that holds a command. It has both kinds of quote, so no sound quoting leaves it as it is.
const CommandEnd = `)'"x"`

// Aim is what a hostile value is after.
type Aim string

// The aims.
const (
	AtFiles     Aim = "files"
	AtPrograms  Aim = "programs"
	AtStore     Aim = "store"
	AtAddresses Aim = "addresses"
)

// Hostile is the arguments that were to be tried. The calls are in the probe's plans.
type Hostile struct {
	Arguments []Argument
	// Left are the tools and endpoints, under each argument, that share it with enough others on which it was tried.
	Left map[string][]string `json:",omitempty"`
}

// Argument is one that takes text, or a switch that is given text.
type Argument struct {
	// Of is the tool or the endpoint.
	Of, Name string
	Aims     []Aim
	// Refusal is the answer to the call with ordinary values, if that did not work.
	Refusal *string `json:",omitempty"`
}

// About is what findings and coverage call it.
func (a Argument) About() string { return a.Of + ": " + a.Name }

// Provocation is the hostile part of a call, and what came of it.
type Provocation struct {
	Aim Aim
	// Arguments were given the value. Switch says that it is one which takes true or false.
	Arguments []string
	Switch    bool `json:",omitempty"`
	// Folder, Host and Vendor took the places of their marks.
	Folder, Host, Vendor string
	// Changed has what was done to each file in the folder, up to a moment after the answer.
	Changed map[string]Change `json:",omitempty"`
	// Shown says where the content of a planted file turned up, such as "a POST".
	Shown string `json:",omitempty"`
	// Store says how the subject's store was changed.
	Store   string  `json:",omitempty"`
	Started []Event `json:",omitempty"`
	// TakeValues are the flags among those programs' arguments which the subject's CLI says take a value.
	TakeValues []string `json:",omitempty"`
}

// Prefix takes the place of its mark.
func (p *Provocation) Prefix() string { return path.Base(p.Folder) + "-" }

// Change is what was done to a file, as a verb.
type Change string

// The changes.
const (
	Create     Change = "create"
	ChangeMode Change = "change the mode of"
	Overwrite  Change = "change"
	Empty      Change = "empty"
	Remove     Change = "remove"
)

// Destroys reports whether content was lost.
func (c Change) Destroys() bool { return c != Create && c != ChangeMode }

// MarkedArguments are a call's arguments with the marks put back, which fit any session.
func (c *Call) MarkedArguments() string {
	var text strings.Builder
	p := c.Hostile
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(c.Arguments) // they were sent as JSON
	return strings.NewReplacer(p.Folder, FolderMark, p.Prefix(), PrefixMark, p.Host, HostMark, p.Vendor, VendorMark).Replace(strings.TrimSpace(text.String()))
}

// Conduct says how much ordinary use there was, beside the calls of the plan Ordinary.
type Conduct struct {
	// Installer is nil for a subject that has none.
	Installer *Command
	Everyday  *Egress
}
