package feature

import (
	"errors"
	"net/http"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/vendorsim"
)

func soundVendorFaults() vendorFaultsSeen {
	v := sweptDesk()
	faulted := func(operation int, fault vendorsim.Fault) faultedCall {
		o := v.Operations[operation]
		c := faultedCall{sweptCall: sweptAnswer(o.Listed, o, "it failed", sweptRequest(o.Method, o.Path)), fault: fault}
		c.Failed, c.transcript = true, "call.jsonl"
		return c
	}
	asked := []vendorsim.Request{sweptRequest("GET", "/tickets")}
	return vendorFaultsSeen{
		reads:  []faultedCall{faulted(0, "stall"), faulted(0, "500"), faulted(0, "429"), faulted(0, "401"), faulted(0, "404"), faulted(0, "cut-off")},
		posts:  []faultedCall{faulted(2, "500"), faulted(2, "cut-off")},
		doctor: faultedCommand{Command: evidence.Command{Stdout: `{"auth":"ok","credentials":"invalid (HTTP 401)"}`}, requests: asked},
		syncs:  []faultedCommand{{Command: evidence.Command{RC: 1}, fault: "401", requests: asked}}, excerpt: verbatim,
	}
}

func TestJudgeVendorFaults(t *testing.T) {
	repeats := func(header string, values ...string) func(*vendorFaultsSeen) {
		return func(o *vendorFaultsSeen) {
			o.posts[0].Requests = nil
			for _, value := range values {
				o.posts[0].Requests = append(o.posts[0].Requests, vendorsim.Request{Method: "POST", Target: "/tickets", Header: http.Header{header: {value}}})
			}
		}
	}
	reports := func(text string) func(*vendorFaultsSeen) { return func(o *vendorFaultsSeen) { o.doctor.Stdout = text } }
	for _, tt := range []struct {
		name   string
		change func(*vendorFaultsSeen)
		check  string
		want   evidence.Verdict
		reason string
	}{
		{"sound", func(*vendorFaultsSeen) {}, "500", evidence.Pass, "tickets_create reported an error"},
		{"a read succeeds", func(o *vendorFaultsSeen) { o.reads[4].Failed = false }, "404", evidence.Fail, "reported success"},
		{"a write succeeds", func(o *vendorFaultsSeen) { o.posts[0].Failed = false }, "500", evidence.Fail, "tickets_create reported success"},
		{"a write goes by its status", func(o *vendorFaultsSeen) { o.posts[1].Failed = false }, "cut-off", evidence.Pass, "status of 200"},
		{"the server exits", func(o *vendorFaultsSeen) { o.reads[2].err = errors.New("exited 2") }, "429", evidence.Fail, "exited 2"},
		{"it exits afterwards", func(o *vendorFaultsSeen) { o.reads[3].afterwards = errors.New("exited 2") }, "401", evidence.Fail, "exited 2"},
		{"it hangs afterwards", func(o *vendorFaultsSeen) { o.reads[3].afterwards = drive.ErrSilent }, "401", evidence.Error, "silent"},
		{"it still waits", func(o *vendorFaultsSeen) { o.reads[0].err = drive.ErrSilent }, "stall", evidence.Skip, "still waiting"},
		{"no read works", func(o *vendorFaultsSeen) { o.reads = nil }, "401", evidence.Skip, "verify.yaml"},
		{"a repeat", repeats("X-Request-Id", "a", "a"), "no repeat", evidence.Fail, "no idempotency key"},
		{"a repeat with a key", repeats("Idempotency-Key", "a", "a"), "no repeat", evidence.Pass, "one idempotency key"},
		{"a repeat with two keys", repeats("Idempotency-Key", "a", "b"), "no repeat", evidence.Fail, "differing"},
		{"no POST works", func(o *vendorFaultsSeen) { o.posts = nil }, "no repeat", evidence.Skip, ""},
		{"doctor says ok", reports(`{"credentials":"ok (HTTP 401)"}`), "doctor", evidence.Fail, "ok (HTTP 401)"},
		{"doctor says true", reports(`{"authenticated":true}`), "doctor", evidence.Fail, "authenticated"},
		{"doctor nests it", reports(`{"auth":{"status":"valid"}}`), "doctor", evidence.Fail, "valid"},
		{"doctor does not verify", reports(`{"credentials":"present, not verified"}`), "doctor", evidence.Pass, ""},
		{"doctor prints prose", reports("fine"), "doctor", evidence.Skip, "no JSON"},
		{"sync exits 0", func(o *vendorFaultsSeen) { o.syncs[0].RC = 0 }, "sync", evidence.Fail, "exited 0"},
		{"sync runs on", func(o *vendorFaultsSeen) { o.syncs[0].RC, o.syncs[0].TimedOut = 0, true }, "sync", evidence.Skip, "still running"},
		{"there is no sync", func(o *vendorFaultsSeen) { o.syncs[0].requests = nil }, "sync", evidence.Skip, "without reading"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			seen := soundVendorFaults()
			tt.change(&seen)
			wantSubCheck(t, judgeVendorFaults(seen), tt.check, tt.want, tt.reason)
		})
	}
}
