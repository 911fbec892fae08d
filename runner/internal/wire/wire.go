// Package wire is the talk between the runner and the agents in its sandboxes:
// JSON lines on an agent's stdin and stdout, which no connector can reach.
package wire

import (
	"bufio"
	"encoding/json"
	"io"
	"sync"
	"time"

	"msp-verify/evidence"
	"msp-verify/runner/internal/sandbox/seal"
	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

// MaxMessage bounds one line, and with it the runner's memory.
const MaxMessage = 12 << 20

// Message has one field set.
type Message struct {
	// World makes an agent the simulator, which answers with Ready.
	World *vendorsim.Config `json:",omitempty"`
	Ready *Ready            `json:",omitempty"`
	// Job makes an agent drive a feature. It answers with Result.
	Job    *Job    `json:",omitempty"`
	Result *Result `json:",omitempty"`
	// The runner passes Calls from a feature to the simulator, and Replies back.
	Call  *Call  `json:",omitempty"`
	Reply *Reply `json:",omitempty"`
	// Keys go to a shell, one for each WantKeys, so that unread input never holds up a Reply. Screen comes from it.
	WantKeys bool    `json:",omitempty"`
	Keys     *Keys   `json:",omitempty"`
	Screen   *Screen `json:",omitempty"`
}

// ProbeFile is what the simulator writes, holding ProbeFile, to prove its mount.
const ProbeFile = "mount-probe"

// Ready says that the simulator is up, unless it has an Error.
type Ready struct{ Error string }

// Paths are the folders of a sandbox, as seen from inside it.
type Paths struct{ Bin, Home, Tmp, Evidence string }

// Job is one feature to drive. With no Feature and no Shell, only the seal is proved.
type Job struct {
	Feature   string
	Shell     *Shell
	Connector subject.Connector
	StandIns  subject.StandIns
	// Binaries maps each binary's name to its SHA-256.
	Binaries  map[string]string
	Installer Installer
	// Certificate has no private key.
	Certificate vendorsim.Certificate
	Paths       Paths
	Seal        seal.Expectation
	// SimulatorHost is set when the simulator is not on this sandbox's loopback.
	SimulatorHost string
	// StepLimit is the time that a command or an MCP request gets.
	StepLimit time.Duration
	// KeepHome copies the home to KeptHome in the evidence mount.
	KeepHome bool
	Earlier  Earlier
}

// KeptHome is described at Job.KeepHome.
const KeptHome = "home"

// Installer is the connector's install.sh.
type Installer struct {
	// Expected is false for a freshly generated connector.
	Expected bool
	Found    bool
	Script   []byte
}

// Earlier is what the run's earlier features showed.
type Earlier struct {
	// Features are the ids of those that were driven.
	Features []string
	Attempts []evidence.EgressEntry
	// MoreAttempts says that there were too many to list.
	MoreAttempts bool
	Leaks        []Leak
}

// Leak is a secret that a connector printed, or wrote to the sandbox's file Stored. File is relative to the run folder.
type Leak struct{ File, Secret, Encoding, Stored string }

// Shell asks for an interactive shell, or for one command.
type Shell struct {
	Argv []string
	// Size is set when the user is at a terminal.
	Size *Size
}

// Size is a terminal's size.
type Size struct{ Rows, Columns uint16 }

// Keys is input for a shell.
type Keys struct {
	Data []byte
	End  bool
}

// Screen is output from a shell. Error says that it is for stderr.
type Screen struct {
	Data  []byte
	Error bool
}

// Result is the last message of a feature's agent.
type Result struct {
	Seal    seal.Proof
	Feature evidence.FeatureResult
	// Files maps each file written to the evidence mount to its SHA-256.
	Files    map[string]string
	HomeTree []string
	Notes    []string
	Leaks    []Leak
	// ShellExit is the exit code of a Shell.
	ShellExit int
}

// Conn sends and receives messages. Send is safe for concurrent use.
type Conn struct {
	mu      sync.Mutex
	encoder *json.Encoder
	lines   *bufio.Scanner
}

// NewConn talks over a pair of streams.
func NewConn(r io.Reader, w io.Writer) *Conn {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MaxMessage)
	return &Conn{encoder: json.NewEncoder(w), lines: lines}
}

// Send writes one message.
func (c *Conn) Send(m Message) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.encoder.Encode(m)
}

// Receive returns the next message, or io.EOF once the other side has gone.
func (c *Conn) Receive() (Message, error) {
	var m Message
	if c.lines.Scan() {
		err := json.Unmarshal(c.lines.Bytes(), &m)
		return m, err
	}
	if err := c.lines.Err(); err != nil {
		return m, err
	}
	return m, io.EOF
}
