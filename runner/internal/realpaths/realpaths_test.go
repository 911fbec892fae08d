package realpaths

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"msp-verify/internal/gittest"
	"msp-verify/runner/internal/subject"
)

var acme = subject.Subject{Folders: []string{"ac", "acme-mcp", "acme-cli", "acme-pp-cli"}}

const config = ".config/ac"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestChanges(t *testing.T) {
	write := func(name string) func(*testing.T, *gittest.Repo) {
		return func(_ *testing.T, home *gittest.Repo) { home.Write(name, "changed") }
	}
	for name, test := range map[string]struct {
		change func(*testing.T, *gittest.Repo)
		want   []string
	}{
		"another program's file": {write(".config/other/x"), nil},
		"an edit":                {write(config + "/deep/a"), []string{config}},
		"a new store":            {write(".local/share/acme-pp-cli/data.db"), []string{".local/share/acme-pp-cli"}},
		"a binary":               {write(".local/bin/acme-mcp"), []string{".local/bin/acme-mcp"}},
		"a dot folder":           {write(".acme-cli/x"), []string{".acme-cli"}},
		"a Mac's cache":          {write("Library/Caches/ac/x"), []string{"Library/Caches/ac"}},
		"an XDG folder":          {write("xdg/ac/x"), []string{"xdg/ac"}},
		"behind a link":          {write("dotfiles/x"), []string{".cache/ac"}},
		"a removal":              {func(_ *testing.T, home *gittest.Repo) { home.Remove(config) }, []string{config}},
		"a mode": {func(t *testing.T, home *gittest.Repo) {
			must(t, os.Chmod(home.Path(config+"/deep/a"), 0o400))
		}, []string{config}},
		"an older time": {func(t *testing.T, home *gittest.Repo) {
			must(t, os.Chtimes(home.Path(config+"/deep/a"), time.Time{}, time.Unix(1, 0)))
		}, []string{config}},
	} {
		t.Run(name, func(t *testing.T) {
			home := gittest.At(t, t.TempDir())
			home.Write(config+"/deep/a", "a", config+"/b", "b", "dotfiles/x", "x", ".cache/other", "")
			must(t, os.Symlink(home.Path("dotfiles"), home.Path(".cache/ac")))
			before := TakeIn(acme, home.Dir, home.Path("xdg"))
			test.change(t, home)
			got := Compare(before, TakeIn(acme, home.Dir, home.Path("xdg")))
			var want []string
			for _, path := range test.want {
				want = append(want, home.Path(path))
			}
			if !slices.Equal(got.Changed, want) || !slices.Equal(got.ExistingBefore, []string{home.Path(".cache/ac"), home.Path(config)}) {
				t.Errorf("got %+v, want the changes %q", got, want)
			}
		})
	}
}

func TestTakeWatchesTheAccountsHomeAndAbsoluteXDGFolders(t *testing.T) {
	account, err := user.LookupId(strconv.Itoa(os.Getuid()))
	if err != nil || account.HomeDir == "" {
		t.Skip("this user has no home in the password database")
	}
	data := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_DATA_HOME", data)
	t.Setenv("XDG_CACHE_HOME", "relative")
	paths := Take(acme).Paths
	for path, want := range map[string]bool{filepath.Join(account.HomeDir, config): true, filepath.Join(data, "ac"): true, "relative/ac": false} {
		if _, watched := paths[path]; watched != want {
			t.Errorf("%s: watched = %t", path, watched)
		}
	}
}
