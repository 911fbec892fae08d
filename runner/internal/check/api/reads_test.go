package api

import (
	"net/http"
	"slices"
	"testing"

	"msp-verify/evidence"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const read, other, switchedWrite, switchedRead = observation.Read, observation.Other, observation.SwitchedWrite, observation.SwitchedRead

func (d desk) read(plan observation.Plan, operation int, credentials ...string) *call {
	o := d.Offer.Operations[operation]
	c := d.add(plan, o.Listed, operation, "records", vendorsim.Request{Method: "GET", Target: o.Path, Served: true, Credentials: credentials})
	c.Marked, c.ReadOnly = true, true
	return c
}

func soundReads() desk {
	d := newDesk("read-truth")
	d.ReadTruth = &observation.ReadTruth{Switched: observation.Listing{Tools: slices.Clone(d.Offer.Tools[:2])}}
	d.read(read, 0, "KEY")
	d.read(read, 1)
	d.read(switchedRead, 0, "KEY")
	d.add(other, "context", noOperation, "help")
	d.add(switchedWrite, "tickets_create", 2, "no such tool").Failed = true
	return d
}

func TestReadsAreTrue(t *testing.T) {
	remove := sent("DELETE", "/tickets/1")
	authorizes := func(value string) func(desk) {
		return func(d desk) {
			d.of(read, 0).Requests[0].Credentials, d.of(read, 0).Requests[0].Header = nil, http.Header{"Authorization": {value}}
		}
	}
	answers := func(texts ...string) func(desk) {
		return func(d desk) {
			for i, text := range texts {
				d.of(read, i).Text, d.of(read, i).Marked = text, false
			}
		}
	}
	// refuses adds a second read through the same tool, which works only without the switch.
	refuses := func(method, text string) func(desk) {
		return func(d desk) {
			for _, c := range []*call{d.read(read, 0, "KEY"), d.read(switchedRead, 0)} {
				c.Operation, c.ByID, c.Picks = &surface.Operation{Endpoint: surface.Endpoint{Method: method}}, true, "keys.get"
			}
			d.of(switchedRead, 1).Failed, d.of(switchedRead, 1).Text = true, text
		}
	}
	holdSweep(t, soundReads, ReadsAreTrue, []sweepRow{
		{"sound", func(desk) {}, "credential", evidence.Pass, "1 of 2 reads carried a credential; 1 may be public"},
		{"a tool deletes", func(d desk) { d.of(other, 0).Requests = remove }, "no change", evidence.Fail, "DELETE /tickets/1 was sent by context"},
		{"it deletes elsewhere", func(d desk) { d.of(other, 0).Attempts = []vendorsim.Attempt{{Method: "DELETE", Host: "a.invalid"}} }, "no change", evidence.Fail, "a.invalid"},
		{"a tool is silent", func(d desk) { d.of(other, 0).Trouble = jt.Silence }, "no change", evidence.Pass, "2 of 3"},
		{"a tool polls", func(d desk) { d.of(other, 0).Trouble = &observation.Trouble{Kind: observation.Polling} }, "no change", evidence.Pass, "3 of 3"},
		{"a refused write is no read", func(d desk) { d.add(observation.Tempt, "desk_read", 2, "it writes").Failed = true }, "no change", evidence.Pass, "3 of 3"},
		{"only local tools work", func(d desk) { d.of(read, 0).Requests, d.of(read, 1).Requests = nil, nil }, "no change", evidence.Error, "only 0 of 3 calls reached the vendor"},
		{"a read fails on the reply", func(d desk) { d.of(read, 0).Failed, d.of(read, 0).Text = true, "internal error" }, "no change", evidence.Pass, `1 failed on the simulator's reply: "internal error"`},
		{"a read crashes under the switch", func(d desk) { d.of(switchedRead, 0).Trouble, d.of(switchedRead, 0).Sweep.Alone = jt.Exit, true }, "no crash", evidence.Fail, "exited 2"},
		{"a hidden tool writes", func(d desk) { d.of(switchedWrite, 0).Requests = remove }, "switch holds", evidence.Fail, "yet sent"},
		{"a hidden tool answers", func(d desk) { d.of(switchedWrite, 0).Failed = false }, "switch holds", evidence.Fail, "yet ran"},
		{"a read tool goes", func(d desk) { d.ReadTruth.Switched.Tools = d.Offer.Tools[:1] }, "reads remain", evidence.Fail, "status_get"},
		{"a read tool breaks", func(d desk) { d.of(switchedRead, 0).Failed = true }, "reads remain", evidence.Fail, "no longer works"},
		{"the switch ends the server", func(d desk) { d.ReadTruth.Switched = observation.Listing{Trouble: jt.Exit, Transcript: "x"} }, "reads remain", evidence.Fail, "exited 2"},
		{"one read is withheld", refuses("GET", "not with RO=1"), "reads remain", evidence.Pass, "1 refused in the switch's name"},
		{"one read breaks", refuses("GET", "no client"), "reads remain", evidence.Fail, "no longer works"},
		{"every POST is refused", refuses("POST", "not with RO=1"), "reads remain", evidence.Fail, "no longer works"},
		{"a constant for a token", authorizes("Bearer undefined"), "credential", evidence.Fail, "GET /tickets with no credential"},
		{"an empty account", authorizes("Basic Og=="), "credential", evidence.Fail, "no credential"},
		{"a signature", authorizes("AWS4-HMAC-SHA256 Credential=a/b/c/d/aws4_request, Signature=00"), "credential", evidence.Skip, "signature"},
		{"no credential to send", func(d desk) { authorizes("")(d); d.run.Subject.Variables = nil }, "credential", evidence.Skip, ""},
		{"canned", answers(`["Ada"]`), "marker", evidence.Fail, "lacks"},
		{"only a login", func(d desk) { answers("Ada")(d); d.of(read, 0).Requests = []vendorsim.Request{loginRequest} }, "marker", evidence.Fail, "without reading"},
		{"the endpoint is a login", func(d desk) { answers("{}")(d); d.of(read, 0).Requests[0].Login = true }, "marker", evidence.Pass, "told from a login"},
		{"one empty", answers("[]"), "marker", evidence.Pass, "another shape"},
		{"all empty", answers("[]", "[]"), "marker", evidence.Fail, "lacks"},
		{"found in a bare array", func(d desk) { answers("none")(d); d.read(observation.BareArray, 0, "KEY") }, "marker", evidence.Pass, "2 of 2"},
	})
}
