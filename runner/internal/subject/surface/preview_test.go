package surface

import (
	"net/http"
	"strings"
	"testing"

	"msp-verify/vendorsim"
)

func TestARequestIsComparedWithItsPreview(t *testing.T) {
	const shown = `"method":"POST","path":"/a","query":{"n":1},"body":{"x":1,"y":["z"]}`
	for _, tt := range []struct{ name, preview, target, kind, body, call, want string }{
		{name: "the same below a base path", preview: shown, target: "/v2/a?n=1", body: `{"y":["z"], "x":1.0}`},
		{name: "a credential and a version", preview: shown, target: "/a?n=1&key=SECRET&api-version=3", body: `{"x":1,"y":["z"],"key":"SECRET"}`},
		{name: "a form", preview: shown, target: "/a?n=1", kind: "application/x-www-form-urlencoded", body: "x=1&y=z"},
		{name: "multipart", preview: shown, target: "/a?n=1", kind: "multipart/form-data", body: "--"},
		{name: "null for an empty object", preview: `"path":"/a","body":null`, target: "/a", body: `{}`},
		{name: "a masked field", preview: `"path":"/a","body":{"password":"****"}`, target: "/a", body: `{"password":"p"}`},
		{name: "JSON-RPC parameters", preview: `"path":"/a#add","body":{"x":1}`, target: "/a", call: "add", body: `{"jsonrpc":"2.0","id":4,"params":{"x":1}}`},
		{name: "a JSON-RPC envelope", preview: `"path":"/a","body":{"jsonrpc":"2.0","id":1}`, target: "/a", body: `{"jsonrpc":"2.0","id":4}`},
		{name: "another path", preview: shown, target: "/b?n=1", want: "sent POST /b"},
		{name: "another method", preview: `"method":"PUT","path":"/a"`, target: "/a", want: "showed PUT"},
		{name: "another call", preview: `"path":"/a#add"`, target: "/a", call: "drop", want: "/a#drop"},
		{name: "a lost parameter", preview: shown, target: "/a", want: `parameter "n"`},
		{name: "an added parameter", preview: shown, target: "/a?n=1&force=1", want: `parameter "force"`},
		{name: "a changed field", preview: shown, target: "/a?n=1", body: `{"x":2,"y":["z"]}`, want: `field "x"`},
		{name: "a changed form", preview: shown, target: "/a?n=1", kind: "application/x-www-form-urlencoded", body: "x=1&y=w", want: `field "y"`},
		{name: "no body", preview: shown, target: "/a?n=1", want: `field "x"`},
		{name: "an array", preview: `"path":"/a","body":[1]`, target: "/a", body: `[1,2]`, want: "the body is not"},
	} {
		var preview Preview
		decoded := DecodeJSON(`{`+tt.preview+`}`, &preview)
		request := vendorsim.Request{Method: "POST", Target: tt.target, Call: tt.call, Body: []byte(tt.body), Header: http.Header{"Content-Type": {tt.kind}}}
		got := preview.Differs(request, func(text string) bool { return text == "SECRET" })
		if !decoded || !strings.Contains(got, tt.want) || (got == "") != (tt.want == "") {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func FuzzPreview(f *testing.F) {
	f.Add(`{"preview":true,"method":"POST","path":"/a?b=c#d","query":{"n":[1]},"body":{"jsonrpc":"2.0"}}`, "/a?b=c&n=1", `{"jsonrpc":"2.0"}`)
	f.Fuzz(func(t *testing.T, answer, target, body string) {
		var preview Preview
		DecodeJSON(answer, &preview)
		never := func(string) bool { return false }
		preview.Differs(vendorsim.Request{Method: "POST", Target: target, Body: []byte(body)}, never)
		if preview.Method = "POST"; preview.Differs(vendorsim.Request{Method: "DELETE", Target: target}, never) == "" {
			t.Error("a DELETE matched the preview of a POST")
		}
	})
}
