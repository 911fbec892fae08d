package drive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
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
	if c.calls, c.Result = append(c.calls, call), nil; call.Trouble != nil {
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
	answer, call.Bytes, call.Failed = textOf(response)
	call.Text, call.Marked = c.session.Head(answer, answerHeadLength), c.session.traces(answer, call.Requests)
	if c.Result = response.Result; c.session.Heard != nil {
		c.session.Heard(call, answer, c.Result)
	}
	return call, answer
}

// Invoke is Call for a route that is a command. The host gets the call when the session is finished.
func (s *Session) Invoke(step string, route surface.Route, timeLimit time.Duration) (call *observation.Call, answer string) {
	route.Operation = route.Operation.Brief()
	ran := s.RunWithin(timeLimit, step, append([]string{s.CLI()}, route.Argv...)...)
	call = &observation.Call{Route: route, Step: step, Transcript: ran.File(), Failed: !ran.OK(), Requests: ran.Requests, Bytes: len(s.Stdout)}
	call.Text, call.Marked = s.Head(ran.Stdout, answerHeadLength), s.traces(s.Stdout, ran.Requests)
	if call.Failed {
		call.Text = s.Head(cmp.Or(errorLine.FindString(ran.Stderr), ran.Stderr+ran.Stdout), answerHeadLength)
	}
	if ran.TimedOut {
		call.Trouble = trouble(observation.Silent, "%s %s", route.Tool, ran.Ending())
	}
	s.calls, s.invoked = append(s.calls, call), append(s.invoked, call)
	return call, s.Stdout
}

// errorLine skips the progress that a command prints before it fails.
var errorLine = regexp.MustCompile(`(?ims)^(error|panic|fatal error):.*`)

// traces reports whether an answer holds the marker, or the id of a record that was listed for it.
func (d *Driver) traces(answer string, requests []vendorsim.Request) bool {
	return len(d.marker.Find([]byte(answer))) > 0 || slices.ContainsFunc(requests, func(r vendorsim.Request) bool {
		return r.Page != nil && slices.ContainsFunc(r.Page.Records, func(n int) bool { return strings.Contains(answer, strconv.Itoa(r.Page.Collection.Number(n))) })
	})
}

// textOf also gives the size of the text or of the structured content, whichever is larger.
func textOf(response *transport.JSONRPCResponse) (text string, size int, failed bool) {
	var result struct {
		Content           []struct{ Text string }
		IsError           bool
		StructuredContent json.RawMessage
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
	text = strings.Join(texts, "\n")
	return text, max(len(text), len(result.StructuredContent)), response.Error != nil || result.IsError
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
