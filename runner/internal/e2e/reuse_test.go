//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/demo"
)

// reusing verifies the old-style connector's read-only feature, which fails.
func (w *workspace) reusing(flags ...string) *evidence.Run {
	w.t.Helper()
	return w.verify(slices.Concat([]string{"--slug", demo.OldStyle, "--features", "5", "--reuse"}, flags)...).exits(1).runs()[0]
}

func TestReusePointsToTheOriginalEvidence(t *testing.T) {
	w := quickWorkspace(t)
	original := w.reusing()
	equal(t, "the first run's origin", original.ReusedFrom, "")
	write(t, w.skill(demo.OldStyle, "README.md"), "This goes into no verdict.")
	for range 2 {
		again := w.reusing()
		equal(t, "origin", again.ReusedFrom, original.RunDir)
		equal(t, "features", again.Features, original.Features)
		mentions(t, read(t, again.RunDir, "SUMMARY.txt"), "reused from: "+original.RunDir, filepath.Join(original.RunDir, "f5-read-only"))
		intact(t, again.RunDir)
	}
	equal(t, "the origin without --reuse", w.reusing("--reuse=false").ReusedFrom, "")

	kept := w.startVerify("--slug", demo.OldStyle, "--features", "5", "--reuse", "--keep-scratch").wait().exits(1).runs()[0]
	only(t, filepath.Join(kept.Scratch, "bin", "legacy-cli"))
	equal(t, "notes taken over from a run that kept its scratch", w.reusing().Notes, []string{})
}

func TestEachInputEndsReuse(t *testing.T) {
	w := quickWorkspace(t)
	w.reusing()
	edit := func(file, old, replacement string) func() *evidence.Run {
		return func() *evidence.Run {
			replaceIn(t, w.skill(demo.OldStyle, file), old, replacement)
			return w.reusing()
		}
	}
	for _, c := range []struct {
		input string
		run   func() *evidence.Run
	}{
		{"source", edit("cli/cmd/legacy-mcp/main.go", "\tos.Exit(", "\tprintln()\n\tos.Exit(")},
		{"installer", edit("install.sh", "\n", "\n# edited\n")},
		{"manifest", edit("manifest.json", "imaginary", "invented")},
		{"catalogue", edit("press/tools-manifest.json", "/tickets", "/cases")},
		{"profile", func() *evidence.Run {
			write(t, w.skill(demo.OldStyle, "verify.yaml"), "hosts: [login.example.invalid]\n")
			return w.reusing()
		}},
		{"features", func() *evidence.Run { return w.reusing("--features", "2") }},
		{"step timeout", func() *evidence.Run { return w.reusing("--step-timeout", "2m") }},
		{"msp-verify itself", func() *evidence.Run {
			other := filepath.Join(w.dir, "other-msp-verify")
			return w.with("OTHER="+other).under("sh", "-ec", `cp "$1" "$OTHER"; echo >>"$OTHER"; shift; exec "$OTHER" "$@"`, "sh").reusing()
		}},
		{"runtime", func() *evidence.Run { return w.in(dockerNone).reusing() }},
		{"network", func() *evidence.Run { return w.in(dockerInternal).reusing() }},
	} {
		equal(t, "the origin after a change of "+c.input, c.run().ReusedFrom, "")
		equal(t, "reused with all as it was, after "+c.input, w.reusing().ReusedFrom != "", true)
	}
}

func TestDamagedEvidenceIsNotReused(t *testing.T) {
	w := quickWorkspace(t)
	run := w.reusing()
	for name, damage := range map[string]func(dir string){
		"a changed verdict": func(dir string) { replaceIn(t, filepath.Join(dir, "verdict.json"), "FAIL", "PASS") },
		"half a verdict":    func(dir string) { write(t, filepath.Join(dir, "verdict.json"), "{") },
		"a missing file":    func(dir string) { must(t, os.Remove(filepath.Join(dir, "f5-read-only/default.jsonl"))) },
		"no manifest":       func(dir string) { must(t, os.Remove(filepath.Join(dir, "manifest.json"))) },
	} {
		damage(run.RunDir)
		run = w.reusing()
		equal(t, "the origin after "+name, run.ReusedFrom, "")
	}
}

func TestAPassIsNotReusedOverANewerFail(t *testing.T) {
	w := quickWorkspace(t)
	reusing := func() *evidence.Run {
		return w.verify("--slug", demo.Sound, "--features", "1,5", "--reuse").exits(0).runs()[0]
	}
	reusing()
	installer := w.skill(demo.Sound, "install.sh")
	sound := read(t, installer)
	write(t, installer, sound+"\nexit 1\n")
	w.verify("--slug", demo.Sound, "--features", "1").verdicts("install=FAIL")
	write(t, installer, sound)
	driven := reusing()
	equal(t, "the origin after a FAIL of the same binaries", driven.ReusedFrom, "")
	equal(t, "the origin once it has been driven again", reusing().ReusedFrom, driven.RunDir)
}

func TestAnErrorIsNeverReused(t *testing.T) {
	w := quickWorkspace(t)
	w.addRogue("flood-stderr")
	for range 2 {
		run := w.verify("--slug", rogue, "--features", "2", "--reuse").exits(2).verdicts("mcp-stdio=ERROR")
		equal(t, "origin", run.ReusedFrom, "")
	}
}

func TestCachePruneSparesALiveRun(t *testing.T) {
	w := quickWorkspace(t).withOwnCache()
	type pruned struct {
		Removed, Kept int
		InUse         int `json:"in_use"`
	}
	prune := func(flags ...string) (p pruned) {
		w.run(append([]string{"cache", "prune", "--json"}, flags...)...).exits(0).decode(&p)
		return p
	}
	equal(t, "an empty cache", prune("--all"), pruned{})
	live := w.startPaused()
	equal(t, "beside a live run", prune("--all"), pruned{Kept: 3, InUse: 3})
	live.resume().finish().exits(0, "building")
	if again := w.verify("--slug", rogue, "--features", "5").exits(0); len(again.stderr.Bytes()) > 0 {
		t.Errorf("a warm run had slow work to report:\n%s", again.stderr.Bytes())
	}
	equal(t, "under the limit", prune(), pruned{Kept: 3})
	var size struct {
		Bytes int `json:"kept_bytes"`
	}
	w.run("cache", "prune", "--json").exits(0).decode(&size)
	if p := prune("--max-size", strconv.Itoa(size.Bytes-1)); p.Removed == 0 || p.Kept == 0 {
		t.Errorf("--max-size gave %+v, want some binaries removed and some kept", p)
	}
	w.with("MSP_VERIFY_CACHE_LIMIT=0").run("cache", "prune").exits(0, "0 remain")
}
