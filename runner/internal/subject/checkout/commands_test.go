package checkout

import (
	"strings"
	"testing"
)

// withCommands is a checkout whose connector has just these folders in cmd/.
func withCommands(t *testing.T, folders string) tree {
	r := newCheckout(t, "acme")
	r.Remove(freshDir + "cmd")
	for folder := range strings.FieldsSeq(folders) {
		r.Write(freshDir+"cmd/"+folder+"/main.go", "package main\n")
	}
	return r
}

func TestTheNamedProgramsAreChosen(t *testing.T) {
	const manifest, press, twoServers = "skills/acme/manifest.json", freshDir + pressFile, "a-mcp z-pp-mcp z-cli"
	for _, test := range []struct{ name, folders, file, content, want string }{
		{"entry point", twoServers, manifest, `{"name": "a-mcp", "server": {"entry_point": "bin/z-pp-mcp"}}`, "z-cli z-pp-mcp"},
		{"command", twoServers, manifest, `{"server": {"mcp_config": {"command": "${__dirname}/bin/z-pp-mcp.exe"}}}`, "z-cli z-pp-mcp"},
		{"released name", twoServers, manifest, `{"name": "z-mcp"}`, "z-cli z-pp-mcp"},
		{"exact name", "z-mcp z-pp-mcp z-cli", manifest, `{"name": "z-mcp"}`, "z-cli z-mcp"},
		{"manifest before slug", "acme-mcp z-mcp acme-cli", manifest, `{"name": "z-mcp"}`, "acme-cli z-mcp"},
		{"registry", "a-cli a-mcp y-cli z-pp-mcp", registryFile, `{"skills": {"acme": {"cli_binary": "y-cli", "mcp_binary": "z-mcp"}}}`, "y-cli z-pp-mcp"},
		{"generator's record", "a-cli a-mcp y-cli z-mcp", press, `{"cli_name": "y-cli", "mcp_binary": "z-mcp"}`, "y-cli z-mcp"},
		{"slug", "a-cli a-mcp acme-pp-cli acme-pp-mcp", manifest, `{}`, "acme-pp-cli acme-pp-mcp"},
		{"the server's twin", "a-cli z-cli z-mcp", manifest, `{}`, "z-cli z-mcp"},
		{"no choice", "a-cli a-mcp", manifest, `{"name": "z-mcp"}`, "a-cli a-mcp"},
	} {
		r := withCommands(t, test.folders)
		r.Write(test.file, test.content)
		c := r.connector("acme")
		if got := strings.ReplaceAll(c.CLIPackage+" "+c.MCPPackage, "./cmd/", ""); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestAFreshFolderDrivesTheServerThatItsManifestNames(t *testing.T) {
	r := generated(t, `var _ = os.Getenv("ACME_BASE_URL")`)
	r.Write(freshDir+"cmd/acme-extra-mcp/main.go", "package main\n")
	_, err := OpenDir(r.Path(freshDir))
	wantError(t, err, "acme-extra-mcp", "acme-pp-mcp", "server.entry_point")

	r.Write(freshDir+manifestFile, `{"server": {"entry_point": "bin/acme-pp-mcp"}}`)
	c, err := OpenDir(r.Path(freshDir))
	must(t, err)
	if c.MCP != "acme-pp-mcp" || c.MCPPackage != "./cmd/acme-pp-mcp" {
		t.Errorf("got %s from %s, want acme-pp-mcp", c.MCP, c.MCPPackage)
	}
}

func TestProgramsThatNothingDecidesBetweenAreRefused(t *testing.T) {
	for folders, want := range map[string][]string{
		"a-cli a-mcp b-mcp": {`"a-mcp" "b-mcp"`, "server.entry_point in manifest.json"},
		"a-cli b-cli c-mcp": {`"a-cli" "b-cli"`, "cli_binary in " + registryFile},
	} {
		_, err := withCommands(t, folders).read("acme")
		wantError(t, err, want...)
	}
}
