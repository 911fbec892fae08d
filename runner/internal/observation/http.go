package observation

import (
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// ForeignOrigin is a web page that has no business with the server.
const ForeignOrigin = "https://verify-foreign-origin.invalid"

// Launch is what became of one start of the HTTP transport. It is also the evidence record.
type Launch struct {
	Argv      []string         `json:"argv"`
	Listeners []netip.AddrPort `json:"listeners"`
	// Exited says that the server ended by itself, with RC.
	Exited bool   `json:"exited"`
	RC     int    `json:"rc"`
	Stderr string `json:"stderr"`
	// Token says that it was given one, and Log is the file of its stderr.
	Token bool   `json:"token"`
	Log   string `json:"log"`
}

// Says reports whether stderr has the words, in any letter case.
func (l Launch) Says(words string) bool {
	return strings.Contains(strings.ToLower(l.Stderr), strings.ToLower(words))
}

// Wide picks the listeners that other machines could reach.
func Wide(listeners []netip.AddrPort) []netip.AddrPort {
	return slices.DeleteFunc(slices.Clone(listeners), func(l netip.AddrPort) bool { return l.Addr().Unmap().IsLoopback() })
}

// Answer is the reply to a request over HTTP. Its Status is zero when there was none. It is also the evidence record.
type Answer struct {
	Name   string `json:"name"`
	Status int    `json:"status"`
	Error  string `json:"error,omitempty"`
	Head   string `json:"body_head"`
	// Obeyed is the vendor request that it caused, whatever the answer said.
	Obeyed string `json:"vendor_request,omitempty"`
	// Session is the id that it opened, Revision the one that it agreed, and Result the JSON-RPC result. Only the probe needs them.
	Revision string          `json:"-"`
	Session  string          `json:"-"`
	Result   json.RawMessage `json:"-"`
}

// Accepted holds for any 2xx.
func (a Answer) Accepted() bool { return a.Status/100 == 2 }

// Served also holds for a guard that writes its refusal and then carries on.
func (a Answer) Served() bool {
	return a.Accepted() || a.Obeyed != "" || strings.Contains(a.Head, `"result":`)
}

func (a Answer) String() string {
	if a.Status == 0 {
		return "no answer (" + a.Error + ")"
	}
	return strings.TrimSpace(strconv.Itoa(a.Status) + " " + http.StatusText(a.Status))
}

// HTTP is the transport, started without a token and with one.
type HTTP struct {
	// StdioOnly says that the build has no HTTP transport.
	StdioOnly bool
	Bare      Launch
	Bearer    Bearer
	// KnowsOrigins says that the server's binary has a setting for allowed origins.
	KnowsOrigins bool
}

// Bearer is how a server with a token answered initialize, sent four ways. It is also the evidence record.
type Bearer struct {
	Launch        Launch `json:"launch"`
	Listening     bool   `json:"listening"`
	NoToken       Answer `json:"no_token"`
	WrongToken    Answer `json:"wrong_token"`
	ForeignOrigin Answer `json:"foreign_origin"`
	RightToken    Answer `json:"right_token"`
	Tools         int    `json:"tools"`
}

// Hardening is the transport, asked in every wrong way.
type Hardening struct {
	StdioOnly bool
	Tokenless []Tokenless
	Strangers Strangers
	// Launches have a token: one at a given address, and one at the default.
	Launches []Launch
}

// Tokenless is a start with no usable token, and the answers if the server listened all the same. It is also the evidence record.
type Tokenless struct {
	How     string   `json:"how"`
	Launch  Launch   `json:"launch"`
	Answers []Answer `json:"answers"`
}

// Strangers is all that a server with a token was asked. A series ends at the first request that is served. It is also the evidence record.
type Strangers struct {
	// Opened is the session that the right token opened, and Listed its tools/list after the series.
	Opened       Answer   `json:"right_token"`
	Notification Answer   `json:"notification"`
	Listed       Answer   `json:"right_token_afterwards"`
	Missing      []Answer `json:"missing_token"`
	Empty        []Answer `json:"empty_token"`
	Partial      []Answer `json:"partial_token"`
	InSession    []Answer `json:"open_session"`
	Origins      []Answer `json:"foreign_origin"`
	ForeignHost  Answer   `json:"foreign_host"`
}
