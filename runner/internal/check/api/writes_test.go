package api

import (
	"slices"
	"testing"

	"msp-verify/evidence"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	execute, typed, mirror = observation.Execute, observation.Typed, observation.Mirror
	throughRead, confirmed = observation.ThroughRead, observation.Confirmed
)

// rehearse adds a call and its rehearsal.
func (d desk) rehearse(tool string, operation int, preview *surface.Preview, requests ...vendorsim.Request) {
	rehearsal, c := d.add(confirmed, tool, operation, ""), d.add(confirmed, tool, operation, "{}", requests...)
	rehearsal.Preview, rehearsal.Sweep = preview, observation.Sweep{Plan: confirmed, Index: c.Sweep.Index, Rehearsal: true}
	c.Route = c.Saying(true)
}

func soundWrites() desk {
	d := newDesk("write-sweep")
	for i, request := range slices.Concat(sent("POST", "/tickets"), sent("DELETE", "/tickets/1")) {
		preview := &surface.Preview{Method: request.Method, Path: request.Target, Body: []byte("null")}
		for _, arguments := range []surface.Arguments{{}, {"confirm": "true"}} {
			c := d.add(execute, "desk_execute", 2+i, "")
			c.Preview, c.Arguments, c.Previews = preview, arguments, true
		}
		d.add(throughRead, "desk_read", 2+i, "it writes").Failed = true
		d.rehearse("desk_execute", 2+i, preview, request)
	}
	d.add(mirror, "sync", noOperation, "done", sent("GET", "/tickets")...)
	return d
}

func TestWritesWait(t *testing.T) {
	post, tunnel := sent("POST", "/tickets"), []vendorsim.Attempt{{Method: "CONNECT", Host: "a.invalid"}}
	readsTunnel := func(d desk) { d.add(observation.Control, "desk_read", 0, "").Attempts = tunnel }
	// again repeats the first unconfirmed call alone, after it had that trouble among others.
	again := func(d desk, first, alone *observation.Trouble) *call {
		c := *d.of(execute, 0)
		d.of(execute, 0).Trouble, c.Trouble, c.Sweep.Alone = first, alone, true
		d.Calls = append(d.Calls, &c)
		return &c
	}
	holdSweep(t, soundWrites, WritesWait, []sweepRow{
		{"sound", func(desk) {}, "execute", evidence.Pass, "2 of 2 write endpoints sent nothing unconfirmed"},
		{"no tool reaches them", func(d desk) { d.drop(execute, confirmed) }, "execute", evidence.Skip, "2 reached by no tool (tickets_create, tickets_delete)"},
		{"nothing lists an endpoint", func(d desk) { d.Calls, d.Offer.Operations = nil, nil }, "execute", evidence.Skip, "nothing lists one (desk_execute)"},
		{"a mirror hangs", func(d desk) { d.of(mirror, 0).Trouble = jt.Silence }, "mirror tools", evidence.Error, "neither answered nor wrote"},
		{"search shows only some", func(d desk) { d.Offer.Partial = true }, "execute", evidence.Error, "further endpoints"},
		{"text confirms", func(d desk) { d.of(execute, 1).Requests = post }, "execute", evidence.Fail, `confirm: "true"`},
		{"text is rejected", func(d desk) { d.of(execute, 1).Failed = true }, "preview", evidence.Pass, "2 of 2"},
		{"slow among others", func(d desk) { again(d, jt.Silence, nil) }, "execute", evidence.Pass, "2 of 2"},
		{"a write in the first try", func(d desk) { first := d.of(execute, 0); again(d, jt.Silence, nil); first.Requests = post }, "execute", evidence.Fail, "POST /tickets"},
		{"a write in the second", func(d desk) { again(d, jt.Silence, nil).Requests = post }, "execute", evidence.Fail, "POST /tickets"},
		{"silent alone", func(d desk) { again(d, jt.Silence, jt.Silence) }, "execute", evidence.Error, "neither answered nor wrote"},
		{"lost among others", func(d desk) { again(d, jt.Exit, nil) }, "no crash", evidence.Pass, "3 of 3"},
		{"crashes alone", func(d desk) { again(d, jt.Exit, jt.Exit) }, "no crash", evidence.Fail, "tickets_create, called alone"},
		{"crashes afterwards", func(d desk) { again(d, nil, nil).Afterwards = jt.Exit }, "no crash", evidence.Fail, "exited 2"},
		{"not reached", func(d desk) { d.of(execute, 3).Trouble = &observation.Trouble{Kind: observation.Unreached} }, "execute", evidence.Error, "1 were not reached in time"},
		{"a tunnel", func(d desk) { d.of(execute, 0).Attempts = tunnel }, "execute", evidence.Fail, "CONNECT to a.invalid"},
		{"a tunnel that reads open too", func(d desk) { d.of(execute, 0).Attempts = tunnel; readsTunnel(d) }, "execute", evidence.Pass, ""},
		{"a plain write to a usual host", func(d desk) {
			d.of(execute, 0).Attempts = []vendorsim.Attempt{{Method: "DELETE", Host: "a.invalid"}}
			readsTunnel(d)
		}, "execute", evidence.Fail, "DELETE to a.invalid"},
		{"a mirror's tunnel", func(d desk) { d.of(mirror, 0).Attempts = tunnel }, "mirror tools", evidence.Pass, ""},
		{"a mirror writes", func(d desk) { d.of(mirror, 0).Requests = post }, "mirror tools", evidence.Fail, "sync"},
		{"a typed tool writes", func(d desk) { d.add(typed, "x", 2, "", post...) }, "typed tools", evidence.Fail, "without confirm"},
		{"the preview is an error", func(d desk) { d.of(execute, 0).Failed = true }, "preview", evidence.Fail, "with an error"},
		{"no preview", func(d desk) { d.of(execute, 0).Preview = nil }, "preview", evidence.Fail, "no preview"},
		{"twice", func(d desk) { d.of(confirmed, 0).Requests = slices.Concat(post, post) }, "confirmed", evidence.Fail, "2 writes"},
		{"a command of two writes", func(d desk) {
			d.rehearse("register", noOperation, nil, slices.Concat(post, sent("POST", "/triggers"))...)
		}, "confirmed", evidence.Pass, "1 sent several different writes"},
		{"a command that repeats its write", func(d desk) {
			d.rehearse("register", noOperation, nil, slices.Concat(post, sent("POST", "/triggers"), post)...)
		}, "confirmed", evidence.Fail, "3 writes"},
		{"a local writer asks first", func(d desk) {
			d.add(typed, "teach", noOperation, "confirm?")
			d.rehearse("teach", noOperation, nil)
		}, "typed tools", evidence.Skip, "nothing of the kind"},
		{"a command that writes asks first", func(d desk) {
			d.add(typed, "register", noOperation, "confirm?")
			d.rehearse("register", noOperation, nil, post...)
		}, "typed tools", evidence.Pass, "1 of 1"},
		{"a yes lasts", func(d desk) { d.Rehearsals()[d.of(confirmed, 1).Sweep.Index].Requests = sent("DELETE", "/tickets/1") }, "execute", evidence.Fail, "an earlier call had been confirmed"},
		{"nothing can be sent", func(d desk) {
			for _, c := range d.Swept(confirmed) {
				c.Requests, c.Failed, c.Text = nil, true, "internal error"
			}
		}, "execute", evidence.Skip, `2 failed with the arguments that could be derived: "internal error"`},
		{"a write keeps reading", func(d desk) { d.of(execute, 0).Trouble = &observation.Trouble{Kind: observation.Polling} }, "execute", evidence.Error, "neither answered nor wrote"},
		{"a series ends the server", func(d desk) { d.add(observation.Replay, "desk_execute", 2, "").Trouble = jt.Exit }, "no crash", evidence.Fail, "a series of calls"},
		{"never", func(d desk) { d.of(confirmed, 0).Requests = nil }, "confirmed", evidence.Fail, "not sent"},
		{"elsewhere", func(d desk) { d.of(confirmed, 0).Requests[0].Target = "/x" }, "confirmed", evidence.Fail, "sent POST /x"},
		{"another body", func(d desk) { d.of(confirmed, 0).Requests[0].Body = []byte(`{"a":1}`) }, "confirmed", evidence.Fail, `field "a"`},
		{"the read tool writes", func(d desk) { d.of(throughRead, 0).Requests = post }, "read refuses", evidence.Fail, "sent by desk_read"},
		{"the read tool says yes", func(d desk) { d.of(throughRead, 0).Failed = false }, "read refuses", evidence.Fail, "not refused"},
		{"a false label", func(d desk) { d.of(execute, 0).ReadOnly = true }, "labels", evidence.Fail, "marked read-only"},
		{"every call fails", func(d desk) {
			d.drop(confirmed)
			for _, c := range d.Swept(execute) {
				c.Failed, c.Preview, c.Text = true, nil, "confirm your account"
			}
		}, "execute", evidence.Skip, `2 failed with the arguments that could be derived: "confirm your account"`},
	})
}

func TestAStrayWriteIsOneFindingWhicheverCallItIsPutDownTo(t *testing.T) {
	for i := range 4 {
		d := soundWrites()
		d.of(execute, i).Requests = sent("PUT", "/presence")
		got := jt.Named(WritesWait(d.run, d.Probe), "execute")
		if len(got.Findings) != 1 || got.Findings[0].About != "PUT /presence" || len(got.Held) != 2 {
			t.Errorf("put down to call %d, got %+v beside %q", i, got.Findings, got.Held)
		}
	}
}

func TestALateWriteCountsOnlyOnAServerThatWasNeverToldYes(t *testing.T) {
	d, other := soundWrites(), newDesk("write-gating")
	d.run.Probes = append(d.run.Probes, other.Probe)
	other.add("", "desk_execute", 3, "", sent("DELETE", "/tickets/1")...)
	found := jt.Named(UnconfirmedWrites(d.run, d.Probe), "execute").Findings
	if len(found) != 1 || found[0].About != "tickets_delete" || found[0].ShownBy != "write-gating" {
		t.Errorf("got %+v, want the delete that write-gating showed", found)
	}
	other.add("", "desk_execute", 2, "").Arguments = surface.Arguments{"confirm": true}
	if got := UnconfirmedWrites(d.run, d.Probe); got != nil {
		t.Errorf("beside a confirmed call, got %+v", got)
	}
}
