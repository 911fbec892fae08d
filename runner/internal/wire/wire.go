// Package wire is the talk between the runner and the agents in its boxes:
// JSON lines on an agent's stdin and stdout, which no connector can reach. A box talks likewise to the simulator, over its Link.
package wire

import (
	"bufio"
	"encoding/json"
	"io"
	"net/netip"
	"sync"
	"time"

	"msp-verify/runner/internal/observation"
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
	// Job makes an agent run a probe. It sends each tool call as Seen once its session is over, then the tracer's Events, and ends with Result.
	Job    *Job                `json:",omitempty"`
	Seen   *observation.Call   `json:",omitempty"`
	Events []observation.Event `json:",omitempty"`
	Result *Result             `json:",omitempty"`
	// MoreTime is what a probe adds to its limit, once it knows how much work there is.
	MoreTime time.Duration `json:",omitempty"`
	// Load is sent whenever it has changed.
	Load *Load `json:",omitempty"`
	// NeedsTurns says why the features cannot run side by side. The runner starts them again, one at a time.
	NeedsTurns string `json:",omitempty"`
	// A Call gets a Reply, in no fixed order.
	Call  *Call  `json:",omitempty"`
	Reply *Reply `json:",omitempty"`
	// Keys go to a shell, one for each WantKeys, so that unread input never holds up a Reply. Screen comes from it.
	WantKeys bool    `json:",omitempty"`
	Keys     *Keys   `json:",omitempty"`
	Screen   *Screen `json:",omitempty"`
	// Taken is what a shell has sent to the simulator. It comes before any Screen that shows the answer.
	Taken *vendorsim.Taken `json:",omitempty"`
}

// Load is what a box takes of the machine.
type Load struct {
	CPUs   float64
	Memory int64
}

// ProbeFile is what the simulator writes, holding ProbeFile, to prove its mount.
const ProbeFile = "mount-probe"

// Ready says that the simulator is up, unless it has an Error.
type Ready struct{ Error string }

// Paths are the folders of a box, as seen from inside it.
type Paths struct{ Bin, Home, Tmp, Evidence string }

// Job is one probe to run. With no Probe and no Shell, only the seal is proved. It holds nothing that another box saw.
type Job struct {
	// Feature labels the simulator's log.
	Feature  string
	Probe    observation.ProbeName
	Shell    *Shell
	Subject  subject.Subject
	StandIns subject.StandIns
	// Binaries maps each binary's name to its SHA-256.
	Binaries map[string]string
	// Certificate has no private key.
	Certificate vendorsim.Certificate
	Paths       Paths
	Seal        seal.Expectation
	// SimulatorHost is set when the simulator is not on this box's loopback.
	SimulatorHost string
	Link          Link
	// SideBySide says that other boxes run meanwhile. Address is then this one's own, on the loopback that they share or else on their network.
	SideBySide bool
	Address    netip.Addr
	// StepLimit is the time that a command or an MCP request gets.
	StepLimit time.Duration
	// Traced runs the subject under the tracer, among decoys.
	Traced bool
	// Call is the one that the probe CallOnce makes.
	Call *subject.ToolCall `json:",omitempty"`
	// KeepHome copies the home to KeptHome in the evidence mount.
	KeepHome bool
}

// KeptHome is described at Job.KeepHome.
const KeptHome = "home"

// Shell asks for an interactive shell, or for one command.
type Shell struct {
	Argv []string
	// Server, in its place, runs the standalone server itself.
	Server bool
	// Size is set when the user is at a terminal.
	Size *Size
	// Followed asks for Taken.
	Followed bool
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

// Result is an agent's last message.
type Result struct {
	Seal seal.Proof
	// Probe has all that was seen, once the host has put the calls back in.
	Probe observation.Probe
	// Files maps each file written to the evidence mount to its SHA-256.
	Files    map[string]string
	HomeTree []string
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
