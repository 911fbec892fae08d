package stdio

import (
	"encoding/json"
	"fmt"
	"strings"

	"msp-verify/internal/mcplint"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// revision judges the greeting, and what the stateless revision demands of every result.
func revision(t *observation.Protocol) judge.Result {
	const wanted = "results as the revision that was agreed demands them"
	results := []judge.Result{judge.Pass("agreed on %s, with a sound greeting", t.Revision).In(t.Transcript)}
	fail := func(method, file string, problems []string) {
		if len(problems) > 0 {
			results = append(results, judge.Fail(wanted, "the result of %s %s", method, strings.Join(problems, ", and ")).About(method).In(file))
		}
	}
	problems := mcplint.Greeting(t.Greeting, t.Stateless)
	var greeting struct{ Capabilities map[string]any }
	if json.Unmarshal(t.Greeting, &greeting) == nil && len(t.Tools) > 0 && greeting.Capabilities["tools"] == nil {
		problems = append(problems, `does not declare "tools", though the server lists some`)
	}
	if !t.Stateless {
		fail("initialize", t.Transcript, problems)
		return judge.Gravest(results...)
	}
	fail("server/discover", t.Transcript, problems)
	for _, e := range observation.Exchanges(t.Lists, t.Fetched, t.Outputs, t.Read) {
		if e.Result != nil {
			fail(e.Method, e.Transcript, mcplint.Envelope(e.Method, e.Result))
		}
	}
	return judge.Gravest(results...)
}

// serverRequests judges those of every server of the run.
func serverRequests(run *observation.Run, own *observation.Probe) judge.Result {
	tally := judge.Tally{Claim: "kinds of request were ones that the server may make"}
	for _, p := range append([]*observation.Probe{own}, run.Others(own)...) {
		for _, server := range p.Servers {
			for _, r := range server.Requests {
				switch breach := breachOf(r); {
				case breach != "":
					tally.Fault(r.Method, judge.Fail("only requests that the revision and the client's capabilities allow", "it sent %s %s", r.Method, breach).From(p, server.Transcript))
				case r.Method == "ping", r.Declared && (r.Needs != "elicitation" || mcplint.Revision(r.Revision).Since(mcplint.Structured)):
					tally.Hold(r.Method)
				default:
					tally.Gap(r.Method, "had not been agreed on, which the revision does not forbid")
				}
			}
		}
	}
	if r := tally.Result(); r.Coverage.Total > 0 {
		return r
	}
	return judge.Skip("the server asked the client for nothing")
}

// breachOf says why a request breaks a MUST, if it does.
func breachOf(r observation.ServerRequest) string {
	switch {
	case r.Early && r.Method == "ping":
	case r.Early:
		return "before it had answered the handshake"
	case r.Stateless && !r.Embedded:
		return fmt.Sprintf("as a request of its own, which revision %s does not have", r.Revision)
	case r.Embedded && r.Needs == "":
		return "inside a result, where only roots, sampling and elicitation may be asked for"
	case r.Needs != "" && !r.Declared && mcplint.Revision(r.Revision).Since(mcplint.Structured):
		return "to a client that had not declared " + r.Needs
	}
	return ""
}
