package standalone

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func copyOf(t *testing.T, dir string, omit ...string) (c Copy, to string) {
	t.Helper()
	to = filepath.Join(t.TempDir(), "copy")
	c, err := CopyFolder(t.Context(), dir, to, omit)
	must(t, err)
	return c, to
}

func TestACopyHasNothingPrivate(t *testing.T) {
	const config = `{"servers": {"a": {"command": "node", "args": ["--token-file", "token.txt", "server.js"], "envFile": "${workspaceFolder}/values"}}}`
	dir := project(t, "server.js", "", ".git/HEAD", "", "sub/.ENV.prod", "", ".env/pyvenv.cfg", "", "sub/.env", "->../target", "target", "", "named", "",
		".vscode/mcp.json", config, "values", "", "token.txt", "", "old.json.bak", `{"mcpServers": {"cut short`, "ev/a/20260102T030405Z-7/verdict.json", "",
		"api.json", `{"servers": [{"url": "/"}], "headers": {}}`, "package.json", `{"mcpServers": {}}`, "out", "->../elsewhere", "../elsewhere", "")
	c, to := copyOf(t, dir, "named")
	var names []string
	must(t, fs.WalkDir(os.DirFS(to), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	equal(t, "files", names, []string{".env/pyvenv.cfg", "api.json", "out", "package.json", "server.js"})
	equal(t, "notes", c.Notes, []string{
		"the sandbox is not shown what may hold real values: old.json.bak, target, token.txt, values", "the sandbox cannot follow a link out of the folder: out",
	})
}

func TestACopysLinksWorkAtAnotherPath(t *testing.T) {
	dir := project(t, "lib/a.js", "text")
	must(t, os.Symlink(filepath.Join(dir, "lib/a.js"), "b.js"))
	_, to := copyOf(t, dir)
	must(t, os.Remove("lib/a.js"))
	text, err := os.ReadFile(filepath.Join(to, "b.js"))
	must(t, err)
	equal(t, "what the link leads to", string(text), "text")
}

func TestTheHashFollowsWhatIsShown(t *testing.T) {
	dir := project(t, "a", "1")
	first, _ := copyOf(t, dir)
	for _, change := range []struct {
		file string
		same bool
	}{{".env", true}, {"a", false}} {
		must(t, os.WriteFile(change.file, []byte("2"), 0o644))
		c, _ := copyOf(t, dir)
		equal(t, "the hash is the same after a change to "+change.file, c.SHA256 == first.SHA256, change.same)
	}
}

func TestAFolderPastTheLimitIsRefused(t *testing.T) {
	dir := project(t, "large", "")
	must(t, os.Truncate("large", maxFolderBytes+1))
	_, err := CopyFolder(t.Context(), dir, filepath.Join(t.TempDir(), "copy"), nil)
	wantError(t, "a large folder", err, "more than")
}
