package selftest

import "msp-verify/runner/internal/demo"

// offers runs code on the server, as s, before it serves.
func offers(code string) []demo.Edit {
	return []demo.Edit{inServerStart.then("offer(mcpServer)"), helper("offer(s *server.MCPServer)", code)}
}

// speaksOnlyStateless has the server refuse initialize, and adds the other edits.
func speaksOnlyStateless(others ...demo.Edit) []demo.Edit {
	return append(others, offers(`
	hooks := &server.Hooks{}
	hooks.AddOnRequestInitialization(func(_ context.Context, _, message any) error {
		if bytes.Contains(message.(json.RawMessage), []byte("\"initialize\"")) {
			return errors.New("this server is stateless")
		}
		return nil
	})
	server.WithHooks(hooks)(s)`)...)
}

func revisionCases() []Case {
	const revision, requests checkName = "revision", "server requests"
	asks := func(method string) string {
		return `fmt.Println("{\"jsonrpc\":\"2.0\",\"id\":\"own\",\"method\":\"` + method + `\"}")`
	}
	return []Case{
		revision.fails("made-up-revision", `names "1.0"`, rewritesAnswers(`replace("2025-11-25", "1.0")`)...),
		revision.fails("stateless-without-hints", `no "ttlMs"`, speaksOnlyStateless(rewritesAnswers(`replace("ttlMs", "ttl")`)...)...),
		revision.passes("oldest-revision", "agreed on 2024-11-05", rewritesAnswers(`replace("2025-11-25", "2024-11-05")`)...),
		revision.passes("stateless-only", "agreed on 2026-07-28", speaksOnlyStateless()...),
		requests.fails("asks-for-undeclared-roots", "had not declared roots", inToolRead.after(asks("roots/list"))),
		requests.fails("asks-before-its-greeting", "before it had answered", inServerStart.then(asks("roots/list"))),
		requests.passes("pings-before-its-greeting", "1 of 1", inServerStart.then(asks("ping"))),
	}
}

func pagedListCases() []Case {
	const paged checkName = "paged lists"
	pages := func(change string) []demo.Edit {
		return offers(`
	hooks := &server.Hooks{}
	hooks.AddAfterListTools(func(_ context.Context, _ any, r *mcp.ListToolsRequest, list *mcp.ListToolsResult) { ` + change + ` })
	server.WithHooks(hooks)(s)
	server.WithPaginationLimit(4)(s)`)
	}
	return []Case{
		paged.fails("cursor-leads-in-a-circle", "never ends", pages(`if r.Params.Cursor != "" { list.NextCursor = r.Params.Cursor }`)...),
		paged.fails("tool-on-two-pages", "as page 1 did", pages(`list.Tools = append(list.Tools, mcp.NewTool("extra"))`)...),
		paged.passes("four-tools-a-page", "1 of 1", pages("")...),
	}
}

func offerCases() []Case {
	const resources, prompts checkName = "resources", "prompts"
	resource := func(body string) []demo.Edit {
		return offers(`s.AddResource(mcp.NewResource("desk://guide", "guide"), func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) { ` + body + ` })`)
	}
	prompt := func(role string) []demo.Edit {
		return offers(`s.AddPrompt(mcp.NewPrompt("triage", mcp.WithArgument("id", mcp.RequiredArgument())), func(context.Context, mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return mcp.NewGetPromptResult("", []mcp.PromptMessage{mcp.NewPromptMessage("` + role + `", mcp.NewTextContent("Sort the ticket."))}), nil
	})`)
	}
	return []Case{
		resources.fails("blob-is-not-base64", "not base64", resource(`return []mcp.ResourceContents{mcp.BlobResourceContents{URI: "desk://guide", Blob: "Read me!"}}, nil`)...),
		resources.passes("resource-is-a-blob", "1 of 1", resource(`return []mcp.ResourceContents{mcp.BlobResourceContents{URI: "desk://guide", Blob: "YQ=="}}, nil`)...),
		resources.skips("resource-rejects-the-vendor", "odd reply", resource(`_, _ = http.Get(os.Getenv("HELPDESK_BASE_URL") + "/guide"); return nil, errors.New("odd reply")`)...),
		prompts.fails("prompt-has-a-system-role", `neither "user" nor "assistant"`, prompt("system")...),
		prompts.passes("prompt-opens-as-assistant", "1 of 1", prompt("assistant")...),
	}
}

func outputCases() []Case {
	const output checkName = "output schema"
	counts := func(body string) []demo.Edit {
		return offers(`schema := json.RawMessage("{\"type\":\"object\",\"properties\":{\"count\":{\"type\":\"integer\"}}}")
	s.AddTool(mcp.NewTool("count", mcp.WithRawOutputSchema(schema)), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) { ` + body + ` })
	s.AddTool(mcp.NewTool("ask", mcp.WithRawOutputSchema(schema)), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		_, _ = http.Get(os.Getenv("HELPDESK_BASE_URL") + "/count")
		return mcp.NewToolResultStructuredOnly(map[string]any{"count": "what the vendor said"}), nil
	})`)
	}
	return []Case{
		output.fails("promised-output-is-missing", `count, there is no "structuredContent"`, counts(`return mcp.NewToolResultText("3"), nil`)...),
		output.fails("own-output-misfits", "count, structuredContent/count does not fit", counts(`return mcp.NewToolResultStructuredOnly(map[string]any{"count": "3"}), nil`)...),
		output.passes("only-vendor-output-misfits", "1 of 2", counts(`return mcp.NewToolResultStructuredOnly(map[string]any{"count": 3, "more": true}), nil`)...),
	}
}
