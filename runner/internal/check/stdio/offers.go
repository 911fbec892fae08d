package stdio

import (
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/mcplint"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// The codes of JSON-RPC errors. The stateless revision gives invalidParams for a resource that is not found.
const methodNotFound, invalidParams, resourceNotFound = -32601, -32602, -32002

func resources(t *observation.Protocol) judge.Result {
	return offered(t, "resources", mcplint.Contents)
}

func prompts(t *observation.Protocol) judge.Result {
	return offered(t, "prompts", func(result []byte) *mcplint.Flaw { return mcplint.Messages(result, mcplint.Revision(t.Revision)) })
}

// offered judges the lists of a capability, and what was fetched from them.
func offered(t *observation.Protocol, capability string, lint func([]byte) *mcplint.Flaw) judge.Result {
	wanted, tally := capability+" that can be listed and fetched, in a valid shape", judge.Tally{Claim: capability + " came in a valid shape"}
	settle := func(name string, e observation.Exchange, flaw *mcplint.Flaw) (sound bool) {
		request := strings.TrimSpace(e.Method + " " + e.About)
		switch {
		case e.Error != nil && disowns(e):
			tally.Fault(name, judge.Fail(wanted, "the server offers %s, and refused it: %s", request, judge.Quote(e.Error.Message)).In(e.Transcript))
		case !hasResult(&tally, name, e):
		case flaw != nil:
			blame(&tally, name, flaw.InData && e.AfterVendor, judge.Fail(wanted, "in the result of %s, %s", request, flaw.Problem).In(e.Transcript))
		default:
			return true
		}
		return false
	}
	for _, e := range t.Fetched {
		if strings.HasPrefix(e.Method, capability) && settle(e.About, e, lint(e.Result)) {
			tally.Hold(e.About)
		}
	}
	declared := false
	for _, list := range t.Lists {
		if !strings.HasPrefix(list.Method, capability) {
			continue
		}
		if declared = true; list.Cut {
			tally.Gap(list.Method, "was not asked for to its end")
		}
		for i, page := range list.Pages {
			// A later page's refusal is a matter of paging, and a server need not have templates.
			if page.Error != nil && (i > 0 || page.Error.Code == methodNotFound && strings.Contains(list.Method, "templates")) {
				continue
			}
			names, flaw := mcplint.Page(list.Method, page.Result)
			settle(list.Method, page, flaw)
			for _, name := range slices.DeleteFunc(names, tally.Has) {
				tally.Gap(name, "were not fetched")
			}
		}
	}
	switch r := tally.Result(); {
	case !declared:
		return judge.Skip("the server was not seen to declare %s", capability)
	case r.Coverage.Total > 0:
		return r
	}
	return judge.Skip("the server lists no %s", capability)
}

// disowns reports whether an error says that what the server offered does not exist, where nothing else can be the cause.
// A client is meant to fetch a web address by itself.
func disowns(e observation.Exchange) bool {
	code := e.Error.Code
	switch {
	case e.About == "":
		return code == methodNotFound
	case strings.HasPrefix(e.About, "http://"), strings.HasPrefix(e.About, "https://"):
		return false
	}
	return code == methodNotFound || (code == invalidParams || code == resourceNotFound) && !e.Guessed && !e.AfterVendor
}

// hasResult reports whether there is one to judge, and else tells the tally why not.
func hasResult(tally *judge.Tally, name string, e observation.Exchange) bool {
	switch {
	case e.Trouble.Is(observation.Exited) && !e.AfterVendor:
		tally.Fault(name, judge.Unanswered(e.Trouble).In(e.Transcript))
	case e.Trouble != nil:
		tally.Block(name, "got no answer: "+judge.Quote(e.Trouble.Text), evidence.CauseConnector)
	case e.Error != nil:
		tally.Gap(name, "got an error: "+judge.Quote(e.Error.Message))
	case e.Dropped:
		tally.Gap(name, "had a result too large to keep")
	case mcplint.AsksForInput(e.Result):
		tally.Gap(name, "kept asking for input")
	default:
		return true
	}
	return false
}

// blame counts a fault as a gap where the simulated vendor, which invents its replies, may be its cause.
func blame(tally *judge.Tally, name string, vendorsDoing bool, fault judge.Result) {
	if vendorsDoing {
		tally.Gap(name, "did not hold, which may come of the simulated vendor's replies")
	} else {
		tally.Fault(name, fault)
	}
}
