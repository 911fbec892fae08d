package timeline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"path"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// exhibitSize is the most events that stand for one finding.
const exhibitSize = 4

// Exhibit picks, from the finding's file, the few events that show it: most often a call, and the request that it caused.
func (r *Run) Exhibit(f evidence.Finding) []Event {
	name := path.Clean(f.File)
	if f.File == "" {
		return nil
	}
	if calls := r.callsIn(name, f); len(calls) > 0 {
		return pick.First(callEvents(name, calls, f), exhibitSize)
	}
	traffic := cmp.Or(r.traffic[cmp.Or(f.ShownBy, f.Feature)], &list{}).events
	named := pick.Only(traffic, func(e Event) bool { return names(f, e) })
	if name == evidence.VendorLog || name == evidence.EgressLog {
		return pick.First(named, 1)
	}
	var file list
	r.readFile(name, &file)
	if path.Ext(name) == ".jsonl" {
		file.events = pick.First(pick.Only(file.events, func(e Event) bool { return names(f, e) }), 1)
	}
	return append(pick.First(file.events, 1), pick.First(named, 1)...)
}

// names reports whether an event is one that the finding speaks of.
func names(f evidence.Finding, e Event) bool {
	words := strings.FieldsFunc(f.Seen, func(r rune) bool { return strings.ContainsRune(` ,;"`, r) })
	switch e.Kind {
	case Vendor:
		request, _, _ := strings.Cut(strings.Split(e.Title, " → ")[0], "?")
		return strings.Contains(strings.Join(words, " ")+" ", request+" ") || strings.Contains(f.Seen, request+"#")
	case Egress:
		return f.About != "" && strings.Contains(e.Title, f.About)
	case Sent:
		tool, isCall := strings.CutPrefix(e.Title, "tools/call ")
		// A gateway's tool serves many endpoints, and the finding is about one.
		return isCall && slices.Contains(words, tool) && (!strings.Contains(e.Body, `"endpoint_id"`) || !slices.Contains(words, f.About) || strings.Contains(e.Body, `"`+f.About+`"`))
	case Received:
		return f.Feature == "secrets" && strings.Contains(e.Body, "redacted") || e.Title == notJSONRPC || f.About != "" && strings.HasSuffix(e.Title, " "+f.About)
	}
	return f.About != "" && strings.Contains(e.Body, strings.Split(f.About, "*")[0])
}

// callsIn reads the calls of a record. Where it has one for each finding, that is the finding's own.
func (r *Run) callsIn(name string, f evidence.Finding) []evidence.ToolCall {
	if path.Ext(name) != ".json" {
		return nil
	}
	if r.lastRecord.name != name {
		r.lastRecord.name, r.lastRecord.faults, r.lastRecord.calls = name, nil, nil
		if file, err := OpenRegular(r.root, name); err == nil {
			defer file.Close()
			text, _ := io.ReadAll(io.LimitReader(file, fileLimit)) // a part is no JSON, and is then shown as any file
			var sweep struct{ Faults []fault }
			_ = json.Unmarshal(text, &sweep) // it may be any record
			r.lastRecord.faults = sweep.Faults
			r.lastRecord.calls = pick.Only(toolCalls(text), func(c evidence.ToolCall) bool { return c.Tool != "" })
		}
	}
	if i := slices.IndexFunc(r.lastRecord.faults, func(fault fault) bool { return fault.Problem == f.Seen }); i >= 0 {
		return []evidence.ToolCall{r.lastRecord.faults[i].ToolCall}
	}
	return r.lastRecord.calls
}

type fault struct {
	Problem string
	evidence.ToolCall
}

// callEvents leaves out the requests that the finding does not name, if it names any.
func callEvents(file string, calls []evidence.ToolCall, f evidence.Finding) (events []Event) {
	for _, call := range calls {
		var arguments bytes.Buffer
		_ = json.Compact(&arguments, call.Arguments) // they were read as JSON
		body := labelled("arguments", indent(call.Arguments)) + labelled("answer", call.AnswerHead)
		events = append(events, Event{Kind: Call, Title: term.Cut(call.Tool+" "+arguments.String(), 300), Body: term.Cut(body, bodyLimit), File: file})
		var requests []Event
		for _, request := range call.VendorRequests {
			requests = append(requests, requestEvent(request))
		}
		if named := pick.Only(requests, func(e Event) bool { return names(f, e) }); len(named) > 0 {
			requests = named
		}
		events = append(events, requests...)
	}
	return events
}
