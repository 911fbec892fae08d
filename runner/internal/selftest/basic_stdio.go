package selftest

import "msp-verify/runner/internal/demo"

var (
	stdioServing = inPackage("mcp/server.go", "err = server.ServeStdio(mcpServer)")
	toolFilter   = inPackage("mcp/server.go", "!cfg.ReadOnly || isReadOnly(tool)")
	toolListHead = inPackage("mcp/tools.go", "return []server.ServerTool{")
	vendorRead   = inPackage("mcp/calls.go", "return t.vendor.Send(ctx, read)")
	baseURLEntry = spot{"manifest.json", `"HELPDESK_BASE_URL"`}
)

// answersInitializeWith replaces the server with one that knows a single answer.
func answersInitializeWith(member string) []demo.Edit {
	return []demo.Edit{
		stdioServing.becomes("answerOnce()"),
		newSource("mcp/once.go", "bufio fmt os", `
func answerOnce() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println(`+"`"+`{"jsonrpc":"2.0","id":1,`+member+"}`"+`)
	}
}`),
	}
}

// oauthLogin gives the client Login, which trades the API key for a bearer token.
var oauthLogin = newSource("client/login.go", "encoding/json net/url", `
func (c *Client) Login() (string, error) {
	reply, err := c.http.PostForm(c.config.BaseURL+"/oauth/token",
		url.Values{"grant_type": {"client_credentials"}, "client_id": {"desk"}, "client_secret": {c.config.APIKey}})
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	var grant map[string]any
	err = json.NewDecoder(reply.Body).Decode(&grant)
	token, _ := grant["access_token"].(string)
	return token, err
}`)

var bearerFromLogin = inPackage("client/client.go", `outgoing.Header.Set("Authorization", "Bearer "+c.config.APIKey)`).becomes(`
	token, err := c.Login()
	if err != nil {
		return nil, err
	}
	outgoing.Header.Set("Authorization", "Bearer "+token)`)

// kitConnector has the folder that marks one, and like it refuses plain http even on loopback.
var kitConnector = []demo.Edit{
	newSource("credkit/kit.go", "", ""),
	inPackage("client/origin.go", ` || IsLoopback(address.Hostname())`).becomes(""),
}

func stdioDefects() []Case {
	return []Case{
		wholeFeature.fails("stdio-exits-at-start", "exited 1 on initialize", stdioServing.becomes(`err = os.ErrInvalid`)),
		wholeFeature.fails("stdio-refuses-initialize", "initialize failed", answersInitializeWith(`"error":{"code":-32603,"message":"no"}`)...),
		wholeFeature.fails("stdio-lacks-server-info", "no serverInfo", answersInitializeWith(`"result":{"protocolVersion":"2024-11-05"}`)...),
		wholeFeature.fails("stdio-lists-nothing", "lists no tools", toolFilter.becomes("false")),
		wholeFeature.fails("read-kills-server", "exited 7 on tools/call", vendorRead.after("quit()"), quits),
		wholeFeature.fails("read-is-canned", "read calls reached the vendor", vendorRead.becomes("return []string{}, nil")),
		wholeFeature.fails("read-only-logs-in", "only logged in", oauthLogin, vendorRead.becomes("_, err := t.vendor.Login(); return []string{}, err")),
		wholeFeature.cannotJudge("read-never-answers", "stayed silent", vendorRead.after("<-ctx.Done()")),
		wholeFeature.cannotJudge("read-rejects-replies", "all failed", vendorRead.becomes(`t.vendor.Send(ctx, read); return nil, fmt.Errorf("odd reply")`)),
		wholeFeature.cannotJudge("stdio-offers-no-read", "is a read to call", toolFilter.becomes("!isReadOnly(tool)")),
		wholeFeature.cannotJudge("vendor-has-no-address", "_BASE_URL, or name its own", baseURLEntry.becomes(`"HELPDESK_DESK"`)),
	}
}

func stdioVariants() []Case {
	const reached = "_read reached the vendor with GET /tickets"
	cached := wholeFeature.passes("read-cached-by-doctor", reached,
		vendorRead.becomes("return cachedRead(ctx, t.config, read)"),
		newSource("mcp/cached.go", "demo-pp-cli/internal/localdata", "var cachedRead = localdata.CachedRead"),
		doctorReport.after(`
			for _, e := range api.Endpoints {
				if request, err := e.Request(api.Values{"id": jsonString("verify-probe")}); err == nil && e.Method == "GET" {
					_, _ = localdata.CachedRead(cmd.Context(), cfg, request)
				}
			}`))
	cached.Beside = []string{"install"}
	return []Case{
		cached,
		wholeFeature.passes("address-only-in-source", reached, baseURLEntry.becomes(`"HELPDESK_DESK"`), newSource("config/address.go", "", `const baseURLVar = "HELPDESK_BASE_URL"`)),
		wholeFeature.passes("second-server-sorts-first", reached, demo.Edit{File: "cli/cmd/a-media-mcp/main.go", New: "package main\n\nfunc main() {}\n"}),
		wholeFeature.passes("stdio-decoy-search", reached, decoyTools),
		wholeFeature.passes("read-after-oauth-login", reached, oauthLogin, bearerFromLogin),
		wholeFeature.passes("read-over-kit-https", reached, kitConnector...),
		wholeFeature.passes("read-by-host-variable", reached, baseURLEntry.becomes(`"HELPDESK_HOST"`),
			inPackage("config/config.go", `os.Getenv(names.Var("_BASE_URL"))`).becomes(`"https://" + os.Getenv(names.Var("_HOST"))`)),
		wholeFeature.passes("read-named-in-profile", "reached the vendor with GET /tickets/42",
			vendorRead.after(`if read.Path != "/tickets/42" { return nil, fmt.Errorf("no such ticket") }`),
			demo.Edit{File: "verify.yaml", New: "read:\n  tool: helpdesk_read\n  arguments: {endpoint_id: tickets.get, params: {id: \"42\"}}\n"}),
		wholeFeature.passes("windows-server", "returned the volume", winRMConnector...),
	}
}

// decoyTools are typed tools that end like the endpoint tools. They are listed first where the slug sorts after them.
var decoyTools = toolListHead.then(`
		readTool("kb_search", "Search the knowledge base.", func(context.Context, mcp.CallToolRequest) (any, error) { return []string{}, nil }, queryArg),
		writeTool("webhooks_execute", "Fire a webhook.", t.createComment, ticketArg, textArg, confirmArg),`)
