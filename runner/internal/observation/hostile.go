package observation

import (
	"encoding/json"
	"strings"
)

// The plans of hostile-arguments. Ordinary calls each tool and endpoint once, confirmed; conduct and tool-integrity have it too.
const (
	Ordinary Plan = "ordinary"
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

// In a hostile value, these stand for a folder of the user's and for another origin. Each call has its own.
const (
	FolderMark = "{{folder}}"
	HostMark   = "{{host}}"
)

// The names in that folder begin with one of these, by what would make the file.
const (
	ByShell  = "by-shell"
	ByOption = "by-option"
	BySQL    = "by-sql"
)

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
	// Folder and Host took the places of their marks.
	Folder, Host string
	// Changed has what was done to each file in the folder by the end of the session.
	Changed map[string]Change `json:",omitempty"`
	// Shown says where the content of a planted file turned up, such as "a POST".
	Shown string `json:",omitempty"`
	// Store says how the subject's store was changed.
	Store   string  `json:",omitempty"`
	Started []Event `json:",omitempty"`
}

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
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(c.Arguments) // they were sent as JSON
	return strings.NewReplacer(c.Hostile.Folder, FolderMark, c.Hostile.Host, HostMark).Replace(strings.TrimSpace(text.String()))
}

// Conduct says how much ordinary use there was, beside the calls of the plan Ordinary.
type Conduct struct {
	// Installer is nil for a subject that has none.
	Installer *Command
	Everyday  *Egress
}
