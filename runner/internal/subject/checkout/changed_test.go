package checkout

import (
	"os"
	"strings"
	"testing"

	"msp-verify/internal/testtime"
)

const baselineFile = "tools/maintainer/verify_baseline.json"

// fleet is on a branch that has not yet left main.
func fleet(t *testing.T) tree {
	r := newCheckout(t, "a", "a-b", "c")
	r.Write(baselineFile, `{"connectors": {"a": ["read-only"], "c": ["install"]}}`, ".gitignore", "*.log\n",
		"skills/c/cli/go.mod", "module c\nreplace shared => ../../../shared\n", "shared/x.go", "package shared")
	r.Git("init", "-q", "-b", "main")
	r.Commit("first")
	r.Git("checkout", "-q", "-b", "work")
	return r
}

func (r tree) changedSince(ref string) (string, error) {
	checkout, err := Find(r.Dir)
	must(r.t, err)
	slugs, err := checkout.ChangedSince(r.t.Context(), ref)
	return strings.Join(slugs, " "), err
}

func TestChangedSince(t *testing.T) {
	testtime.Slow(t)
	write := func(files ...string) func(tree) { return func(r tree) { r.Write(files...) } }
	for name, test := range map[string]struct {
		change func(tree)
		want   string
	}{
		"nothing of a connector": {write("README.md", "x", "skills/a/run.log", "x"), ""},
		"an edit":                {write("skills/a/cli/go.mod", "module other\n"), "a"},
		"a new file":             {write("skills/a-b/cli/new folder/é\n.go", ""), "a-b"},
		"a replaced module":      {write("shared/x.go", "package changed"), "c"},
		"a deleted file":         {func(r tree) { r.Remove("skills/c/manifest.json") }, "c"},
		"a moved file":           {func(r tree) { r.Git("mv", "skills/a/manifest.json", "skills/c/other.json") }, "a c"},
		"a registry entry":       {write(registryFile, `{"skills": {"a": {}, "a-b": {"version": "2"}, "c": {}}}`), "a-b"},
		"the registry's owner":   {write(registryFile, `{"owner": "x", "skills": {"a": {}, "a-b": {}, "c": {}}}`), "a a-b c"},
		"the registry's layout":  {write(registryFile, "\ufeff{\"skills\":\r\n{\"c\": {}, \"a\": {}, \"a-b\": {}}}"), ""},
		"a baseline entry":       {write(baselineFile, `{"connectors": {"c": ["install"]}, "known_errors": {"a-b": ["install"]}}`), "a a-b"},
		"a deleted baseline":     {func(r tree) { r.Remove(baselineFile) }, "a c"},
		"the deep baseline":      {write("tools/maintainer/verify_baseline_deep.json", `{"connectors": {"c": ["egress"]}}`), "c"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := fleet(t)
			test.change(r)
			for _, state := range []string{"uncommitted", "committed"} {
				if got, err := r.changedSince("main"); got != test.want || err != nil {
					t.Errorf("%s: got %q and %v, want %q", state, got, err, test.want)
				}
				r.Commit(state)
			}
		})
	}
}

func TestWhatOnlyTheOtherBranchChangedIsLeftOut(t *testing.T) {
	r := fleet(t)
	r.Git("checkout", "-q", "main")
	r.Write("skills/a/notes.md", "x")
	r.Commit("on main")
	r.Git("checkout", "-q", "work")
	r.Write("skills/c/notes.md", "x")
	if got, err := r.changedSince("main"); got != "c" || err != nil {
		t.Errorf("got %q and %v, want c", got, err)
	}
}

func TestChangedSinceThroughALink(t *testing.T) {
	r := fleet(t)
	r.Write("skills/c/notes.md", "x")
	link := t.TempDir() + "/link"
	must(t, os.Symlink(r.Dir, link))
	r.Dir = link
	if got, err := r.changedSince("main"); got != "c" || err != nil {
		t.Errorf("got %q and %v, want c", got, err)
	}
}

func TestNotKnowingWhatChangedIsAnError(t *testing.T) {
	r := fleet(t)
	for _, ref := range []string{"mian", "", "--all", "main..work", "HEAD:skills"} {
		_, err := r.changedSince(ref)
		wantError(t, err, "names no commit")
	}
	_, err := r.changedSince(r.Git("commit-tree", "-m", "unrelated", "HEAD^{tree}"))
	wantError(t, err, "shares no commit")

	r.Write(baselineFile, "{\n,")
	_, err = r.changedSince("main")
	wantError(t, err, "verify_baseline.json:2")

	_, err = newCheckout(t, "a").changedSince("main")
	wantError(t, err, "git repository")
}

func TestHead(t *testing.T) {
	if got := Head(t.Context(), t.TempDir()); got != "unknown" {
		t.Errorf("outside git: got %q", got)
	}
	r := fleet(t)
	commit := r.Git("rev-parse", "HEAD")[:12]
	for _, want := range []string{commit, commit + " (dirty)"} {
		if got := Head(t.Context(), r.Dir); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		r.Write("shared/x.go", "package changed")
	}
}
