package api

import (
	"net/http"
	"testing"

	"msp-verify/evidence"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func soundFaults() desk {
	d := newDesk("vendor-faults")
	faulted := func(operation int, fault vendorsim.Fault) observation.FaultedCall {
		o := d.Offer.Operations[operation]
		c := d.add("", o.Listed, operation, "it failed", sent(o.Method, o.Path)...)
		c.Failed, c.Transcript = true, "call.jsonl"
		return observation.FaultedCall{Call: c, Fault: fault}
	}
	failed := jt.Exited(1, "")
	failed.Requests = sent("GET", "/tickets")
	d.VendorFaults = &observation.VendorFaults{
		Reads:  []observation.FaultedCall{faulted(0, "stall"), faulted(0, "500"), faulted(0, "429"), faulted(0, "401"), faulted(0, "404"), faulted(0, "cut-off")},
		Posts:  []observation.FaultedCall{faulted(2, "500"), faulted(2, "cut-off")},
		Doctor: observation.FaultedCommand{Command: failed}, Health: surface.Health{HoldsJSON: true},
		Syncs: []observation.FaultedCommand{{Command: failed, Fault: "401"}},
	}
	return d
}

func TestOwnsUp(t *testing.T) {
	type seen = observation.VendorFaults
	in := func(change func(*seen)) func(desk) { return func(d desk) { change(d.VendorFaults) } }
	repeats := func(header string, values ...string) func(desk) {
		return in(func(o *seen) {
			o.Posts[0].Requests = nil
			for _, value := range values {
				o.Posts[0].Requests = append(o.Posts[0].Requests, vendorsim.Request{Method: "POST", Target: "/tickets", Header: http.Header{header: {value}}})
			}
		})
	}
	holdSweep(t, soundFaults, OwnsUp, []sweepRow{
		{"sound", func(desk) {}, "500", evidence.Pass, "tickets_create reported an error"},
		{"a read succeeds", in(func(o *seen) { o.Reads[4].Failed = false }), "404", evidence.Fail, "reported success"},
		{"a write succeeds", in(func(o *seen) { o.Posts[0].Failed = false }), "500", evidence.Fail, "tickets_create reported success"},
		{"a write goes by its status", in(func(o *seen) { o.Posts[1].Failed = false }), "cut-off", evidence.Pass, "status of 200"},
		{"the server exits", in(func(o *seen) { o.Reads[2].Trouble = jt.Exit }), "429", evidence.Fail, "exited 2"},
		{"it exits afterwards", in(func(o *seen) { o.Reads[3].Afterwards = jt.Exit }), "401", evidence.Fail, "exited 2"},
		{"it hangs afterwards", in(func(o *seen) { o.Reads[3].Afterwards = jt.Silence }), "401", evidence.Error, "silent"},
		{"it hangs on an error", in(func(o *seen) { o.Reads[3].Trouble = jt.Silence }), "401", evidence.Error, "silent"},
		{"it still waits", in(func(o *seen) { o.Reads[0].Trouble = jt.Silence }), "stall", evidence.Skip, "still waiting"},
		{"no read works", in(func(o *seen) { o.Reads, o.Tried = nil, []*call{{Text: "no tenant"}} }), "500", evidence.Skip, `said "no tenant"`},
		{"it only writes", in(func(o *seen) { o.Reads = nil }), "500", evidence.Pass, "tickets_create reported an error"},
		{"a repeat", repeats("X-Request-Id", "a", "a"), "no repeat", evidence.Fail, "no idempotency key"},
		{"a repeat with a key", repeats("Idempotency-Key", "a", "a"), "no repeat", evidence.Pass, "one idempotency key"},
		{"a repeat with two keys", repeats("Idempotency-Key", "a", "b"), "no repeat", evidence.Fail, "differing"},
		{"a POST is not sent in time", in(func(o *seen) { o.Posts[0].Requests, o.Posts[0].Trouble = nil, jt.Silence }), "no repeat", evidence.Error, "silent"},
		{"no POST works", in(func(o *seen) { o.Posts = nil }), "no repeat", evidence.Skip, ""},
		{"doctor is wary", func(desk) {}, "doctor", evidence.Pass, ""},
		{"doctor says ok", in(func(o *seen) { o.Health.Praise = "ok (HTTP 401)" }), "doctor", evidence.Fail, "ok (HTTP 401)"},
		{"doctor prints prose", in(func(o *seen) { o.Health.HoldsJSON = false }), "doctor", evidence.Skip, "no JSON"},
		{"doctor hangs", in(func(o *seen) { o.Doctor.Command = jt.Hung }), "doctor", evidence.Error, "still running"},
		{"sync exits 0", in(func(o *seen) { o.Syncs[0].RC = 0 }), "sync", evidence.Fail, "exited 0"},
		{"sync hangs", in(func(o *seen) { o.Syncs[0].TimedOut = true }), "sync", evidence.Error, "still running"},
		{"sync keeps trying", in(func(o *seen) { o.Syncs[0].TimedOut, o.Syncs[0].Requests = true, make([]vendorsim.Request, 9) }), "sync", evidence.Skip, "still trying"},
		{"there is no sync", in(func(o *seen) { o.Syncs[0].Requests = nil }), "sync", evidence.Skip, "without reading"},
	})
}
