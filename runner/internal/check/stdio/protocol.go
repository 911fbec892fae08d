package stdio

import (
	"encoding/json"

	"msp-verify/evidence"
	"msp-verify/internal/mcplint"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// Protocol judges, by the revision that was agreed, what a server offers and asks for, its answers to nonsense, and its end. StrayLines judges its stdout.
func Protocol(run *observation.Run, own *observation.Probe) []judge.Result {
	t := own.Protocol
	if t.Trouble != nil {
		results := []judge.Result{judge.Unanswered(t.Trouble).In(t.Transcript)}
		if paged := paging(t.Lists); paged.Verdict == evidence.Fail {
			results = append(results, paged.As("paged lists"))
		}
		return results
	}
	list, _ := json.Marshal(t.Raw) // each is JSON as it came
	faults, err := mcplint.Tools(list, mcplint.Revision(t.Revision))
	if err != nil {
		return []judge.Result{{Outcome: evidence.Outcome{Verdict: evidence.Error, Cause: evidence.CauseHarness, Reason: "the harness could not lint the tools: " + err.Error()}}}
	}
	lines := 0
	for _, server := range own.Servers {
		lines += server.Lines
	}
	return []judge.Result{
		judge.Pass("all %d lines are JSON-RPC, in revision %s", lines, run.Excerpt(t.Revision)).AsMain("stdout"),
		lint(faults, mcplint.Name, len(t.Tools)).As("tool names"),
		lint(faults, mcplint.Schema, len(t.Tools)).As("tool schemas"),
		nonsense(t.Tool, "tool").AsMain("unknown tool"),
		nonsense(t.Method, "method").AsMain("unknown method"),
		hangUp(t).In(t.Transcript).AsMain("end of stdin"),
		revision(t).As("revision"),
		paging(t.Lists).As("paged lists"),
		resources(t).As("resources"),
		prompts(t).As("prompts"),
		outputs(t, own.Calls).As("output schema"),
		serverRequests(run, own).As("server requests"),
	}
}

// StrayLines judges the stdout of every server of the run.
func StrayLines(run *observation.Run, own *observation.Probe) []judge.Result {
	for _, p := range append([]*observation.Probe{own}, run.Others(own)...) {
		for _, server := range p.Servers {
			if server.Stray != "" {
				return []judge.Result{judge.Fail("only JSON-RPC 2.0 messages on stdout, one a line", "it printed %q", run.Excerpt(server.Stray)).From(p, server.Transcript).As("stdout")}
			}
		}
	}
	return nil
}

func lint(all []mcplint.Finding, kind mcplint.Kind, tools int) judge.Result {
	var faults []judge.Result
	for _, f := range all {
		if f.Kind == kind {
			faults = append(faults, judge.Fail("a "+string(kind)+" that MCP clients accept", "%s", f).About(f.Tool))
		}
	}
	switch {
	case tools == 0:
		return judge.Skip("the server lists no tools").In(observation.ToolsFile)
	case len(faults) == 0:
		return judge.Pass("sound for all %d tools", tools).In(observation.ToolsFile).Whole(tools)
	}
	r := judge.Gravest(faults...)
	r.Record = all
	return r.Saying("%d of %d tools would be rejected; %s", len(r.Findings), tools, faults[0].Reason).In("tool-findings.json").Whole(tools)
}

func nonsense(n observation.Nonsense, what string) judge.Result {
	wanted, r := "an error for an unknown "+what, judge.Pass("answered with an error")
	switch {
	case n.Alive:
		r = judge.Fail(wanted, "it never answered, though it answered a ping between two tries")
	case n.Trouble != nil:
		r = judge.Unanswered(n.Trouble)
	case !n.Refused:
		r = judge.Fail(wanted, "it reported success for a %s that does not exist", what)
	}
	return r.In(n.Transcript)
}

func hangUp(t *observation.Protocol) judge.Result {
	switch {
	case t.Busy.Is(observation.Polling):
		return judge.Skip("was not tried, since a call was still running")
	case t.Busy != nil:
		return judge.Unanswered(t.Busy)
	case t.Starved:
		return judge.Unjudged("the server took more than %s to exit, but the machine was too busy to hold that against it", t.Waited)
	case !t.Left:
		return judge.Fail("a server that exits when its client has left", "it was still running %s after its stdin ended", t.Waited)
	}
	return judge.Pass("the server exited")
}
