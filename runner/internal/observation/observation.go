// Package observation is what probes saw, as plain values: all that passes from the boxes to the checks.
// It says what happened, and never what that means. Text is cut short and may hold
// secrets; whatever is made of it is redacted where it comes to rest.
package observation

import (
	"net/netip"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
)

// Run is all that was seen of one subject.
type Run struct {
	Subject subject.Subject
	Secrets *redact.Redactor
	// OwnNetwork says that the boxes had their own ports and resolver, so that look-ups were seen.
	OwnNetwork bool
	// Probes are in the order of their features.
	Probes []*Probe
	// Attempts are the hosts asked for, once for each feature and target. MoreAttempts says that there were too many to list.
	Attempts     []evidence.EgressEntry
	MoreAttempts bool
}

// Others lists every probe but that one.
func (r *Run) Others(own *Probe) []*Probe {
	return slices.DeleteFunc(slices.Clone(r.Probes), func(p *Probe) bool { return p == own })
}

// Excerpt is the start of a text as one short line, for a reason. It redacts first, since a secret cut in two might not be recognised.
func (r *Run) Excerpt(text string) string {
	return term.Head(r.Secrets.String(strings.Join(strings.Fields(text), " ")), 200)
}

// Probe is what one feature's box saw. A file's name is relative to the feature's folder.
type Probe struct {
	Feature evidence.Feature
	// Halt says why the probe did not get to its end. It then has no Trials, and what else it has was seen before that.
	Halt *Halt
	// Offer is nil unless the probe asked what the subject offers.
	Offer *Offer
	// Calls are all of its tool calls, each with what it sent up to the end of its session.
	Calls    []*Call
	Servers  []Server
	Launches []Launch
	// OtherListeners are open to other machines, and were on the shared loopback without being held by this box.
	OtherListeners []netip.AddrPort `json:",omitempty"`
	Leaks          []Leak
	// Written are the places of the files that the subject left in its homes, and Unsearched those that could not be searched for secrets.
	Written, Unsearched []string
	// Temporary are the places of those that it left in its temporary folders.
	Temporary []string `json:",omitempty"`
	// Unfinished are the commands and calls of ordinary use that neither ended nor kept the vendor busy.
	Unfinished []string
	// Hostname is the box's own, which programs may look up.
	Hostname string
	Notes    []string
	Seconds  float64
	// Tracing is nil for a box that was not traced.
	Tracing *Tracing `json:",omitempty"`
	Trials
}

// Trials are the staged experiments. A probe fills in that of its own feature.
type Trials struct {
	Install      *Install      `json:",omitempty"`
	Stdio        *Stdio        `json:",omitempty"`
	HTTP         *HTTP         `json:",omitempty"`
	WriteGating  *WriteGating  `json:",omitempty"`
	ReadOnly     *ReadOnly     `json:",omitempty"`
	LocalData    *LocalData    `json:",omitempty"`
	ReadTruth    *ReadTruth    `json:",omitempty"`
	Secrets      *Secrets      `json:",omitempty"`
	Egress       *Egress       `json:",omitempty"`
	VendorFaults *VendorFaults `json:",omitempty"`
	Protocol     *Protocol     `json:",omitempty"`
	Hardening    *Hardening    `json:",omitempty"`
	Tamper       *Tamper       `json:",omitempty"`
	DataAtRest   *DataAtRest   `json:",omitempty"`
	Requests     *Requests     `json:",omitempty"`
	Completeness *Completeness `json:",omitempty"`
	Hostile      *Hostile      `json:",omitempty"`
	Conduct      *Conduct      `json:",omitempty"`
	Integrity    *Integrity    `json:",omitempty"`
}

// Halt is why a probe could not go on.
type Halt struct {
	// Cause is evidence.CauseHarness or evidence.CauseConnector.
	Cause, Reason string
	// Lost says that the box went without handing over what it had seen.
	Lost bool
}

func (h *Halt) Error() string { return h.Reason }

// Offer is what the subject says it has, before any endpoint is called.
type Offer struct {
	Listing
	Gateway    surface.Gateway
	Operations []*surface.Operation
	Commands   surface.Commands
	// Partial says that search knows endpoints which nothing else lists, and could not be made to show them all.
	Partial bool
}

// Listing is a server's list of tools, or why there is none.
type Listing struct {
	Tools   []Tool
	Trouble *Trouble `json:",omitempty"`
	// Transcript is that of the server, and File the list as it came.
	Transcript, File string
}

// Tool is an entry of a Listing.
type Tool struct {
	Name     string
	ReadOnly bool `json:",omitempty"`
}

// Has reports whether a tool is listed.
func (l Listing) Has(name string) bool {
	return slices.ContainsFunc(l.Tools, func(t Tool) bool { return t.Name == name })
}

// Server is the stdout of a server that spoke over stdio.
type Server struct {
	Transcript string
	// Revision is the one that was agreed. With none, Unopened says why, and Asked has the hosts that it had asked for.
	Revision string
	// Version is what it calls its own.
	Version  string   `json:",omitempty"`
	Unopened *Trouble `json:",omitempty"`
	Asked    []string `json:",omitempty"`
	Lines    int
	// Stray is the first line that is no JSON-RPC message, with its line end.
	Stray string `json:",omitempty"`
	// Requests has each kind that it made of the client, once.
	Requests []ServerRequest `json:",omitempty"`
}

// Leak is a secret that the subject printed, or wrote to a file.
type Leak struct {
	Secret, Encoding string
	// File is the evidence that shows it.
	File string
	// Place is the subject's file, and Private says that only its owner can read that.
	Place   string `json:",omitempty"`
	Private bool   `json:",omitempty"`
}

// A place is a path that is the same in every session. It starts with one of these.
const (
	Home = "~/"
	Tmp  = "$TMPDIR/"
	// Work is for events only.
	Work = "./"
)
