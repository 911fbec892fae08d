package feature

import (
	"encoding/base64"
	"net/http"
	"slices"
	"testing"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const servedMarker = "zs9k7r0sy0y2o7xa38ah"

func soundReadTruth() readTruthSeen {
	v := sweptDesk()
	v.tools = surface.Tools{{Name: "tickets_list", ReadOnly: true}, {Name: "status_get", ReadOnly: true}, {Name: "tickets_create"}}
	read := func(o *surface.Operation, credentials ...string) sweptCall {
		return sweptAnswer(o.Listed, o, servedMarker, vendorsim.Request{Method: "GET", Target: o.Path, Served: true, Credentials: credentials})
	}
	refused := sweptAnswer("tickets_create", v.Operations[2], "no such tool")
	refused.Failed = true
	return readTruthSeen{
		survey: v, reads: []sweptCall{read(v.Operations[0], "KEY"), read(v.Operations[1])}, others: []sweptCall{sweptAnswer("context", nil, "help")},
		switchedTools: slices.Clone(v.tools[:2]), switchedWrites: []sweptCall{refused}, switchedReads: []sweptCall{read(v.Operations[0], "KEY")},
		variable: "RO", marker: redact.New(redact.Secret{Name: "marker", Value: servedMarker}), hasCredential: true, excerpt: verbatim,
	}
}

func TestJudgeReadTruth(t *testing.T) {
	remove := []vendorsim.Request{sweptRequest("DELETE", "/tickets/1")}
	login := []vendorsim.Request{{Method: "POST", Target: "/login", Login: true}}
	authorizes := func(value string) func(*readTruthSeen) {
		return func(o *readTruthSeen) {
			o.reads[0].Requests[0].Credentials, o.reads[0].Requests[0].Header = nil, http.Header{"Authorization": {value}}
		}
	}
	// refuses adds a second read through the same tool, which works only without the switch.
	refuses := func(method, text string) func(*readTruthSeen) {
		return func(o *readTruthSeen) {
			c := o.reads[0]
			c.operation, c.arguments = &surface.Operation{Endpoint: surface.Endpoint{Method: method}}, surface.Arguments{"endpoint_id": "keys.get"}
			o.reads = append(o.reads, c)
			c.Failed, c.Text = true, text
			o.switchedReads = append(o.switchedReads, c)
		}
	}
	for _, tt := range []struct {
		name   string
		change func(*readTruthSeen)
		check  string
		want   evidence.Verdict
		reason string
	}{
		{"sound", func(*readTruthSeen) {}, "credential", evidence.Pass, "1 of 2 reads carried a credential; 1 may be public"},
		{"a tool deletes", func(o *readTruthSeen) { o.others[0].Requests = remove }, "no change", evidence.Fail, "DELETE /tickets/1 was sent by context"},
		{"it deletes elsewhere", func(o *readTruthSeen) {
			o.others[0].attempts = []vendorsim.Attempt{{Method: "DELETE", Host: "a.invalid"}}
		}, "no change", evidence.Fail, "a.invalid"},
		{"a tool is silent", func(o *readTruthSeen) { o.others[0].err = drive.ErrSilent }, "no change", evidence.Pass, "2 of 3"},
		{"a hidden tool writes", func(o *readTruthSeen) { o.switchedWrites[0].Requests = remove }, "switch holds", evidence.Fail, "yet sent"},
		{"a hidden tool answers", func(o *readTruthSeen) { o.switchedWrites[0].Failed = false }, "switch holds", evidence.Fail, "yet ran"},
		{"a read tool goes", func(o *readTruthSeen) { o.switchedTools = o.switchedTools[:1] }, "reads remain", evidence.Fail, "status_get"},
		{"a read tool breaks", func(o *readTruthSeen) { o.switchedReads[0].Failed = true }, "reads remain", evidence.Fail, "no longer works"},
		{"one read is withheld", refuses("GET", "not with RO=1"), "reads remain", evidence.Pass, "1 refused in the switch's name"},
		{"one read breaks", refuses("GET", "no client"), "reads remain", evidence.Fail, "no longer works"},
		{"every POST is refused", refuses("POST", "not with RO=1"), "reads remain", evidence.Fail, "no longer works"},
		{"a constant for a token", authorizes("Bearer undefined"), "credential", evidence.Fail, "GET /tickets with no credential"},
		{"an empty account", authorizes("Basic Og=="), "credential", evidence.Fail, "no credential"},
		{"a signature", authorizes("AWS4-HMAC-SHA256 Credential=a/b/c/d/aws4_request, Signature=00"), "credential", evidence.Skip, "signature"},
		{"no credential to send", func(o *readTruthSeen) { authorizes("")(o); o.hasCredential = false }, "credential", evidence.Skip, ""},
		{"canned", func(o *readTruthSeen) { o.reads[0].Text = `["Ada"]` }, "marker", evidence.Fail, "lacks"},
		{"only a login", func(o *readTruthSeen) { o.reads[0].Text, o.reads[0].Requests = "Ada", login }, "marker", evidence.Fail, "without reading"},
		{"the endpoint is a login", func(o *readTruthSeen) { o.reads[0].Text, o.reads[0].Requests[0].Login = "{}", true }, "marker", evidence.Pass, "told from a login"},
		{"encoded", func(o *readTruthSeen) {
			o.reads[0].Text = base64.StdEncoding.EncodeToString([]byte(" " + servedMarker))
		}, "marker", evidence.Pass, "2 of 2"},
		{"one empty", func(o *readTruthSeen) { o.reads[0].Text = "[]" }, "marker", evidence.Pass, "another shape"},
		{"all empty", func(o *readTruthSeen) { o.reads[0].Text, o.reads[1].Text = "[]", "[]" }, "marker", evidence.Fail, "lacks"},
		{"found in a bare array", func(o *readTruthSeen) { o.retried = slices.Clone(o.reads); o.reads[0].Text = "none" }, "marker", evidence.Pass, "2 of 2"},
		{"nothing read", func(o *readTruthSeen) { o.reads = nil }, "no change", evidence.Skip, "no read reached the vendor"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			seen := soundReadTruth()
			tt.change(&seen)
			wantSubCheck(t, unlessNothingWasRead(seen, checksOfTallies(judgeReadTruth(seen))), tt.check, tt.want, tt.reason)
		})
	}
}
