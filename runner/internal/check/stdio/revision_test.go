package stdio

import (
	"encoding/json"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

type exchange = observation.Exchange

func gave(result string) exchange { return exchange{Result: json.RawMessage(result)} }

func refusal(code int) exchange {
	return exchange{Error: &observation.RPCError{Code: code, Message: "no"}}
}

func afterVendor(e exchange) exchange {
	e.AfterVendor = true
	return e
}

func listOf(method string, pages ...exchange) observation.PagedList {
	for i := range pages {
		pages[i].Method = method
	}
	return observation.PagedList{Method: method, Pages: pages}
}

func TestJudgeRevision(t *testing.T) {
	const discovery = `{"capabilities":{"tools":{}},"resultType":"complete","ttlMs":0,"cacheScope":"public"}`
	greeted := func(greeting string, stateless bool, lists ...observation.PagedList) judge.Result {
		return revision(&observation.Protocol{Listing: observation.Listing{Tools: []observation.Tool{{}}}, Revision: "R", Greeting: []byte(greeting), Stateless: stateless, Lists: lists})
	}
	initialized := func(capabilities string) string {
		return `{"protocolVersion":"2024-11-05","serverInfo":{"name":"a","version":"1"},"capabilities":` + capabilities + `}`
	}
	plain := listOf("tools/list", gave(`{"tools":[]}`))
	jt.Hold(t, map[string]jt.Row{
		"old":              jt.Is(greeted(initialized(`{"tools":{}}`), false, plain), evidence.Pass, "agreed on R"),
		"undeclared tools": jt.Is(greeted(initialized(`{}`), false), evidence.Fail, `does not declare "tools"`),
		"stateless":        jt.Is(greeted(discovery, true, listOf("prompts/list", refusal(1))), evidence.Pass, ""),
		"an old list":      jt.Is(greeted(discovery, true, plain), evidence.Fail, `tools/list lacks "resultType"`),
	})
}

func TestJudgeServerRequests(t *testing.T) {
	type request = observation.ServerRequest
	asked := func(requests ...request) judge.Result {
		own, other := jt.Probe("protocol"), jt.Probe("read-truth")
		other.Servers = []observation.Server{{Requests: requests}}
		return serverRequests(jt.Run(own, other), own)
	}
	roots := request{Method: "roots/list", Needs: "roots", Declared: true, Revision: "2025-06-18"}
	stateless := request{Method: "roots/list", Needs: "roots", Declared: true, Revision: "2026-07-28", Stateless: true, Embedded: true}
	jt.Hold(t, map[string]jt.Row{
		"none":               jt.Is(asked(), evidence.Skip, "nothing"),
		"declared":           jt.Is(asked(roots, request{Method: "ping", Early: true}), evidence.Pass, "2 of 2"),
		"early":              jt.Is(asked(jt.Altered(roots, func(r *request) { r.Early = true })), evidence.Fail, "before"),
		"undeclared":         jt.Is(asked(roots, jt.Altered(roots, func(r *request) { r.Declared = false })), evidence.Fail, "not declared roots"),
		"undeclared of old":  jt.Is(asked(request{Method: "roots/list", Needs: "roots", Revision: "2025-03-26"}), evidence.Skip, "does not forbid"),
		"a method of theirs": jt.Is(asked(request{Method: "acme/hello", Revision: "2025-11-25"}), evidence.Skip, "does not forbid"),
		"inside a result":    jt.Is(asked(stateless), evidence.Pass, ""),
		"outside a result":   jt.Is(asked(jt.Altered(stateless, func(r *request) { r.Embedded = false })), evidence.Fail, "of its own"),
		"a ping inside":      jt.Is(asked(request{Method: "ping", Stateless: true, Embedded: true}), evidence.Fail, "inside a result"),
	})
}

func TestJudgePaging(t *testing.T) {
	a, b := gave(`{"prompts":[{"name":"a"}],"nextCursor":"1"}`), gave(`{"prompts":[{"name":"b"}]}`)
	paged := func(loops, cut bool, pages ...exchange) judge.Result {
		list := listOf("prompts/list", pages...)
		list.Loops, list.Cut = loops, cut
		return paging([]observation.PagedList{list})
	}
	jt.Hold(t, map[string]jt.Row{
		"one page":           jt.Is(paged(false, false, b), evidence.Skip, "second page"),
		"two pages":          jt.Is(paged(false, false, a, b), evidence.Pass, "1 of 1"),
		"circle":             jt.Is(paged(true, false, a, a), evidence.Fail, "never ends"),
		"the vendor's":       jt.Is(paged(true, false, afterVendor(a), afterVendor(a)), evidence.Skip, "simulated vendor"),
		"overlap":            jt.Is(paged(false, false, a, b, b), evidence.Fail, `page 3 of prompts/list has "b", as page 2 did`),
		"own cursor refused": jt.Is(paged(false, false, a, refusal(invalidParams)), evidence.Fail, "was refused"),
		"a number":           jt.Is(paged(false, false, gave(`{"prompts":[],"nextCursor":2}`)), evidence.Fail, "no text"),
		"too long":           jt.Is(paged(false, true, a, b), evidence.Skip, "more pages"),
		"silent":             jt.Is(paged(false, false, a, exchange{Trouble: jt.Silence}), evidence.Error, "no answer"),
	})
}

func TestJudgeResourcesAndPrompts(t *testing.T) {
	listed := gave(`{"resources":[{"uri":"a:b","name":"b"}]}`)
	read := func(list exchange, reads ...exchange) judge.Result {
		for i := range reads {
			reads[i].Method, reads[i].About = "resources/read", "a:b"
		}
		return resources(&observation.Protocol{Fetched: reads, Lists: []observation.PagedList{
			listOf("resources/list", list), listOf("resources/templates/list", refusal(methodNotFound)),
		}})
	}
	got := func(e exchange, guessed bool) judge.Result {
		e.Method, e.About, e.Guessed = "prompts/get", "a", guessed
		return prompts(&observation.Protocol{Fetched: []exchange{e}, Lists: []observation.PagedList{listOf("prompts/list", gave(`{"prompts":[{"name":"a"}]}`))}})
	}
	jt.Hold(t, map[string]jt.Row{
		"undeclared":            jt.Is(resources(&observation.Protocol{}), evidence.Skip, "declare"),
		"empty":                 jt.Is(read(gave(`{"resources":[]}`)), evidence.Skip, "lists no resources"),
		"declared in vain":      jt.Is(read(refusal(methodNotFound)), evidence.Fail, "offers resources/list"),
		"nameless":              jt.Is(read(gave(`{"resources":[{"uri":"a:b"}]}`)), evidence.Fail, `no text "name"`),
		"listed only":           jt.Is(read(listed), evidence.Skip, "not fetched"),
		"read":                  jt.Is(read(listed, gave(`{"contents":[{"uri":"a:b","text":""}]}`)), evidence.Pass, "1 of 1"),
		"not found":             jt.Is(read(listed, refusal(resourceNotFound)), evidence.Fail, "refused it"),
		"the vendor lacks it":   jt.Is(read(listed, afterVendor(refusal(resourceNotFound))), evidence.Skip, "got an error"),
		"the vendor's value":    jt.Is(read(listed, afterVendor(gave(`{"contents":[{"uri":"a:b"}]}`))), evidence.Skip, "simulated vendor"),
		"its own structure":     jt.Is(read(listed, afterVendor(gave(`{"text":""}`))), evidence.Fail, `no array "contents"`),
		"crashed":               jt.Is(read(listed, exchange{Trouble: jt.Exit}), evidence.Fail, "exited 2"),
		"too large":             jt.Is(read(listed, exchange{Dropped: true}), evidence.Skip, "too large"),
		"a prompt":              jt.Is(got(gave(`{"messages":[{"role":"user","content":{"type":"text","text":""}}]}`), true), evidence.Pass, "1 of 1"),
		"bare text":             jt.Is(got(gave(`{"messages":[{"role":"user","content":"hi"}]}`), true), evidence.Fail, `no "content"`),
		"an unknown prompt":     jt.Is(got(refusal(invalidParams), false), evidence.Fail, "refused it"),
		"our arguments refused": jt.Is(got(refusal(invalidParams), true), evidence.Skip, "got an error"),
		"still asking":          jt.Is(got(gave(`{"resultType":"input_required"}`), true), evidence.Skip, "kept asking"),
	})
}

func TestJudgeOutputs(t *testing.T) {
	tools := surface.Tools{{Name: "a", Raw: []byte(`{"outputSchema":{"type":"object","required":["n"]}}`)}, {Name: "b", Raw: []byte(`{}`)}}
	called := func(revision string, marked bool, results ...exchange) judge.Result {
		for i := range results {
			results[i].About = "a"
		}
		return outputs(&observation.Protocol{Raw: tools, Revision: revision, Outputs: results}, []*observation.Call{{Marked: marked}})
	}
	const now = "2025-06-18"
	fits, misfits, text := gave(`{"structuredContent":{"n":1}}`), gave(`{"structuredContent":{}}`), gave(`{"content":[]}`)
	jt.Hold(t, map[string]jt.Row{
		"no schema":           jt.Is(outputs(&observation.Protocol{Raw: tools[1:], Revision: now}, nil), evidence.Skip, "no tool declares"),
		"too old":             jt.Is(called("2025-03-26", false, text), evidence.Skip, "has no outputSchema"),
		"fits":                jt.Is(called(now, true, refusal(0), fits), evidence.Pass, "1 of 1"),
		"misfits":             jt.Is(called(now, false, fits, misfits), evidence.Fail, "does not fit"),
		"the vendor's misfit": jt.Is(called(now, true, misfits), evidence.Skip, "simulated vendor"),
		"missing":             jt.Is(called(now, true, text), evidence.Fail, `no "structuredContent"`),
		"only errors":         jt.Is(called(now, false, refusal(0)), evidence.Skip, "got an error"),
		"never called":        jt.Is(called(now, false), evidence.Skip, "could not be called"),
	})
}
