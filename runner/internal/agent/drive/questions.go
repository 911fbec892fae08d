package drive

import (
	"bytes"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

const (
	sampledText = "This is a sample answer."
	// maxKinds bounds what is noted of a server that makes up methods.
	maxKinds = 20
)

// capabilities has elicitation empty, which means forms in each revision that knows it.
func capabilities(capable bool) json.RawMessage {
	if capable {
		return json.RawMessage(`{"roots":{},"sampling":{},"elicitation":{}}`)
	}
	return json.RawMessage(`{}`)
}

// question is a server's request, by itself or inside a result.
type question struct {
	Method mcp.MCPMethod
	Params struct {
		Mode            string
		RequestedSchema apispec.Schema
		Tools           []json.RawMessage
	}
}

// UnmarshalJSON takes what it can, so that a malformed request is answered too.
func (q *question) UnmarshalJSON(raw []byte) error {
	type plain question
	_ = json.Unmarshal(raw, (*plain)(q))
	return nil
}

// needs is the capability that a client must have declared, or empty for a method that has none.
func (q question) needs() string {
	switch {
	case q.Method == mcp.MethodListRoots:
		return "roots"
	case q.Method == mcp.MethodSamplingCreateMessage && len(q.Params.Tools) > 0:
		return "sampling.tools"
	case q.Method == mcp.MethodSamplingCreateMessage:
		return "sampling"
	case q.Method == mcp.MethodElicitationCreate && q.Params.Mode == "url":
		return "elicitation.url"
	case q.Method == mcp.MethodElicitationCreate:
		return "elicitation"
	}
	return ""
}

// serve answers every request, so that no server waits for the client.
func (c *Client) serve(_ context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	var q question
	_ = q.UnmarshalJSON(c.session.encode(request, "")) // it never fails
	if answer := c.answer(q); answer != nil {
		return transport.NewJSONRPCResultResponse(request.ID, c.session.encode(answer, "")), nil
	}
	return transport.NewJSONRPCErrorResponse(request.ID, mcp.METHOD_NOT_FOUND, "Method not found", nil), nil
}

// answer is that of a user who agrees to everything. It is nil for what the client has not declared.
func (c *Client) answer(q question) any {
	switch needs := q.needs(); {
	case q.Method == mcp.MethodPing:
		return struct{}{}
	case !c.capable.Load():
	case needs == "roots":
		return mcp.ListRootsResult{Roots: []mcp.Root{{URI: (&url.URL{Scheme: "file", Path: c.session.Work}).String(), Name: "work"}}}
	case needs == "sampling":
		return mcp.CreateMessageResult{SamplingMessage: mcp.SamplingMessage{Role: mcp.RoleAssistant, Content: mcp.NewTextContent(sampledText)}, Model: ClientName, StopReason: "endTurn"}
	case needs == "elicitation":
		content := surface.Arguments{}
		for name, field := range q.Params.RequestedSchema.Properties {
			content[name] = fillIn(field)
		}
		return mcp.ElicitationResponse{Action: mcp.ElicitationResponseActionAccept, Content: content}
	}
	return nil
}

func (c *Client) describe(q question) observation.ServerRequest {
	return observation.ServerRequest{
		Method: c.session.Head(string(q.Method), 100), Needs: q.needs(), Declared: q.needs() != "" && c.answer(q) != nil,
		Revision: c.session.Head(c.Protocol, 100), Stateless: c.Stateless,
	}
}

func withKind(kinds []observation.ServerRequest, r observation.ServerRequest) []observation.ServerRequest {
	if len(kinds) == maxKinds || slices.Contains(kinds, r) {
		return kinds
	}
	return append(kinds, r)
}

// serverRequests reads them from stdout, which alone shows whether one came before the greeting.
func (c *Client) serverRequests() []observation.ServerRequest {
	kinds, greeted := c.embedded, false
	for line := range bytes.Lines(c.stdout.bytes()) {
		var message struct{ ID, Method json.RawMessage }
		if greeted && !bytes.Contains(line, []byte(`"method"`)) || json.Unmarshal(line, &message) != nil || message.ID == nil || string(message.ID) == "null" {
			continue
		}
		if message.Method == nil {
			greeted = greeted || string(message.ID) == strconv.FormatInt(c.greetedBy, 10)
		} else if isJSONRPC(line) {
			var q question
			_ = q.UnmarshalJSON(line) // it never fails
			asked := c.describe(q)
			asked.Early = !greeted
			kinds = withKind(kinds, asked)
		}
	}
	return kinds
}
