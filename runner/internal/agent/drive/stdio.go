package drive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/internal/proc"
	"msp-verify/runner/internal/subject/surface"
)

// ProtocolVersion is the oldest revision, which every connector speaks. Asking
// for it outright also spares the client's probe for newer ones.
const ProtocolVersion = "2024-11-05"

const maxToolPages = 50

// ErrSilent is for a server that did not answer in time. Any other error from a Client is the server's refusal or exit.
var ErrSilent = errors.New("the server stayed silent")

// Client speaks MCP to a server over stdio.
type Client struct {
	*Process
	// Limit is the time that each request gets.
	Limit time.Duration
	// Protocol is the revision that the server chose.
	Protocol string

	transport *transport.Stdio
	lastID    atomic.Int64
}

// StartMCP launches the server. Finish keeps <name>.jsonl and <name>.stderr.txt.
func (s *Session) StartMCP(name string, args ...string) *Client {
	s.Step(name)
	record := &transcript{driver: s.Driver}
	fromServer, toClient := io.Pipe()
	received := &receiver{transcript: record, client: toClient}
	spec := proc.Spec{Argv: append([]string{s.MCP()}, args...), Stdout: received}
	stdin, release := s.pipeIn(&spec)
	p := s.start(name, spec)
	release()
	go func() {
		p.Wait()
		toClient.Close()
	}()

	c := &Client{Process: p, Limit: s.StepLimit, transport: transport.NewIO(fromServer, sender{stdin, record}, nil)}
	p.stdin = stdin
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

// Request sends one request. A JSON-RPC error is in the response.
func (c *Client) Request(method mcp.MCPMethod, params any) (*transport.JSONRPCResponse, error) {
	ctx, cancel := context.WithTimeout(c.session.ctx, c.Limit)
	defer cancel()
	response, err := c.transport.SendRequest(ctx, transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(c.lastID.Add(1)), Method: string(method), Params: params,
	})
	switch {
	case err == nil:
		return response, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%w for %s on %s", ErrSilent, c.Limit, method)
	case c.Exited(termGrace):
		return nil, fmt.Errorf("the server exited %d on %s: %s", c.Wait().ExitCode, method, c.session.Excerpt(c.Stderr()))
	}
	return nil, fmt.Errorf("the server closed its stdin on %s", method)
}

// result is Request for a method that must succeed.
func (c *Client) result(method mcp.MCPMethod, params, result any) error {
	response, err := c.Request(method, params)
	if err != nil {
		return err
	}
	if response.Error != nil {
		return fmt.Errorf("%s failed: %s", method, c.session.Excerpt(response.Error.Message))
	}
	if err := json.Unmarshal(response.Result, result); err != nil {
		return fmt.Errorf("the result of %s is malformed: %w", method, err)
	}
	return nil
}

// InitializeParams open a session.
func InitializeParams() mcp.InitializeParams {
	return mcp.InitializeParams{ProtocolVersion: ProtocolVersion, ClientInfo: mcp.Implementation{Name: "msp-verify", Version: "1"}}
}

// Initialize shakes hands.
func (c *Client) Initialize() error {
	var result struct {
		ProtocolVersion string                     `json:"protocolVersion"`
		ServerInfo      map[string]json.RawMessage `json:"serverInfo"`
	}
	if err := c.result(mcp.MethodInitialize, InitializeParams(), &result); err != nil {
		return err
	}
	if result.ServerInfo == nil {
		return errors.New("the answer to initialize has no serverInfo")
	}
	c.Protocol = result.ProtocolVersion
	// If the server has gone, the next request says how.
	_ = c.transport.SendNotification(c.session.ctx, mcp.JSONRPCNotification{
		JSONRPC: mcp.JSONRPC_VERSION, Notification: mcp.Notification{Method: "notifications/initialized"},
	})
	return nil
}

// Connect is Initialize, and then lists the tools.
func (c *Client) Connect() (surface.Tools, error) {
	if err := c.Initialize(); err != nil {
		return nil, err
	}
	tools := surface.Tools{}
	var cursor mcp.Cursor
	for range maxToolPages {
		var page surface.ToolPage
		if err := c.result(mcp.MethodToolsList, mcp.PaginatedParams{Cursor: cursor}, &page); err != nil {
			return nil, err
		}
		if tools, cursor = append(tools, page.Tools...), mcp.Cursor(page.NextCursor); cursor == "" {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("the list of tools has more than %d pages", maxToolPages)
}
