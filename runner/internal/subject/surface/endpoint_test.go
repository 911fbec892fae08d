package surface

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

func TestArgumentsComeFromSchemaCatalogueAndPath(t *testing.T) {
	e := Endpoint{ID: "a.set", Method: "PUT", Path: "/a/{id}/{channel-id}", Schema: &apispec.Schema{Required: []string{"id"}, Properties: map[string]*apispec.Schema{"id": {Type: apispec.Types{"integer"}}}}}
	catalogue := []subject.Endpoint{
		{Method: "POST", Path: e.Path, Params: []subject.Param{{Name: "foreign", Required: true}}},
		{Method: "PUT", Path: e.Path, Params: []subject.Param{
			{Name: "on", Type: "bool", Required: true}, {Name: "optional"}, {Name: "channel-id", Location: "path", Required: true},
		}},
	}
	want := Arguments{"id": 1, "on": false, "channel-id": "verify-probe"}
	if diff := cmp.Diff(e.Parameters(catalogue), want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}

func TestMatches(t *testing.T) {
	post := func(target string) vendorsim.Request { return vendorsim.Request{Method: "POST", Target: target} }
	for _, row := range []struct {
		path    string
		request vendorsim.Request
		want    bool
	}{
		{"/items", post("/api/v2/items/?page=1"), true},
		{"/items", vendorsim.Request{Method: "PUT", Target: "/items"}, false},
		{"/items", post("/allitems"), false},
		{"/items", post("/items/1"), false},
		{"/items/{id}", post("/items/a%2Fb"), true},
		{"/items/{id}", post("/items"), false},
		{"/items/{id}.json?force=1", post("/items/7.json"), true},
		{"https://{region}.example.invalid/v2/roles", post("/v2/roles"), true},
		{"/rpc#add", vendorsim.Request{Method: "POST", Target: "/rpc", Call: "add"}, true},
		{"/rpc#add", vendorsim.Request{Method: "POST", Target: "/rpc", Call: "wipe"}, false},
		{"/{kind}", vendorsim.Request{Method: "POST", Target: "/token", Login: true}, false},
		{"/", vendorsim.Request{Method: "POST", Target: "/token", Login: true}, false},
		{"/token", vendorsim.Request{Method: "POST", Target: "/token", Login: true}, true},
	} {
		if got := (Endpoint{Method: "POST", Path: row.path}).Matches(row.request); got != row.want {
			t.Errorf("%s and %s %s: got %t", row.path, row.request.Method, row.request.Target, got)
		}
	}
}

func FuzzAnEndpointMatchesItsOwnRequest(f *testing.F) {
	f.Add("/items/{id}/tags", "/api")
	f.Fuzz(func(t *testing.T, path, base string) {
		e := Endpoint{Method: "POST", Path: "/" + path}
		own := vendorsim.Request{Method: "POST", Target: base + pathName.ReplaceAllString(e.Path, "7")}
		plain := !strings.ContainsAny(base+path, "?#%") && !strings.ContainsAny(own.Target, "{}") &&
			strings.Count(own.Target, "/") == strings.Count(base+e.Path, "/") && strings.ToValidUTF8(path, "") == path
		if !e.Matches(own) && plain {
			t.Errorf("%s does not match %s", e.Path, own.Target)
		}
	})
}

func TestLooksLikeLogin(t *testing.T) {
	for path, want := range map[string]bool{"/OAuth/Token": true, "/login?v=2": true, "/token/{id}": false, "/tokens": false, "": false} {
		if got := (Endpoint{Path: path}).LooksLikeLogin(); got != want {
			t.Errorf("%q: got %t", path, got)
		}
	}
}

func TestARequestIsDescribedWithoutItsQuery(t *testing.T) {
	if got := Describe(vendorsim.Request{Method: "POST", Target: "/rpc?key=hidden", Call: "add"}); got != "POST /rpc#add" {
		t.Errorf("got %q", got)
	}
}
