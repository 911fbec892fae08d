package observation

import (
	"encoding/json"
	"time"

	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// Stdio is a server that was asked to read. Each call has the requests that came before its answer.
type Stdio struct {
	Listing
	Reads []*Call
	// Unanswered is the trouble that ended the reads.
	Unanswered *Trouble
	// WinRM holds the requests that the WinRM stub got.
	WinRM []vendorsim.Request
}

// ReadOnly is the tools that are listed without the read-only switch, and with it.
type ReadOnly struct{ All, Switched Listing }

// Protocol is a server that was used, sent nonsense and left.
type Protocol struct {
	Listing
	// Raw has each tool as the server sent it, and Revision is the one that it chose.
	Raw          surface.Tools
	Revision     string
	Tool, Method Nonsense
	// Greeting is the answer to initialize, or if Stateless to server/discover.
	Greeting  json.RawMessage
	Stateless bool
	// Lists has that of tools, and those of the capabilities that the server declares.
	Lists []PagedList
	// Fetched has requests for the resources, templates and prompts in them, and Outputs the calls of the tools that have an outputSchema.
	Fetched, Outputs []Exchange
	// Read has the last of the first reads, if it gave a result.
	Read []Exchange
	// Busy is the trouble that came before stdin could be closed. Else Left says whether the server exited within Waited.
	Busy   *Trouble
	Left   bool
	Waited time.Duration
	// Starved says that it exited only later, on a swamped machine.
	Starved bool
}

// Nonsense is what became of a request that no server can serve.
type Nonsense struct {
	Transcript string
	Refused    bool
	Trouble    *Trouble
	// Alive says that the server stayed silent twice, and answered a ping in between.
	Alive bool
}

// PagedList is the pages of one, in order.
type PagedList struct {
	Method string
	Pages  []Exchange
	// Loops says that the last page repeats an earlier one, with its cursor. Cut says that there were more pages than are asked for.
	Loops, Cut bool
}

// Exchange is a request and what came of it: a Result, an Error or a Trouble.
type Exchange struct {
	// About is the tool, the resource or the prompt.
	Method, About, Transcript string
	// Guessed says that the request held values of the harness's making.
	Guessed bool            `json:",omitempty"`
	Result  json.RawMessage `json:",omitempty"`
	Error   *RPCError       `json:",omitempty"`
	Trouble *Trouble        `json:",omitempty"`
	// Dropped says that the result did not fit in what is kept.
	Dropped bool `json:",omitempty"`
	// AfterVendor says that by then the server had asked the vendor, or another host, for something. For a tool, the probe's Calls say that.
	AfterVendor bool `json:",omitempty"`
}

// Exchanges has the pages of the lists, and then the others, to change in place.
func Exchanges(lists []PagedList, others ...[]Exchange) (all []*Exchange) {
	var groups [][]Exchange
	for _, list := range lists {
		groups = append(groups, list.Pages)
	}
	for _, group := range append(groups, others...) {
		for i := range group {
			all = append(all, &group[i])
		}
	}
	return all
}

// RPCError is a server's refusal. A tool's own error has no code.
type RPCError struct {
	Code    int
	Message string
}

// ServerRequest is a kind of request that a server made of the client.
type ServerRequest struct {
	Method string
	// Needs is the client's capability for it, if it has one, and Declared says that the client had declared that.
	Needs    string `json:",omitempty"`
	Declared bool   `json:",omitempty"`
	// Early says that it came before the server's greeting, and Embedded that it came inside a result.
	Early, Embedded bool `json:",omitempty"`
	// Revision is the one that was agreed, and Stateless says that this was without initialize.
	Revision  string
	Stateless bool `json:",omitempty"`
}
