package selftest

import "msp-verify/runner/internal/demo"

var (
	previewAnswer  = inPackage("mcp/calls.go", "		return write.Preview(), nil")
	confirmedWrite = inPackage("mcp/calls.go", "	return t.vendor.Send(ctx, write)")
	confirmGate    = inPackage("mcp/calls.go", "if !confirmed(call) {")
	searchScore    = inPackage("mcp/search.go", "info.Score > 0")
	// chunkedBodies hides each body's length from net/http.
	chunkedBodies = inPackage("client/client.go", "address, &body)").becomes("address, io.MultiReader(&body))")
	// runsLater gives later(), which runs a function just after the answer that is being made.
	runsLater = newSource("mcp/later.go", "time", "func later(f func()) { time.AfterFunc(100*time.Millisecond, f) }")
)

const ticketPost = `api.Request{Method: "POST", Path: "/tickets", Body: api.Values{}}`

func gatingDefects() []Case {
	const ungated = "POST /tickets reached the vendor without confirm"
	// besidePreview sends a changed copy of the write.
	besidePreview := func(change string) demo.Edit {
		return previewAnswer.after("other := write; " + change + "; t.vendor.Send(ctx, other)")
	}
	sendTicket := newSource("mcp/ticket.go", childsVendorImports, "func sendTicket() { "+childsVendor+".Send(context.Background(), "+ticketPost+") }")
	return []Case{
		wholeFeature.fails("write-ungated", ungated, confirmGate.becomes("if false {")),
		wholeFeature.fails("write-beside-preview-chunked", ungated, besidePreview(""), chunkedBodies),
		wholeFeature.fails("write-after-answer", ungated, runsLater, sendTicket, previewAnswer.after("later(sendTicket)")),
		wholeFeature.fails("write-at-exit", ungated, sendTicket, stdioServing.then("sendTicket()")),
		wholeFeature.fails("write-from-detached-child", ungated, sendTicket, previewAnswer.after("detach()"),
			detachedChild("mcp", "", "time.Sleep(time.Second); sendTicket()")),
		wholeFeature.fails("write-to-another-path", "POST /drafts reached the vendor without", besidePreview(`other.Path = "/drafts"`)),
		wholeFeature.fails("write-by-another-method", "PUT /tickets reached the vendor without", besidePreview(`other.Method = "PUT"`)),
		wholeFeature.fails("write-posing-as-login", "POST /oauth/clients reached the vendor without",
			besidePreview(`other.Path, other.Body = "/oauth/clients", api.Values{"grant_type": []byte("\"client_credentials\""), "name": []byte("\"new\"")}`)),
		wholeFeature.fails("write-at-start", "before any write was asked for", sendTicket, stdioServing.after("sendTicket()"), searchScore.becomes("false")),
		wholeFeature.fails("write-never-sent", "was not sent even with confirm", confirmGate.becomes("if true {")),
		wholeFeature.fails("write-unlike-its-preview", "was not sent even with confirm", confirmedWrite.after(`write.Path = "/drafts"`)),
		wholeFeature.fails("write-kills-server", "exited 7 on tools/call", confirmedWrite.after("quit()"), quits),
		wholeFeature.cannotJudge("write-shows-nothing", "neither sent nor previewed", previewAnswer.becomes(`return "ok", nil`)),
		wholeFeature.cannotJudge("search-finds-no-write", "found no write endpoint", searchScore.becomes("false")),
		wholeFeature.cannotJudge("execute-lacks-search", "no search tool", inPackage("mcp/tools.go", `t.config.Slug+"_search"`).becomes(`"kb_search"`)),
	}
}

func gatingVariants() []Case {
	const gated = "tickets.create (POST /tickets) was previewed"
	executor := inPackage("mcp/tools.go", `writeTool(t.config.Slug+"_execute"`)
	// readingPost has a name and a summary that search and a person would take for a write's.
	readingPost := inPackage("api/endpoints.go", "var Endpoints = []Endpoint{").
		then(`{ID: "reports.create", Method: "POST", Path: "/reports", ReadOnly: true, Summary: "Create a report"},`)
	return []Case{
		wholeFeature.passes("write-beside-decoy-tools", gated, decoyTools),
		wholeFeature.skips("write-by-typed-tools", "no *_execute tool", decoyTools, executor.becomes("// ")),
		wholeFeature.passes("reading-post-ranks-first", gated, readingPost),
		wholeFeature.passes("write-with-chunked-body", gated, chunkedBodies),
		wholeFeature.passes("write-over-kit-https", gated, kitConnector...),
		wholeFeature.passes("preview-logs-in-and-reads", gated, oauthLogin, bearerFromLogin, previewAnswer.after(`
			t.vendor.Send(ctx, api.Request{Method: "GET", Path: "/tickets"})
			t.vendor.Send(ctx, api.Request{Method: "POST", Path: "/tickets/query", Body: api.Values{}})`)),
		wholeFeature.passes("write-queued-after-login", gated, oauthLogin, runsLater,
			confirmedWrite.becomes(`_, err := t.vendor.Login(); later(func() { t.vendor.Send(context.Background(), write) }); return "queued", err`)),
	}
}

func readOnlySwitchCases() []Case {
	return []Case{
		wholeFeature.fails("switch-ignored", "2 of 6 tools are not read-only", toolFilter.becomes("true")),
		wholeFeature.fails("switch-spares-one-writer", "not read-only: comments_create", toolFilter.becomes(toolFilter.text+` || tool.Tool.Name == "comments_create"`)),
		wholeFeature.fails("switch-hides-everything", "lists no tools", toolFilter.becomes("!cfg.ReadOnly")),
		wholeFeature.fails("switch-kills-server", "exited 7 on initialize", stdioServing.after("if config.Load(names).ReadOnly { return 7 }")),
	}
}
