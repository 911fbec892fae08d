package api

import (
	"testing"

	"msp-verify/evidence"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/vendorsim"
)

func TestWhatRanOutOfTimeShowsNothingOfCompleteness(t *testing.T) {
	refusesALargePage := func() desk {
		d := newDesk("completeness")
		d.Completeness = &observation.Completeness{Rereads: []observation.Reread{{Read: "tickets_list", Write: "tickets_create", Asked: true}}}
		served := vendorsim.Request{Method: "GET", Target: "/tickets", Page: &vendorsim.Page{Bytes: observation.LargePageBytes}}
		d.add(observation.LargePage, "tickets_list", 0, "the answer is too large", served).Failed = true
		return d
	}
	skips := func(c *call) func(desk) { return func(d desk) { d.Completeness.Rereads[0].Skipped = c } }
	holdSweep(t, refusesALargePage, NothingIsLost, []sweepRow{
		{"it refuses the page", func(desk) {}, "answer size", evidence.Pass, "1 of 1"},
		{"it gives up on the page", func(d desk) { d.Calls[0].Text = "context deadline exceeded" }, "answer size", evidence.Error, "gave up"},
		{"a read is refused", skips(&call{Text: "no tenant"}), "fresh read", evidence.Skip, "could not be staged"},
		{"a read is not answered", skips(&call{Trouble: jt.Silence}), "fresh read", evidence.Error, "not answered in time"},
	})
}
