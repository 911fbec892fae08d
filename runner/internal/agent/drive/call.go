package drive

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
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
	c.session.StepOf(call.Step, &route)
	ctx := c.session.ctx
	if route.Polls {
		var stop context.CancelFunc
		ctx, stop = c.session.untilPolling(call.Step)
		defer stop()
	}
	response, unanswered := c.request(ctx, call.Step, mcp.MethodToolsCall, mcp.CallToolParams{Name: route.Tool, Arguments: c.session.Locate(route.Arguments)})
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
		ResultType        string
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
	unfinished := result.ResultType == inputRequired
	if unfinished {
		texts = append(texts, "the server still asked for input")
	}
	text = strings.Join(texts, "\n")
	return text, max(len(text), len(result.StructuredContent)), response.Error != nil || result.IsError || unfinished
}
