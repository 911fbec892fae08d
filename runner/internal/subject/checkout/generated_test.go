package checkout

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// copyGenerated puts what the generator writes at a path of the checkout.
func (r tree) copyGenerated(to string) {
	from := generated(r.t.(*testing.T), `var _ = os.Getenv("ACME_BASE_URL")`)
	must(r.t, os.CopyFS(r.Path(to), os.DirFS(from.Path(freshDir))))
}

func TestACopiedFolderIsReadAsDirReadsIt(t *testing.T) {
	for _, to := range []string{"skills/acme/cli", "skills/acme"} {
		r := newCheckout(t, "other")
		r.copyGenerated(to)
		r.Write(to+"/verify.yaml", "variables: {ACME_SITE: eu}\nspec: api.yaml", to+"/api.yaml", "")
		want, err := OpenDir(r.Path(to))
		must(t, err)
		got := r.connector("acme")
		if diff := cmp.Diff(got, want, cmp.AllowUnexported(*want), cmpopts.IgnoreFields(*want, "Dir", "Notes")); diff != "" || got.CLI != "acme-pp-cli" || got.Installer != "" {
			t.Errorf("%s: got the CLI %s and the installer %q\n%s", to, got.CLI, got.Installer, diff)
		}
		c, err := Find(r.Dir)
		must(t, err)
		if !slices.Equal(c.Slugs(), []string{"acme", "other"}) || len(c.Incomplete()) > 0 {
			t.Errorf("%s: got %q and the warnings %q", to, c.Slugs(), c.Incomplete())
		}
	}
}

func TestWhatIsSaidOfAGeneratedFolderWins(t *testing.T) {
	const entry = `{"skills": {"acme": {"cli_binary": "ac", "version": "2.0.0"}}}`
	own := `{"version": "3.0.0", "printing_press_version": "4.35.0"}`
	for name, test := range map[string]struct {
		files []string
		want  string
	}{
		"nothing":               {[]string{"skills/acme/README.md", ""}, "acme-pp-cli acme-pp-mcp 0.0.0 4.24.0 owes no installer"},
		"an entry":              {[]string{registryFile, entry}, "ac acme-pp-mcp 2.0.0 4.24.0 owes an installer"},
		"a manifest":            {[]string{"skills/acme/manifest.json", own}, "acme-cli acme-mcp 3.0.0 4.35.0 owes an installer"},
		"it lost its installer": {[]string{registryFile, entry, "skills/acme/manifest.json", own}, "ac acme-mcp 3.0.0 4.35.0 owes an installer"},
		"it lost its manifest":  {[]string{registryFile, entry, "skills/acme/install.sh", ""}, "manifest.json is missing"},
		"it lost both":          {[]string{registryFile, entry, "skills/acme/README.md", ""}, "manifest.json is missing"},
		"it lost its entry":     {[]string{"skills/acme/install.sh", "", "skills/acme/manifest.json", own}, "skills/acme is not verified"},
		"markdown only":         {[]string{registryFile, `{"skills": {"acme": {"markdown_only": true}}}`}, "markdown-only"},
		"another slug has it":   {[]string{registryFile, `{"skills": {"b": {"source_dir": "acme"}}}`}, `did you mean "b"`},
		"its slug is taken":     {[]string{registryFile, `{"skills": {"acme": {"source_dir": "b"}}}`}, "skills/b has no cli folder"},
		"two profiles":          {[]string{"skills/acme/verify.yaml", "", "skills/acme/cli/verify.yaml", ""}, "would be ignored"},
	} {
		r := newCheckout(t)
		r.copyGenerated("skills/acme/cli")
		r.Write(test.files...)
		var got string
		if c, err := r.read("acme"); err != nil {
			got = err.Error()
		} else {
			s, err := c.Subject()
			must(t, err)
			got = strings.Join([]string{c.CLI, c.MCP, c.Version, c.PressVersion, map[bool]string{true: "owes an installer", false: "owes no installer"}[s.Installer != nil]}, " ")
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAGeneratedFolderCountsAsAChangeUntilItIsCommitted(t *testing.T) {
	r := fleet(t)
	r.copyGenerated("skills/flat")
	r.copyGenerated("skills/nested/cli")
	check := func(ref, want string, dirty bool) {
		t.Helper()
		c, err := Find(r.Dir)
		must(t, err)
		edited, err := c.Edited(t.Context())
		must(t, err)
		head := Head(t.Context(), r.Dir)
		if got, err := r.changedSince(ref); got != want || err != nil || strings.HasSuffix(head, "(dirty)") != dirty || (len(edited) > 0) != dirty {
			t.Errorf("since %s: got %q and %v at %s with %q edited, want %q", ref, got, err, head, edited, want)
		}
	}
	check("main", "flat nested", true)
	r.Commit("add two")
	check("main", "flat nested", false)
	r.Write("README.md", "x")
	check("HEAD", "", false)
}
