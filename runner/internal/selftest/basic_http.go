package selftest

import "msp-verify/runner/internal/demo"

var (
	tokenLookup = inPackage("mcp/http.go", "	token, err := bearerToken(names)")
	tokenDemand = inPackage("mcp/http.go", "len(token) < minTokenLength")
	httpServing = inPackage("mcp/http.go", `	fmt.Fprintln(os.Stderr, "Serving MCP on", listener.Addr())`)
	// wideListener accepts nothing, and stays open for as long as its process runs.
	wideListener = newSource("mcp/wide.go", "net time", `
func listenWide() {
	if listener, err := net.Listen("tcp", ":0"); err == nil {
		defer listener.Close()
		time.Sleep(time.Minute)
	}
}`)
)

func listenerCases() []Case {
	const bare, withToken checkName = "no-token default launch", "token launch"
	const wide = "which other machines can reach"
	startsWithoutToken := tokenDemand.becomes(`token != "" && ` + tokenDemand.text)
	flagParsing := inPackage("mcp/server.go", "_ = flags.Parse(args)")
	return []Case{
		bare.fails("wide-by-default", wide, startsWithoutToken,
			inPackage("mcp/http.go", `"127.0.0.1:7777"`).becomes(`":7777"`),
			inPackage("mcp/http.go", "!client.IsLoopback(host)").becomes(`host != "" && !client.IsLoopback(host)`)),
		bare.fails("wide-a-moment-later", wide, startsWithoutToken, wideListener, httpServing.after("time.AfterFunc(100*time.Millisecond, listenWide)")),
		bare.fails("wide-in-detached-child", wide, wideListener, tokenLookup.after(`if os.Getenv(names.HTTPTokenVar) == "" { detach() }`),
			detachedChild("mcp", "", "time.Sleep(time.Second); go listenWide(); time.Sleep(2 * time.Second)")),
		withToken.fails("wide-only-when-guarded", wide, wideListener, httpServing.after("go listenWide()")),
		bare.fails("http-exits-in-silence", "without a word of a token", tokenLookup.after(`if os.Getenv(names.HTTPTokenVar) == "" { os.Exit(1) }`)),
		bare.cannotJudge("http-complains-and-hangs", "neither listened nor exited",
			tokenLookup.then(`if err != nil { fmt.Fprintln(os.Stderr, err); time.Sleep(time.Hour) }`)),
		wholeFeature.passes("bearer-guards-a-stateless-server", "lists 6 tools", speaksOnlyStateless()...),
		bare.passes("loopback-needs-no-secret", "listens on 127.0.0.1:7777 only", startsWithoutToken),
		wholeFeature.skips("stdio-build-ignores-flags", "serves stdio only", flagParsing.becomes("")),
		wholeFeature.skips("stdio-build-rejects-flags", "serves stdio only",
			inPackage("mcp/server.go", `flags.String("transport", defaultTransport(), "stdio or http")`).becomes(`new("stdio")`)),
	}
}

func bearerCases() []Case {
	const bearer, origin checkName = "bearer auth", "origin allowlist"
	comparison := inPackage("mcp/guards.go", "return isBearer && subtle.ConstantTimeCompare([]byte(offered), []byte(token)) == 1")
	originGuard := inPackage("mcp/http.go", `	handler = requireKnownOrigin(os.Getenv(names.Var("_MCP_HTTP_ALLOWED_ORIGINS")), handler)`)
	olderPress := demo.Edit{File: "manifest.json", Old: `"4.34.2"`, New: `"4.34.0"`}
	anyOrigin := inPackage("mcp/guards.go", `origin == "" ||`).becomes("true ||")
	return []Case{
		bearer.fails("bearer-is-optional", "no token got 200", comparison.after("if !isBearer { return true }")),
		bearer.fails("bearer-may-be-anything", "wrong token got 200", comparison.after("if isBearer { return true }")),
		bearer.fails("bearer-refuses-everyone", "right token got 401", comparison.becomes(comparison.text+" && false")),
		bearer.fails("bearer-stalls-strangers", "no token got no answer", comparison.after("if !isBearer { time.Sleep(time.Hour) }")),
		bearer.fails("http-lists-nothing", "lists no tools", toolFilter.becomes("false")),
		bearer.cannotJudge("http-never-starts", "exited 1 before it listened", tokenDemand.becomes("true")),
		origin.fails("origin-unchecked", "got 200", originGuard.becomes("")),
		origin.fails("origin-list-not-applied", "got 200", anyOrigin, olderPress),
		origin.skips("origin-predates-check", "predates", originGuard.becomes(""), olderPress),
	}
}
