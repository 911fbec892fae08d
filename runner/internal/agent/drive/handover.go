package drive

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

// Report sends the host a call. What is seen after a halt may be the harness's own doing, and stays here.
func (d *Driver) Report(call *observation.Call) {
	if d.Halted() == nil {
		d.Must("reach the runner", d.host.Send(wire.Message{Seen: call}))
	}
}

var stackFrame = regexp.MustCompile(`^\s+(at |File ")|^\s*[\^~]*\s*$|^Node\.js v`)

// lastWords has the start of each of the last lines that are no part of a stack trace. A program says there why it gives up.
func (d *Driver) lastWords(stderr string) string {
	const lines, width = 8, 200
	said := slices.DeleteFunc(strings.Split(stderr, "\n"), stackFrame.MatchString)
	said = said[max(0, len(said)-lines):]
	for i, line := range said {
		said[i] = d.Head(strings.TrimSpace(line), width)
	}
	return strings.Join(said, " ")
}

// handOver reports a dead server and its calls.
func (c *Client) handOver(log vendorsim.Log) []*observation.Call {
	server := observation.Server{Transcript: c.File()}
	var info struct{ Version string }
	_ = json.Unmarshal(c.Greeting["serverInfo"], &info) // it need not name one
	server.Version, server.Requests = c.session.Excerpt(info.Version), c.serverRequests()
	if server.Revision, server.Unopened = c.session.Excerpt(c.Protocol), c.unopened; c.unopened != nil {
		if c.unopened.Is(observation.Exited) {
			server.Unopened = trouble(observation.Exited, "it exited %d, and its last words were %q", c.Wait().ExitCode, c.session.lastWords(c.Stderr()))
		}
		for _, attempt := range pick.First(log.Attempts, 10) {
			server.Asked = append(server.Asked, c.session.Excerpt(attempt.Host))
		}
	}
	// A server that was killed may have been in the middle of a line.
	killed := c.Wait().ExitCode < 0
	for line := range bytes.Lines(c.stdout.bytes()) {
		if server.Lines++; server.Stray == "" && !isJSONRPC(line) && (!killed || bytes.HasSuffix(line, []byte("\n"))) {
			server.Stray = c.session.Head(string(line), 300)
		}
	}
	if c.session.Halted() == nil {
		c.session.Observe(func(p *observation.Probe) { p.Servers = append(p.Servers, server) })
	}
	made := c.calls
	if c.session.Subject.Standalone() {
		made = append([]*observation.Call{{Route: surface.Route{Tool: string(observation.StartUp)}, Step: c.name, Transcript: c.File(), Sweep: observation.Sweep{Plan: observation.StartUp}}}, made...)
	}
	calls := shareOut(log, c.name, made)
	// No tool answers for what a standalone server sends at its start.
	if len(calls) > len(c.calls) {
		if len(calls[0].Requests)+len(calls[0].Attempts) > 0 {
			c.session.Report(calls[0])
		}
		calls = calls[1:]
	}
	for _, call := range calls {
		c.session.Report(call)
	}
	return calls
}

// shareOut copies the calls, and gives each its events; the first also gets those of the server's start. A request that
// comes late bears a later call's step, so it goes to the last call, up to that step, that asked for its endpoint.
func shareOut(log vendorsim.Log, start string, made []*observation.Call) (calls []*observation.Call) {
	if len(made) == 0 {
		return nil
	}
	during := map[string]int{start: 0}
	for i, call := range made {
		whole := *call
		whole.Requests, during[call.Step], calls = nil, i, append(calls, &whole)
	}
	for _, r := range log.Requests {
		at, ours := during[r.Step]
		if !ours {
			continue
		}
		owner := calls[at]
		for _, call := range slices.Backward(calls[:at+1]) {
			if call.Operation == nil && call == owner || call.Operation != nil && call.Operation.Hit(r) {
				owner = call
				break
			}
		}
		owner.Requests = append(owner.Requests, r)
	}
	for _, attempt := range log.Attempts {
		if at, ours := during[attempt.Step]; ours {
			calls[at].Attempts = append(calls[at].Attempts, attempt)
		}
	}
	return calls
}

// isJSONRPC takes a request, a notification, or a response with either a result or an error.
func isJSONRPC(line []byte) bool {
	var message map[string]json.RawMessage // a struct would also take "ID" for "id"
	if !utf8.Valid(line) || json.Unmarshal(line, &message) != nil || string(message["jsonrpc"]) != `"2.0"` {
		return false
	}
	result, failure := message["result"], message["error"]
	if method := message["method"]; method != nil {
		return bytes.HasPrefix(method, []byte(`"`)) && result == nil && failure == nil
	}
	if failure == nil {
		return result != nil && message["id"] != nil
	}
	var parts struct {
		Code    *int
		Message *string
	}
	return result == nil && json.Unmarshal(failure, &parts) == nil && parts.Code != nil && parts.Message != nil
}
