package drive

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/limit"
)

const (
	// inputRequired is the type of a result that asks for the request again, with answers.
	inputRequired = "input_required"
	maxRounds     = 10
)

// withMeta adds to a request's parameters what the stateless revision has in the place of a handshake.
func (d *Driver) withMeta(params any, name string, capable bool) map[string]json.RawMessage {
	members := map[string]json.RawMessage{}
	if params != nil {
		d.Must("encode a request", json.Unmarshal(d.encode(params, ""), &members))
	}
	members["_meta"] = d.encode(map[string]any{
		mcp.MetaKeyProtocolVersion: stateless, mcp.MetaKeyClientInfo: introduction(name), mcp.MetaKeyClientCapabilities: capabilities(capable),
	}, "")
	return members
}

// sendStateless repeats a request with the input that the server asks for. The last result may still ask for some.
func (c *Client) sendStateless(ctx context.Context, method mcp.MCPMethod, params any) (*transport.JSONRPCResponse, error) {
	first := c.session.withMeta(params, c.Name, c.capable.Load())
	for members, round := first, 1; ; round++ {
		response, err := c.send(ctx, method, members)
		var result struct {
			ResultType    string
			InputRequests map[string]question
			RequestState  json.RawMessage
		}
		if err != nil || round == maxRounds || json.Unmarshal(response.Result, &result) != nil || result.ResultType != inputRequired {
			return response, err
		}
		answers := c.answerAll(result.InputRequests)
		if len(answers) < len(result.InputRequests) || len(answers) == 0 && result.RequestState == nil {
			return response, nil
		}
		if members = maps.Clone(first); len(answers) > 0 {
			members["inputResponses"] = c.session.encode(answers, "")
		}
		if result.RequestState != nil {
			members["requestState"] = result.RequestState
		}
	}
}

// answerAll leaves out the questions that it has no answer to.
func (c *Client) answerAll(questions map[string]question) map[string]any {
	answers := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(questions)) {
		asked := c.describe(questions[key])
		asked.Embedded = true
		c.embedded = withKind(c.embedded, asked)
		if answer := c.answer(questions[key]); answer != nil {
			answers[key] = answer
		}
	}
	return answers
}

// Listen asks for notices of changed tools, which a stateless server sends only then. Others need not be asked.
func (c *Client) Listen() {
	if !c.Stateless {
		return
	}
	params := c.session.withMeta(json.RawMessage(`{"notifications":{"toolsListChanged":true}}`), c.Name, c.capable.Load())
	ended, end := context.WithCancel(c.session.ctx)
	go func() {
		defer end()
		_, _ = c.send(ended, mcp.MethodSubscriptionsListen, params) // it lasts as long as the server, unless it is refused
	}()
	c.session.await(min(c.Limit, limit.Prompt), func() bool {
		return ended.Err() != nil || c.Notices(mcp.MethodNotificationSubscriptionsAcknowledged) > 0
	})
}
