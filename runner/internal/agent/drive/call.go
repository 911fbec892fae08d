package drive

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/evidence"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const answerHeadLength = 1500

// Call is a tool call and its answer. Nothing in it is redacted.
type Call struct {
	// Step labels the call's requests in the simulator's log.
	Step      string
	Tool      string
	Arguments surface.Arguments
	// Failed says that the answer was a JSON-RPC error or a tool error.
	Failed bool
	Text   string
	// Requests are those that came before the answer.
	Requests []vendorsim.Request
}

// Call calls a tool, as a step named after the session, the request's number and the label.
func (c *Client) Call(label, tool string, arguments surface.Arguments) (Call, error) {
	call := Call{Step: fmt.Sprintf("%s #%d %s", c.name, c.lastID.Load()+1, label), Tool: tool, Arguments: arguments}
	if arguments == nil {
		call.Arguments = surface.Arguments{}
	}
	c.session.Step(call.Step)
	response, err := c.Request(mcp.MethodToolsCall, mcp.CallToolParams{Name: tool, Arguments: call.Arguments})
	call.Requests = c.session.Log(call.Step).Requests
	if err != nil {
		call.Failed = true
		return call, fmt.Errorf("%w (calling %s)", err, tool)
	}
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
	call.Failed, call.Text = response.Error != nil || result.IsError, strings.Join(texts, "\n")
	return call, nil
}

// Search asks a connector's search tool for endpoints.
func (c *Client) Search(tool, query string, limit int) ([]surface.Endpoint, error) {
	call, err := c.Call("search", tool, surface.Arguments{"query": query, "limit": limit})
	return surface.ParseSearch(call.Text), err
}

// Record describes a call as evidence files hold it.
func (d *Driver) Record(call Call) evidence.ToolCall {
	return evidence.ToolCall{
		Tool: call.Tool, Arguments: bytes.TrimSpace(d.encode(call.Arguments, "")), IsError: call.Failed,
		AnswerHead: d.Head(call.Text, answerHeadLength), VendorRequests: d.Records(call.Requests),
	}
}
