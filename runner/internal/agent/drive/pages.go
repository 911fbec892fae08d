package drive

import (
	"encoding/json"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/internal/digest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

const maxToolPages = 1000

// Pages follows a list's cursors, for as long as take wants more. It reports whether they lead in a circle.
// One cursor may stand for a place that the server keeps, so a circle is a page that comes again whole.
func (c *Client) Pages(method mcp.MCPMethod, take func(*transport.JSONRPCResponse, *observation.Trouble) (more bool)) (loops bool) {
	seen := map[string]bool{}
	var cursor mcp.Cursor
	for {
		response, unanswered := c.Request(method, mcp.PaginatedParams{Cursor: cursor})
		var page map[string]json.RawMessage
		if cursor = ""; unanswered == nil {
			_, _ = json.Unmarshal(response.Result, &page), json.Unmarshal(page["nextCursor"], &cursor) // what is malformed leads nowhere
		}
		if !take(response, unanswered) || cursor == "" {
			return false
		}
		delete(page, "_meta")
		delete(page, "ttlMs")
		content := digest.Bytes(c.session.encode(page, ""))
		if seen[content] {
			return true
		}
		seen[content] = true
	}
}

// List asks for every page of tools.
func (c *Client) List() (surface.Tools, *observation.Trouble) {
	if c.unopened != nil {
		return nil, c.unopened
	}
	tools, pages := surface.Tools{}, 0
	var unlisted *observation.Trouble
	loops := c.Pages(mcp.MethodToolsList, func(response *transport.JSONRPCResponse, unanswered *observation.Trouble) bool {
		var page surface.ToolPage
		if pages, unlisted = pages+1, unanswered; unlisted != nil {
			return false
		}
		// A server may have only prompts or resources.
		if pages == 1 && response.Error != nil && response.Error.Code == mcp.METHOD_NOT_FOUND && !c.Declares("tools") {
			return false
		}
		if unlisted = c.decode(mcp.MethodToolsList, response, &page); pages == maxToolPages && page.NextCursor != "" {
			unlisted = trouble(observation.Refused, "the list of tools has more than %d pages", maxToolPages)
		}
		tools = append(tools, page.Tools...)
		return unlisted == nil
	})
	if loops {
		unlisted = trouble(observation.Refused, "the list of tools never ends: page %d repeats an earlier one, with its cursor", pages)
	}
	if unlisted != nil {
		return nil, unlisted
	}
	return tools, nil
}
