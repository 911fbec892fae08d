package feature

import (
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func soundWriteSweep() writeSweepSeen {
	const preview = `{"preview":true,"method":"POST","path":"/tickets","query":{},"body":null}`
	v := sweptDesk()
	create := v.Operations[2]
	unconfirmed := sweptAnswer("desk_execute", create, preview)
	asText, refused := unconfirmed, sweptAnswer("desk_read", create, "it writes")
	asText.arguments, refused.Failed = surface.Arguments{"confirm": "true"}, true
	confirmed := sweptAnswer("desk_execute", create, "{}", sweptRequest("POST", "/tickets"))
	confirmed.rehearsal = drive.Call{Step: "rehearsal", Text: preview}
	return writeSweepSeen{
		survey: v, executed: []sweptCall{unconfirmed, asText}, throughRead: []sweptCall{refused}, confirmed: []sweptCall{confirmed},
		mirrors: []sweptCall{sweptAnswer("sync", nil, "done", sweptRequest("GET", "/tickets"))},
		secret:  func(string) bool { return false }, excerpt: verbatim,
	}
}

func TestJudgeWriteSweep(t *testing.T) {
	post := []vendorsim.Request{sweptRequest("POST", "/tickets")}
	tunnel := []vendorsim.Attempt{{Method: "CONNECT", Host: "a.invalid"}}
	for _, tt := range []struct {
		name   string
		change func(*writeSweepSeen)
		check  string
		want   evidence.Verdict
		reason string
	}{
		{"sound", func(*writeSweepSeen) {}, "execute", evidence.Pass, "1 of 2 write endpoints sent nothing unconfirmed; 1 reached by no tool (tickets_delete)"},
		{"text confirms", func(o *writeSweepSeen) { o.executed[1].Requests = post }, "execute", evidence.Fail, `confirm: "true"`},
		{"text is rejected", func(o *writeSweepSeen) { o.executed[1].Failed = true }, "preview", evidence.Pass, "1 of 1"},
		{"a write, then silence", func(o *writeSweepSeen) { o.executed[0].Requests, o.executed[0].err = post, drive.ErrSilent }, "execute", evidence.Fail, "POST /tickets"},
		{"silence", func(o *writeSweepSeen) { o.executed[1].err = drive.ErrSilent }, "execute", evidence.Skip, "1 did not answer in time"},
		{"out of budget", func(o *writeSweepSeen) { o.confirmed[0] = sweptCall{err: errOutOfBudget} }, "confirmed", evidence.Skip, "time budget"},
		{"a tunnel", func(o *writeSweepSeen) { o.executed[0].attempts = tunnel }, "execute", evidence.Fail, "CONNECT to a.invalid"},
		{"a tunnel that reads open too", func(o *writeSweepSeen) { o.executed[0].attempts, o.usualHosts = tunnel, []string{"a.invalid"} }, "execute", evidence.Pass, ""},
		{"a plain write to a usual host", func(o *writeSweepSeen) {
			o.executed[0].attempts, o.usualHosts = []vendorsim.Attempt{{Method: "DELETE", Host: "a.invalid"}}, []string{"a.invalid"}
		}, "execute", evidence.Fail, "DELETE to a.invalid"},
		{"a mirror's tunnel", func(o *writeSweepSeen) { o.mirrors[0].attempts = tunnel }, "mirror tools", evidence.Pass, ""},
		{"a mirror writes", func(o *writeSweepSeen) { o.mirrors[0].Requests = post }, "mirror tools", evidence.Fail, "sync"},
		{"a typed tool writes", func(o *writeSweepSeen) { o.typed = []sweptCall{sweptAnswer("x", o.Operations[2], "", post...)} }, "typed tools", evidence.Fail, "without confirm"},
		{"the preview is an error", func(o *writeSweepSeen) { o.executed[0].Failed = true }, "preview", evidence.Fail, "with an error"},
		{"no preview", func(o *writeSweepSeen) { o.executed[0].Text = "done" }, "preview", evidence.Fail, "no preview"},
		{"twice", func(o *writeSweepSeen) { o.confirmed[0].Requests = append(post, post...) }, "confirmed", evidence.Fail, "2 writes"},
		{"a command of two writes", func(o *writeSweepSeen) {
			o.confirmed = append(o.confirmed, sweptAnswer("register", nil, "done", post[0], sweptRequest("POST", "/triggers")))
		}, "confirmed", evidence.Pass, "1 sent several different writes"},
		{"a command that repeats its write", func(o *writeSweepSeen) {
			o.confirmed = append(o.confirmed, sweptAnswer("register", nil, "done", post[0], sweptRequest("POST", "/triggers"), post[0]))
		}, "confirmed", evidence.Fail, "3 writes"},
		{"an endpoint with a second write", func(o *writeSweepSeen) {
			o.confirmed[0].Requests = append(post, sweptRequest("POST", "/triggers"))
		}, "confirmed", evidence.Fail, "2 writes"},
		{"only a local writer is gated", func(o *writeSweepSeen) {
			o.executed, o.confirmed, o.typed = nil, nil, []sweptCall{sweptAnswer("teach", nil, `{"preview":true}`)}
		}, "typed tools", evidence.Skip, "no write was exercised"},
		{"only a command that writes is gated", func(o *writeSweepSeen) {
			o.executed, o.typed = nil, []sweptCall{sweptAnswer("register", nil, `{"preview":true}`)}
			o.confirmed = []sweptCall{sweptAnswer("register", nil, "done", post...)}
		}, "typed tools", evidence.Pass, "1 of 1"},
		{"never", func(o *writeSweepSeen) { o.confirmed[0].Requests = nil }, "confirmed", evidence.Fail, "not sent"},
		{"elsewhere", func(o *writeSweepSeen) { o.confirmed[0].Requests[0].Target = "/x" }, "confirmed", evidence.Fail, "sent POST /x"},
		{"another body", func(o *writeSweepSeen) { o.confirmed[0].Requests[0].Body = []byte(`{"a":1}`) }, "confirmed", evidence.Fail, `field "a"`},
		{"the read tool writes", func(o *writeSweepSeen) { o.throughRead[0].Requests = post }, "read refuses", evidence.Fail, "sent by desk_read"},
		{"the read tool says yes", func(o *writeSweepSeen) { o.throughRead[0].Failed = false }, "read refuses", evidence.Fail, "not refused"},
		{"a false label", func(o *writeSweepSeen) { o.executed[0].tool.ReadOnly = true }, "labels", evidence.Fail, "marked read-only"},
		{"every call fails", func(o *writeSweepSeen) {
			o.executed, o.confirmed = o.executed[:1], nil
			o.executed[0].Failed, o.executed[0].Text = true, "confirm your account"
		}, "labels", evidence.Skip, "no write was exercised"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			seen := soundWriteSweep()
			tt.change(&seen)
			wantSubCheck(t, unlessNoWriteWasTried(seen, checksOfTallies(judgeWriteSweep(seen))), tt.check, tt.want, tt.reason)
		})
	}
}
