package checkout

import "testing"

func TestACheckoutGetsTheURLsThatItsManifestLeavesOut(t *testing.T) {
	for listed, want := range map[string]string{
		"":               "ACME_BASE_URL=vendor-url ACME_TOKEN_URL=token-url",
		"ACME_BASE_URL":  "ACME_BASE_URL=vendor-url ACME_TOKEN_URL=token-url",
		"ACME_LOGIN_URL": "ACME_LOGIN_URL=vendor-url ACME_BASE_URL=vendor-url ACME_TOKEN_URL=token-url",
		// Users set these two, so the connector has to obey them.
		"ACME_URL":    "ACME_URL=vendor-url ACME_TOKEN_URL=token-url",
		"ACME_SERVER": "ACME_SERVER=vendor-host ACME_TOKEN_URL=token-url",
	} {
		r := generated(t, `var _ = []string{"ACME_BASE_URL", "ACME_TOKEN_URL", "MSP_SKILLS_NEWS_URL"}`)
		r.Write("skills/acme/manifest.json", manifestOf(listed))
		c := r.connector("acme")
		must(t, c.CheckAddress())
		if got := wiring(c.Variables); got != want {
			t.Errorf("with %q listed: got %s, want %s", listed, got, want)
		}
	}
}

func TestAMissingAddressIsNamed(t *testing.T) {
	r := generated(t, `var _ = os.Getenv("ACME_TOKEN_URL")`)
	r.Write("skills/acme/manifest.json", manifestOf("ACME_API_KEY!*"))
	wantError(t, r.connector("acme").CheckAddress(), "real vendor", "ACME_BASE_URL", "verify.yaml")
}
