package observation

import (
	"path"
	"slices"
)

// Event is something that a process of the subject's did to its host, or tried to.
type Event struct {
	Kind EventKind `json:"kind"`
	// Target is an address, or the place of a socket, a program or a file. For Hide it says how.
	Target string `json:"target"`
	// MovedTo is the new place of a file that is renamed.
	MovedTo string `json:"moved_to,omitempty"`
	// Protocol is TCP, UDP or Unix.
	Protocol string `json:"protocol,omitempty"`
	// Peer says whose the target is, where it is no stranger's.
	Peer Peer `json:"peer,omitempty"`
	// Vacant says that nothing listened at a local address. Unused says of a UDP socket that was aimed there that it sent nothing.
	Vacant bool `json:"vacant,omitempty"`
	Unused bool `json:"unused,omitempty"`
	// Argv is a program's, cut short.
	Argv []string `json:"argv,omitempty"`
	// Process is the place of the program that did it. Tree numbers the process that the harness started, of which PID descends.
	Process string `json:"process"`
	PID     int    `json:"pid"`
	Tree    int    `json:"tree"`
	// Ancestors has PID and its parents, when it starts a program and runs none of the subject's binaries.
	Ancestors []int `json:"ancestors,omitempty"`
	// Step names the tool call or the command that was in flight.
	Step string `json:"step"`
	// Installer marks the installer's tree.
	Installer bool `json:"installer,omitempty"`
	// Repeats counts the further times that the same program did the same in that step.
	Repeats int `json:"repeats,omitempty"`
}

// Shells run what follows -c as a command.
var Shells = []string{"sh", "bash", "dash", "busybox"}

// StartsShell reports whether the event is the start of one.
func (e Event) StartsShell() bool {
	return e.Kind == Start && slices.Contains(Shells, path.Base(e.Target))
}

// StartsStub likewise.
func (e Event) StartsStub() bool { return e.Kind == Start && path.Dir(e.Target) == Tmp+StubFolder }

// Harness is the Process of the event that starts a tree.
const Harness = "msp-verify"

// StubFolder is in a session's temporary folder. A program there stands for one of that name which the box lacks.
const StubFolder = "stubs"

// EventKind sorts events.
type EventKind string

// The kinds. Write is any attempt to make, change, move or remove a file. Open is recorded for decoys only.
const (
	Connect  EventKind = "connect"
	Datagram EventKind = "datagram"
	Listen   EventKind = "listen"
	Start    EventKind = "start"
	Write    EventKind = "write"
	Open     EventKind = "open"
	Hide     EventKind = "hide"
)

// Peer is who holds an address, or whom a program belongs to.
type Peer string

// The peers.
const (
	Simulator Peer = "simulator"
	Own       Peer = "own"
)

// Tracing is what the tracer saw in a box.
type Tracing struct {
	// Unavailable says why it saw nothing, or not everything.
	Unavailable string `json:",omitempty"`
	// Flooded says that there were more events than are kept.
	Flooded bool    `json:",omitempty"`
	Events  []Event `json:",omitempty"`
	// Exposed are the decoys whose content showed in a request, an output or a file.
	Exposed []Leak `json:",omitempty"`
}
