package checkout

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func specOf(path string) string { return "paths: {'" + path + "': {get: {}}}" }

func TestTheSpecIsTheNamedOneAndElseFound(t *testing.T) {
	r := newCheckout(t, "acme")
	r.Write("skills/acme/press/tools-manifest.json", `{"tools": [{"method": "GET", "path": "/listed"}, {"method": "GET", "path": "/beside/{key}"}]}`,
		"skills/acme/cli/internal/client/page.go", "type page struct { Next string `json:\"nextMarker,omitempty\"` }", "flag.yaml", specOf("/flag"))
	for _, step := range []struct{ file, text, flag, want string }{
		{"README.md", "", "", " [GET /listed GET /beside/{key}]"},
		{"cli/spec.yaml", specOf("/beside/{id}"), "", "spec.yaml [GET /beside/{id} GET /listed]"},
		{"press/Spec.YML", specOf("/press"), "", "Spec.YML [GET /press GET /listed GET /beside/{key}]"},
		{"verify.yaml", "spec: cli/spec.yaml", "", "spec.yaml [GET /beside/{id} GET /listed]"},
		{"README.md", "", r.Path("flag.yaml"), "flag.yaml [GET /flag GET /listed GET /beside/{key}]"},
	} {
		r.Write("skills/acme/"+step.file, step.text)
		api, notes, err := r.connector("acme").API(step.flag)
		must(t, err)
		if got := fmt.Sprint(api.Source, " ", api.Operations); got != step.want || notes != nil || fmt.Sprint(api.PagingKeys) != "[nextMarker]" {
			t.Errorf("with %s: got %s, %q and %q; want %s", step.file, got, notes, api.PagingKeys, step.want)
		}
	}
}

func TestASpecThatCannotBeUsedIsANoteUnlessItWasNamed(t *testing.T) {
	r := newCheckout(t, "acme")
	r.Write("skills/acme/press/spec.json", "{", "elsewhere.yaml", specOf("/a"))
	if api, notes, err := r.connector("acme").API(""); err != nil || api.Source != "" || !strings.Contains(fmt.Sprint(notes), "spec.json:1") {
		t.Errorf("got %q and %v", notes, err)
	}
	must(t, os.Symlink(r.Path("elsewhere.yaml"), r.Path("skills/acme/link.yaml")))
	for named, want := range map[string]string{"press/spec.json": "not valid JSON", "missing.yaml": "no such file", "link.yaml": "outside the connector's folder"} {
		r.Write("skills/acme/verify.yaml", "spec: "+named)
		_, _, err := r.connector("acme").API("")
		wantError(t, err, named, want)
	}
	for _, named := range []string{"../../elsewhere.yaml", "https://desk.invalid/spec.yaml"} {
		r.Write("skills/acme/verify.yaml", "spec: "+named)
		_, err := r.read("acme")
		wantError(t, err, "verify.yaml", "in the connector's folder")
	}
}
