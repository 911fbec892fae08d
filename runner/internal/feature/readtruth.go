package feature

import (
	"slices"

	"msp-verify/internal/redact"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// switchSamples bounds the calls to tools that stay listed under the read-only switch, for reads and for writes.
const switchSamples = 5

type readTruthSeen struct {
	survey
	// reads are the calls to read endpoints, and others those to the remaining read-only tools.
	reads, others []sweptCall
	// retried are the reads that lacked the marker, made again with records as a bare array.
	retried []sweptCall
	// switchedTools, switchedWrites and switchedReads were listed and called under the read-only switch.
	switchedTools                 surface.Tools
	switchedWrites, switchedReads []sweptCall

	variable string
	// marker finds it also where a binary reply comes back encoded.
	marker        *redact.Redactor
	hasCredential bool
	excerpt       func(string) string
}

func readTruth(b *drive.Driver) []Check {
	v, check := surveyConnector(b)
	if check.Verdict != "" {
		return []Check{check}
	}
	seen := readTruthSeen{
		survey: v, variable: b.Connector.Names.ReadOnly, excerpt: b.Excerpt,
		marker:        redact.New(redact.Secret{Name: "marker", Value: b.StandIns.Marker}),
		hasCredential: slices.ContainsFunc(b.Connector.Variables, func(v subject.Variable) bool { return v.Kind == subject.Credential }),
	}
	ordinary := drive.Setup{Behaviour: markedRecords(b)}
	switched := drive.Setup{Behaviour: markedRecords(b), Env: map[string]string{seen.variable: "1"}}
	s := b.Session("switched", switched)
	client := s.StartMCP("switched")
	var err error
	if seen.switchedTools, err = client.Connect(); err != nil {
		return []Check{unanswered(err).in(client.File())}
	}
	s.Finish()

	reads := v.endpointReads(b)
	remaining := only(reads, func(r route) bool { return r.tool.ReadOnly && !seen.hidden(r.tool) })
	w := newSweeper(b, v)
	calls := w.all(
		sweepPlan{name: "read", setup: ordinary, routes: reads, quiet: limit.DeepQuiet},
		sweepPlan{name: "other", setup: ordinary, routes: v.otherReadOnlyRoutes(b), quiet: limit.DeepQuiet},
		sweepPlan{name: "switched-write", setup: switched, routes: seen.forbiddenRoutes(b), quiet: limit.DeepQuiet},
		sweepPlan{name: "switched-read", setup: switched, routes: firstFew(remaining, switchSamples), quiet: limit.DeepQuiet},
	)
	seen.reads, seen.others, seen.switchedWrites, seen.switchedReads = calls[0], calls[1], calls[2], calls[3]

	var again []route
	for _, c := range seen.reads {
		if c.err == nil && c.served() && !seen.traced(c) {
			again = append(again, c.route)
		}
	}
	seen.retried = w.run(sweepPlan{name: "bare-array", setup: drive.Setup{Behaviour: vendorsim.Behaviour{Marker: b.StandIns.Marker}}, routes: again})
	return unlessNothingWasRead(seen, keepTallies(b, judgeReadTruth(seen)))
}

// otherReadOnlyRoutes says yes wherever it can, since a tool that only reads has nothing to confirm.
func (v survey) otherReadOnlyRoutes(b *drive.Driver) []route {
	writes := v.With(surface.Write)
	routes := only(v.typedRoutes(), func(r route) bool { return !r.does(surface.Read) })
	// A mirror of a whole command group runs whatever subcommand its arguments name.
	for _, tool := range v.tools {
		for _, o := range writes {
			if arguments := o.Below(tool, b.Connector.Catalogue); arguments != nil {
				routes = append(routes, route{tool, arguments, o})
			}
		}
	}
	if search, listed := v.tools.Find(v.gateway.Search); listed {
		routes = append(routes, route{tool: search, arguments: surface.Arguments{"query": "list"}})
	}
	routes = slices.Concat(routes,
		v.through(b, v.gateway.Get, slices.Concat(firstFew(v.With(surface.Read), 1), firstFew(writes, switchSamples))),
		v.through(b, v.gateway.Read, v.With(surface.Write, surface.Unclear)),
		v.through(b, v.gateway.Execute, firstFew(writes, switchSamples)))
	return allConfirmed(only(routes, func(r route) bool { return r.tool.ReadOnly }))
}

// forbiddenRoutes has every hidden tool, every write through the read tool, and a few writes through tools that stay listed.
func (o readTruthSeen) forbiddenRoutes(b *drive.Driver) []route {
	writes := o.endpointWrites(b)
	hidden := only(slices.Concat(o.through(b, o.gateway.Execute, o.With(surface.Write, surface.Unclear)), o.typedRoutes()),
		func(r route) bool { return !r.tool.ReadOnly && o.hidden(r.tool) })
	listed := only(writes, func(r route) bool { return !o.hidden(r.tool) })
	return allConfirmed(slices.Concat(hidden, firstFew(listed, switchSamples), o.through(b, o.gateway.Read, o.With(surface.Write))))
}

func allConfirmed(routes []route) []route {
	for i, r := range routes {
		routes[i] = r.confirmed()
	}
	return routes
}

func (o readTruthSeen) hidden(tool surface.Tool) bool {
	_, listed := o.switchedTools.Find(tool.Name)
	return !listed
}
