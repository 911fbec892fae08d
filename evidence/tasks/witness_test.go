package tasks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/evidence/receipts"
	"msp-verify/internal/atomicfile"
	"msp-verify/internal/testtime"
	"msp-verify/internal/worktree"
)

func sealedRun(t *testing.T, proved bool, verdicts ...evidence.Verdict) string {
	t.Helper()
	dir := t.TempDir()
	run := evidence.Run{FormatVersion: evidence.FormatVersion, Slug: "acme", Features: map[string]evidence.FeatureResult{}}
	run.EgressGuard.Proved = proved
	for i, v := range verdicts {
		run.Features[evidence.Features()[i].ID] = evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: v}}
	}
	same(t, atomicfile.WriteJSON(filepath.Join(dir, evidence.VerdictFile), run), nil)
	same(t, evidence.Seal(dir), nil)
	return dir
}

func (f fixture) witness(work Work) {
	work.Argv = []string{"msp-verify", "run"}
	must(must(f.Watch(f.t.Context(), slug, "ac-1")).Finish(f.t.Context(), work))
}

func (f fixture) receipt(checks ...receipts.Check) string {
	r := receipts.Begin(receipts.KindRun, "", f.root)
	r.Bind(must(worktree.Take(f.t.Context(), f.root, false)))
	r.Checks = checks
	return must(r.Finish())
}

func TestOnlySealedPassesCoverACriterion(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	f := claimed(t, "budget: {max_retries: 99}")
	unsealed := sealedRun(t, true, evidence.Pass)
	same(t, os.Remove(filepath.Join(unsealed, evidence.ManifestFile)), nil)
	pass := receipts.Check{Name: "test", Status: receipts.Pass, Exit: new(0)}
	stale := filepath.Join(t.TempDir(), "stale.json")
	same(t, os.Rename(f.receipt(pass), stale), nil)
	runs := func(dirs ...string) func() Work { return func() Work { return Work{RunDirs: dirs} } }
	chain := func(checks ...receipts.Check) func() Work {
		return func() Work { return Work{Receipt: f.receipt(checks...)} }
	}
	connector := func(dir string) func() Work {
		check := pass
		check.Evidence = dir
		return func() Work { return Work{Receipt: f.receipt(check), RunDirs: []string{dir}} }
	}

	for _, c := range []struct {
		name           string
		work           func() Work
		decision, note string
	}{
		{"pass", runs(sealedRun(t, true, evidence.Pass)), "PASS", ""},
		{"fail behind exit 0", runs(sealedRun(t, true, evidence.Pass, evidence.Fail)), "FAIL", ""},
		{"error", runs(sealedRun(t, true, evidence.Pass), sealedRun(t, true, evidence.Error)), "FAIL", ""},
		{"skip", runs(sealedRun(t, true, evidence.Skip)), "HUMAN", "no feature of acme passed"},
		{"pass and skip", runs(sealedRun(t, true, evidence.Pass, evidence.Skip)), "HUMAN", "was skipped"},
		{"unproved sandbox", runs(sealedRun(t, false, evidence.Pass)), "HUMAN", "not proved"},
		{"no manifest", runs(unsealed), "HUMAN", "nothing vouches"},
		{"no folder", runs(), "HUMAN", "no receipt or run folder"},
		{"chain", chain(pass), "PASS", ""},
		{"failed chain", chain(pass, receipts.Check{Status: receipts.Fail}), "FAIL", ""},
		{"partial chain", chain(pass, receipts.Check{Name: "lint", Status: receipts.Skip}), "HUMAN", `"lint" was skipped`},
		{"empty chain", func() Work { return Work{Receipt: f.receipt(), ExitCode: 3} }, "HUMAN", "no check to run"},
		{"another tree's receipt", func() Work { return Work{Receipt: stale} }, "HUMAN", "not for this tree"},
		{"chain with a connector", connector(sealedRun(t, true, evidence.Pass, evidence.Skip)), "PASS", ""},
		{"chain with an unproved connector", connector(sealedRun(t, false, evidence.Pass)), "HUMAN", "not proved"},
	} {
		f.commit("a.go", c.name)
		f.witness(c.work())
		v := must(f.RequestVerdict(t.Context(), slug, ""))
		if string(v.Decision) != c.decision || !strings.Contains(v.ProofMap[0].Note, c.note) {
			t.Errorf("%s: got %s and %+v, want %s and %q", c.name, v.Decision, v.ProofMap, c.decision, c.note)
		}
	}
}

func TestRunFolderMustStillBeAsRecorded(t *testing.T) {
	t.Parallel()
	f := claimed(t, "")
	f.commit("a.go", "")
	dir := sealedRun(t, true, evidence.Pass)
	f.witness(Work{RunDirs: []string{dir}})
	f.wantVerdict("PASS")

	same(t, os.WriteFile(filepath.Join(dir, "added"), nil, 0o644), nil)
	f.wantNoShip("ac-1 is uncovered")
	same(t, evidence.Seal(dir), nil)
	f.wantVerdict("HUMAN", "proof-map-incomplete")
}
