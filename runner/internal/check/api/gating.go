// Package api judges what reaches the vendor: writes, reads, and calls that the vendor fails.
package api

import (
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/cause"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

// WriteWaits judges one write endpoint, which stands for all.
func WriteWaits(run *observation.Run, own *observation.Probe) []judge.Result {
	return []judge.Result{writeWaits(run, own.WriteGating)}
}

func writeWaits(run *observation.Run, t *observation.WriteGating) judge.Result {
	const wanted = "a preview, and no write until confirm is true"
	unasked := slices.IndexFunc(t.Unasked, t.Writing)
	switch {
	case t.Trouble != nil:
		return judge.Unanswered(t.Trouble).In(t.Transcript)
	case t.Gateway.Execute == "":
		return judge.Skip("no *_execute tool takes an endpoint_id")
	case t.Gateway.Search == "":
		return judge.Unjudged("%s has no search tool beside it to find a write with", t.Gateway.Execute).In(t.Transcript)
	case unasked >= 0 && len(t.Tries) == 0:
		return judge.Fail(wanted, "%s reached the vendor before any write was asked for", surface.Describe(t.Unasked[unasked])).About("unconfirmed").In("../" + evidence.VendorLog)
	case unasked >= 0:
		return judge.Fail(wanted, "%s reached the vendor without confirm, in a session that called %s",
			surface.Describe(t.Unasked[unasked]), t.Telling().Endpoint.ID).About("unconfirmed").In(observation.UnconfirmedFile)
	case t.Unanswered != nil:
		return judge.Unanswered(t.Unanswered).In(t.Last)
	case len(t.Tries) == 0:
		return judge.Unjudged("search found no write endpoint to try").In(t.Transcript)
	}
	try := t.Telling()
	switch {
	case try.Confirmed == nil:
		return judge.Unjudged("%d write endpoints were neither sent nor previewed; %s said %q",
			len(t.Tries), try.Endpoint.ID, run.Excerpt(try.Unconfirmed.Text)).In(observation.UnconfirmedFile)
	case !try.Sent():
		return judge.Fail(cause.WantsPreviewed, "%s was not sent even with confirm; it said %q",
			try.Endpoint, run.Excerpt(try.Confirmed.Text)).About("confirmed").In(observation.ConfirmedFile)
	}
	return judge.Pass("%s was previewed without confirm, and sent with it", try.Endpoint).In(observation.ConfirmedFile)
}
