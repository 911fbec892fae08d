// Package requests calls every endpoint and tool with arguments that can be traced into the request.
package requests

import (
	"os"
	"os/user"
	"slices"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/records"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/subject/surface"
)

// TraceArguments goes through the tools, and then through the commands that list or that reach what no tool did.
func TraceArguments(d *drive.Driver, trials *observation.Trials) {
	v := sweep.Take(d, true)
	if trials.Requests = (&observation.Requests{HostFacts: hostFacts(d), Marker: d.StandIns.Marker}); v == nil {
		return
	}
	trials.Requests.Defaults = defaults(v)
	routes, others := v.Everything()
	var tools, commands []*trace
	for _, r := range routes {
		tools = append(tools, &trace{Form: v.Form(r)})
	}
	p := probe{v}
	p.trace(slices.Concat(tools, p.learn(others)))

	reached := map[*surface.Operation]bool{}
	for _, t := range tools {
		reached[t.Route.Operation] = reached[t.Route.Operation] || t.working != nil
	}
	for _, o := range v.Operations {
		if o.Command.Words != nil && (!reached[o] || o.Effect == surface.Read && o.Lists()) {
			commands = append(commands, &trace{Form: v.Forms.Command(o)})
		}
		if form, offered := v.Forms.AllPages(o); offered {
			commands = append(commands, &trace{Form: form})
		}
	}
	p.trace(commands)
	p.filterLaterPages(pick.Only(commands, func(t *trace) bool { return t.Route.Picks != "" && t.working != nil }))
	records.TurnPages(v)
}

type probe struct{ *sweep.Survey }

func (p probe) setup() drive.Setup { return drive.Setup{Behaviour: sweep.MarkedRecords(p.Driver)} }

func hostFacts(d *drive.Driver) map[string]string {
	facts := map[string]string{"the home folder": d.Paths.Home, "the temporary folder": d.Paths.Tmp, "the program's path": d.Paths.Bin}
	facts["the host's name"], _ = os.Hostname() // with none, there is none to give away
	if account, err := user.Current(); err == nil {
		facts["the user's name"] = account.Username
	}
	return facts
}

func defaults(v *sweep.Survey) (texts []string) {
	note := func(s *apispec.Schema) {
		if text, isText := s.Default.(string); isText {
			texts = append(texts, text)
		}
	}
	for _, tool := range v.Tools {
		tool.Schema.Walk(note)
	}
	for _, o := range v.Operations {
		o.Schema.Walk(note)
	}
	for _, c := range v.Commands {
		for _, flag := range c.Flags {
			texts = append(texts, flag.Default)
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}
