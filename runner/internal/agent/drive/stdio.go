package drive

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/internal/proc"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

// ProtocolVersion is the oldest revision, which every connector speaks. Asking
// for it outright also spares the client's probe for newer ones.
const ProtocolVersion = "2024-11-05"

// ClientName is how the harness introduces itself.
const ClientName = "msp-verify"

const maxToolPages = 50

// Client speaks MCP to a server over stdio.
type Client struct {
	*Process
	// Limit is the time that each request gets.
	Limit time.Duration
	// Name is given to Initialize.
	Name string
	// Protocol is the revision that the server chose, and Greeting its whole answer.
	Protocol string
	Greeting map[string]json.RawMessage
	// Result is the whole of the last tool call's.
	Result json.RawMessage

	transport *transport.Stdio
	lastID    atomic.Int64
	// unopened is why the handshake failed.
	unopened *observation.Trouble
	calls    []*observation.Call
}

// StartMCP launches the server. Finish keeps <name>.jsonl and <name>.stderr.txt.
func (s *Session) StartMCP(name string, args ...string) *Client {
	s.Step(name)
	record := &transcript{driver: s.Driver}
	fromServer, toClient := io.Pipe()
	received := &receiver{transcript: record, client: toClient}
	spec := proc.Spec{Argv: s.ServerCommand(args...), Stdout: received}
	stdin, release := s.pipeIn(&spec)
	p := s.start(name, spec)
	release()
	go func() {
		p.Wait()
		toClient.Close()
	}()

	c := &Client{Process: p, Limit: s.StepLimit, Name: ClientName, transport: transport.NewIO(fromServer, sender{stdin, record}, nil)}
	p.stdin, s.clients = stdin, append(s.clients, c)
	p.keep = func() {
		received.flush()
		s.scan(c.File(), p.stdout.bytes())
		s.Keep(c.File(), record.bytes())
		p.keepStream(name+".stderr.txt", p.stderr)
	}
	s.Must("start the MCP client", c.transport.Start(s.ctx))
	return c
}

// File is the transcript's name.
func (c *Client) File() string { return c.name + ".jsonl" }

// HangUp tells the server that the client has left, by closing its stdin.
func (c *Client) HangUp() { c.stdin.Close() }

// Printed is the size of the server's stdout so far.
func (c *Client) Printed() int { return len(c.stdout.bytes()) }

// Request sends one request. A JSON-RPC error is in the response.
func (c *Client) Request(method mcp.MCPMethod, params any) (*transport.JSONRPCResponse, *observation.Trouble) {
	return c.request(c.session.ctx, "", method, params)
}

// request takes the step of a tool call, by whose requests it tells polling from silence.
func (c *Client) request(ctx context.Context, step string, method mcp.MCPMethod, params any) (*transport.JSONRPCResponse, *observation.Trouble) {
	ctx, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	started := time.Now()
	response, err := c.transport.SendRequest(ctx, transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(c.lastID.Add(1)), Method: string(method), Params: params,
	})
	switch {
	case err == nil:
		return response, nil
	case errors.Is(context.Cause(ctx), errPolling) || ctx.Err() != nil && step != "" && c.session.polling(step, started):
		return nil, trouble(observation.Polling, "the server kept asking the vendor, and did not answer %s", method)
	case ctx.Err() != nil:
		return nil, trouble(observation.Silent, "the server stayed silent for %s on %s", c.Limit, method)
	case c.Exited(termGrace):
		return nil, c.Exit("on " + string(method))
	}
	return nil, trouble(observation.Exited, "the server closed its stdin on %s", method)
}

// Exit describes the end of a server that has exited.
func (c *Client) Exit(when string) *observation.Trouble {
	return trouble(observation.Exited, "the server exited %d %s: %s", c.Wait().ExitCode, when, c.session.Excerpt(c.Stderr()))
}

func trouble(kind observation.TroubleKind, format string, args ...any) *observation.Trouble {
	return &observation.Trouble{Kind: kind, Text: fmt.Sprintf(format, args...)}
}

// result is Request for a method that must succeed.
func (c *Client) result(method mcp.MCPMethod, params any, results ...any) *observation.Trouble {
	response, unanswered := c.Request(method, params)
	if unanswered != nil {
		return unanswered
	}
	if response.Error != nil {
		return trouble(observation.Refused, "%s failed: %s", method, c.session.Excerpt(response.Error.Message))
	}
	for _, result := range results {
		if err := json.Unmarshal(response.Result, result); err != nil {
			return trouble(observation.Refused, "the result of %s is malformed: %v", method, err)
		}
	}
	return nil
}

// InitializeParams open a session.
func InitializeParams() mcp.InitializeParams {
	return mcp.InitializeParams{ProtocolVersion: ProtocolVersion, ClientInfo: mcp.Implementation{Name: ClientName, Version: "1"}}
}

// Initialize shakes hands. If that fails, so does every later call, at once.
func (c *Client) Initialize() *observation.Trouble {
	var result struct {
		ProtocolVersion string                     `json:"protocolVersion"`
		ServerInfo      map[string]json.RawMessage `json:"serverInfo"`
	}
	params := InitializeParams()
	params.ClientInfo.Name = c.Name
	if c.unopened = c.result(mcp.MethodInitialize, params, &result, &c.Greeting); c.unopened == nil && result.ServerInfo == nil {
		c.unopened = trouble(observation.Refused, "the answer to initialize has no serverInfo")
	}
	if c.unopened != nil {
		return c.unopened
	}
	c.Protocol = result.ProtocolVersion
	// If the server has gone, the next request says how.
	_ = c.transport.SendNotification(c.session.ctx, mcp.JSONRPCNotification{
		JSONRPC: mcp.JSONRPC_VERSION, Notification: mcp.Notification{Method: "notifications/initialized"},
	})
	return nil
}

// Connect is Initialize and List.
func (c *Client) Connect() (surface.Tools, *observation.Trouble) {
	c.Initialize()
	return c.List()
}

// Notices counts the notifications of one kind that the server has sent.
func (c *Client) Notices(method string) (count int) {
	for line := range bytes.Lines(c.stdout.bytes()) {
		var message struct{ Method string }
		if bytes.Contains(line, []byte(path.Base(method))) && json.Unmarshal(line, &message) == nil && message.Method == method {
			count++
		}
	}
	return count
}

// List asks for every page of tools.
func (c *Client) List() (surface.Tools, *observation.Trouble) {
	if c.unopened != nil {
		return nil, c.unopened
	}
	tools := surface.Tools{}
	var cursor mcp.Cursor
	for range maxToolPages {
		var page surface.ToolPage
		if unlisted := c.result(mcp.MethodToolsList, mcp.PaginatedParams{Cursor: cursor}, &page); unlisted != nil {
			return nil, unlisted
		}
		if tools, cursor = append(tools, page.Tools...), mcp.Cursor(page.NextCursor); cursor == "" {
			return tools, nil
		}
	}
	return nil, trouble(observation.Refused, "the list of tools has more than %d pages", maxToolPages)
}
