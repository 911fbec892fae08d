package stdio

import (
	"encoding/json"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	// mostFetched is how many prompts, resources and templates are each asked for.
	mostFetched = 50
	// maxResultBytes keeps the trial within a message.
	maxResultBytes = 3 << 20
)

// SendNonsense reads, browses, asks for a tool and a method that do not exist, closes the server's stdin, and calls the tools that have an outputSchema.
func SendNonsense(d *drive.Driver, trials *observation.Trials) {
	u := use.New(d, "session", nil, use.Records(d))
	server := u.ReadByMCP(2)
	t := &observation.Protocol{Listing: server.Listing, Raw: server.Tools, Revision: d.Excerpt(server.Protocol), Stateless: server.Stateless}
	t.Greeting, _ = json.Marshal(server.Greeting) // each member is JSON as it came
	defer keepWithinMessage(t)
	if trials.Protocol = t; t.Trouble != nil {
		if t.Trouble.Is(observation.Refused) && t.Revision != "" {
			t.Lists, t.Fetched = BrowseAll(d) // the fault may be in the paging
		}
		return
	}
	if server.Result != nil {
		t.Read = []observation.Exchange{{Method: string(mcp.MethodToolsCall), Transcript: server.File(), Result: server.Result}}
	}
	d.KeepJSON(observation.ToolsFile, server.Tools)
	var sessions sync.WaitGroup
	sessions.Go(func() {
		t.Tool = sendNonsense(d, "tool", mcp.MethodToolsCall, mcp.CallToolParams{Name: "msp_verify_no_such_tool", Arguments: surface.Arguments{}})
	})
	sessions.Go(func() { t.Method = sendNonsense(d, "method", "msp-verify/no-such-method", struct{}{}) })
	sessions.Go(func() { t.Lists, t.Fetched = BrowseAll(d) })
	if d.Subject.Standalone() {
		sessions.Go(func() { readBare(d) })
	}
	leave(u, server, t)
	sessions.Wait()
	t.Outputs = callForOutputs(d, server.Tools)
}

func leave(u *use.User, server use.Server, t *observation.Protocol) {
	defer u.Finish()
	// The error path comes first, since stray prints like to be there.
	if t.Busy = server.Unanswered; len(server.Reads) > 0 && t.Busy == nil {
		u.Behave("failing", vendorsim.Behaviour{Fault: vendorsim.FaultNotFound})
		t.Busy = use.Call(server.Client, "404", server.Reads[0].Route).Trouble
	}
	if t.Busy == nil {
		server.HangUp()
		t.Waited = use.Prompt(u.Driver)
		t.Left = server.Exited(t.Waited)
		t.Starved = !t.Left && drive.Crowd() > drive.Swamped && server.Exited(u.StepLimit-t.Waited)
	}
}

// BrowseAll asks a server for each of its lists, and for the first of their entries.
func BrowseAll(d *drive.Driver) ([]observation.PagedList, []observation.Exchange) {
	s := d.Session("lists", drive.Setup{Behaviour: sweep.MarkedRecords(d)})
	defer s.Finish()
	b := browser{session: s, server: s.StartMCP(s.Name)}
	if unopened := b.server.Initialize(); unopened != nil {
		failed := b.exchange(mcp.MethodToolsList, nil, unopened)
		return []observation.PagedList{{Method: failed.Method, Pages: []observation.Exchange{failed}}}, nil
	}
	d.Allow(3 * mostFetched * limit.ACall)
	b.list(mcp.MethodToolsList)
	b.browse(mostFetched)
	return b.lists, b.fetched
}

// readBare gives a server occasion to ask for what its client has not declared.
func readBare(d *drive.Driver) {
	s := d.Session("bare-client", drive.Setup{Behaviour: use.Records(d)})
	defer s.Finish()
	client := s.StartMCP(s.Name)
	client.Bare = true
	routes, _ := use.Connect(d, client, "").LikelyReads(d) // its troubles show in the first session
	for _, route := range routes {
		if !route.Polls && use.Call(client, route.Tool, route).Trouble != nil {
			s.Abandon()
			return
		}
	}
}

func keepWithinMessage(t *observation.Protocol) {
	room := maxResultBytes
	for _, e := range observation.Exchanges(t.Lists, t.Outputs, t.Fetched, t.Read) {
		if e.Dropped = len(e.Result) > room; e.Dropped {
			e.Result = nil
		}
		room -= len(e.Result)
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
