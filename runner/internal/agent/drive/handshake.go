package drive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

// stateless is the revision that has server/discover in the place of initialize.
const stateless = mcp.ProtocolVersion20260728

// The orders in which revisions are offered. Most servers answer initialize with a revision of their own, but some
// refuse one that they do not know. server/discover comes last unless it is known to work, as it may end an old server.
var (
	handshakeFirst = []string{mcp.ProtocolVersion20251125, mcp.ProtocolVersion20250618, mcp.ProtocolVersion20250326, mcp.ProtocolVersion20241105, stateless}
	statelessFirst = slices.Concat([]string{stateless}, handshakeFirst[:len(handshakeFirst)-1])
)

func introduction(name string) mcp.Implementation {
	return mcp.Implementation{Name: name, Version: "1"}
}

func initializeParams(revision, name string, capable bool) any {
	return struct {
		ProtocolVersion string             `json:"protocolVersion"`
		Capabilities    json.RawMessage    `json:"capabilities"`
		ClientInfo      mcp.Implementation `json:"clientInfo"`
	}{revision, capabilities(capable), introduction(name)}
}

// Initialize agrees on a revision. If that fails, so does every later call, at once, with what became of the first offer.
func (c *Client) Initialize() *observation.Trouble {
	c.capable.Store(c.session.Subject.Standalone() && !c.Bare)
	defer func(whole time.Duration) { c.Limit = whole }(c.Limit)
	for _, revision := range c.offers {
		declined, failed := c.offer(c.session.ctx, revision)
		if failed == nil {
			c.unopened = nil
			break
		}
		if c.unopened = cmp.Or(c.unopened, failed); !declined {
			break
		}
		c.Limit = min(c.Limit, limit.Prompt) // the server is up
	}
	return c.unopened
}

// offer also reports whether the server answered that it does not speak the revision.
func (c *Client) offer(ctx context.Context, revision string) (declined bool, failed *observation.Trouble) {
	method, params, accept := mcp.MethodInitialize, initializeParams(revision, c.Name, c.capable.Load()), c.initialized
	if revision == stateless {
		method, params, accept = mcp.MethodServerDiscover, c.session.withMeta(nil, c.Name, c.capable.Load()), c.discovered
	}
	c.greetedBy = c.lastID.Load() + 1
	response, unanswered := c.request(ctx, "", method, params)
	if unanswered != nil {
		return false, unanswered
	}
	return response.Error != nil || revision == stateless, accept(response)
}

func (c *Client) initialized(response *transport.JSONRPCResponse) *observation.Trouble {
	var result struct {
		ProtocolVersion string                     `json:"protocolVersion"`
		ServerInfo      map[string]json.RawMessage `json:"serverInfo"`
	}
	if refused := c.decode(mcp.MethodInitialize, response, &result, &c.Greeting); refused != nil {
		return refused
	}
	if result.ServerInfo == nil {
		return trouble(observation.Refused, "the answer to initialize has no serverInfo")
	}
	c.Protocol = result.ProtocolVersion
	// If the server has gone, the next request says how.
	_ = c.transport.SendNotification(c.session.ctx, mcp.JSONRPCNotification{
		JSONRPC: mcp.JSONRPC_VERSION, Notification: mcp.Notification{Method: string(mcp.MethodNotificationInitialized)},
	})
	return nil
}

func (c *Client) discovered(response *transport.JSONRPCResponse) *observation.Trouble {
	var result struct {
		SupportedVersions []string                   `json:"supportedVersions"`
		Meta              map[string]json.RawMessage `json:"_meta"`
	}
	var greeting map[string]json.RawMessage
	if refused := c.decode(mcp.MethodServerDiscover, response, &result, &greeting); refused != nil {
		return refused
	}
	if !slices.Contains(result.SupportedVersions, stateless) {
		return trouble(observation.Refused, "the answer to server/discover does not name revision %s", stateless)
	}
	if info := result.Meta[mcp.MetaKeyServerInfo]; info != nil {
		greeting["serverInfo"] = info
	}
	c.Protocol, c.Greeting, c.Stateless = stateless, greeting, true
	return nil
}

// Declares reports whether the greeting has a capability, such as "prompts".
func (c *Client) Declares(capability string) bool {
	var declared map[string]json.RawMessage
	_ = json.Unmarshal(c.Greeting["capabilities"], &declared) // what is malformed declares nothing
	return bytes.HasPrefix(declared[capability], []byte("{"))
}

// Connect is Initialize and List.
func (c *Client) Connect() (surface.Tools, *observation.Trouble) {
	c.Initialize()
	return c.List()
}
