package stdio

import (
	"fmt"
	"slices"

	"msp-verify/internal/mcplint"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// paging judges the lists that gave a cursor.
func paging(lists []observation.PagedList) judge.Result {
	tally := judge.Tally{Claim: "lists of several pages came to an end, and had no entry on two"}
	for _, list := range lists {
		if len(list.Pages) > 1 || len(list.Pages) == 1 && (list.Cut || !mcplint.SoundCursor(list.Pages[0].Result)) {
			followCursors(&tally, list)
		}
	}
	if r := tally.Result(); r.Coverage.Total > 0 {
		return r
	}
	return judge.Skip("no list was seen to have a second page")
}

func followCursors(tally *judge.Tally, list observation.PagedList) {
	const wanted = "cursors that lead through each entry once, and to an end"
	pageOf := map[string]int{}
	for i, page := range list.Pages {
		names, _ := mcplint.Page(list.Method, page.Result)
		again, problem := slices.IndexFunc(names, func(name string) bool { return pageOf[name] > 0 }), ""
		switch {
		case page.Error != nil:
			problem = "was refused, though the server gave its cursor: " + judge.Quote(page.Error.Message)
		case !hasResult(tally, list.Method, page):
			return
		case !mcplint.SoundCursor(page.Result):
			problem = "has a cursor that is no text"
		case list.Loops && i == len(list.Pages)-1:
			problem = "repeats an earlier one with its cursor, so the list never ends"
		case again >= 0 && !list.Loops:
			problem = fmt.Sprintf("has %s, as page %d did", judge.Quote(names[again]), pageOf[names[again]])
		}
		if problem != "" {
			blame(tally, list.Method, page.AfterVendor, judge.Fail(wanted, "page %d of %s %s", i+1, list.Method, problem).In(page.Transcript))
			return
		}
		for _, name := range names {
			pageOf[name] = i + 1
		}
	}
	if tally.Hold(list.Method); list.Cut {
		tally.Gap(list.Method, "had more pages than are asked for")
	}
}
