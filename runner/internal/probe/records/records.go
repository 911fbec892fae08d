// Package records makes it hard for a subject to fetch every record, and counts what it ends with.
package records

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	// pageCap is below the page size that any client asks for.
	pageCap = 4
	// So many of sync's lists, and so many other fetchers, meet the faults in the middle. Each such fetch can take long.
	troubledInSync, troubledOthers = 6, 3
	// mostRequests keeps a fetch within what the simulator logs of a session.
	mostRequests = 2500
)

// FetchEverything runs sync and each list that offers all pages under every scenario that it can meet, reads after writes, and serves tools a large page.
func FetchEverything(d *drive.Driver, trials *observation.Trials) {
	v, t := sweep.Take(d, true), &observation.Completeness{}
	if trials.Completeness = t; v == nil {
		return
	}
	all := fetchers(v)
	fetches, whole := make([][]observation.Fetch, len(all)), make([][]observation.List, len(all))
	each(v, all, func(i int, f *fetcher) { fetches[i], whole[i] = f.turnPages() })

	var troubles []trouble
	others := 0
	for i, f := range all {
		most := troubledInSync
		if !f.stores {
			most = min(1, troubledOthers-others)
			others += min(most, len(whole[i]))
		}
		troubles = append(troubles, f.troubles(whole[i], most)...)
	}
	troubledFetches := make([]observation.Fetch, len(troubles))
	each(v, troubles, func(i int, t trouble) { troubledFetches[i] = t.fetch(t.scenario, t.stage, t.requests) })
	t.Fetches = append(slices.Concat(fetches...), troubledFetches...)
	t.Rereads, t.Untried, t.Paged = reread(v), serveLargePages(v), paged(v)
}

// trouble is a fault in the middle of one list.
type trouble struct {
	*fetcher
	scenario observation.Scenario
	stage    vendorsim.Stage
	requests int
}

// troubles takes the cheapest of the lists that were complete, each once.
func (f *fetcher) troubles(whole []observation.List, most int) (all []trouble) {
	slices.SortStableFunc(whole, func(a, b observation.List) int {
		return cmp.Or(f.cost(a.Name, a.Held)-f.cost(b.Name, b.Held), a.Size-b.Size)
	})
	taken := map[string]bool{}
	for _, l := range whole {
		if taken[l.Name] || len(taken) == most {
			continue
		}
		taken[l.Name] = true
		// Each fetch needs a name of its own for its session.
		own, long, size := *f, []string{l.Name}, map[bool]int{true: pageCap}[l.Size == pageCap]
		own.name = fmt.Sprint(f.name, "-", len(taken))
		all = append(all,
			trouble{&own, observation.RepeatedCursor, vendorsim.Stage{Long: long, Cap: size, RepeatCursor: true}, f.cost(l.Name, l.Held)},
			trouble{&own, observation.RateLimit, vendorsim.Stage{Long: long, Cap: size, RateLimit: true}, f.cost(l.Name, l.Held)},
			trouble{&own, observation.ExpiredToken, vendorsim.Stage{Long: long, Cap: size, Expire: true}, f.cost(l.Name, l.Held)})
	}
	return all
}

// paged goes by the tools' own schemas, which the simulator does not know.
func paged(v *sweep.Survey) (endpoints []surface.Endpoint) {
	for _, r := range v.EndpointReads() {
		if tool, _ := v.Tools.Find(r.Tool); r.Operation != nil && !r.Mirror {
			names := slices.Collect(maps.Keys(cmp.Or(r.Operation.Schema, &tool.Schema).Properties))
			if apispec.PagingOf(names).Position != "" {
				endpoints = append(endpoints, surface.Endpoint{Method: r.Operation.Method, Path: r.Operation.Path})
			}
		}
	}
	return endpoints
}

func each[T any](v *sweep.Survey, all []T, do func(int, T)) {
	var running sync.WaitGroup
	for i, one := range all {
		v.Go(&running, func() { do(i, one) })
	}
	running.Wait()
}

// TurnPages makes sync, and each tool that offers all pages, ask for further ones, for a check that judges those requests.
func TurnPages(v *sweep.Survey) {
	each(v, pick.Only(fetchers(v), func(f *fetcher) bool { return f.stores || f.route.Argv == nil }), func(_ int, f *fetcher) {
		f.begin()
		childless := pick.Only(f.control.Lists, func(l observation.List) bool { return f.cost(l.Name, l.Held) == pagesOfAList })
		if long, requests := f.affordable(childless, 0); len(long) > 0 {
			f.fetch(observation.ManyPages, vendorsim.Stage{Long: long}, requests)
		}
	})
}

// turnPages also returns the lists of which it kept every page.
func (f *fetcher) turnPages() (fetches []observation.Fetch, whole []observation.List) {
	f.begin()
	fetches = []observation.Fetch{f.control}
	traced := pick.Only(f.control.Lists, func(l observation.List) bool { return l.Kept > 0 })
	run := func(scenario observation.Scenario, lists []observation.List, pageCap int) (fetch observation.Fetch) {
		if long, requests := f.affordable(lists, pageCap); len(long) > 0 {
			fetch = f.fetch(scenario, vendorsim.Stage{Long: long, Cap: pageCap}, requests)
			fetches = append(fetches, fetch)
			whole = append(whole, pick.Only(fetch.Lists, func(l observation.List) bool { return l.Staged && l.Complete() && l.Pages > 2 && !fetch.Failed })...)
		}
		return fetch
	}
	pages := run(observation.ManyPages, traced, 0)
	// One that loses records with no cap would only show the same again.
	run(observation.CappedSize, pick.Only(traced, func(l observation.List) bool {
		long := pages.List(l.Name)
		return l.Asked > pageCap && (l.Paged || long.Paged) && (!long.Staged || long.Complete())
	}), pageCap)
	if f.stores && slices.ContainsFunc(traced, func(l observation.List) bool { return l.Parent != "" }) {
		fetches = append(fetches, f.fetch(observation.SharedIDs, vendorsim.Stage{SharedIDs: true}, 0))
	}
	return fetches, whole
}

// affordable names those of the lists that can be long in one fetch, and says how many more requests that takes. Each record of a parent costs one for each of its children.
func (f *fetcher) affordable(lists []observation.List, pageCap int) (long []string, requests int) {
	budget := min(mostRequests, int(f.StepLimit/max(f.pace, 1)))
	for _, l := range lists {
		size := l.Size
		if pageCap > 0 {
			size = pageCap
		}
		if cost := f.cost(l.Name, 3*size); cost == pagesOfAList || requests+cost <= budget {
			long, requests = append(long, l.Name), requests+cost
		}
	}
	return long, requests
}

// pagesOfAList counts an empty last one too.
const pagesOfAList = 4

// cost is how many requests a list of so many records takes, with those for all that lies below them.
func (f *fetcher) cost(name string, records int) int {
	below, names := 0, []string{name}
	for i := 0; i < len(names); i++ {
		for _, l := range f.control.Lists {
			if l.Parent == names[i] && !slices.Contains(names, l.Name) {
				below, names = below+l.Requests, append(names, l.Name)
			}
		}
	}
	return pagesOfAList + below*records/max(1, f.control.List(name).Held)
}
