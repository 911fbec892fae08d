package feature

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/internal/mcplint"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	// promptLimit is for what needs no vendor: refusing a request, and exiting.
	promptLimit = 5 * time.Second
	lintFile    = "tool-findings.json"
)

// printed is all of one server's stdout, and the transcript that shows it.
type printed struct{ stdout, file string }

// nonsense is what became of a request that no server can serve.
type nonsense struct {
	what string
	printed
	refused bool
	err     error
	// alive says that a server stayed silent twice, and answered a ping in between.
	alive bool
}

// hangUp is what became of a server whose stdin ended.
type hangUp struct {
	// before is the trouble that came first, if any.
	before error
	exited bool
	waited time.Duration
}

func protocol(b *drive.Driver) []Check {
	o := newOuting(b, "session", surface.CommandLine{}, servingRecords(b, b.StandIns.Marker))
	server := o.readByMCP(2)
	client := server.client
	if server.tools == nil {
		o.Finish()
		if check := judgeStdout([]printed{{client.Stdout(), client.File()}}, "", b.Excerpt); check.Wanted != "" {
			return []Check{check.as("stdout")} // the likely cause
		}
		return []Check{unanswered(server.err).in(client.File())}
	}
	var tool, method nonsense
	var sessions sync.WaitGroup
	sessions.Go(func() {
		tool = sendNonsense(b, "tool", mcp.MethodToolsCall, mcp.CallToolParams{Name: "msp_verify_no_such_tool", Arguments: surface.Arguments{}})
	})
	sessions.Go(func() { method = sendNonsense(b, "method", "msp-verify/no-such-method", struct{}{}) })
	end := failAndHangUp(o, server)
	sessions.Wait()

	list, err := json.Marshal(server.tools)
	b.Must("encode the tools", err)
	findings, err := mcplint.Tools(list)
	b.Must("lint the tools", err)
	b.KeepJSON("tools.json", server.tools)
	b.KeepJSON(lintFile, append([]mcplint.Finding{}, findings...))
	return []Check{
		judgeStdout([]printed{{client.Stdout(), client.File()}, tool.printed, method.printed}, client.Protocol, b.Excerpt).as("stdout"),
		judgeLint(findings, mcplint.Name, len(server.tools)).as("tool names"),
		judgeLint(findings, mcplint.Schema, len(server.tools)).as("tool schemas"),
		judgeNonsense(tool).in(tool.file).as("unknown tool"),
		judgeNonsense(method).in(method.file).as("unknown method"),
		judgeHangUp(end).in(client.File()).as("end of stdin"),
	}
}

// failAndHangUp first takes the server down its error path, where stray prints like to be.
func failAndHangUp(o *outing, server mcpOuting) hangUp {
	defer o.Finish()
	end := hangUp{before: server.err, waited: min(promptLimit, o.StepLimit)}
	if len(server.reads) > 0 && end.before == nil {
		o.Behave("failing", vendorsim.Behaviour{Fault: vendorsim.FaultNotFound})
		_, end.before = server.client.Call("404", server.reads[0].Tool, server.reads[0].Arguments)
	}
	if end.before == nil {
		server.client.HangUp()
		end.exited = server.client.Exited(end.waited)
	}
	return end
}

// sendNonsense has a server of its own, so that a crash spoils no other check.
func sendNonsense(b *drive.Driver, what string, method mcp.MCPMethod, params any) nonsense {
	s := b.Session("unknown-"+what, drive.Setup{})
	client := s.StartMCP(s.Name)
	n := nonsense{what: what, err: client.Initialize()}
	if client.Limit = min(promptLimit, b.StepLimit); n.err == nil {
		n.refused, n.err = refuses(client, method, params)
	}
	if errors.Is(n.err, drive.ErrSilent) {
		// A second try tells a server that ignores the request from a machine that stalled.
		if _, err := client.Request(mcp.MethodPing, nil); err == nil {
			n.refused, n.err = refuses(client, method, params)
			n.alive = errors.Is(n.err, drive.ErrSilent)
		}
	}
	s.Finish()
	n.printed = printed{client.Stdout(), client.File()}
	return n
}

func refuses(client *drive.Client, method mcp.MCPMethod, params any) (bool, error) {
	response, err := client.Request(method, params)
	if err != nil {
		return false, err
	}
	var result struct{ IsError bool }
	_ = json.Unmarshal(response.Result, &result) // what is malformed is no error
	return response.Error != nil || result.IsError && method == mcp.MethodToolsCall, nil
}

// isJSONRPC takes a request, a notification, or a response with either a result or an error.
func isJSONRPC(line []byte) bool {
	var message map[string]json.RawMessage // a struct would also take "ID" for "id"
	if !utf8.Valid(line) || json.Unmarshal(line, &message) != nil || string(message["jsonrpc"]) != `"2.0"` {
		return false
	}
	result, failure := message["result"], message["error"]
	if method := message["method"]; method != nil {
		return bytes.HasPrefix(method, []byte(`"`)) && result == nil && failure == nil
	}
	if failure == nil {
		return result != nil && message["id"] != nil
	}
	var parts struct {
		Code    *int
		Message *string
	}
	return result == nil && json.Unmarshal(failure, &parts) == nil && parts.Code != nil && parts.Message != nil
}

func judgeStdout(servers []printed, revision string, excerpt func(string) string) Check {
	lines := 0
	for _, server := range servers {
		for line := range strings.Lines(server.stdout) {
			if lines++; !isJSONRPC([]byte(line)) {
				return fail("only JSON-RPC 2.0 messages on stdout, one a line", "it printed %q", excerpt(line)).in(server.file)
			}
		}
	}
	return pass("all %d lines are JSON-RPC, in revision %s", lines, excerpt(revision))
}

func judgeLint(findings []mcplint.Finding, kind mcplint.Kind, tools int) Check {
	var first string
	faulty := map[string]bool{}
	for _, f := range findings {
		if f.Kind == kind {
			if faulty[f.Tool] = true; first == "" {
				first = f.String()
			}
		}
	}
	switch {
	case tools == 0:
		return skip("the server lists no tools").in("tools.json")
	case first != "":
		return fail("a "+string(kind)+" that MCP clients accept", "%d of %d tools would be rejected; %s", len(faulty), tools, first).in(lintFile)
	}
	return pass("sound for all %d tools", tools).in("tools.json")
}

func judgeNonsense(n nonsense) Check {
	wanted := "an error for an unknown " + n.what
	switch {
	case n.alive:
		return fail(wanted, "it never answered, though it answered a ping between two tries")
	case n.err != nil:
		return unanswered(n.err)
	case !n.refused:
		return fail(wanted, "it reported success for a %s that does not exist", n.what)
	}
	return pass("answered with an error")
}

func judgeHangUp(h hangUp) Check {
	switch {
	case errors.Is(h.before, drive.ErrSilent):
		return skip("not tried, since a call was still running: %v", h.before)
	case h.before != nil:
		return unanswered(h.before)
	case !h.exited:
		return fail("a server that exits when its client has left", "it was still running %s after its stdin ended", h.waited)
	}
	return pass("the server exited")
}
