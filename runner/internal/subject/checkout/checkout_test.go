package checkout

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/runner/internal/subject"
)

func TestFindLooksUpward(t *testing.T) {
	r := newCheckout(t, "acme")
	checkout, err := Find(r.Path("skills/acme/cli/cmd"))
	must(t, err)
	if checkout.Root != r.Dir {
		t.Errorf("got %s, want %s", checkout.Root, r.Dir)
	}
	for _, start := range []string{t.TempDir(), r.Path("missing")} {
		_, err := Find(start)
		if wantError(t, err, start, "--repo"); !errors.Is(err, ErrNoCheckout) {
			t.Errorf("got %v, want ErrNoCheckout", err)
		}
	}
}

func TestOnlyConnectorsAreListed(t *testing.T) {
	r := newCheckout(t, "zammad", "eset-protect", "cipp", "notes")
	r.Write(registryFile, `{"skills": {"zammad": {"stars": 3, "video": null}, "eset-protect": {}, "cipp": {}, "notes": {"markdown_only": true}, "empty": {}}}`)
	checkout, err := Find(r.Dir)
	must(t, err)
	if got, want := checkout.Slugs(), []string{"cipp", "eset-protect", "zammad"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for slug, want := range map[string]string{
		"zamad": `did you mean "zammad"`, "CIPP": `did you mean "cipp"`, "eset": `did you mean "eset-protect"`,
		"notes": "markdown-only", "empty": "no cli folder", "../cipp": "does not list it",
	} {
		_, err := checkout.Connector(slug)
		if wantError(t, err, want); !errors.As(err, new(*UnknownSlugError)) {
			t.Errorf("%s: got %T, want *UnknownSlugError", slug, err)
		}
	}
}

func TestConnectorFacts(t *testing.T) {
	r := newCheckout(t, "_meta")
	r.Remove("skills/_meta/cli/cmd")
	r.Write(registryFile, `{"owner": "me", "repo": "fork", "skills": {"acme": {"source_dir": "_meta", "cli_binary": "ac", "version": "0.2.0"}}}`,
		"skills/_meta/manifest.json", `{"press_provenance": {"printing_press_version": "v4.34"}}`,
		"skills/_meta/cli/cmd/b-cli/main.go", "", "skills/_meta/cli/cmd/a-cli/main.go", "", "skills/_meta/cli/cmd/a-mcp/main.go", "",
		"skills/_meta/press/tools-manifest.json", `{"tools": [{"name": "create", "method": "post", "path": "/x"}]}`)
	c := r.connector("acme")
	got := []string{c.Owner, c.Repo, c.CLI, c.MCP, c.Version, c.PressVersion, c.Module, c.CLIPackage, c.MCPPackage, c.Installer}
	want := []string{"me", "fork", "ac", "acme-mcp", "0.2.0", "4.34.0", "_meta-pp-cli", "./cmd/a-cli", "./cmd/a-mcp", r.Path("skills/_meta/install.sh")}
	if diff := cmp.Diff(got, want) + cmp.Diff(c.Catalogue, []subject.Endpoint{{Name: "create", Method: "POST", Path: "/x"}}) +
		cmp.Diff(c.Inputs, []string{r.Path("skills/_meta/manifest.json"), r.Path("skills/_meta/press/tools-manifest.json")}); diff != "" {
		t.Error(diff)
	}
	r.Write("skills/_meta/manifest.json", `{"version": "1.0.0"}`)
	if c := r.connector("acme"); c.Version != "1.0.0" || c.PressVersion != "unknown" {
		t.Errorf("got version %q and press %q, want the manifest's and unknown", c.Version, c.PressVersion)
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	r := newCheckout(t, "acme")
	r.Write("skills/acme/verify.yaml", fullProfile, "skills/acme/press/tools-manifest.json", "{\n\"tools\": [{\"name\": \"x\"}]\n}\n")
	want := r.connector("acme")
	for _, name := range []string{registryFile, "skills/acme/manifest.json", "skills/acme/verify.yaml", "skills/acme/press/tools-manifest.json", "skills/acme/cli/go.mod"} {
		r.Write(name, "\ufeff"+strings.ReplaceAll(r.Read(name), "\n", "\r\n")+"\r\n")
	}
	if diff := cmp.Diff(r.connector("acme"), want, cmp.AllowUnexported(*want)); diff != "" {
		t.Error(diff)
	}
}

func TestBrokenFilesNameTheCause(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{registryFile, "{\r\n\"skills\": {\r\n\"acme\": {},\r\n}}", "skills.json:4: not valid JSON"},
		{registryFile, `{}`, `no "skills" object`},
		{registryFile, `{"skills": {"acme": {"source_dir": "../.."}}}`, "source_dir"},
		{registryFile, `{"skills": {"acme": {"cli_binary": "../x"}}}`, "cli_binary"},
		{registryFile, `{"skills": {"acme": {"cli_binary": "acme-mcp"}}}`, "its own name"},
		{"skills/acme/manifest.json", "{\"version\": \"1\",\n\"version\": \"2\"}", `manifest.json:2: the key "version" is given twice`},
		{"tools/maintainer/skills.json", "{\"skills\": {\"acme\": {},\n\"acme\": {}}}", `skills.json:2: the key "acme" is given twice`},
		{"skills/acme/manifest.json", "\ufeff{\n\"version\": 1}", `manifest.json:2: "version" cannot be a JSON number`},
		{"skills/acme/manifest.json", "", "manifest.json:1: not valid JSON"},
		{"skills/acme/manifest.json", `{"server": {"mcp_config": {"env": {"A": 1}}}}`, "values are strings"},
		{"skills/acme/manifest.json", `{"version": "1 -X main.x=y"}`, "version"},
		{"skills/acme/press/tools-manifest.json", "{\n\n'tools'", "tools-manifest.json:3"},
		{"skills/acme/verify.yaml/x", "", "not a regular file"},
		{"skills/acme/verify.yml", "", "would be ignored"},
		{"skills/acme/cli/verify.yaml", "", "would be ignored"},
		{"skills/acme/cli/go.mod", "go 1.26\n", "module line"},
	} {
		r := newCheckout(t, "acme")
		r.Write(test.file, test.content)
		_, err := r.read("acme")
		wantError(t, err, test.want)
	}
	for missing, want := range map[string]string{"manifest.json": "is missing", "cli/go.mod": "Go module", "cli/cmd/acme-pp-mcp": `ends in "mcp"`} {
		r := newCheckout(t, "acme")
		r.Remove("skills/acme/" + missing)
		_, err := r.read("acme")
		wantError(t, err, want)
	}
}

// BenchmarkConnector reads a connector of the size that an API with 230 endpoints gives.
func BenchmarkConnector(b *testing.B) {
	r := newCheckout(b, "acme")
	for i := range 300 {
		r.Write(fmt.Sprintf("skills/acme/cli/internal/cli/command%d.go", i), strings.Repeat("var _ = fmt.Sprint(\"text\")\n", 250))
	}
	for b.Loop() {
		r.connector("acme")
	}
}
