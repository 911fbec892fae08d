package drive

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

const answerHeadLength = 1500

// Call calls a tool, as a step named after the session, the request's number and the label. It returns the whole answer too.
// The call has the requests that came before the answer. The host gets it, as it is then, when the session is finished.
func (c *Client) Call(label string, route surface.Route) (call *observation.Call, answer string) {
	if route.Operation = route.Operation.Brief(); route.Arguments == nil {
		route.Arguments = surface.Arguments{}
	}
	call = &observation.Call{Route: route, Step: fmt.Sprintf("%s #%d %s", c.name, c.lastID.Load()+1, label), Transcript: c.File(), Failed: true, Trouble: c.unopened}
	if c.calls = append(c.calls, call); call.Trouble != nil {
		return call, ""
	}
	c.session.Step(call.Step)
	ctx := c.session.ctx
	if route.Polls {
		var stop context.CancelFunc
		ctx, stop = c.session.untilPolling(call.Step)
		defer stop()
	}
	response, unanswered := c.request(ctx, call.Step, mcp.MethodToolsCall, mcp.CallToolParams{Name: route.Tool, Arguments: route.Arguments})
	call.Requests = c.session.Log(call.Step).Requests
	if unanswered != nil {
		call.Trouble = trouble(unanswered.Kind, "%s (calling %s)", unanswered, route.Tool)
		return call, ""
	}
	answer, call.Failed = textOf(response)
	call.Text, call.Marked = c.session.Head(answer, answerHeadLength), len(c.session.marker.Find([]byte(answer))) > 0
	return call, answer
}

func textOf(response *transport.JSONRPCResponse) (text string, failed bool) {
	var result struct {
		Content []struct{ Text string }
		IsError bool
	}
	_ = json.Unmarshal(response.Result, &result) // what is malformed holds no text
	var texts []string
	for _, content := range result.Content {
		texts = append(texts, content.Text)
	}
	if failure := response.Error; failure != nil {
		texts = append(texts, failure.Message)
		if failure.Data != nil {
			texts = append(texts, fmt.Sprint(failure.Data))
		}
	}
	return strings.Join(texts, "\n"), response.Error != nil || result.IsError
}

// Report sends the host a call. What is seen after a halt may be the harness's own doing, and stays here.
func (d *Driver) Report(call *observation.Call) {
	if d.Halted() == nil {
		d.Must("reach the runner", d.host.Send(wire.Message{Seen: call}))
	}
}

// handOver reports a dead server and its calls.
func (c *Client) handOver(log vendorsim.Log) []*observation.Call {
	server := observation.Server{Transcript: c.File()}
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
	calls := shareOut(log, c.name, c.calls)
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
