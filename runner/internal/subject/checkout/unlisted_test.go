package checkout

import (
	"slices"
	"strings"
	"testing"
)

// published is a generated folder with no manifest. The body is that of its configuration's Load.
func published(t *testing.T, body string) tree {
	r := generated(t, "package config\n\nconst prefix = \"ACME\"\n\nfunc Load() {\n"+body+"\n_ = os.Getenv(\"ACME_BASE_URL\")\n}\n")
	r.Remove(freshDir + manifestFile)
	return r
}

func credentialRead(name string) string {
	return `if v := os.Getenv("` + name + `"); v != "" { cfg.AuthSource = "env" }` + "\n"
}

func TestAFolderWithNoManifestIsReadFromItsSource(t *testing.T) {
	const address = "ACME_BASE_URL=vendor-url"
	for name, test := range map[string]struct{ body, want string }{
		"credential of any name": {credentialRead("ACME_PAT"), "ACME_PAT=credential " + address},
		"basic": {credentialRead("ACME_USERNAME") + credentialRead("ACME_PASSWORD"),
			"ACME_USERNAME=credential ACME_PASSWORD=credential " + address},
		"client credentials": {credentialRead("ACME_CLIENT_ID") + credentialRead("ACME_CLIENT_SECRET") + `_ = os.Getenv("ACME_TOKEN_URL")`,
			"ACME_CLIENT_ID=credential ACME_CLIENT_SECRET=credential ACME_TOKEN_URL=token-url " + address},
		"parts of the address": {`if v := trim(os.Getenv("ACME_TENANT")); v != "" { cfg.TemplateVars["t"] = v } else if fake { cfg.TemplateVars["t"] = "t" }
			if v := trim(os.Getenv("ACME_ZONE")); v != "" { cfg.TemplateVars["z"] = v } else { cfg.TemplateVars["z"] = "eu" }`,
			"ACME_TENANT=plain:cls-test " + address},
		"by hand": {`const name = prefix + "_API_KEY"; key, _ := os.LookupEnv(name); _ = firstEnv("ACME_TOKEN", "OLD_TOKEN")`,
			"ACME_API_KEY=credential ACME_TOKEN=credential OLD_TOKEN=credential " + address},
		"switches and options": {`_ = []string{os.Getenv("ACME_CONFIG"), os.Getenv("ACME_AUTH_ROLE"), os.Getenv("ACME_BASE_PATH"), os.Getenv("ACME_KEY_DIR"),
			os.Getenv("HOME"), os.Getenv("HTTPS_PROXY"), os.Getenv("PRINTING_PRESS_VERIFY_TOKEN"), errorOf("BAD_TOKEN")} // os.Getenv("ACME_SECRET")`, address},
	} {
		t.Run(name, func(t *testing.T) {
			r := published(t, test.body)
			const config = freshDir + "internal/config/config.go"
			for _, text := range []string{r.Read(config), "\uFEFF" + strings.ReplaceAll(r.Read(config), "\n", "\r\n")} {
				r.Write(config, text)
				c, err := OpenDir(r.Path(freshDir))
				if must(t, err); wiring(c.Variables) != test.want {
					t.Errorf("\n got %s\nwant %s", wiring(c.Variables), test.want)
				}
				note := strings.Join(c.Notes, "\n")
				if !strings.Contains(note, "read from source: "+c.Variables[0].Name) || strings.Contains(note, "none is a credential") == c.hasCredential() {
					t.Errorf("got the note %q", note)
				}
			}
		})
	}
}

func TestTheGeneratorsRecordsSayMoreThanTheSource(t *testing.T) {
	const described = `[{"name": "ACME_SITE", "required": true}, {"name": "ACME_TEAM"}, {"name": "ACME_PIN", "sensitive": true}]`
	const fromRecords = "ACME_SITE=plain:cls-test ACME_PIN=credential "
	for _, test := range []struct{ file, text, want string }{
		{pressFile, `{"auth_env_vars": ["ACME_SITE"], "auth_env_var_specs": ` + described + `}`, fromRecords},
		{catalogueFile, "\uFEFF" + `{"auth": {"env_var_specs": ` + described + "}}\r\n", fromRecords},
		{catalogueFile, `{"auth": {"env_vars": ["ACME_PIN"], "env_var_specs": [{"name": "ACME_PIN", "inferred": true}]}}`, "ACME_PIN=credential ACME_SITE=credential "},
		{pressFile, `{"auth_additional_headers": [{"env_var": {"name": "ACME_APP", "sensitive": true}}]}`, "ACME_APP=credential ACME_SITE=credential "},
	} {
		r := published(t, credentialRead("ACME_SITE"))
		r.Write(freshDir+test.file, test.text)
		c, err := OpenDir(r.Path(freshDir))
		must(t, err)
		if got, want := wiring(c.Variables), test.want+"ACME_BASE_URL=vendor-url"; got != want {
			t.Errorf("%s:\n got %s\nwant %s", test.text, got, want)
		}
		if want := []string{r.Path(freshDir + pressFile), r.Path(freshDir + catalogueFile)}; !slices.Equal(c.Inputs, want) {
			t.Errorf("got the inputs %q, want %q", c.Inputs, want)
		}
	}
}

func TestWhatTheClientReadsIsACredential(t *testing.T) {
	r := published(t, "")
	r.Write(freshDir+"internal/client/login.go", `package client
		var _ = []string{os.Getenv("ACME_PIN"), os.Getenv("ACME_UPLOAD_URL"), os.Getenv("ACME_INSECURE"), os.Getenv("NO_PROXY")}`)
	c, err := OpenDir(r.Path(freshDir))
	must(t, err)
	if got, want := wiring(c.Variables), "ACME_BASE_URL=vendor-url ACME_PIN=credential ACME_UPLOAD_URL=vendor-url"; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestRecordsCannotSetTheSandboxsVariables(t *testing.T) {
	r := published(t, "")
	r.Write(freshDir+pressFile, `{"auth_env_vars": ["LD_PRELOAD"]}`)
	_, err := OpenDir(r.Path(freshDir))
	wantError(t, err, "LD_PRELOAD belongs to the sandbox")
}

func TestOnlyAGeneratedFolderMayLackItsManifest(t *testing.T) {
	r := generated(t, `var _ = os.Getenv("ACME_BASE_URL")`)
	c, err := OpenDir(r.Path(freshDir))
	if must(t, err); len(c.Notes) > 0 {
		t.Errorf("got the notes %q for a folder that has one", c.Notes)
	}
	r.Write("skills/acme/"+installerFile, "")
	r.Remove("skills/acme/" + manifestFile)
	_, err = OpenDir(r.Path("skills/acme"))
	wantError(t, err, "manifest.json is missing")
}
