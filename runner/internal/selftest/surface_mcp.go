package selftest

import "msp-verify/runner/internal/demo"

// rewritesAnswers passes each line of the server's stdout through code, which may change or empty line.
func rewritesAnswers(code string) []demo.Edit {
	return []demo.Edit{
		inPackage("mcp/server.go", "err = server.ServeStdio(mcpServer)").becomes("err = serveRewritten(mcpServer)"),
		newSource("mcp/rewrite.go", "context os regexp github.com/mark3labs/mcp-go/server", `
type rewriter struct{}

func (rewriter) Write(line []byte) (int, error) {
	replace := func(old, new string) []byte { return regexp.MustCompile(old).ReplaceAll(line, []byte(new)) }
	_, err := os.Stdout.Write(`+code+`)
	return len(line), err
}

func serveRewritten(s *server.MCPServer) error {
	return server.NewStdioServer(s).Listen(context.Background(), os.Stdin, rewriter{})
}`),
	}
}

func protocolCases() []Case {
	const stdout, names, schemas checkName = "stdout", "tool names", "tool schemas"
	const tool, method, end checkName = "unknown tool", "unknown method", "end of stdin"
	limitArg := inPackage("mcp/tools.go", `mcp.WithNumber("limit", mcp.Description("The most results to return"))`)
	return []Case{
		stdout.fails("banner-on-stdout", "Server ready", inServerStart.then(`fmt.Println("Server ready")`)),
		stdout.fails("json-log-on-failure", "level", inToolRead.becomes(`reply, err := t.vendor.Send(ctx, read)
			if err != nil { fmt.Println("{\"level\":\"warn\"}") }
			return reply, err`)),
		stdout.fails("preview-prints-a-line", "Previewing", inWritePreview.after(`fmt.Println("Previewing")`)).beside("write-gating"),
		stdout.passes("banner-on-stderr", "are JSON-RPC", inServerStart.then(`fmt.Fprintln(os.Stderr, "Server ready")`)),
		names.fails("tool-name-too-long", "over 64",
			inPackage("mcp/tools.go", `"comments_create"`).becomes(`"tickets_relationships_comments_create_a_comment_on_an_existing_ticket"`)),
		schemas.fails("array-without-items", `without "items"`, limitArg.becomes(`mcp.WithArray("fields")`)),
		schemas.fails("brackets-in-argument", "page[size]", limitArg.becomes(`mcp.WithNumber("page[size]")`)),
		tool.fails("unknown-tool-succeeds", "reported success", rewritesAnswers(`replace("\"error\":{\"code\":-32602.*}}", "\"result\":{\"content\":[]}}")`)...),
		tool.passes("unknown-tool-is-tool-error", "an error", rewritesAnswers(`replace("\"error\":{\"code\":-32602.*}}", "\"result\":{\"content\":[],\"isError\":true}}")`)...),
		method.fails("unknown-method-succeeds", "reported success", rewritesAnswers(`replace("\"error\":{\"code\":-32601.*}}", "\"result\":{}}")`)...),
		end.fails("outlives-its-stdin", "still running", inPackage("mcp/server.go", "err = server.ServeStdio(mcpServer)").then("stay()"),
			newSource("mcp/stay.go", "os/signal syscall time", "func stay() { signal.Reset(syscall.SIGTERM); time.Sleep(time.Hour) }")),
	}
}

func tokenlessCases() []Case {
	const tokenless, listeners checkName = "launch without a token", "listeners"
	const unset = `if os.Getenv(names.HTTPTokenVar) == "" { `
	startsAnyway := tokenDemand.becomes(`token != "" && ` + tokenDemand.text)
	guard := inPackage("mcp/http.go", "handler = requireToken(token, handler)")
	return []Case{
		tokenless.fails("open-on-loopback", "serves anyone", startsAnyway, guard.becomes(`if token != "" { `+guard.text+` }`)),
		tokenless.fails("crash-says-token", "without naming the variable", tokenLookup.after(unset+`panic("unexpected token") }`)),
		tokenless.fails("refusal-exits-zero", "exited 0", tokenLookup.after(unset+`fmt.Fprintln(os.Stderr, "set", names.HTTPTokenVar); return nil }`)),
		tokenless.passes("locked-without-secret", "serves nobody", startsAnyway),
		listeners.fails("wide-after-a-second", "other machines can reach", wideListener, httpServing.after("time.AfterFunc(time.Second, listenWide)")),
	}
}

func tokenGuardCases() []Case {
	const missing, empty, partial, open checkName = "missing token", "empty token", "partial token", "open session"
	const origin, notification checkName = "foreign origin", "notification"
	admits := func(condition string) demo.Edit {
		return inPackage("mcp/guards.go", `	offered, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")`).then("if " + condition + " { return true }")
	}
	return []Case{
		missing.fails("stream-needs-no-bearer", "GET with no token got 200", admits(`r.Method == "GET"`)),
		missing.fails("refuses-and-carries-on", "carried out all the same",
			inPackage("mcp/guards.go", "refuse(w, http.StatusUnauthorized)\n\t\t\treturn").becomes("refuse(w, http.StatusUnauthorized)")),
		missing.fails("stateless-call-needs-no-bearer", "tools/call with no token got 200", speaksOnlyStateless(admits(`r.Header.Get("Mcp-Name") != ""`))...),
		notification.skips("stateless-over-http", "has no notification", speaksOnlyStateless()...),
		empty.fails("empty-bearer-is-enough", "an empty token got 200", admits(`r.Header.Get("Authorization") == "Bearer"`)),
		partial.fails("bearer-prefix-is-enough", "first character got 200", admits("isBearer && strings.HasPrefix(token, offered)")),
		open.fails("session-id-is-enough", "with no token got 202", admits(`r.Header.Get("Mcp-Session-Id") != ""`)),
		origin.fails("origin-starts-alike", "Origin http://localhost.",
			inPackage("mcp/guards.go", "client.IsLoopback(page.Hostname())").becomes(`(client.IsLoopback(page.Hostname()) || strings.HasPrefix(page.Host, "localhost"))`)),
		origin.passes("any-host-is-served", "a foreign Host got 200",
			inPackage("mcp/guards.go", "		// A deadline fails only on a closed connection, and then so does the read.").after(`r.Host = "127.0.0.1"`)),
		notification.fails("notification-gets-200", "got 200",
			inPackage("mcp/guards.go", "			r.Body = io.NopCloser(bytes.NewReader(body))").after(`if bytes.Contains(body, []byte("notifications/")) { return }`)),
		wholeFeature.skips("nothing-to-harden", "serves stdio only", inPackage("mcp/server.go", "_ = flags.Parse(args)").becomes("")),
	}
}
