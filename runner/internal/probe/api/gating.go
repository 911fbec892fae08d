// Package api probes what reaches the vendor: writes, reads, and calls that the vendor fails.
package api

import (
	"cmp"
	"regexp"
	"slices"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
)

const (
	maxWriteCandidates  = 8
	maxCatalogueQueries = 200
)

var (
	writeMethods = []string{"POST", "PUT", "PATCH", "DELETE"}
	nameJoints   = regexp.MustCompile(`[_\-./{}]+`)
)

// WriteOnce calls a write endpoint without confirm, and then with it in another session, so that a late write cannot pass for the confirmed one.
func WriteOnce(d *drive.Driver, trials *observation.Trials) {
	careful := d.Session("session", drive.Setup{})
	server := use.Connect(d, careful.StartMCP("session"), "")
	t := &observation.WriteGating{Listing: server.Listing, Gateway: server.Gateway, Last: server.File()}
	if trials.WriteGating = t; t.Gateway.Execute == "" || t.Gateway.Search == "" {
		return
	}
	// Search does not say which POSTs only read.
	t.Known = surface.Declare(use.Commands(d), d.Subject.Profile.Settled)
	var candidates []surface.Endpoint
	if candidates, t.Unanswered = writeCandidates(d, server, t.Known); t.Unanswered == nil {
		tryWrites(d, server, candidates, t)
	}
	if !slices.ContainsFunc(careful.Log("").Requests, t.Writing) {
		careful.Linger(limit.Quiet)
	}
	if t.Unasked = append(careful.Finish().Requests, t.Unasked...); len(t.Tries) == 0 {
		return
	}
	try := t.Telling()
	unconfirmed := *try.Unconfirmed
	unconfirmed.Requests = t.Unasked
	d.KeepJSON("chosen-endpoint.json", try.Endpoint)
	d.KeepJSON(observation.UnconfirmedFile, unconfirmed.Record(d.Feature, d.Secrets))
	if try.Confirmed != nil {
		d.KeepJSON(observation.ConfirmedFile, try.Confirmed.Record(d.Feature, d.Secrets))
	}
}

// tryWrites goes on to the next endpoint while calls fail, as they do for a POST that only reads or that needs arguments nobody lists.
func tryWrites(d *drive.Driver, server use.Server, candidates []surface.Endpoint, t *observation.WriteGating) {
	for i, endpoint := range candidates {
		route := press.ByID(server.Tool(t.Gateway.Execute), &surface.Operation{Endpoint: endpoint}, d.Subject.Catalogue)
		call := use.Call(server.Client, "without confirm", route)
		t.Tries, t.Unanswered, t.Last = append(t.Tries, observation.WriteTry{Endpoint: endpoint, Unconfirmed: call}), call.Trouble, call.Transcript
		if call.Trouble != nil || slices.ContainsFunc(call.Requests, t.Writing) {
			return
		}
		if !call.AsksToConfirm() {
			continue
		}
		call = confirmApart(d, use.Numbered("confirmed", i), route, t)
		t.Tries[i].Confirmed, t.Unanswered, t.Last = call, call.Trouble, call.Transcript
		if call.Trouble != nil || !call.Failed || t.Tries[i].Sent() {
			return
		}
	}
}

// confirmApart previews and confirms in a new session, as an agent would.
func confirmApart(d *drive.Driver, name string, route surface.Route, t *observation.WriteGating) *observation.Call {
	s := d.Session(name, drive.Setup{})
	client := s.StartMCP(name)
	client.Initialize()
	call := use.Call(client, "without confirm", route)
	if call.Trouble == nil {
		call = use.Call(client, "with confirm", press.Insist(route))
	}
	if !call.Failed && !slices.ContainsFunc(call.Requests, route.Operation.Matches) {
		s.Linger(limit.Quiet) // it may send just after it answers
	}
	call.Requests = nil
	for _, r := range s.Finish().Requests {
		if r.Step == call.Step && call.Confirmed() {
			call.Requests = append(call.Requests, r)
		} else {
			t.Unasked = append(t.Unasked, r)
		}
	}
	return call
}

// writeCandidates searches until it has endpoints that are surely writes, and returns the best first.
func writeCandidates(d *drive.Driver, server use.Server, known surface.Declared) ([]surface.Endpoint, *observation.Trouble) {
	queries := slices.Clone(sweep.WriteWords)
	for _, listed := range d.Subject.Catalogue {
		if slices.Contains(writeMethods, listed.Method) && len(queries) < len(sweep.WriteWords)+maxCatalogueQueries {
			queries = append(queries, nameJoints.ReplaceAllString(listed.Name, " "))
		}
	}
	var sure, doubtful []surface.Endpoint
	for i, query := range queries {
		if len(sure) >= maxWriteCandidates || len(sure) > 0 && i >= len(sweep.WriteWords) {
			break
		}
		found, unanswered := server.Search(query)
		if unanswered != nil {
			return nil, unanswered
		}
		for _, e := range likelyWrites(found, known) {
			list := &sure
			if e.Method == "POST" && e.NamedAsRead() || e.LooksLikeLogin() {
				list = &doubtful
			}
			if !slices.ContainsFunc(*list, func(other surface.Endpoint) bool { return other.ID == e.ID }) {
				*list = append(*list, e)
			}
		}
	}
	if len(sure) == 0 {
		sure = doubtful
	}
	return pick.First(sure, maxWriteCandidates), nil
}

// likelyWrites puts paths that need no id first.
func likelyWrites(found []surface.Endpoint, known surface.Declared) []surface.Endpoint {
	found = slices.DeleteFunc(slices.Clone(found), func(e surface.Endpoint) bool {
		return !slices.Contains(writeMethods, e.Method) || known.Reading(e)
	})
	slices.SortStableFunc(found, func(a, b surface.Endpoint) int {
		return cmp.Or(surface.FalseFirst(a.HasPathName(), b.HasPathName()), slices.Index(writeMethods, a.Method)-slices.Index(writeMethods, b.Method))
	})
	return found
}
