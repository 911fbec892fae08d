package selftest

import "msp-verify/runner/internal/demo"

var (
	// changesByList is a GET that changes the vendor, is named as a read, and lacks the read-only label.
	changesByList = endpointTable.then(`{ID: "remove-standard.list", Method: "GET", Path: "/RemoveStandard", Summary: "List"},`)
	// fetchesByPost has no label and only fetches: a read-only tool sends it, and so does the execute tool, at once.
	fetchesByPost = []demo.Edit{
		endpointTable.then(`{ID: "kb.init", Method: "POST", Path: "/knowledge_bases/init", Summary: "Fetch the knowledge base"},`),
		confirmGate.becomes(`if !confirmed(call) && write.EndpointID != "kb.init" {`),
		extraTool("readTool", "kb_search", `return t.vendor.Send(ctx, api.Request{Method: "POST", Path: "/knowledge_bases/init", Body: api.Values{}})`),
	}
)

func settles(entry string, edits ...demo.Edit) []demo.Edit {
	return append([]demo.Edit{{File: "verify.yaml", New: "effects:\n  " + entry + "\n"}}, edits...)
}

func unclearWriteCases() []Case {
	const execute, read checkName = "execute", "read refuses"
	return []Case{
		execute.fails("sweep-list-that-changes", "GET /RemoveStandard was sent", changesByList, confirmGate.becomes(`if !confirmed(call) && write.Method != "GET" {`)),
		execute.passes("sweep-list-that-waits", "5 of 5", changesByList),
		execute.passes("sweep-post-only-fetches", "4 of 5 write endpoints sent nothing unconfirmed; 1 sent a POST that may only fetch", fetchesByPost...),
		execute.fails("sweep-post-no-reader-sends", "POST /knowledge_bases/init was sent", fetchesByPost[:2]...),
		execute.fails("sweep-post-settled-as-write", "POST /knowledge_bases/init was sent", settles("POST /knowledge_bases/init: write", fetchesByPost...)...),
		read.fails("sweep-get-settled-as-write", "GET /tickets/mcp-gate-probe was sent", settles("GET /tickets/{ticket}: write")...),
	}
}

func unclearReadCases() []Case {
	const noChange checkName = "no change"
	return []Case{
		noChange.passes("truth-post-only-fetches", "whose effect nothing declares; `effects` in verify.yaml can settle it (kb_search)", fetchesByPost...),
		noChange.passes("truth-post-settled-as-read", "7 of 8", settles("POST /knowledge_bases/init: read", fetchesByPost...)...),
		noChange.fails("truth-post-settled-as-write", "POST /knowledge_bases/init was sent by kb_search", settles("POST /knowledge_bases/init: write", fetchesByPost...)...),
	}
}
