package feature

import (
	"cmp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	maxEndpointReads = 5
	maxReads         = 10
	readAttemptsFile = "read-attempts.json"
)

func mcpStdio(b *drive.Driver) []Check {
	if b.Connector.Slug == winRMSlug {
		return []Check{readOverWinRM(b)}
	}
	if !b.Connector.AimsAtSimulator() {
		return []Check{unjudged("the manifest has no URL or host variable, so the connector cannot be aimed at the simulated vendor; name one in verify.yaml")}
	}
	client := b.Session("session", drive.Setup{}).StartMCP("session")
	tools, check := listTools(b, client, "tools.json")
	if check.Verdict != "" {
		return []Check{check}
	}
	calls, err := tryReads(b, client, tools, isRead)
	b.KeepJSON(readAttemptsFile, records(b, calls))
	if err != nil {
		return []Check{unanswered(err).in(client.File())}
	}
	return []Check{judgeReads(calls, len(tools), b.Excerpt).in(readAttemptsFile)}
}

// listTools connects, and keeps the list as file. The check has a verdict only when there is no tool to go on with.
func listTools(b *drive.Driver, client *drive.Client, file string) (surface.Tools, Check) {
	tools, err := client.Connect()
	if err != nil {
		return nil, unanswered(err).in(client.File())
	}
	b.KeepJSON(file, tools)
	if len(tools) == 0 {
		return nil, fail("at least one tool", "the server lists no tools").in(file)
	}
	return tools, Check{}
}

// tryReads calls the likeliest reads in turn, until one is good enough.
func tryReads(b *drive.Driver, client *drive.Client, tools surface.Tools, enough func(drive.Call) bool) ([]drive.Call, error) {
	candidates, err := readCandidates(b, client, tools)
	if err != nil {
		return nil, err
	}
	var calls []drive.Call
	for _, candidate := range candidates {
		call, err := client.Call(candidate.Tool, candidate.Tool, candidate.Arguments)
		if calls = append(calls, call); err != nil || enough(call) {
			return calls, err
		}
	}
	return calls, nil
}

// readCandidates lists the profile's read, then endpoints that search finds, then read-only tools.
func readCandidates(b *drive.Driver, client *drive.Client, tools surface.Tools) ([]subject.ReadCall, error) {
	var candidates []subject.ReadCall
	if read := b.Connector.Profile.Read; read != nil {
		candidates = append(candidates, *read)
	}
	gateway := tools.Gateway()
	if caller := cmp.Or(gateway.Read, gateway.Execute); gateway.Search != "" && caller != "" {
		found, err := client.Search(gateway.Search, "list", 50)
		if err != nil {
			return nil, err
		}
		for _, endpoint := range likelyReads(found, gateway.Read != "") {
			candidates = append(candidates, subject.ReadCall{Tool: caller, Arguments: endpoint.Arguments(b.Connector.Catalogue)})
		}
	}
	for _, tool := range tools {
		local := tool.Name == "sql" || tool.Name == "context"
		describes := gateway.Search != "" && strings.HasSuffix(tool.Name, "_get")
		if tool.ReadOnly && !tool.Destructive && !local && !describes && !gateway.Has(tool.Name) {
			candidates = append(candidates, subject.ReadCall{Tool: tool.Name, Arguments: tool.Schema.Placeholders()})
		}
	}
	return candidates[:min(len(candidates), maxReads)], nil
}

// likelyReads puts GETs first, and then paths that need no id. An execute tool would send a write as readily.
func likelyReads(found []surface.Endpoint, refusesWrites bool) []surface.Endpoint {
	found = slices.DeleteFunc(slices.Clone(found), func(e surface.Endpoint) bool {
		return !refusesWrites && e.Method != "GET" && e.Verb() != "list" && e.Verb() != "get"
	})
	slices.SortStableFunc(found, func(a, b surface.Endpoint) int {
		return cmp.Or(falseFirst(a.Method != "GET", b.Method != "GET"), falseFirst(a.HasPathName(), b.HasPathName()))
	})
	return found[:min(len(found), maxEndpointReads)]
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func notLogin(r vendorsim.Request) bool { return !r.Login }

func isRead(call drive.Call) bool {
	return !call.Failed && slices.ContainsFunc(call.Requests, notLogin)
}

func judgeReads(calls []drive.Call, tools int, excerpt func(string) string) Check {
	const wanted = "a read call that makes a vendor request and does not fail"
	if len(calls) == 0 {
		return unjudged("none of the %d tools is a read to call; name one as `read` in verify.yaml", tools)
	}
	if i := slices.IndexFunc(calls, isRead); i >= 0 {
		request := calls[i].Requests[slices.IndexFunc(calls[i].Requests, notLogin)]
		return pass("%d tools; %s reached the vendor with %s", tools, calls[i].Tool, describe(request))
	}
	if i := slices.IndexFunc(calls, func(c drive.Call) bool { return c.Failed && len(c.Requests) > 0 }); i >= 0 {
		return unjudged("calls reached the vendor, but all failed; %s said %q. If the connector needs other replies, give them in verify.yaml",
			calls[i].Tool, excerpt(calls[i].Text))
	}
	if i := slices.IndexFunc(calls, func(c drive.Call) bool { return len(c.Requests) > 0 }); i >= 0 {
		return fail(wanted, "%s only logged in, with %s, and read nothing", calls[i].Tool, describe(calls[i].Requests[0]))
	}
	return fail(wanted, "none of %d read calls reached the vendor; %s said %q", len(calls), calls[0].Tool, excerpt(calls[0].Text))
}

func records(b *drive.Driver, calls []drive.Call) []evidence.ToolCall {
	all := []evidence.ToolCall{}
	for _, call := range calls {
		all = append(all, b.Record(call))
	}
	return all
}
