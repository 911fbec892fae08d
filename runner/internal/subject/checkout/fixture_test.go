package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"msp-verify/internal/gittest"
	"msp-verify/runner/internal/subject"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

// manifestOf writes a manifest for variables given as NAME, with ! after a required and * after a sensitive one.
func manifestOf(variables string) string {
	var env, config []string
	for variable := range strings.FieldsSeq(variables) {
		name := strings.TrimRight(variable, "!*")
		env = append(env, fmt.Sprintf(`%q: "${user_config.%s}"`, name, strings.ToLower(name)))
		config = append(config, fmt.Sprintf(`%q: {"required": %t, "sensitive": %t, "default": "https://real.invalid"}`,
			strings.ToLower(name), strings.Contains(variable, "!"), strings.Contains(variable, "*")))
	}
	return fmt.Sprintf("{\n\"server\": {\"mcp_config\": {\"env\": {%s}}},\n\"user_config\": {%s}\n}\n", strings.Join(env, ", "), strings.Join(config, ", "))
}

// tree is a folder in which tests write files, given as name, content, name, content.
type tree struct {
	*gittest.Repo
	t testing.TB
}

// newCheckout has a small connector for each slug, in a folder with a space and an accent in its name.
func newCheckout(t testing.TB, slugs ...string) tree {
	root := filepath.Join(t.TempDir(), "mes compétences")
	must(t, os.Mkdir(root, 0o755))
	r := tree{gittest.At(t, root), t}
	var entries []string
	for _, slug := range slugs {
		entries = append(entries, fmt.Sprintf("%q: {}", slug))
		dir := "skills/" + slug + "/"
		r.Write(dir+manifestFile, manifestOf("ACME_API_KEY!* ACME_BASE_URL ACME_REGION ACME_SPARE_TOKEN ACME_READONLY"),
			dir+"cli/go.mod", "module "+slug+"-pp-cli\n",
			dir+"cli/cmd/"+slug+"-pp-cli/main.go", "package main\n", dir+"cli/cmd/"+slug+"-pp-mcp/main.go", "package main\n")
	}
	r.Write(registryFile, `{"skills": {`+strings.Join(entries, ", ")+"}}\n")
	return r
}

func (r tree) read(slug string) (*Connector, error) {
	checkout, err := Find(r.Dir)
	if err != nil {
		return nil, err
	}
	return checkout.Connector(slug)
}

func (r tree) connector(slug string) *Connector {
	r.t.Helper()
	c, err := r.read(slug)
	must(r.t, err)
	return c
}

// wiring spells each variable as NAME=kind, followed by its value if it has one.
func wiring(variables []subject.Variable) string {
	var words []string
	for _, v := range variables {
		words = append(words, strings.TrimSuffix(fmt.Sprintf("%s=%s:%s", v.Name, v.Kind, v.Value), ":"))
	}
	return strings.Join(words, " ")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
