// Package observed is the record of what a subject did in a run, whether or not that was a fault. Its card is made of this.
package observed

// File is its name in a run folder, and FormatVersion its version.
const (
	File          = "observed.json"
	FormatVersion = 1
)

// Record holds only what was seen. Its lists are sorted.
type Record struct {
	FormatVersion int `json:"format_version"`

	// Version is the one that the server gives itself.
	Version string `json:"version,omitempty"`
	// Settings are the variables that it was given a fixed value for, as NAME=VALUE.
	Settings []string `json:"settings,omitempty"`

	Actions []Action `json:"actions,omitempty"`
	// Local are the tools that answered without the vendor, and Stores those of them that changed the server's files.
	Local  []string `json:"local_tools,omitempty"`
	Stores []string `json:"storing_tools,omitempty"`
	// Tried are the tools and endpoints that were seen to work. Untried are the others, and UntriedWrites those of them that may write.
	Tried         []string `json:"tried,omitempty"`
	Untried       []string `json:"untried,omitempty"`
	UntriedWrites []string `json:"untried_writes,omitempty"`

	// VendorHosts are the names as which the simulator answered, and VendorVariables those that gave the subject its address.
	VendorHosts     []string `json:"vendor_hosts,omitempty"`
	VendorVariables []string `json:"vendor_variables,omitempty"`
	// Hosts are the others that it asked for. LookUpsSeen is false where the sandbox had no resolver of its own.
	Hosts       []string `json:"other_hosts,omitempty"`
	LookUpsSeen bool     `json:"look_ups_seen"`

	// Traced says that every box was, so that the next four lists are whole.
	Traced        bool     `json:"traced"`
	Programs      []string `json:"programs,omitempty"`
	Connections   []string `json:"connections,omitempty"`
	OutsideWrites []string `json:"outside_writes,omitempty"`
	Decoys        []string `json:"decoys,omitempty"`

	// Files are those that it left in the home or the temporary folder.
	Files []string `json:"files,omitempty"`
	// Purge is nil unless there were vendor records on disk, and its own command was asked to remove them.
	Purge *Purge `json:"purge,omitempty"`

	Credentials []Credential `json:"credentials,omitempty"`
}

// Action is one kind of request to the vendor.
type Action struct {
	// Request is a method and a path, in which {name} stands for an id.
	Request string `json:"request"`
	// Kind is that of the records, as in "tickets". Detail is what else the path says, as in "close".
	Kind   string `json:"kind"`
	Verb   Verb   `json:"verb"`
	Detail string `json:"detail,omitempty"`
	// Waits is empty for a read.
	Waits Waits `json:"waits,omitempty"`
}

// Verb is what a request does.
type Verb string

// Other is a change that is none of the three, and Unclear a request that may read or write.
const (
	Read    Verb = "read"
	Create  Verb = "create"
	Update  Verb = "update"
	Delete  Verb = "delete"
	Other   Verb = "other"
	Unclear Verb = "unclear"
)

// Waits says whether a change was held back until the caller confirmed it.
type Waits string

// Unknown is for one that was only seen confirmed.
const (
	Always  Waits = "always"
	Unknown Waits = "unknown"
	Never   Waits = "no"
)

// And is what holds of a change that was seen in two ways. One way round the question is enough.
func (w Waits) And(other Waits) Waits {
	for _, weakest := range []Waits{Never, Unknown, Always} {
		if w == weakest || other == weakest {
			return weakest
		}
	}
	return ""
}

// Purge is what became of the vendor's records on disk.
type Purge struct {
	Command string `json:"command"`
	// Failed says that it did not exit 0, as when there is no such command.
	Failed bool `json:"failed,omitempty"`
	// Before and After are the files that held some. Unsearched could not be looked into.
	Before     []string `json:"before"`
	After      []string `json:"after,omitempty"`
	Unsearched []string `json:"not_searched,omitempty"`
}

// Credential is where a stand-in, or a token that the vendor issued, turned up.
type Credential struct {
	Name string `json:"name"`
	// SentIn names the headers of requests to the vendor that held it, and their other parts.
	SentIn []string `json:"sent_in,omitempty"`
	// Elsewhere says that it was sent to another origin, and Printed that it showed in an answer or a log.
	Elsewhere bool     `json:"sent_elsewhere,omitempty"`
	Printed   bool     `json:"printed,omitempty"`
	Files     []string `json:"files,omitempty"`
	// Programs had it on their command line, and Hosts in an address that was asked for.
	Programs []string `json:"programs,omitempty"`
	Hosts    []string `json:"hosts,omitempty"`
}

// The parts of a request beside its headers, whose names have no brackets. InLogin is the URL or the body of a login.
const (
	InURL     = "(url)"
	InBody    = "(body)"
	InLogin   = "(login)"
	Somewhere = "(other)"
)
