package checkout

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
)

// The first ten rows have the variables of real connectors. A leading _ stands for the prefix.
func TestWiring(t *testing.T) {
	for _, test := range []struct{ slug, prefix, variables, want string }{
		{"bitdefender", "BITDEFENDER",
			"_BASE_URL _API_KEY!* _USER_AGENT _MCP_READ_ONLY _MCP_HTTP_TOKEN* PRINTING_PRESS_CLIENT_PROFILE _NO_LOCAL_DATA",
			"_BASE_URL=vendor-url _API_KEY=credential"},
		{"cipp", "CIPP",
			"_API_KEY!* _BASE_URL! _NO_CONFIG_WRITE",
			"_API_KEY=credential _BASE_URL=vendor-url"},
		{"connectwise-automate", "CONNECTWISE_AUTOMATE",
			"_SERVER! _CLIENT_ID! _TOKEN!*",
			"_SERVER=vendor-host _CLIENT_ID=credential _TOKEN=credential"},
		{"eset-protect", "ESET_PROTECT",
			"_USERNAME! _PASSWORD!* _REGION _TOKEN* _BASE_URL _USER_AGENT _MCP_READ_ONLY _NO_LOCAL_DATA _MCP_HTTP_TOKEN* PRINTING_PRESS_CLIENT_PROFILE",
			"_USERNAME=plain:cls-test _PASSWORD=credential _TOKEN=credential _BASE_URL=vendor-url"},
		{"n-central", "N_CENTRAL",
			"NCENTRAL_JWT!* _BASE_URL _NO_CONFIG_WRITE",
			"NCENTRAL_JWT=credential _BASE_URL=vendor-url"},
		{"quickbooks", "QUICKBOOKS",
			"_ACCESS_TOKEN!* _BASE_URL _CLIENT_ID* _CLIENT_SECRET* _ENVIRONMENT _REALM_ID! _REFRESH_TOKEN* _TOKEN_URL PRINTING_PRESS_CLIENT_PROFILE* _MCP_READ_ONLY _NO_LOCAL_DATA _MCP_HTTP_TOKEN* _USER_AGENT",
			"_ACCESS_TOKEN=credential _BASE_URL=vendor-url _CLIENT_ID=credential _CLIENT_SECRET=credential _REALM_ID=plain:cls-test _REFRESH_TOKEN=credential _TOKEN_URL=token-url"},
		{"synology", "SYNOLOGY",
			"_BASE_URL! _ACCOUNT! _PASSWORD!* _DEVICE_ID* _OTP_CODE* _TLS_FINGERPRINT _SKIP_TLS_VERIFY _MCP_READ_ONLY _MCP_HTTP_TOKEN*",
			"_BASE_URL=vendor-url _ACCOUNT=plain:cls-test _PASSWORD=credential _DEVICE_ID=credential _OTP_CODE=credential"},
		{"vsphere", "VSPHERE",
			"_PASSWORD!* _USERNAME! _BASE_URL! _TLS_FINGERPRINT _USER_AGENT PRINTING_PRESS_CLIENT_PROFILE _MCP_READ_ONLY _NO_LOCAL_DATA _MCP_HTTP_TOKEN*",
			"_PASSWORD=credential _USERNAME=plain:cls-test _BASE_URL=vendor-url"},
		{"windows-server", "WINDOWS_SERVER",
			"_PASSWORD!* _USERNAME!* _MCP_READ_ONLY _NO_LOCAL_DATA _MCP_HTTP_TOKEN* _BASE_URL _USER_AGENT PRINTING_PRESS_CLIENT_PROFILE*",
			"_PASSWORD=credential _USERNAME=credential _BASE_URL=vendor-url"},
		{"zammad", "ZAMMAD",
			"_API_TOKEN!* _BASE_URL _URL!",
			"_API_TOKEN=credential _BASE_URL=vendor-url _URL=vendor-url"},
		{"odd-names", "ODD",
			"OTHER_BASE_URL _MCP_READ_ONLY! _AUTHORIZATION_URL _HOST _CONFIG_KEY!* odd_secret _SITE_ID _NO_LOCAL_DATA!",
			"OTHER_BASE_URL=vendor-url _AUTHORIZATION_URL=token-url _HOST=vendor-host odd_secret=credential"},
		{"configcat", "CONFIGCAT",
			"_BASE_URL _API_KEY!* _CONFIG!",
			"_BASE_URL=vendor-url _API_KEY=credential"},
		{"no-variables", "NO_VARIABLES", "", ""},
	} {
		expand := func(text string) string {
			return strings.TrimSpace(strings.ReplaceAll(" "+text, " _", " "+test.prefix+"_"))
		}
		r := newCheckout(t, test.slug)
		r.Write("skills/"+test.slug+"/manifest.json", manifestOf(expand(test.variables)))
		c := r.connector(test.slug)
		if got, want := wiring(c.Variables), expand(test.want); got != want || c.Names.Prefix != test.prefix {
			t.Errorf("%s:\n got %s: %s\nwant %s: %s", test.slug, c.Names.Prefix, got, test.prefix, want)
		}
	}
}

func TestSwitchNamesComeFromSourceThenManifestThenPrefix(t *testing.T) {
	r := newCheckout(t, "acme")
	r.Write("skills/acme/manifest.json", manifestOf("ACME_MCP_READ_ONLY OLD_MCP_HTTP_TOKEN"),
		"skills/acme/cli/internal/cli/a_test.go", `const noLocalDataEnvVar = "IN_A_TEST"`,
		"skills/acme/cli/internal/cli/b.go", "// noLocalDataEnvVar = \"IN_A_COMMENT\"\nconst mynoLocalDataEnvVar = \"ANOTHER_NAME\"",
		"skills/acme/cli/internal/mcp/deep/c.go", "\ufeffpackage deep\r\nconst MCPReadOnlyEnvVar string=\"ACME_LOOK_ONLY\"\r\n",
		"skills/acme/cli/internal/config/config.go", `var _ = []string{"_CA_CERT", "ACME_CA_CERT", "SECOND_CA_CERT"}`,
		"skills/acme/cli/internal/credkit/kit.go", "package credkit")
	c := r.connector("acme")
	if diff := cmp.Diff(c.Names, evidence.EnvNames{
		Prefix:   "ACME",
		ReadOnly: "ACME_LOOK_ONLY", ReadOnlyFrom: "source",
		HTTPToken: "OLD_MCP_HTTP_TOKEN", HTTPTokenFrom: "manifest",
		NoLocalData: "ACME_NO_LOCAL_DATA", NoLocalDataFrom: "derived",
	}); diff != "" {
		t.Error(diff)
	}
	if !c.Kit || c.CACertVar != "ACME_CA_CERT" {
		t.Errorf("got kit = %t and trust variable %q", c.Kit, c.CACertVar)
	}
}

func TestAManifestCannotSetTheSandboxsVariables(t *testing.T) {
	for _, name := range []string{"PATH", "https_proxy", "LD_PRELOAD", "PRINTING_PRESS_VERIFY", "MSP_SKILLS_ALLOW_MUTABLE", "A=B"} {
		r := newCheckout(t, "acme")
		r.Write("skills/acme/manifest.json", manifestOf(name+"!"))
		_, err := r.read("acme")
		wantError(t, err, name)
	}
}

func FuzzQuotedNames(f *testing.F) {
	f.Add("const a string = \"A_URL\"; os.Getenv(`B`) /* \"C\"")
	f.Fuzz(func(t *testing.T, source string) {
		for _, name := range quotedNames([]byte(source)) {
			if !upperName.MatchString(name.text) {
				t.Errorf("%q is no variable's name", name.text)
			}
			(&sourceFacts{constants: map[string]string{}}).note(name, configFolder)
		}
	})
}
