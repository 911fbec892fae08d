package checkout

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const freshDir = "skills/acme/cli/"

// generated is a folder as the generator leaves it: its manifest lists credentials only.
func generated(t *testing.T, config string) tree {
	r := newCheckout(t, "acme")
	r.Write(freshDir+"manifest.json", manifestOf("ACME_API_KEY!*"),
		freshDir+".printing-press.json", `{"printing_press_version": "4.24.0", "api_name": "acme"}`,
		freshDir+"tools-manifest.json", `{"tools": [{"name": "list"}]}`,
		freshDir+"internal/mcp/sibling.go", `var _ = os.Getenv("ACME_CLI_PATH")`,
		freshDir+"internal/config/config.go", config)
	return r
}

func TestAFreshFolderGetsItsWiringFromItsSource(t *testing.T) {
	r := generated(t, `var _ = []string{os.Getenv("ACME_BASE_URL"), os.Getenv("ACME_TOKEN_URL")}`)
	r.Write(freshDir+"internal/client/client.go", `var _, _ = os.Getenv("ACME_UPLOAD_URL"), fmt.Sprint("NO_VARIABLE_URL")`)
	c, err := OpenDir(r.Path(freshDir))
	must(t, err)
	got := []string{c.Slug, c.CLI, c.MCP, c.PressVersion, c.CLIPathVar, c.Installer, c.Catalogue[0].Name, wiring(c.Variables)}
	want := []string{"acme", "acme-pp-cli", "acme-pp-mcp", "4.24.0", "ACME_CLI_PATH", "", "list",
		"ACME_API_KEY=credential ACME_BASE_URL=vendor-url ACME_TOKEN_URL=token-url ACME_UPLOAD_URL=vendor-url"}
	if !slices.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func TestACheckoutDerivesWhatAFreshFolderDoes(t *testing.T) {
	r := generated(t, `var _ = []string{os.Getenv("ACME_CO_BASE_URL"), os.Getenv("ACME_TOKEN_URL")}`)
	r.Write("skills/acme/manifest.json", r.Read(freshDir+manifestFile))
	fresh, err := OpenDir(r.Path(freshDir))
	must(t, err)
	want := *fresh
	want.CLI, want.MCP = "acme-cli", "acme-mcp"
	if diff := cmp.Diff(*r.connector("acme"), want, cmpopts.IgnoreFields(want, "Dir", "ModuleDir", "Installer", "Inputs", "Module", "CLIPackage", "MCPPackage", "SoughtCLI", "fresh")); diff != "" {
		t.Error(diff)
	}

	r.Write("skills/acme/manifest.json", `{"printing_press_version": "4.35.0"}`, "skills/acme/press/"+catalogueFile, `{"tools": [{"name": "newer"}]}`)
	if c := r.connector("acme"); c.PressVersion != "4.35.0" || c.Catalogue[0].Name != "newer" {
		t.Errorf("got press %s and the catalogue %v, want the release's own", c.PressVersion, c.Catalogue)
	}
}

func TestAServerThatWouldMissItsRenamedCLIIsNoticed(t *testing.T) {
	for names, want := range map[string]string{`"acme-pp-cli"`: "acme-pp-cli", `"acme-cli"`: "", `"acme-pp-cli", "acme-cli"`: "", `slug + "-cli"`: ""} {
		r := generated(t, `var _ = os.Getenv("ACME_BASE_URL")`)
		r.Write(freshDir+"internal/mcp/sibling.go", `var _ = find(os.Getenv("ACME_CLI_PATH"), `+names+`)`)
		if c := r.connector("acme"); c.SoughtCLI != want || c.CLIPathVar != "ACME_CLI_PATH" {
			t.Errorf("%s: got %q and the variable %q, want %q and ACME_CLI_PATH", names, c.SoughtCLI, c.CLIPathVar, want)
		}
		c, err := OpenDir(r.Path(freshDir))
		if must(t, err); c.SoughtCLI != "" {
			t.Errorf("%s: a fresh folder keeps its names, yet got %q", names, c.SoughtCLI)
		}
	}
}

func TestAFolderThatWouldAimAtItsRealVendorIsRefused(t *testing.T) {
	for _, config := range []string{
		`const base = "https://api.real.invalid"`,
		`// os.Getenv("ACME_BASE_URL")`,
		`var _ = os.Getenv("ACME_TOKEN_URL")`,
		`var _ = os.Getenv("ACME_WEBHOOK_URL")`,
	} {
		r := generated(t, config)
		_, err := OpenDir(r.Path(freshDir))
		wantError(t, err, "real vendor", "ACME_BASE_URL", "verify.yaml")

		r.Write(freshDir+"verify.yaml", "variables: {ACME_ENDPOINT: '{{vendor}}', ACME_SITE: eu}")
		_, err = OpenDir(r.Path(freshDir))
		must(t, err)
	}
}

func TestAPackagedFolderKeepsItsNamesAndInstaller(t *testing.T) {
	r := newCheckout(t, "acme")
	r.Write(registryFile, `{"skills": {"acme": {"cli_binary": "ac"}}}`)
	for _, wantCLI := range []string{"ac", "acme-cli"} {
		c, err := OpenDir(r.Path("skills/acme"))
		must(t, err)
		if c.Slug != "acme" || c.CLI != wantCLI || c.Installer != r.Path("skills/acme/install.sh") {
			t.Errorf("got %+v, want the CLI %s", c, wantCLI)
		}
		r.Remove(registryFile)
	}
}

func TestOpenDirSaysWhatItTakes(t *testing.T) {
	r := newCheckout(t, "acme")
	for path, want := range map[string]string{".": "--repo a whole checkout", "missing": "not a folder", registryFile: "not a folder"} {
		_, err := OpenDir(r.Path(path))
		wantError(t, err, want)
	}
}
