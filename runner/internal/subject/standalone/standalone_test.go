package standalone

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/runner/internal/subject"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("%s (-got +want):\n%s", what, diff)
	}
}

func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want an error with %q", what, err, want)
	}
}

// project makes the working folder ~/notes, from pairs of a path and its content. Content that starts with -> makes a link.
func project(t *testing.T, pairs ...string) string {
	t.Helper()
	home := Resolved(t.TempDir())
	dir := filepath.Join(home, "notes")
	must(t, os.Mkdir(dir, 0o755))
	t.Setenv("HOME", home)
	t.Chdir(dir)
	for pair := range slices.Chunk(pairs, 2) {
		must(t, os.MkdirAll(filepath.Dir(pair[0]), 0o755))
		if target, isLink := strings.CutPrefix(pair[1], "->"); isLink {
			must(t, os.Symlink(target, pair[0]))
		} else {
			must(t, os.WriteFile(pair[0], []byte(pair[1]), 0o755))
		}
	}
	return dir
}

func openOne(t *testing.T, r Request) *Server {
	t.Helper()
	c, err := Open(r)
	must(t, err)
	if len(c.Servers) != 1 {
		t.Fatalf("got %d servers, want 1", len(c.Servers))
	}
	return c.Servers[0]
}

func command(line string) Request { return Request{Command: strings.Fields(line)} }

func TestAVariablesNameSaysWhatItGets(t *testing.T) {
	project(t)
	t.Setenv("ACME_TOKEN", "the caller's")
	r := command("node server.js")
	r.Env = []string{"ACME_TOKEN", "ACME_URL", "ACME_HOST", "ACME_API={{vendor}}/v2", "DATA_DIR", "LEVEL=debug"}
	s := openOne(t, r)
	described, err := s.Subject(s.Command, nil, nil)
	must(t, err)
	equal(t, "variables", described.Variables, []subject.Variable{
		{Name: "ACME_TOKEN", Kind: subject.Credential}, {Name: "ACME_URL", Kind: subject.VendorURL}, {Name: "ACME_HOST", Kind: subject.VendorHost},
		{Name: "ACME_API", Kind: subject.VendorURL, Value: "/v2"}, {Name: "DATA_DIR", Kind: subject.Plain, Value: subject.FolderMark}, {Name: "LEVEL", Kind: subject.Plain, Value: "debug"},
	})
}

func TestDockerRunIsItsImage(t *testing.T) {
	project(t, "settings", "FROM_FILE=real\n")
	s := openOne(t, command("docker container run -i --rm -eA -ie B --env=C=1 --env-file settings -p 80:80 --entrypoint /srv acme/notes:1 stdio -v"))
	equal(t, "start", []string{s.Slug, s.Image, s.Entrypoint, s.Folder, strings.Join(s.Args, " ")}, []string{"notes", "acme/notes:1", "/srv", "", "stdio -v"})
	equal(t, "variables", s.Variables, []subject.Setting{{Name: "A"}, {Name: "B"}, {Name: "C", Value: "1"}, {Name: "FROM_FILE"}})
}

func TestWhichFoldersAreShown(t *testing.T) {
	dir := project(t, "server.js", "", "../app/package.json", "", "../app/dist/main.js", "", "../Downloads/one.py", "", "../loose/one.py", "", "../top.py", "",
		"linked.js", "->../app/dist/main.js", "../py/pyproject.toml", "", "../py/.venv/pyvenv.cfg", "", "../py/.venv/bin/python", "")
	home := filepath.Dir(dir)
	for line, want := range map[string][2]string{
		"node server.js":                      {dir, ""},
		"npx -y notes-mcp":                    {"", ""},
		"npx -y tsx server.js":                {dir, ""},
		"node ../app/dist/main.js":            {dir, home + "/app"},
		"node linked.js":                      {dir, home + "/app"},
		"python3 ../loose/one.py":             {dir, home + "/loose"},
		"python3 ../Downloads/one.py":         {dir, home + "/Downloads/one.py"},
		"python3 ../top.py":                   {dir, home + "/top.py"},
		home + "/py/.venv/bin/python -m acme": {dir, home + "/py"},
		"uv --directory ../py run -m acme":    {home + "/py", ""},
	} {
		s := openOne(t, command(line))
		equal(t, line, [2]string{s.Folder, s.Project}, want)
	}
}

func TestASlugPicksOneOfTwoEntriesOfOneName(t *testing.T) {
	dir := project(t, "../.claude.json", `{"mcpServers": {"notes": {"command": "first"}, "Old One": {"command": "old", "disabled": true}},
		"projects": {"/": {"mcpServers": {"notes": {"command": "second"}}}}}`)
	for name, want := range map[string]string{"notes": "first", "notes-2": "second", "Old One": "old", "old-one": "old"} {
		s := openOne(t, Request{MCPConfig: filepath.Join(dir, "../.claude.json"), Names: []string{name}})
		equal(t, name, []string{s.Command[0], s.Folder}, []string{want, ""})
	}
}
