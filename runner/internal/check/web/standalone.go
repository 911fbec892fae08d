package web

import (
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// KeepsToMCP judges a standalone server's transport by what MCP asks of a local one. A token is judged only if the server takes one.
func KeepsToMCP(run *observation.Run, own *observation.Probe) (results []judge.Result) {
	t := own.HTTP.Bearer
	if !t.Listening || !t.RightToken.Accepted() {
		why := "the server did not listen"
		if t.Listening {
			why = "its own client got " + t.RightToken.String() + " at " + run.Subject.HTTP.Path
		}
		results = append(results, judge.Unjudged("%s; correct `http` in verify.yaml. It said %s", why, judge.Quote(run.Excerpt(t.Launch.Stderr))).As("origin allowlist"))
	} else {
		foreign := judge.Pass("refuses a foreign Origin")
		if t.ForeignOrigin.Served() || t.ForeignOrigin.Status/100 != 4 {
			foreign = judge.Fail("a refusal of a foreign Origin", "a request from %s got %s", observation.ForeignOrigin, t.ForeignOrigin)
		}
		token := judge.Skip("verify.yaml names no token_variable")
		if run.Subject.HTTP.TokenVar != "" {
			token = bearer(t)
		}
		results = append(results, foreign.As("origin allowlist"), token.As("bearer auth"))
	}
	if len(t.Launch.Listeners) > 0 {
		results = append(results, listeners(t.Launch.Listeners).As("listeners"))
	}
	for i, r := range results {
		results[i] = r.In(observation.BearerFile)
	}
	return results
}
