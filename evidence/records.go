package evidence

import (
	"encoding/json"
	"time"
)

// The files at the top of a run folder that programs read.
const (
	VerdictFile  = "verdict.json"
	SummaryFile  = "SUMMARY.txt"
	StateFile    = "state.json"
	ManifestFile = "manifest.json"
	VendorLog    = "vendor-requests.jsonl"
	EgressLog    = "egress-attempts.jsonl"
	// SignatureFile holds the manifest's hash, so the manifest cannot list it.
	SignatureFile = "attestation.dsse.json"
)

// Stamp splits t as records hold it: whole seconds in "t", and the rest in "ns" to keep their order.
func Stamp(t time.Time) (seconds time.Time, nanos int) {
	return t.UTC().Truncate(time.Second), t.Nanosecond()
}

// Command records one command. It is a .json file in a feature's folder.
type Command struct {
	Time      time.Time         `json:"t,omitzero"`
	Nanos     int               `json:"ns,omitempty"`
	Name      string            `json:"name"`
	Argv      []string          `json:"argv"`
	Sandboxed bool              `json:"sandboxed"`
	Env       map[string]string `json:"env"`
	RC        int               `json:"rc"`
	TimedOut  bool              `json:"timed_out"`
	Seconds   float64           `json:"seconds"`
	Stdout    string            `json:"stdout"`
	Stderr    string            `json:"stderr"`
	// SameAs, when set, names the record that has this one's stdout.
	SameAs string `json:"same_as,omitempty"`
}

// TranscriptLine is one MCP message. A transcript is a .jsonl file in a feature's folder.
type TranscriptLine struct {
	Time  time.Time `json:"t"`
	Nanos int       `json:"ns,omitempty"`
	// Dir is send, recv, or recv-raw for a line that was not JSON; Msg is then a string.
	Dir string          `json:"dir"`
	Msg json.RawMessage `json:"msg"`
	// SameAs, when set, is the file and line whose message has the result that this one leaves out.
	SameAs string `json:"same_as,omitempty"`
}

// VendorRequest is a line of VendorLog.
type VendorRequest struct {
	Time        time.Time `json:"t"`
	Nanos       int       `json:"ns,omitempty"`
	Seq         int       `json:"seq"`
	Feature     string    `json:"feature"`
	Step        string    `json:"step"`
	Method      string    `json:"method"`
	Path        string    `json:"path"`
	HeaderNames []string  `json:"header_names"`
	AuthScheme  string    `json:"auth_scheme"`
	BodyBytes   int       `json:"body_bytes"`
	BodyHead    string    `json:"body_head"`
	Status      int       `json:"status,omitempty"`
}

// EgressEntry is a line of EgressLog. Method is DNS for a name look-up.
type EgressEntry struct {
	Time    time.Time `json:"t"`
	Nanos   int       `json:"ns,omitempty"`
	Feature string    `json:"feature"`
	Step    string    `json:"step"`
	Method  string    `json:"method"`
	Target  string    `json:"target"`
}

// ToolCall records one MCP tool call and what it made the connector send.
type ToolCall struct {
	Tool           string          `json:"tool"`
	Arguments      json.RawMessage `json:"arguments"`
	IsError        bool            `json:"is_error"`
	AnswerHead     string          `json:"answer_head"`
	VendorRequests []VendorRequest `json:"vendor_requests"`
}
