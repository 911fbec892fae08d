package selftest

func unconfirmedWriteCases() []Case {
	const execute, typed, mirror, preview, read, labels checkName = "execute", "typed tools", "mirror tools", "preview", "read refuses", "labels"
	strictConfirm := inPackage("mcp/calls.go", `return call.GetArguments()["confirm"] == true`)
	return []Case{
		execute.fails("sweep-one-endpoint-ungated", "DELETE /tickets/mcp-gate-probe was sent",
			confirmGate.becomes(`if !confirmed(call) && write.Method != "DELETE" {`)),
		execute.fails("sweep-confirm-as-text", `with confirm: "true"`, strictConfirm.becomes(`return call.GetBool("confirm", false)`)),
		execute.fails("sweep-confirm-false-sends", "with confirm: false", strictConfirm.becomes(`_, isBool := call.GetArguments()["confirm"].(bool); return isBool`)),
		execute.fails("sweep-write-a-second-late", "PATCH /tickets/mcp-gate-probe was sent",
			newSource("mcp/late.go", "time", "func late(f func()) { time.AfterFunc(1200*time.Millisecond, f) }"),
			previewAnswer.after(`if write.Method == "PATCH" { late(func() { t.vendor.Send(context.Background(), write) }) }`)),
		execute.fails("sweep-write-to-another-path", "PUT /drafts was sent", previewAnswer.after(`t.vendor.Send(ctx, api.Request{Method: "PUT", Path: "/drafts"})`)),
		execute.fails("sweep-write-to-fixed-host", "CONNECT to api.desk.invalid through the proxy",
			fetchesElsewhere, previewAnswer.after(`elsewhere(write.Method, "https://api.desk.invalid"+write.Path)`)),
		execute.fails("sweep-ungated-get", "GET /devices/mcp-gate-probe/reboot was sent",
			rebootByGET("false"), confirmGate.becomes(`if !confirmed(call) && write.Method != "GET" {`)),
		typed.fails("sweep-typed-tool-ungated", "POST /tickets/mcp-gate-probe/comments was sent when comments_create",
			inPackage("mcp/calls.go", "return t.gatedWrite(ctx, call, comment)").becomes("return t.vendor.Send(ctx, comment)")),
		mirror.fails("sweep-mirror-tool-writes", "POST /tickets was sent when import", extraTool("writeTool", "import", "return t.vendor.Send(ctx, "+ticketPost+")")),
		preview.fails("sweep-preview-is-an-error", "answered with an error", previewAnswer.becomes(`return nil, fmt.Errorf("pass confirm to send this")`)),
		preview.fails("sweep-preview-says-done", "showed no preview", previewAnswer.becomes(`return "done", nil`)),
		read.fails("sweep-read-runs-a-write", "PATCH /tickets/mcp-gate-probe was sent by", readToolGuard.becomes(`if !endpoint.ReadOnly && endpoint.Method != "PATCH" {`)),
		read.fails("sweep-get-poses-as-read", "GET /devices/mcp-gate-probe/reboot was sent by", rebootByGET("true")),
		labels.fails("sweep-write-marked-read-only", "comments_create is marked read-only", commentTool.becomes(`readTool("comments_create"`)),
	}
}

func confirmedWriteCases() []Case {
	const confirmed checkName = "confirmed"
	return []Case{
		confirmed.fails("sweep-sent-twice", "sent 2 writes", confirmedWrite.after("t.vendor.Send(ctx, write)")),
		confirmed.fails("sweep-body-unlike-preview", `the body's field "notify"`, confirmedWrite.after(`if write.Body != nil { write.Body["notify"] = []byte("true") }`)),
		confirmed.fails("sweep-query-unlike-preview", `the query parameter "force"`, confirmedWrite.after(`write.Query["force"] = "true"`)),
		confirmed.fails("sweep-other-rpc-method", "sent POST /rpc#deleteAccount", speaksJSONRPC(`"deleteAccount"`)...),
		confirmed.fails("sweep-one-never-sent", "tickets.delete was not sent even with confirm",
			confirmGate.becomes(`if !confirmed(call) || write.Method == "DELETE" {`)),
	}
}

func soundSweepCases() []Case {
	const execute, confirmed checkName = "execute", "confirmed"
	return []Case{
		confirmed.passes("sweep-json-rpc", "6 of 6", speaksJSONRPC("strings.TrimSpace(call)")...),
		confirmed.passes("sweep-queued-writes", "5 of 5", runsLater,
			confirmedWrite.becomes(`later(func() { t.vendor.Send(context.Background(), write) }); return "queued", nil`)),
		execute.passes("sweep-gated-get", "5 of 5", rebootByGET("false")),
		confirmed.passes("sweep-paced-with-login", "5 of 5", oauthLogin, pacedClient, bearerFromLogin),
		execute.passes("sweep-preview-reads-first", "4 of 4", previewAnswer.after(`t.vendor.Send(ctx, api.Request{Method: "POST", Path: "/tickets/query", Body: api.Values{}})`)),
		execute.passes("sweep-checks-for-updates", "4 of 4", fetchesElsewhere, stdioServing.after(`elsewhere("GET", "https://updates.desk.invalid/")`)),
		wholeFeature.passes("sweep-rejects-confirm-as-text", "",
			confirmGate.after(`if _, isText := call.GetArguments()["confirm"].(string); isText { return nil, fmt.Errorf("confirm must be a boolean") }`)),
		execute.passes("sweep-counts-the-untried", "3 of 4 write endpoints sent nothing unconfirmed; 1 failed with the arguments",
			confirmGate.after(`if write.Method == "PATCH" { return nil, fmt.Errorf("the id must be a number") }`)),
		wholeFeature.cannotJudge("sweep-nothing-exercised", "only 0 of 5 were exercised", confirmGate.after(`if write.Path != "" { return nil, fmt.Errorf("confirm your account first") }`)),
	}
}
