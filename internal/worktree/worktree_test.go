package worktree_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"msp-verify/internal/digest"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
	"msp-verify/internal/worktree"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

// take also holds every caller to the promise that the index stays as it is.
func take(t *testing.T, r *gittest.Repo, strict bool) worktree.Snapshot {
	t.Helper()
	index := r.Git("rev-parse", "--path-format=absolute", "--git-path", "index")
	before, _ := digest.File(index)
	s, err := worktree.Take(t.Context(), r.Dir, strict)
	if err != nil {
		t.Fatal(err)
	}
	if after, _ := digest.File(index); after != before {
		t.Error("the index changed")
	}
	return s
}

func wantChanged(t *testing.T, r *gittest.Repo, before, after worktree.Snapshot, want ...string) {
	t.Helper()
	got, err := worktree.Changed(t.Context(), r.Dir, before, after)
	if diff := cmp.Diff(got, want); err != nil || diff != "" || before.Fingerprint == after.Fingerprint {
		t.Errorf("error %v, fingerprints %s and %s, paths (-got +want):\n%s", err, before.Fingerprint, after.Fingerprint, diff)
	}
}

func TestFingerprintFollowsContentNotStatus(t *testing.T) {
	r := gittest.With(t, "a", "0")
	r.Write("a", "1")
	first := take(t, r, false)
	r.Write("a", "2")
	second := take(t, r, false)
	wantChanged(t, r, first, second, "a")
	head := r.Commit("edit")
	got := take(t, r, false)
	want := digest.Bytes([]byte("tree:" + r.Git("rev-parse", "HEAD^{tree}")))
	if got.Fingerprint != second.Fingerprint || got.Fingerprint != want || got.Dirty || !second.Dirty || got.Head != head || got.Kind != "tree" {
		t.Errorf("before the commit %+v, after it %+v", second, got)
	}
}

func TestGitCannotBeBlinded(t *testing.T) {
	testtime.Slow(t)
	blindfolds := map[string]func(r *gittest.Repo){
		"assume-unchanged": func(r *gittest.Repo) { r.Git("update-index", "--assume-unchanged", "a") },
		"skip-worktree":    func(r *gittest.Repo) { r.Git("update-index", "--skip-worktree", "a") },
		"both flags": func(r *gittest.Repo) {
			r.Git("update-index", "--skip-worktree", "a")
			r.Git("update-index", "--assume-unchanged", "a")
		},
		"ignoreStat": func(r *gittest.Repo) {
			r.Git("config", "core.ignoreStat", "true")
			r.Git("update-index", "--really-refresh")
		},
		"split index": func(r *gittest.Repo) { r.Git("update-index", "--split-index") },
		"fsmonitor that sees nothing": func(r *gittest.Repo) {
			r.Write(".git/monitor", "#!/bin/sh\nprintf 'token\\0'\n")
			r.Git("config", "core.fsmonitor", r.Path(".git/monitor"))
			r.Git("update-index", "--fsmonitor")
			r.Git("update-index", "--fsmonitor-valid", "a")
		},
	}
	for name, blind := range blindfolds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.With(t, "a", "0", "b", "0")
			clean := take(t, r, false)
			blind(r)
			if got := take(t, r, false); got.Fingerprint != clean.Fingerprint || got.Dirty {
				t.Errorf("with no edit: %+v", got)
			}
			r.Write("a", "1")
			wantChanged(t, r, clean, take(t, r, false), "a")
			r.Remove("a")
			wantChanged(t, r, clean, take(t, r, false), "a")
		})
	}
}

func TestSameSizeEditInTheSecondOfTheIndexWrite(t *testing.T) {
	r := gittest.With(t, "a", "0")
	clean := take(t, r, false)
	then := time.Now().Add(-time.Hour)
	write := func(content string) {
		r.Write("a", content)
		if err := os.Chtimes(r.Path("a"), then, then); err != nil {
			t.Fatal(err)
		}
	}
	write("0")
	r.Git("add", "a")
	write("1")
	if err := os.Chtimes(r.Path(".git/index"), then, then); err != nil {
		t.Fatal(err)
	}
	wantChanged(t, r, clean, take(t, r, false), "a")
}

func TestSparseCheckout(t *testing.T) {
	for _, index := range []string{"--sparse-index", "--no-sparse-index"} {
		r := gittest.With(t, "in/a", "0", "out/b", "0", "out/c", "0")
		full := take(t, r, false)
		r.Git("sparse-checkout", "set", "--cone", index, "in")
		if got := take(t, r, true); got.Fingerprint != full.Fingerprint || got.Dirty {
			t.Errorf("%s: absent files count as deleted: %+v", index, got)
		}
		r.Write("out/b", "1", "in/a", "1")
		wantChanged(t, r, full, take(t, r, false), "in/a", "out/b")
	}
}

func TestSubmodule(t *testing.T) {
	r := gittest.With(t, "a", "0")
	r.Git("submodule", "add", "-q", gittest.With(t, "lib", "0").Dir, "sub")
	r.Git("config", "submodule.sub.ignore", "all")
	r.Commit("add")
	clean := take(t, r, true)
	r.Write("sub/new", "0")
	wantChanged(t, r, clean, take(t, r, true), "sub")
	if got := take(t, r, false); clean.Dirty || got.Dirty || got.Fingerprint != clean.Fingerprint || !cmp.Equal(got.Untracked, []string{"sub/new"}) {
		t.Errorf("with an untracked file in the submodule: %+v", got)
	}
	r.Write("sub/lib", "1")
	first := take(t, r, false)
	r.Write("sub/lib", "2")
	wantChanged(t, r, first, take(t, r, false), "sub")
	gittest.At(t, r.Path("sub")).Commit("inside")
	moved := take(t, r, false)
	wantChanged(t, r, clean, moved, "sub")
	if !first.Dirty || !moved.Dirty {
		t.Errorf("dirty: %t after an edit, %t after a commit inside", first.Dirty, moved.Dirty)
	}
	clone := r.Clone()
	if got := take(t, clone, false); got.Fingerprint != clean.Fingerprint || got.Dirty {
		t.Errorf("with the submodule not checked out: %+v", got)
	}
	r.Git("update-index", "--assume-unchanged", "sub")
	wantChanged(t, r, clean, take(t, r, false), "sub")
	r.Remove("sub")
	wantChanged(t, r, clean, take(t, r, false), "sub")
}

func TestUntrackedFiles(t *testing.T) {
	r := gittest.With(t, ".gitignore", "*.log\n")
	clean := take(t, r, true)
	odd := []string{"-n", ":(top)*", "dir/a b", "dir/line\nbreak", "dir/tab\t\"é\""}
	for _, name := range append(odd, "x.log") {
		r.Write(name, "0")
	}
	plain, strict := take(t, r, false), take(t, r, true)
	if plain.Fingerprint != clean.Fingerprint || plain.Dirty || strict.Dirty || !cmp.Equal(plain.Untracked, odd) || strict.Kind != worktree.KindStrict {
		t.Errorf("plain %+v, strict %+v", plain, strict)
	}
	wantChanged(t, r, clean, strict, odd...)
	r.Commit("add")
	if got := take(t, r, true); got.Fingerprint != strict.Fingerprint {
		t.Error("committing the untracked files changed the strict fingerprint")
	}
	r.Git("init", "-q", "inner")
	empty := take(t, r, true)
	r.Write("inner/a", "0")
	wantChanged(t, r, empty, take(t, r, true), "inner")
}

func TestStagedChangeThatTheFileNoLongerHas(t *testing.T) {
	r := gittest.With(t, "a", "0")
	r.Write("a", "1")
	r.Git("add", "a")
	r.Write("a", "0")
	if !take(t, r, false).Dirty {
		t.Error("not dirty")
	}
}

func TestNoCommitsYet(t *testing.T) {
	r := gittest.New(t)
	r.Write("a", "0")
	empty := take(t, r, false)
	r.Git("add", "--intent-to-add", "a")
	added := take(t, r, false)
	wantChanged(t, r, empty, added, "a")
	if empty.Head != "" || empty.Dirty || !added.Dirty {
		t.Errorf("empty %+v, added %+v", empty, added)
	}
}

func TestMergeConflict(t *testing.T) {
	r := gittest.With(t, "a", "0\n")
	r.Conflict("a")
	if got := take(t, r, false); !got.Dirty || !cmp.Equal(got.Unmerged, []string{"a"}) {
		t.Errorf("got %+v", got)
	}
}

func TestLinkedWorktree(t *testing.T) {
	r := gittest.With(t, "dir/a", "0")
	path := filepath.Join(t.TempDir(), "linked")
	r.Git("worktree", "add", "-q", path)
	linked := gittest.At(t, path)
	// A git hook of the first working tree would set these.
	t.Setenv("GIT_DIR", r.Path(".git"))
	t.Setenv("GIT_INDEX_FILE", r.Path(".git/index"))
	if root, err := worktree.Root(t.Context(), linked.Path("dir")); root != linked.Dir {
		t.Errorf("root %q, error %v", root, err)
	}
	linked.Write("dir/a", "1")
	wantChanged(t, r, take(t, r, false), take(t, linked, false), "dir/a")
}

func TestOutsideGit(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	if _, err := worktree.Root(t.Context(), dir); !errors.Is(err, worktree.ErrNoRepository) {
		t.Errorf("Root: %v", err)
	}
	if _, err := worktree.Take(t.Context(), dir, false); err == nil {
		t.Error("Take reported a tree")
	}
}
