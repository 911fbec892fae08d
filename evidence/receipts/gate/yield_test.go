package gate

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"msp-verify/evidence/receipts"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
)

func TestItNeverTraps(t *testing.T) {
	testtime.Slow(t)
	play(t, map[string]func(*rig, *gittest.Repo){
		"two blocks on a tree, and then a recorded yield": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1")
			failure := g.record(g.session, 1)
			g.blocks("BLOCKED")
			g.continued = true
			g.blocks("BLOCKED")
			for range 2 {
				g.stop(0, "YIELDING after 2 blocks. Tree "+(*failure.Fingerprint)[:12]+" is NOT verified")
			}
			paths, _ := filepath.Glob(g.Path(receipts.Dir + "/yield-*.json"))
			if len(paths) != 1 {
				g.t.Fatalf("yield receipts: %q", paths)
			}
			if r, err := receipts.Read(paths[0]); err != nil || r.Kind != receipts.KindYield || r.Verdict == receipts.Pass || *r.Fingerprint != *failure.Fingerprint {
				g.t.Errorf("got %+v, %v", r, err)
			}
			if status := g.Git("status", "--porcelain", "-uall"); status != " M a" {
				g.t.Errorf("git sees %q", status)
			}
			g.session = "another"
			g.blocks("is a FAIL")
			g.session = "s"
			g.Write("a", "2")
			g.blocks("no receipt")
		},
		"a tree that keeps changing": func(g *rig, _ *gittest.Repo) {
			for i := range blocksPerTurn {
				g.Write("a", fmt.Sprint(i))
				g.blocks("BLOCKED")
				g.continued = true
			}
			g.Write("a", "last")
			g.stop(0, "YIELDING after 6 blocks in one turn")
			g.continued = false
			g.blocks("BLOCKED")
		},
		"a PASS starts the count afresh": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1")
			g.blocks("no receipt")
			g.blocks("no receipt")
			g.record("x", 0)
			g.allows()
			g.record("x", 1)
			g.blocks("is a FAIL")
		},
		"a count that cannot be saved": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1", stateFile+"/in the way", "")
			for range 3 {
				g.blocks("BLOCKED")
			}
			g.continued = true
			g.stop(0, "YIELDING since blocks cannot be counted")
		},
		"a damaged count": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1", stateFile, "{")
			g.blocks("BLOCKED")
			g.blocks("BLOCKED")
			g.stop(0, "YIELDING")
		},
		"a damaged index": func(g *rig, _ *gittest.Repo) {
			g.Write(".git/index", "damaged")
			g.stop(0, "git gave no fingerprint")
		},
		"a marker of a later version": func(g *rig, _ *gittest.Repo) {
			g.Write(MarkerFile, `{"format_version": 2}`)
			g.stop(0, "update msp-verify")
		},
		"the session id is quoted": func(g *rig, _ *gittest.Repo) {
			g.Write("a", "1")
			g.session = "x; $(y)\x1b"
			g.blocks(`msp-verify check run --task-id 'x; $(y)\x1b'`)
		},
	})
}

func TestBadInputAllowsWithANote(t *testing.T) {
	for _, stdin := range []string{"", "{", "[]", "null", `"x"`, `{"cwd": 1}`, `{"cwd": "/no/such/folder"}`} {
		wantAnswer(t, stdin, 0, "allowing the stop unchecked")
	}
	var said strings.Builder
	if code := Stop(t.Context(), panicking{}, io.Discard, &said); code != 0 || !strings.Contains(said.String(), "internal error") {
		t.Errorf("after a panic: exit %d, %q", code, said.String())
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("broken") }

func TestOutsideGit(t *testing.T) {
	g := &rig{Repo: gittest.At(t, t.TempDir()), t: t}
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(g.Dir))
	g.allows()
	g.Write(MarkerFile, "")
	g.stop(0, "git gave no fingerprint")
}

func TestCountsSurviveOneAnotherAndAreTrimmed(t *testing.T) {
	root := t.TempDir()
	add := func(session string) {
		if _, err := count(t.Context(), root, session, "f", false); err != nil {
			t.Error(err)
		}
	}
	var together sync.WaitGroup
	for range 4 {
		together.Go(func() { add("first") })
	}
	together.Wait()
	if got := load(root).Sessions["first"].Blocks; got != 4 {
		t.Errorf("%d blocks, want 4", got)
	}
	for i := range maxSessions {
		add(fmt.Sprint(i))
	}
	if sessions := load(root).Sessions; len(sessions) != maxSessions || sessions["first"].Blocks != 0 {
		t.Errorf("%d sessions, the oldest is %+v", len(sessions), sessions["first"])
	}
}
