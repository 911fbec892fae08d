package stdio

import (
	"encoding/json"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// SendNonsense reads, asks for a tool and a method that do not exist, and closes the server's stdin.
func SendNonsense(d *drive.Driver, trials *observation.Trials) {
	u := use.New(d, "session", nil, use.Records(d))
	server := u.ReadByMCP(2)
	t := &observation.Protocol{Listing: server.Listing, Raw: server.Tools, Revision: d.Excerpt(server.Protocol)}
	if trials.Protocol = t; t.Trouble != nil {
		return
	}
	d.KeepJSON(observation.ToolsFile, server.Tools)
	var sessions sync.WaitGroup
	sessions.Go(func() {
		t.Tool = sendNonsense(d, "tool", mcp.MethodToolsCall, mcp.CallToolParams{Name: "msp_verify_no_such_tool", Arguments: surface.Arguments{}})
	})
	sessions.Go(func() { t.Method = sendNonsense(d, "method", "msp-verify/no-such-method", struct{}{}) })
	defer sessions.Wait()
	defer u.Finish()

	// The error path comes first, since stray prints like to be there.
	if t.Busy = server.Unanswered; len(server.Reads) > 0 && t.Busy == nil {
		u.Behave("failing", vendorsim.Behaviour{Fault: vendorsim.FaultNotFound})
		t.Busy = use.Call(server.Client, "404", server.Reads[0].Route).Trouble
	}
	if t.Busy == nil {
		server.HangUp()
		t.Waited = use.Prompt(d)
		t.Left = server.Exited(t.Waited)
	}
}

// sendNonsense has a server of its own, so that a crash spoils nothing else.
func sendNonsense(d *drive.Driver, what string, method mcp.MCPMethod, params any) observation.Nonsense {
	s := d.Session("unknown-"+what, drive.Setup{})
	defer s.Finish()
	client := s.StartMCP(s.Name)
	n := observation.Nonsense{Transcript: client.File(), Trouble: client.Initialize()}
	if client.Limit = use.Prompt(d); n.Trouble == nil {
		n.Refused, n.Trouble = refuses(client, method, params)
	}
	if n.Trouble.Is(observation.Silent) {
		// A second try tells a server that ignores the request from a machine that stalled.
		if client.Ping() == nil {
			n.Refused, n.Trouble = refuses(client, method, params)
			n.Alive = n.Trouble.Is(observation.Silent)
		}
	}
	return n
}

func refuses(client *drive.Client, method mcp.MCPMethod, params any) (bool, *observation.Trouble) {
	response, unanswered := client.Request(method, params)
	if unanswered != nil {
		return false, unanswered
	}
	var result struct{ IsError bool }
	_ = json.Unmarshal(response.Result, &result) // what is malformed is no error
	return response.Error != nil || result.IsError && method == mcp.MethodToolsCall, nil
}
