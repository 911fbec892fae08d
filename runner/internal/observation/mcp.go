package observation

import (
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
	// Busy is the trouble that came before stdin could be closed. Else Left says whether the server exited within Waited.
	Busy   *Trouble
	Left   bool
	Waited time.Duration
}

// Nonsense is what became of a request that no server can serve.
type Nonsense struct {
	Transcript string
	Refused    bool
	Trouble    *Trouble
	// Alive says that the server stayed silent twice, and answered a ping in between.
	Alive bool
}
