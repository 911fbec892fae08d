// Package stdio probes the server over stdio: a first read, the read-only switch, and the protocol.
package stdio

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"msp-verify/evidence"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// ReadOnce calls the likeliest reads in turn, until one reaches the vendor and succeeds.
func ReadOnce(d *drive.Driver, trials *observation.Trials) {
	t := &observation.Stdio{}
	trials.Stdio = t
	switch {
	case d.Subject.WinRM != nil:
		readOverWinRM(d, t)
	case d.Subject.MissingAddress == "":
		readOverHTTP(d, t)
	}
	if len(t.Tools) > 0 {
		records := []evidence.ToolCall{}
		for _, call := range t.Reads {
			records = append(records, call.Record(d.Feature, d.Secrets))
		}
		d.KeepJSON(observation.ReadAttemptsFile, records)
	}
}

func readOverHTTP(d *drive.Driver, t *observation.Stdio) {
	server := use.Connect(d, d.Session("session", drive.Setup{}).StartMCP("session"), observation.ToolsFile)
	if t.Listing = server.Listing; len(t.Tools) == 0 {
		return
	}
	routes, unanswered := server.LikelyReads(d)
	t.Unanswered = unanswered
	for _, route := range routes {
		call := use.Call(server.Client, route.Tool, route)
		if t.Reads, t.Unanswered = append(t.Reads, call), call.Trouble; call.Trouble != nil || call.Succeeded() && call.ReachedVendor() {
			return
		}
	}
}

func readOverWinRM(d *drive.Driver, t *observation.Stdio) {
	how := d.Subject.WinRM
	s := d.Session("session", drive.Setup{WinRM: &vendorsim.WinRM{
		Username: d.Subject.Value(how.UsernameVar), Password: d.Subject.Value(how.PasswordVar), Marker: d.StandIns.Marker,
	}})
	// Such a subject rejects any base URL.
	for _, v := range d.Subject.Variables {
		if v.Kind != subject.Credential && v.Kind != subject.Plain {
			delete(s.Env, v.Name)
		}
	}
	config := fmt.Appendf(nil, how.Config, s.Ports.WinRM, s.Certificate.SHA256)
	s.Env[how.ConfigVar] = s.WriteFile(filepath.Join(s.Home, ".config", "verify-winrm-servers.toml"), config, 0o600)
	server := use.Connect(d, s.StartMCP("session"), observation.ToolsFile)
	t.Listing = server.Listing
	if tool, listed := server.Tools.Find(how.Tool); listed {
		call := use.Call(server.Client, tool.Name, press.Route(tool, surface.Placeholders(&tool.Schema)))
		t.Reads, t.Unanswered, t.WinRM = []*observation.Call{call}, call.Trouble, s.Finish().WinRM
		var log []byte
		for _, record := range observation.Records(t.WinRM, d.Feature, d.Secrets) {
			line, _ := json.Marshal(record) // it holds only text, numbers and a time
			log = append(append(log, line...), '\n')
		}
		d.Keep(observation.WinRMFile, log)
	}
}

// ListTwice lists the tools without the read-only switch, and with it.
func ListTwice(d *drive.Driver, trials *observation.Trials) {
	// Both servers start before either is asked, so that they warm up side by side.
	ordinary := d.Session("default", drive.Setup{}).StartMCP("default")
	switched := d.Session("read-only", drive.Setup{ReadOnly: true}).StartMCP("read-only")
	trials.ReadOnly = &observation.ReadOnly{All: use.Connect(d, ordinary, "tools-default.json").Listing}
	if trials.ReadOnly.All.Trouble == nil {
		trials.ReadOnly.Switched = use.Connect(d, switched, "tools-"+d.Subject.ReadOnly.Name()+".json").Listing
	}
}

// ListOnce observes the tools. Those of a gateway are called too, unless only the list is asked for.
func ListOnce(d *drive.Driver, _ *observation.Trials) {
	server := use.Connect(d, d.Session("session", drive.Setup{}).StartMCP("session"), observation.ToolsFile)
	d.Observe(func(p *observation.Probe) {
		p.Offer = &observation.Offer{Listing: server.Listing, Gateway: server.Gateway}
	})
	if d.Probe == observation.ListOnce || server.Gateway.Search == "" {
		return
	}
	routes, _ := server.LikelyReads(d) // with none, no call shows that the vendor was reached
	for _, route := range pick.Only(routes, func(r surface.Route) bool { return r.ByID }) {
		use.Call(server.Client, route.Tool, route).Sweep.Plan = observation.FitRead
	}
}
