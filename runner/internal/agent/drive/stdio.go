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
)

// ClientName is how the harness introduces itself.
const ClientName = "msp-verify"

// Client speaks MCP to a server over stdio.
type Client struct {
	*Process
	// Limit is the time that each request gets.
	Limit time.Duration
	// Name is given to Initialize. Bare has it declare no capability, as it always does to a generated connector.
	Name string
	Bare bool
	// Protocol is the revision that was agreed. Greeting is the server's whole answer, with serverInfo at the top in every revision.
	Protocol string
	Greeting map[string]json.RawMessage
	// Stateless says that there was no initialize, and that each request carries the revision.
	Stateless bool
	// Result is the whole of the last tool call's.
	Result json.RawMessage

	transport *transport.Stdio
	record    *transcript
	lastID    atomic.Int64
	// offers are the revisions to try, in order. greetedBy is the id of the request that opened the talk.
	offers    []string
	greetedBy int64
	// capable says that roots, sampling and elicitation were declared.
	capable atomic.Bool
	// embedded are the server's requests that came inside results.
	embedded []observation.ServerRequest
	// unopened is why the handshake failed.
	unopened *observation.Trouble
	calls    []*observation.Call
}

// StartMCP launches the server. Finish keeps <name>.jsonl and <name>.stderr.txt.
func (s *Session) StartMCP(name string, args ...string) *Client {
	offers := s.offers()
	c := s.launch(name, args)
	c.offers, s.clients = offers, append(s.clients, c)
	return c
}

func (s *Session) launch(name string, args []string) *Client {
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

	c := &Client{Process: p, Limit: s.StepLimit, Name: ClientName, record: record, transport: transport.NewIO(fromServer, sender{stdin, record}, nil)}
	p.stdin = stdin
	p.keep = func() {
		received.flush()
		s.scan(c.File(), p.stdout.bytes())
		s.Keep(c.File(), record.bytes())
		p.keepStream(name+".stderr.txt", p.stderr)
	}
	c.transport.SetRequestHandler(c.serve)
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

// Ping asks whether the server still answers. An error is an answer too.
func (c *Client) Ping() *observation.Trouble {
	method := mcp.MethodPing
	if c.Stateless {
		method = mcp.MethodServerDiscover
	}
	_, unanswered := c.Request(method, nil)
	return unanswered
}

// request takes the step of a tool call, by whose requests it tells polling from silence.
func (c *Client) request(ctx context.Context, step string, method mcp.MCPMethod, params any) (*transport.JSONRPCResponse, *observation.Trouble) {
	ctx, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	started := time.Now()
	send := c.send
	if c.Stateless {
		send = c.sendStateless
	}
	response, err := send(ctx, method, params)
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

func (c *Client) send(ctx context.Context, method mcp.MCPMethod, params any) (*transport.JSONRPCResponse, error) {
	return c.transport.SendRequest(ctx, transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(c.lastID.Add(1)), Method: string(method), Params: params,
	})
}

// Exit describes the end of a server that has exited.
func (c *Client) Exit(when string) *observation.Trouble {
	return trouble(observation.Exited, "the server exited %d %s: %s", c.Wait().ExitCode, when, c.session.Excerpt(c.Stderr()))
}

func trouble(kind observation.TroubleKind, format string, args ...any) *observation.Trouble {
	return &observation.Trouble{Kind: kind, Text: fmt.Sprintf(format, args...)}
}

// decode reads the answer to a method that must succeed.
func (c *Client) decode(method mcp.MCPMethod, response *transport.JSONRPCResponse, results ...any) *observation.Trouble {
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
