package stdio

import (
	"slices"

	"msp-verify/internal/mcplint"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

// outputs holds each tool's successful results to its outputSchema.
func outputs(t *observation.Protocol, calls []*observation.Call) judge.Result {
	const wanted = "structuredContent that fits the tool's outputSchema"
	switch {
	case !slices.ContainsFunc(t.Raw, func(tool surface.Tool) bool { return tool.OutputSchema() != nil }):
		return judge.Skip("no tool declares an outputSchema")
	case !mcplint.Revision(t.Revision).Since(mcplint.Structured):
		return judge.Skip("revision %s has no outputSchema", t.Revision)
	}
	// A server may keep what the vendor gave to one call for another, and a command may read it from its store.
	afterVendor := map[string]bool{}
	for _, c := range calls {
		afterVendor[c.Transcript] = afterVendor[c.Transcript] || len(c.Requests)+len(c.Attempts) > 0 || c.Marked || c.Mirror
	}
	tally := judge.Tally{Claim: "tools gave what their outputSchema promises"}
	for _, tool := range t.Raw {
		schema, unjudged := tool.OutputSchema(), "could not be called"
		if schema == nil {
			continue
		}
		for _, e := range t.Outputs {
			switch {
			case e.About != tool.Name:
			case e.Trouble != nil:
				unjudged = "got no answer"
			case e.Error != nil:
				unjudged = "got an error: " + judge.Quote(e.Error.Message)
			case e.Dropped:
				unjudged = "had a result too large to keep"
			default:
				if flaw, err := mcplint.Output(schema, e.Result); err != nil {
					unjudged = "could not be judged, since " + err.Error()
				} else if flaw != nil {
					blame(&tally, tool.Name, flaw.InData && afterVendor[e.Transcript], judge.Fail(wanted, "in the result of %s, %s", tool.Name, flaw.Problem).In(e.Transcript))
				} else {
					tally.Hold(tool.Name)
				}
			}
		}
		if !tally.Has(tool.Name) {
			tally.Gap(tool.Name, unjudged)
		}
	}
	return tally.Result()
}
