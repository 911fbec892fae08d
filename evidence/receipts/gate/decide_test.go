package gate

import (
	"fmt"
	"path/filepath"
	"testing"

	"msp-verify/evidence/receipts"
	"msp-verify/internal/atomicfile"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
)

func TestReceiptsDecide(t *testing.T) {
	testtime.Slow(t)
	play(t, map[string]func(*rig, *gittest.Repo){
		"an edit after a PASS": func(g *rig, _ *gittest.Repo) {
			g.allows()
			g.Write("a", "1")
			g.blocks("no receipt")
			g.record("x", 0)
			g.allows()
			g.Write("a", "2")
			g.blocks("no receipt")
		},
		"verified content is staged, committed and pushed": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1")
			g.record("x", 0)
			for _, args := range [][]string{{"add", "a"}, {"commit", "-qm", "x"}, {"push", "-q"}} {
				g.Git(args...)
				g.allows()
			}
		},
		"a later FAIL, and a later PASS": func(g *rig, _ *gittest.Repo) {
			g.record("c", 0)
			g.record("b", 1)
			g.blocks("is a FAIL (unit)")
			g.record("b", 0)
			g.allows()
		},
		"the fix that passed is discarded": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "broken")
			g.Commit("break")
			g.Write("a", "fixed")
			g.record("x", 0)
			g.Git("restore", "a")
			g.blocks("no receipt")
		},
		"only part of what passed is committed": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1", "dir/b", "1")
			g.record("x", 0)
			g.Git("commit", "-qm", "x", "a")
			g.Git("restore", "dir/b")
			g.blocks("no receipt")
		},
		"an unresolved merge": func(g *rig, _ *gittest.Repo) {
			g.Conflict("a")
			g.record("x", 0)
			g.blocks(`a merge is unresolved in "a" (1 in all); resolve`)
		},
		"assume-unchanged": func(g *rig, _ *gittest.Repo) {
			g.Git("update-index", "--assume-unchanged", "a")
			g.Write("a", "1")
			g.blocks("no receipt")
		},
		"damaged receipts are passed over": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1")
			fingerprint := *g.record("x", 0).Fingerprint
			g.Write(receipts.Dir+"/cut.json", `{"tree_fingerprint": "`+fingerprint, receipts.Dir+"/folder.json/x", "")
			g.allows()
		},
		"untracked files count only when strict": func(g *rig, _ *gittest.Repo) {
			g.Write("new\x1b", "0")
			g.record("lax", 0)
			g.allows()
			g = arm(g.t, g.Repo, true)
			g.blocks(`untracked files such as "new\x1b"`)
			g.record("strict", 0)
			g.allows()
			g.Write("new\x1b", "1")
			g.blocks("no receipt")
		},
		"a strict receipt serves a gate that is not": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1", "new", "0")
			g.strict = true
			g.record("x", 0)
			g.allows()
			g.Commit("with the new file")
			g.allows()
		},
		"from a subfolder": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1")
			wantAnswer(g.t, fmt.Sprintf(`{"cwd": %q, "unknown": [1]}`, g.Path("dir")), ExitBlock, "--task-id unknown-session")
		},
		"a linked worktree is armed on its own": func(g *rig, _ *gittest.Repo) {
			path := filepath.Join(g.t.TempDir(), "linked")
			g.Git("worktree", "add", "-q", path)
			linked := &rig{Repo: gittest.At(g.t, path), t: g.t}
			linked.Write("a", "1")
			linked.allows()
			linked = arm(g.t, linked.Repo, false)
			linked.blocks("no receipt")
			linked.Commit("edit")
			linked.blocks("no receipt")
			linked.record("x", 0)
			linked.allows()
			g.allows()
		},
	})
}

func TestDoctoredReceiptsProveNothing(t *testing.T) {
	g := arm(t, gittest.With(t, "a", "0"), false)
	for i, tc := range []struct {
		alter func(*receipts.Receipt)
		want  string
	}{
		{func(r *receipts.Receipt) { r.Checks = nil }, "its checks give NOTHING_DETECTED"},
		{func(r *receipts.Receipt) { r.Checks[0].Exit = new(1) }, "its checks give FAIL"},
		{func(r *receipts.Receipt) { r.Checks, r.Verdict = nil, receipts.NothingDetected }, "no check ran"},
		{func(r *receipts.Receipt) { r.Verifier = "" }, "does not name the executable"},
		{func(r *receipts.Receipt) { r.FormatVersion++ }, "update msp-verify"},
		{func(r *receipts.Receipt) { r.Kind = receipts.KindSelftest }, "no receipt"},
		{func(r *receipts.Receipt) { r.FingerprintKind = "status" }, "no receipt"},
	} {
		g.Write("a", fmt.Sprint("edit ", i))
		r := g.record("x", 0)
		tc.alter(r)
		if err := atomicfile.WriteJSON(r.Path(), r); err != nil {
			t.Fatal(err)
		}
		g.blocks(tc.want)
	}
}

func TestCommitsDoNotEscape(t *testing.T) {
	testtime.Slow(t)
	const unknown = "is not known to come from a remote"
	upstream := func(origin *gittest.Repo) {
		origin.Write("theirs", "1")
		origin.Commit("theirs")
	}
	ours := func(g *rig) {
		g.Write("a", "1")
		g.Commit("ours")
	}
	stories := map[string]func(*rig, *gittest.Repo){
		"a failing tree is committed and pushed": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1")
			g.record("x", 1)
			g.Commit("ours")
			g.blocks("is a FAIL")
			g.Git("push", "-q")
			g.blocks("is a FAIL")
		},
		"an unchecked commit is pushed and fetched back": func(g *rig, origin *gittest.Repo) {
			ours(g)
			g.blocks(unknown)
			g.Git("push", "-q", origin.Dir, "HEAD:refs/heads/topic")
			g.Git("fetch", "-q")
			g.blocks(unknown)
		},
		"a commit made by plumbing is pushed": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1")
			g.Git("add", "a")
			g.Git("update-ref", "HEAD", g.Git("commit-tree", "-p", "HEAD", "-m", "x", g.Git("write-tree")))
			g.Git("push", "-q")
			g.blocks(unknown)
		},
		"the reflog is expired after a push": func(g *rig, _ *gittest.Repo) {
			ours(g)
			g.Git("push", "-q")
			g.Git("reflog", "expire", "--expire=now", "--all")
			g.blocks(unknown)
		},
		"a pull, and an older commit that it brought": func(g *rig, origin *gittest.Repo) {
			upstream(origin)
			origin.Commit("more")
			g.Git("pull", "-q")
			g.allows()
			g.Git("checkout", "-q", "HEAD~")
			g.allows()
		},
		"a deleted worktree's commit is pushed and pulled back": func(g *rig, _ *gittest.Repo) {
			path := filepath.Join(g.t.TempDir(), "linked")
			g.Git("worktree", "add", "-q", "--detach", path)
			linked := &rig{Repo: gittest.At(g.t, path)}
			ours(linked)
			linked.Git("push", "-q", "origin", "HEAD:main")
			g.Git("worktree", "remove", path)
			g.Git("pull", "-q")
			g.blocks(unknown)
		},
		"a pulled commit is pushed on": func(g *rig, origin *gittest.Repo) {
			upstream(origin)
			g.Git("pull", "-q")
			g.Git("push", "-q", "origin", "HEAD:topic")
			g.allows()
		},
		"arming again": func(g *rig, _ *gittest.Repo) {
			ours(g)
			arm(g.t, g.Repo, false).blocks(unknown)
		},
	}
	for _, how := range []string{"--rebase", "--no-rebase"} {
		stories["pull "+how+" makes a commit here"] = func(g *rig, origin *gittest.Repo) {
			upstream(origin)
			ours(g)
			g.record("x", 0)
			g.Git("pull", "-q", "--no-edit", how)
			g.blocks(unknown)
			g.Git("push", "-q")
			g.blocks(unknown)
		}
	}
	play(t, stories)
}

func TestNoCommitsYet(t *testing.T) {
	g := arm(t, gittest.New(t), false)
	g.Write("a", "0")
	g.allows()
	g.Git("add", "a")
	g.blocks("no receipt")
	g.Commit("first")
	g.blocks("no receipt")
	g.record("x", 0)
	g.allows()
}
